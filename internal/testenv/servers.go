package testenv

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func listen(t testing.TB) net.Listener {
	t.Helper()
	return must(t, func() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") })
}

// FreePorts is for servers that cannot pick their own.
func FreePorts(t testing.TB, n int) (ports []string) {
	for range n {
		probe := listen(t)
		defer probe.Close()
		ports = append(ports, strconv.Itoa(probe.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// Daemon starts a server that lasts as long as the test, and waits until it says ready.
func Daemon(t testing.TB, server *exec.Cmd, stop os.Signal, ready string) {
	t.Helper()
	log := must(t, server.StderrPipe)
	server.Stdout = server.Stderr
	check(t, server.Start())
	t.Cleanup(func() {
		if server.Process.Signal(stop) != nil {
			_ = server.Process.Kill()
		}
		_ = server.Wait()
	})
	if _, err := awaitLine(log, ready); err != nil {
		t.Fatalf("%s %s", server.Path, err)
	}
}

// awaitLine gives what follows a text in the first line of a server's log that has
// it, and keeps the log from filling up after that.
func awaitLine(log io.Reader, text string) (string, error) {
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, rest, found := strings.Cut(lines.Text(), text); found {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return rest, nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return "", fmt.Errorf("did not start:\n%s", &said)
}

// Postgres returns the loopback port of an empty server, which trusts the user postgres.
func Postgres(t testing.TB) string {
	t.Helper()
	Need(t, "postgres")
	// Not t.TempDir, whose parent is closed to other users.
	dir := must(t, func() (string, error) { return os.MkdirTemp("", "plumb-postgresql") })
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	program := must(t, func() (string, error) { return exec.LookPath("postgres") })
	program = must(t, func() (string, error) { return filepath.EvalSymlinks(program) })
	as := unprivileged(t, dir)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(program), name), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"PGDATA=data", "LC_ALL=C"}, as
		return cmd
	}
	if out, err := command("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %s\n%s", err, out)
	}
	port := FreePorts(t, 1)[0]
	// Unlike a kill, SIGQUIT lets it free its shared memory.
	Daemon(t, command("postgres", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""), syscall.SIGQUIT, "ready to accept connections")
	return port
}

// Consul returns the host and port of an empty server. settings are more of its configuration, in HCL.
func Consul(t testing.TB, settings ...string) string {
	t.Helper()
	ports := FreePorts(t, 3)
	config := fmt.Sprintf(`
		disable_update_check = true
		connect { enabled = false }
		ports { http = %s, server = %s, serf_lan = %s, serf_wan = -1, dns = -1, grpc = -1 }`, ports[0], ports[1], ports[2])
	agent := NewTool(t, "consul", t.TempDir()).Command(context.Background(),
		"agent", "-dev", "-node=test", "-bind=127.0.0.1", "-client=127.0.0.1", "-log-level=info", "-hcl", config, "-hcl", strings.Join(settings, "\n"))
	// A session needs the node to have passed its health check.
	Daemon(t, agent, os.Kill, "member joined, marking health alive")
	return "127.0.0.1:" + ports[0]
}
