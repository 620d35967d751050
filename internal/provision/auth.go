package provision

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// keyring is the user's SSH agent, with the keys that it offers in order.
type keyring struct {
	agent.Agent
	conn    net.Conn
	signers []ssh.Signer
}

// openAgent returns nil if no agent is to be used. By default one is, if it is there.
func openAgent(ctx context.Context, a args) (*keyring, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if !a.bool("agent") && (a.has("agent") || socket == "") {
		return nil, nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, fail("cannot reach an SSH agent through SSH_AUTH_SOCK; start one, or set agent = false", err)
	}
	k := &keyring{Agent: agent.NewClient(conn), conn: conn}
	if k.signers, err = k.Signers(); err != nil {
		_ = conn.Close()
		return nil, fail("cannot list the SSH agent's keys", err)
	}
	k.prefer(a.string("agent_identity"))
	return k, nil
}

// prefer moves a key to the front, as servers allow only a few tries. identity
// is its comment, or the path of either of its files.
func (k *keyring) prefer(identity string) {
	if identity == "" {
		return
	}
	var wanted []byte
	text, _ := os.ReadFile(strings.TrimSuffix(expandHome(identity), ".pub") + ".pub") // it may be no path at all
	if key, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		wanted = key.Marshal()
	}
	for i, signer := range k.signers {
		key, listed := signer.PublicKey().(*agent.Key)
		if listed && (bytes.Equal(key.Blob, wanted) || key.Comment == identity) {
			k.signers[0], k.signers[i] = signer, k.signers[0]
			return
		}
	}
}

// login is an endpoint with its keys parsed.
type login struct {
	address string
	user    string
	methods []ssh.AuthMethod
	hostKey ssh.PublicKey // nil if any host will do
}

func (e endpoint) login(keys *keyring) (*login, error) {
	l := &login{address: e.address, user: e.user}
	signers, err := e.signers()
	if err != nil {
		return nil, err
	}
	if keys != nil {
		signers = append(signers, keys.signers...)
	}
	// The library tries each kind of method once, so all keys go in one.
	l.methods = []ssh.AuthMethod{ssh.PublicKeys(signers...)}
	if e.password != "" {
		l.methods = append(l.methods, ssh.Password(e.password),
			ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
				return slices.Repeat([]string{e.password}, len(questions)), nil
			}))
	}
	if e.hostKey != "" {
		if l.hostKey, _, _, _, err = ssh.ParseAuthorizedKey([]byte(e.hostKey)); err != nil {
			return nil, fail("a host key of the connection is not an OpenSSH public key", nil)
		}
	}
	return l, nil
}

// signers reports no cause, which could quote the key.
func (e endpoint) signers() ([]ssh.Signer, error) {
	if e.privateKey == "" {
		return nil, nil
	}
	signer, err := ssh.ParsePrivateKey([]byte(e.privateKey))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, fail("a private key of the connection needs a passphrase; load it into an SSH agent instead", nil)
	} else if err != nil {
		return nil, fail("a private key of the connection is not valid; give the content of the key's file, not its path", nil)
	}
	if e.certificate == "" {
		return []ssh.Signer{signer}, nil
	}
	key, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(e.certificate))
	cert, ok := key.(*ssh.Certificate)
	if !ok {
		return nil, fail("a certificate of the connection is not an OpenSSH certificate", nil)
	}
	certified, err := ssh.NewCertSigner(cert, signer)
	if err != nil {
		return nil, fail("a certificate of the connection does not belong to its private key", nil)
	}
	return []ssh.Signer{certified, signer}, nil
}

// hostKeyAlgorithms lists what to ask the server for, in separate handshakes:
// host_key may be its own key or its authority's, and it shows only one key in each.
func (l *login) hostKeyAlgorithms() [][]string {
	if l.hostKey == nil {
		return [][]string{nil}
	}
	own := []string{l.hostKey.Type()}
	if l.hostKey.Type() == ssh.KeyAlgoRSA {
		own = []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA}
	}
	certified := slices.DeleteFunc(ssh.SupportedAlgorithms().HostKeys, func(name string) bool { return !strings.Contains(name, "-cert-") })
	return [][]string{own, certified}
}

func (l *login) checkHost(address string, remote net.Addr, key ssh.PublicKey) error {
	expected := func(k ssh.PublicKey, _ string) bool { return bytes.Equal(k.Marshal(), l.hostKey.Marshal()) }
	if l.hostKey == nil || expected(key, address) {
		return nil
	}
	checker := ssh.CertChecker{IsHostAuthority: expected}
	if checker.CheckHostKey(address, remote, key) != nil {
		return errors.New("the host's key is not the expected one, nor validly signed by it")
	}
	return nil
}
