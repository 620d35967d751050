//go:build unix

package real

import (
	"bufio"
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

	"plumb/internal/testenv"
)

func TestPostgreSQLPlugin(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "postgres", "psql")
	port := startPostgreSQL(t)
	psql := testenv.NewTool(t, "psql", "", "PGHOST=127.0.0.1", "PGPORT="+port, "PGUSER=postgres")
	const catalog = `
		select datname from pg_database where datname = 'app';
		select rolname, rolconnlimit from pg_roles where rolname in ('owner', 'reader') order by 1`
	plugin{
		name: "postgresql", objects: 7, change: summary{add: 2, change: 1, destroy: 2}, results: [2]string{"rev1", "rev2"},
		outside: func(pair) string { return psql.Run(t, "--no-align", "--tuples-only", "--command", catalog) },
		seen:    [3]string{"app\nowner|1\nreader|-1\n", "app\nowner|2\nreader|-1\n", ""},
	}.run(t, "TF_VAR_port="+port)
}

// startPostgreSQL returns the loopback port of an empty server.
func startPostgreSQL(t *testing.T) string {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// Not t.TempDir, whose parent is closed to other users.
	dir, err := os.MkdirTemp("", "plumb-postgresql")
	must(err)
	t.Cleanup(func() { must(os.RemoveAll(dir)) })
	program, err := exec.LookPath("postgres")
	must(err)
	program, err = filepath.EvalSymlinks(program)
	must(err)
	as := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		const nobody = 65534 // PostgreSQL does not run as root
		must(os.Chown(dir, nobody, nobody))
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(program), name), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"PGDATA=data", "LC_ALL=C"}, as
		return cmd
	}
	if out, err := command("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %s\n%s", err, out)
	}

	// The server cannot pick a port itself.
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	port := strconv.Itoa(probe.Addr().(*net.TCPAddr).Port)
	must(probe.Close())
	server := command("postgres", "-F", "-h", "127.0.0.1", "-p", port, "-k", "")
	log, err := server.StderrPipe()
	must(err)
	must(server.Start())
	// Unlike a kill, this lets it free its shared memory.
	t.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGQUIT), server.Wait() })
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return port
		}
		fmt.Fprintln(&said, lines.Text())
	}
	t.Fatalf("postgres did not start:\n%s", &said)
	return ""
}
