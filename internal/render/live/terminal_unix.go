//go:build unix

package live

import (
	"os"

	"golang.org/x/sys/unix"
)

// mayDraw is false for a job in the background, whose shell has the terminal.
func mayDraw(f *os.File) bool {
	group, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}
