//go:build unix

package plugin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"plumb/internal/addr"
)

func init() { roles["parent"] = parent }

// parent starts a plugin, and calls it for each signal that it gets.
func parent() error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM)
	ctx := context.Background()
	p, err := NewSource(Package{Provider: addr.ImpliedProvider("fake"), Executable: os.Args[1]}).Start(ctx)
	if err != nil {
		return err
	}
	for {
		fmt.Println(p.Stop(ctx))
		<-signals
	}
}

func TestPluginSurvivesSignalsButNotItsParent(t *testing.T) {
	pkg, _ := fake(t, "fake")
	// The plugin inherits the writing end, so the pipe ends only when it does.
	alive, held, err := os.Pipe()
	check(t, err)
	defer alive.Close()
	cmd := exec.CommandContext(t.Context(), os.Args[0], pkg.Executable)
	cmd.Env = append(os.Environ(), "PLUMB_TEST_ROLE=parent", "PLUGIN_UNIX_SOCKET_DIR="+t.TempDir())
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{held}, &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	check(t, held.Close())

	lines := bufio.NewScanner(stdout)
	for _, next := range []syscall.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGKILL} {
		if !lines.Scan() || lines.Text() != "<nil>" {
			t.Fatalf("before %v the call gave %q", next, lines.Text())
		}
		check(t, syscall.Kill(-cmd.Process.Pid, next))
	}
	_ = cmd.Wait() // it was killed
	_, err = io.ReadAll(alive)
	check(t, err)
}
