//go:build unix

package provision

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"plumb/internal/testenv"
)

const worked = "\nhello\nok"

var noKey = attrs{"private_key": cty.NullVal(cty.String)}

func TestRemoteExec(t *testing.T) {
	s := newSSHD(t)
	s.drop.Store(2) // as while booting
	dir := testenv.Dir(t, map[string]string{"one": "echo one", "two": "#!/bin/cat\ntwo\n", "bad": "echo oops; exit 4"})
	kept := attrs{"script_path": str(dir + "/kept")}
	expect(t, s.exec(t, "x=hello\ntest -t 1 && echo $x", kept), worked)
	if left := must(os.ReadFile(dir + "/kept")); len(left) > 0 {
		t.Errorf("the script was left behind: %s", left)
	}

	run := func(hide bool, config attrs) string {
		return outcome(t.Context(), remoteExec, config, s.connection(t), hide)
	}
	expect(t, run(false, attrs{"scripts": list(dir+"/two", dir+"/bad", dir+"/one")}), "\ntwo\noops\n", "exit status 4", "ended with:\noops", "!\none")
	expect(t, run(true, attrs{"script": str(dir + "/bad")}), "exit status 4", "!oops", "!127.0.0.1")
	expect(t, run(false, attrs{"script": str(dir + "/none")}), "cannot read a script", "!Connecting")
}

func TestRemoteExecIsInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Run(ctx, remoteExec, fill(Schema(remoteExec), attrs{"inline": list("echo started", "read never")}), newSSHD(t).connection(t), false, func(line string) {
		if line == "started" {
			cancel()
		}
	})
	expect(t, fmt.Sprint(err), "interrupted")
}

func TestFile(t *testing.T) {
	s := newSSHD(t)
	from, to := testenv.Dir(t, map[string]string{"app/a": "A", "app/sub dir/b": "B", "app/empty": ""}), t.TempDir()
	upload := func(name, value, destination string) string {
		return outcome(t.Context(), file, attrs{name: str(value), "destination": str(to + destination)}, s.connection(t), false)
	}
	for _, c := range [][5]string{
		{"content", "text", "/it's $HOME", "/it's $HOME", "text"},
		{"content", "text", "", "/tf-file-content", "text"},
		{"source", from + "/app/a", "/renamed", "/renamed", "A"},
		{"source", from + "/app", "", "/app/sub dir/b", "B"},
		{"source", from + "/app/", "", "/sub dir/b", "B"},
	} {
		expect(t, upload(c[0], c[1], c[2]), "\nok")
		if got, err := os.ReadFile(to + c[3]); string(got) != c[4] {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
	expect(t, upload("content", "x", "/no/such"), "error: cannot upload", "No such file")
	expect(t, upload("source", from+"/app/", "/missing"), "error: cannot upload", "No such file")
}

// refusal makes one attempt, which Run would repeat until the timeout.
func refusal(t *testing.T, settings cty.Value) string {
	c := must(parseConnection(args{settings}))
	client, err := must(c.target.login(nil)).open(t.Context(), c.dialProxy)
	if err == nil {
		_ = client.Close()
	}
	return fmt.Sprint(err)
}

func TestKeysAndCertificates(t *testing.T) {
	s, stranger := newSSHD(t), newKey()
	expect(t, s.exec(t, "echo hello", attrs{"host_key": str(s.host.public)}), worked)
	expect(t, s.exec(t, "echo hello", attrs{
		"host_key": str(s.authority.public), "private_key": str(stranger.private),
		"certificate": str(s.authority.certify(t, stranger, ssh.UserCert, s.user)),
	}), worked)
	expect(t, refusal(t, s.connection(t, attrs{"host_key": str(stranger.public)})), "not the expected one")
	expect(t, refusal(t, s.connection(t, attrs{"private_key": str(stranger.private)})), "unable to authenticate")
	s.drop.Store(1000)
	expect(t, s.exec(t, "true", attrs{"timeout": str("10ms")}), "cannot connect within")
}

// A real sshd would need a system account's password, so this server is the library's.
func TestPassword(t *testing.T) {
	config := &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		if string(password) != "right" {
			return nil, errors.New("wrong")
		}
		return nil, nil
	}}
	config.AddHostKey(newKey())
	port := loopback(t, func(conn net.Conn) {
		if server, _, _, err := ssh.NewServerConn(conn, config); err == nil {
			_ = server.Wait()
		}
	})
	for password, want := range map[string]string{"right": "<nil>", "wrong": "unable to authenticate"} {
		expect(t, refusal(t, fill(ConnectionSchema, attrs{"host": str("127.0.0.1"), "port": port, "password": str(password)})), want)
	}
}

func TestBastion(t *testing.T) {
	bastion, s := newSSHD(t), newSSHD(t)
	expect(t, s.exec(t, "echo hello", attrs{
		"bastion_host": str("127.0.0.1"), "bastion_port": bastion.port, "bastion_private_key": str(bastion.client.private),
		"bastion_host_key": str(bastion.host.public), "host_key": str(s.host.public),
	}), worked)
	if n := bastion.served.Load(); n != 1 {
		t.Errorf("the bastion served %d connections", n)
	}
}

func TestAgent(t *testing.T) {
	s, keys := newSSHD(t), agent.NewKeyring()
	testenv.Need(t, "ssh-add")
	// The server allows three tries, so only agent_identity can get to the last key.
	for i, k := range []key{newKey(), newKey(), newKey(), newKey(), s.client} {
		if err := keys.Add(agent.AddedKey{PrivateKey: k.raw, Comment: fmt.Sprint("key-", i)}); err != nil {
			t.Fatal(err)
		}
	}
	dir := testenv.Dir(t, map[string]string{"id.pub": s.client.public})
	t.Setenv("SSH_AUTH_SOCK", listen(t, "unix", filepath.Join(dir, "a"), func(conn net.Conn) { _ = agent.ServeAgent(keys, conn) }).String())
	for _, identity := range []string{"key-4", dir + "/id"} {
		expect(t, s.exec(t, "ssh-add -l", noKey, attrs{"agent_identity": str(identity)}), "key-0", "\nok")
	}
	expect(t, s.exec(t, "ssh-add -l", attrs{"agent": cty.False}), "!key-0", "exit status")
}

func TestProxies(t *testing.T) {
	s := newSSHD(t)
	// Each reads a request, answers it, and returns where it is for.
	proxies := map[string]func(*bufio.Reader, io.Writer) string{
		"http": func(r *bufio.Reader, w io.Writer) string {
			req := must(http.ReadRequest(r))
			expect(t, req.Header.Get("Proxy-Authorization"), "Basic dTpw")
			fmt.Fprint(w, "HTTP/1.1 200 OK\r\n\r\n")
			return req.Host
		},
		"socks5": func(r *bufio.Reader, w io.Writer) string {
			next := func(n int, answer string) []byte {
				data := make([]byte, n)
				must(io.ReadFull(r, data))
				fmt.Fprint(w, answer)
				return data
			}
			next(4, "\x05\x02")
			expect(t, string(next(5, "\x01\x00")), "\x01u\x01p")
			to := next(10, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
			return fmt.Sprintf("%s:%d", net.IP(to[4:8]), int(to[8])<<8|int(to[9]))
		},
	}
	for scheme, negotiate := range proxies {
		used := make(chan bool, 10)
		port := loopback(t, func(conn net.Conn) {
			used <- true
			r := bufio.NewReader(conn)
			target := must(net.Dial("tcp", negotiate(r, conn)))
			defer target.Close()
			go func() { _, _ = io.Copy(conn, target) }()
			_, _ = io.Copy(target, r)
		})
		expect(t, s.exec(t, "echo hello", attrs{
			"proxy_scheme": str(scheme), "proxy_host": str("127.0.0.1"), "proxy_port": port, "proxy_user_name": str("u"), "proxy_user_password": str("p"),
		}), worked)
		if len(used) != 1 {
			t.Errorf("the %s proxy was used %d times", scheme, len(used))
		}
	}
}
