package live

import (
	"os"

	"golang.org/x/sys/windows"
)

// mayDraw is false for a console that would print escape codes as text.
func mayDraw(f *os.File) bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Handle(f.Fd()), &mode) == nil && mode&windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING != 0
}
