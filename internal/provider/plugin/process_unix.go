//go:build unix && !linux

package plugin

import (
	"log/slog"
	"os/exec"
	"strconv"
	"syscall"
)

// isolation keeps the terminal's signals from a plugin, so that it can finish its calls.
func isolation() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// tether has a shell end the plugin if we die before release, which closes the shell's input.
func tether(pid int) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `read _; kill -KILL "$0"`, strconv.Itoa(pid))
	watcher.SysProcAttr = isolation()
	_, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		slog.Warn("a plugin may outlive this process", "error", err)
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}
