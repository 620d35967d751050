package provision

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty/gocty"
)

// connection is a connection block, checked and with its defaults.
type connection struct {
	target     endpoint
	bastion    *endpoint
	proxy      *url.URL
	timeout    time.Duration
	windows    bool
	scriptPath string
}

// endpoint is one SSH server and how to log in to it.
type endpoint struct {
	address, user, password          string
	privateKey, certificate, hostKey string
}

func parseConnection(a args) (*connection, error) {
	if a.block.IsNull() {
		return nil, fail("this provisioner needs a connection block, in it or in its resource", nil)
	}
	switch a.string("type") {
	case "", "ssh":
	case "winrm":
		return nil, fail(`connections of type "winrm" are not supported; use type = "ssh" with target_platform = "windows"`, nil)
	default:
		return nil, fail(`the connection's type must be "ssh"`, nil)
	}
	c := &connection{timeout: 5 * time.Minute, scriptPath: "/tmp/terraform_%RAND%.sh"}
	switch a.string("target_platform") {
	case "", "unix":
	case "windows":
		c.windows, c.scriptPath = true, "C:/windows/temp/terraform_%RAND%.cmd"
	default:
		return nil, fail(`the connection's target_platform must be "unix" or "windows"`, nil)
	}
	c.scriptPath = cmp.Or(a.string("script_path"), c.scriptPath)
	if s := a.string("timeout"); s != "" {
		var err error
		if c.timeout, err = time.ParseDuration(s); err != nil || c.timeout <= 0 {
			return nil, fail(`the connection's timeout must be a duration such as "30s" or "5m"`, nil)
		}
	}
	return c, errors.Join(c.parseEndpoints(a), c.parseProxy(a))
}

func (c *connection) parseEndpoints(a args) error {
	address, err := hostPort(a, "host", 22, "port")
	c.target = endpoint{
		address: address, user: cmp.Or(a.string("user"), "root"), password: a.string("password"),
		privateKey: a.string("private_key"), certificate: a.string("certificate"), hostKey: a.string("host_key"),
	}
	if err != nil || a.string("bastion_host") == "" {
		return err
	}
	address, err = hostPort(a, "bastion_host", 22, "bastion_port", "port")
	c.bastion = &endpoint{
		address:     address,
		user:        cmp.Or(a.string("bastion_user"), c.target.user),
		password:    cmp.Or(a.string("bastion_password"), c.target.password),
		privateKey:  a.string("bastion_private_key"),
		certificate: a.string("bastion_certificate"),
		hostKey:     a.string("bastion_host_key"),
	}
	if c.bastion.privateKey == "" {
		c.bastion.privateKey = c.target.privateKey
		c.bastion.certificate = cmp.Or(c.bastion.certificate, c.target.certificate)
	}
	return err
}

func (c *connection) parseProxy(a args) error {
	if a.string("proxy_host") == "" {
		return nil
	}
	scheme := cmp.Or(a.string("proxy_scheme"), "http")
	port, ok := map[string]uint16{"http": 80, "https": 443, "socks5": 1080}[scheme]
	if !ok {
		return fail(`the connection's proxy_scheme must be "http", "https" or "socks5"`, nil)
	}
	address, err := hostPort(a, "proxy_host", port, "proxy_port")
	c.proxy = &url.URL{Scheme: scheme, Host: address}
	if user := a.string("proxy_user_name"); user != "" {
		c.proxy.User = url.UserPassword(user, a.string("proxy_user_password"))
	}
	return err
}

// hostPort joins a host argument to the first port argument that is set, or else to port.
func hostPort(a args, hostName string, port uint16, portNames ...string) (string, error) {
	host := strings.Trim(a.string(hostName), "[]")
	if host == "" {
		return "", fail(fmt.Sprintf("the connection's %s is missing or empty", hostName), nil)
	}
	for _, name := range portNames {
		if !a.has(name) {
			continue
		}
		if v := a.block.GetAttr(name); !v.AsBigFloat().IsInt() || gocty.FromCtyValue(v, &port) != nil {
			return "", fail(fmt.Sprintf("the connection's %s must be a whole number up to 65535", name), nil)
		}
		break
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port))), nil
}
