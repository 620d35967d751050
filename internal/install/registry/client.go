// Package registry speaks the protocols of provider registries, network mirrors
// and module registries.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/hashicorp/terraform-svchost/disco"

	"plumb/internal/await"
	"plumb/internal/diag"
	"plumb/internal/install/web"
)

// Config is what the CLI configuration says about hosts.
type Config struct {
	Tokens map[svchost.Hostname]string
	// Services stand in for a host's discovery document.
	Services map[svchost.Hostname]map[string]any
	Helper   *Helper // may be nil
}

// Client may be used by many goroutines at once. It asks each question once.
type Client struct {
	web       *web.Client
	config    Config
	disco     *disco.Disco
	tokens    memo[svchost.Hostname, string]
	hosts     memo[svchost.Hostname, *disco.Host]
	documents memo[string, web.Document]
}

// NewClient makes no request yet.
func NewClient(client *web.Client, config Config) *Client {
	c := &Client{web: client, config: config, disco: disco.New()}
	c.disco.Transport = client.Transport
	c.disco.SetCredentialsSource(discoveryCredentials{client: c})
	for host, services := range config.Services {
		c.disco.ForceHostServices(host, services)
	}
	return c
}

// memo computes each key's result once.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}

// ask reads a document from one of a host's services.
func (c *Client) ask(ctx context.Context, name, service string, path ...string) (web.Document, error) {
	host, err := svchost.ForComparison(name)
	if err != nil {
		return web.Document{}, err
	}
	if _, err := c.token(host); err != nil { // Discovery would go on without it.
		return web.Document{}, err
	}
	services, err := c.hosts.get(host, func() (*disco.Host, error) { return c.discover(ctx, host) })
	if err != nil {
		return web.Document{}, fmt.Errorf("cannot reach the registry %s: %s", name, diag.HideCredentials(err.Error()))
	}
	base, err := services.ServiceURL(service)
	if err != nil {
		return web.Document{}, errors.New(diag.HideCredentials(err.Error()))
	}
	return c.readAs(ctx, host, base.JoinPath(path...))
}

// discover lets an interrupt through, which the library would sit out.
func (c *Client) discover(ctx context.Context, host svchost.Hostname) (*disco.Host, error) {
	return await.Call(ctx, func() (*disco.Host, error) { return c.disco.Discover(host) })
}

// readAs reads a document with a host's token.
func (c *Client) readAs(ctx context.Context, host svchost.Hostname, u *url.URL) (web.Document, error) {
	token, err := c.token(host)
	if err != nil {
		return web.Document{}, err
	}
	doc, err := c.documents.get(host.String()+" "+u.String(), func() (web.Document, error) { return c.web.Read(ctx, u, token) })
	switch status := web.Status(err); {
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
	case token == "":
		err = fmt.Errorf("%w; if it needs a token, set %s or add a credentials block to the CLI configuration", err, tokenVariable(host))
	default:
		err = fmt.Errorf("%w, although a token for %s was sent; it may have expired", err, host.ForDisplay())
	}
	return doc, err
}

// decodeIfFound leaves into as it is if the server does not know the address.
func decodeIfFound(doc web.Document, err error, into any) error {
	if web.Status(err) == http.StatusNotFound {
		return nil
	} else if err != nil {
		return err
	}
	return doc.Decode(into)
}
