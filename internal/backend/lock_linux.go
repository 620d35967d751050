package backend

import "golang.org/x/sys/unix"

// setLock ties the lock to our descriptor, so that it outlives the closing of
// another for the same file, as by terraform_remote_state or file().
const setLock = unix.F_OFD_SETLK
