package plugin

import "syscall"

// isolation keeps the terminal's signals from a plugin, so that it can finish
// its calls, and has the kernel end it if we are killed. In a mere process group
// of its own, it would be stopped for ever on reading the terminal.
func isolation() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// tether has nothing to add to Pdeathsig.
func tether(int) (release func()) { return func() {} }
