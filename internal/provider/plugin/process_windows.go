package plugin

import (
	"errors"
	"log/slog"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// isolation keeps the console's Ctrl-C from a plugin, so that it can finish its calls.
func isolation() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// tether puts the plugin in a job, which Windows ends when our handle to it is closed.
func tether(pid int) (release func()) {
	job, err := windows.CreateJobObject(nil, nil)
	if err == nil {
		err = join(job, pid)
	}
	if err != nil {
		slog.Warn("a plugin may outlive this process", "error", err)
	}
	return func() { _ = windows.CloseHandle(job) }
}

func join(job windows.Handle, pid int) error {
	child, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(child) }()
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// What the plugin itself starts is its own business.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return errors.Join(err, windows.AssignProcessToJobObject(job, child))
}
