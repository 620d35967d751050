package provision

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/net/proxy"
)

// attemptTimeout keeps a host that drops packets while it boots from using up the whole timeout.
const attemptTimeout = 30 * time.Second

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// connect retries every failure until the timeout: a new machine refuses
// connections, and then logins, until it has finished booting.
func (c *connection) connect(ctx context.Context, keys *keyring, out *output) (*ssh.Client, error) {
	target, err := c.target.login(keys)
	if err != nil {
		return nil, err
	}
	dial := c.dialProxy
	if c.bastion != nil {
		bastion, err := c.bastion.login(keys)
		if err != nil {
			return nil, err
		}
		dial = bastion.tunnel(dial)
	}
	out.sayf("Connecting to %s as %s over SSH...", target.address, target.user)
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var last error
	for wait := 250 * time.Millisecond; ; wait = min(2*wait, 5*time.Second) {
		client, err := target.open(limited, dial)
		if err == nil {
			out.sayf("Connected.")
			return client, nil
		}
		if last == nil || limited.Err() == nil {
			last = err
		}
		select {
		case <-limited.Done():
			return nil, fail("cannot connect within the connection's timeout", last)
		case <-time.After(wait):
		}
	}
}

// open makes one attempt to log in.
func (l *login) open(ctx context.Context, dial dialFunc) (*ssh.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	var first error
	for _, algorithms := range l.hostKeyAlgorithms() {
		conn, err := dial(ctx, "tcp", l.address)
		if err != nil {
			return nil, err
		}
		var hostErr error
		checked := false
		config := &ssh.ClientConfig{User: l.user, Auth: l.methods, HostKeyAlgorithms: algorithms}
		config.HostKeyCallback = func(address string, remote net.Addr, key ssh.PublicKey) error {
			checked, hostErr = true, l.checkHost(address, remote, key)
			return hostErr
		}
		client, err := handshake(ctx, conn, l.address, config)
		if err == nil || checked && hostErr == nil {
			return client, err
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func handshake(ctx context.Context, conn net.Conn, address string, config *ssh.ClientConfig) (*ssh.Client, error) {
	defer closeOnCancel(ctx, conn)()
	c, channels, requests, err := ssh.NewClientConn(conn, address, config)
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(c, channels, requests), nil
}

// closeOnCancel interrupts work on c when ctx ends, until the result is called.
func closeOnCancel(ctx context.Context, c io.Closer) func() bool {
	return context.AfterFunc(ctx, func() { _ = c.Close() })
}

// tunnel dials through the bastion l.
func (l *login) tunnel(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		bastion, err := l.open(ctx, dial)
		if err != nil {
			return nil, fmt.Errorf("bastion %s: %w", l.address, err)
		}
		conn, err := bastion.DialContext(ctx, network, address)
		if err != nil {
			_ = bastion.Close()
			return nil, fmt.Errorf("from bastion %s: %w", l.address, err)
		}
		return carried{conn, conn, bastion}, nil
	}
}

// carried is a connection inside another, and closes that one.
type carried struct {
	net.Conn
	reader  io.Reader
	carrier io.Closer
}

func (c carried) Read(p []byte) (int, error) { return c.reader.Read(p) }
func (c carried) Close() error               { return c.carrier.Close() }

// dialProxy dials through the connection's proxy, if it has one.
func (c *connection) dialProxy(ctx context.Context, network, address string) (net.Conn, error) {
	var direct net.Dialer
	var toProxy dialFunc
	switch {
	case c.proxy == nil:
		return direct.DialContext(ctx, network, address)
	case c.proxy.Scheme == "socks5":
		socks, err := proxy.FromURL(c.proxy, &direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, network, address)
	case c.proxy.Scheme == "https":
		toProxy = new(tls.Dialer).DialContext
	default:
		toProxy = direct.DialContext
	}
	conn, err := toProxy(ctx, network, c.proxy.Host)
	if err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	defer closeOnCancel(ctx, conn)()
	reader := bufio.NewReader(conn)
	if err := httpConnect(conn, reader, address, c.proxy.User); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("proxy %s: %w", c.proxy.Host, err)
	}
	// The server speaks first, so its greeting may be in the buffer already.
	return carried{conn, reader, conn}, nil
}

func httpConnect(w io.Writer, r *bufio.Reader, address string, user *url.Userinfo) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: address}, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(w); err != nil {
		return err
	}
	resp, err := http.ReadResponse(r, req) //nolint:bodyclose // The body is the tunnel.
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered %s", resp.Status)
	}
	return err
}
