//go:build unix

package provision

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"

	"plumb/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type key struct {
	ssh.Signer
	raw             ed25519.PrivateKey
	private, public string
}

func newKey() key {
	_, raw, _ := ed25519.GenerateKey(nil)
	signer := must(ssh.NewSignerFromKey(raw))
	return key{signer, raw, string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(raw, "")))), string(ssh.MarshalAuthorizedKey(signer.PublicKey()))}
}

func (authority key) certify(t *testing.T, k key, kind uint32, principal string) string {
	cert := &ssh.Certificate{Key: k.PublicKey(), CertType: kind, ValidPrincipals: []string{principal}, ValidBefore: ssh.CertTimeInfinity}
	if err := cert.SignCert(rand.Reader, authority); err != nil {
		t.Fatal(err)
	}
	return string(ssh.MarshalAuthorizedKey(cert))
}

// listen serves each connection with handle until the test ends.
func listen(t *testing.T, network, address string, handle func(net.Conn)) net.Addr {
	listener := must(net.Listen(network, address))
	var group sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		group.Wait()
	})
	group.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			group.Go(func() {
				defer conn.Close()
				handle(conn)
			})
		}
	})
	return listener.Addr()
}

func loopback(t *testing.T, handle func(net.Conn)) (port cty.Value) {
	return cty.NumberIntVal(int64(listen(t, "tcp", "127.0.0.1:0", handle).(*net.TCPAddr).Port))
}

// sshd is OpenSSH on loopback. It lets the current user in with one key, or one authority's certificates.
type sshd struct {
	host, client, authority key
	user                    string
	port                    cty.Value
	drop, served            atomic.Int32 // connections yet to be dropped, and those that were not
}

func newSSHD(t *testing.T) *sshd {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	t.Setenv("SSH_AUTH_SOCK", "")
	testenv.Need(t, "sshd", "scp")
	if os.Geteuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // sshd needs it as root, and only its service makes it
	}
	s := &sshd{host: newKey(), client: newKey(), authority: newKey(), user: must(user.Current()).Username}
	dir := testenv.Dir(t, map[string]string{
		"host": s.host.private, "client": s.client.public, "authority": s.authority.public,
		"cert": s.authority.certify(t, s.host, ssh.HostCert, "127.0.0.1"),
	})
	if err := os.Chmod(filepath.Join(dir, "host"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.port = loopback(t, func(conn net.Conn) {
		if s.drop.Add(-1) >= 0 {
			return
		}
		s.served.Add(1)
		// With -i it serves the one connection on its standard input, so no port has to be guessed.
		cmd := exec.CommandContext(t.Context(), must(exec.LookPath("sshd")), "-i", "-f", os.DevNull, "-E", dir+"/log", "-h", dir+"/host", "-c", dir+"/cert",
			"-o", "AuthorizedKeysFile="+dir+"/client", "-o", "TrustedUserCAKeys="+dir+"/authority",
			"-o", "StrictModes=no", "-o", "MaxAuthTries=3", "-o", "PasswordAuthentication=no", "-o", "PermitUserRC=no",
			"-o", "SetEnv=HOME="+dir) // away from the user's shell settings
		socket := must(conn.(*net.TCPConn).File())
		defer socket.Close()
		cmd.Stdin, cmd.Stdout = socket, socket
		_ = cmd.Run() // its status is 255 even after a good session
	})
	return s
}

func (s *sshd) connection(t *testing.T, sets ...attrs) cty.Value {
	base := attrs{
		"host": str("127.0.0.1"), "port": s.port, "user": str(s.user), "private_key": str(s.client.private),
		"timeout": str("20s"), "script_path": str(t.TempDir() + "/it's $(a) %RAND%.sh"),
	}
	return fill(ConnectionSchema, append([]attrs{base}, sets...)...)
}

func (s *sshd) exec(t *testing.T, command string, sets ...attrs) string {
	return outcome(t.Context(), remoteExec, attrs{"inline": list(command)}, s.connection(t, sets...), false)
}
