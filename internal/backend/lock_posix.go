//go:build unix && !linux

package backend

import "golang.org/x/sys/unix"

// setLock takes a lock that ends when the process closes any descriptor of the
// file, so Local reads and writes through the one that it locked.
const setLock = unix.F_SETLK
