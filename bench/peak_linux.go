package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"plumb/internal/testenv"
)

// detached starts a command that waits for descriptor 3 to close, and prints its process id.
const detached = `input=$1; shift; { read -r _ <&3; exec "$@" 3<&- <<END
$input
END
} >/dev/null 2>&1 & echo $!`

// exactPeak runs a command once more, and returns the kernel's record of its largest process.
// That record starts from the size of the process that forked it, so a shell does the
// forking, and then leaves the command to be adopted here.
func exactPeak(ctx context.Context, tool testenv.Tool, p phase) (int64, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	defer func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) }()
	gate, open, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	shell := testenv.Tool{Program: "sh", Dir: tool.Dir, Env: tool.Env}
	cmd := shell.Command(ctx, append([]string{"-c", detached, "sh", strings.TrimSpace(p.stdin), tool.Program}, p.args...)...)
	cmd.ExtraFiles = []*os.File{gate}
	printed, err := cmd.Output()
	pid, errNumber := strconv.Atoi(strings.TrimSpace(string(printed)))
	if err := errors.Join(err, errNumber, gate.Close(), open.Close()); err != nil {
		return 0, err
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return 0, err
	}
	state, err := process.Wait()
	if err != nil {
		return 0, err
	} else if !state.Success() {
		return 0, fmt.Errorf("%s %s: %s", tool.Program, p.args[0], state)
	}
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10, nil //nolint:unconvert // It has 32 bits on some systems.
}
