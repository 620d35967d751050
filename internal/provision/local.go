package provision

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// outputGrace is how long a command's background children may hold its output open.
const outputGrace = time.Second

func runLocal(ctx context.Context, config args, out *output) error {
	command := config.string("command")
	if command == "" {
		return fail("command is empty", nil)
	}
	argv := config.strings("interpreter")
	if len(argv) == 0 {
		argv = []string{"/bin/sh", "-c"}
		if runtime.GOOS == "windows" {
			argv = []string{"cmd", "/C"}
		}
	}
	argv = append(argv, command)

	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = config.string("working_dir")
	cmd.Env = cmd.Environ()
	config.each("environment", func(name cty.Value, s string) { cmd.Env = append(cmd.Env, name.AsString()+"="+s) })
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, out, outputGrace

	if config.bool("quiet") {
		out.sayf("Executing: (not shown, because quiet is set)")
	} else {
		out.sayf("Executing: %q", argv)
	}
	return out.finish(localFailure(ctx, cmd.Run()))
}

func localFailure(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if ctx.Err() != nil {
		return fail("the command was interrupted", nil)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fail(fmt.Sprintf("the command failed with %s", exit.ProcessState), nil)
	}
	return fail("cannot start the command", err)
}
