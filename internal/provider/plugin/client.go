package plugin

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/proto"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
)

// capabilities does not allow deferral, so a deferred reply is an error.
var capabilities = &wire.ClientCapabilities{WriteOnly: true}

// client is one provider configuration's process. It implements provider.Provider.
type client struct {
	source    *Source
	schemas   *schemas
	current   atomic.Pointer[process]
	mustPrime bool // as known at the start: priming after other calls may do harm

	mu         sync.Mutex
	first      *process            // kept after a restart, for the calls in flight on it
	configured *wire.ConfigRequest // to repeat after a restart
}

func newClient(source *Source, schemas *schemas, p *process) *client {
	c := &client{source: source, schemas: schemas, first: p, mustPrime: schemas.mustPrime.Load()}
	c.current.Store(p)
	return c
}

func (c *client) ValidateConfig(ctx context.Context, v cty.Value) provider.Diagnostics {
	x := &exchange{client: c}
	x.call(ctx, validateProvider, &wire.ValidateProviderRequest{Config: x.encode(v, c.schemas.config.Type())}, &wire.ValidateProviderReply{})
	return x.diags
}

func (c *client) Configure(ctx context.Context, v cty.Value) provider.Diagnostics {
	x := &exchange{client: c}
	request := &wire.ConfigRequest{Name: config.LanguageVersion, Config: x.encode(v, c.schemas.config.Type()), Capabilities: capabilities}
	c.mu.Lock()
	c.configured = request
	c.mu.Unlock()
	x.call(ctx, configure, request, &wire.Reply{})
	return x.diags
}

func (c *client) Validate(ctx context.Context, mode addr.Mode, typeName string, v cty.Value) provider.Diagnostics {
	x := c.begin(mode, typeName)
	x.call(ctx, validateBlock[mode], x.configRequest(v), &wire.Reply{})
	return x.diags
}

// stopTimeout bounds the request to stop, which a healthy plugin answers at once.
const stopTimeout = 10 * time.Second

func (c *client) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	var errs []error
	for _, p := range c.processes() {
		var reply wire.StopReply
		errs = append(errs, p.conn.Invoke(ctx, stopProvider.path(p.protocol), &wire.Empty{}, &reply))
		if reply.Error != "" {
			errs = append(errs, errors.New(reply.Error))
		}
	}
	return errors.Join(errs...)
}

func (c *client) Close() {
	for _, p := range c.processes() {
		p.close()
	}
}

func (c *client) processes() []*process {
	return slices.Compact([]*process{c.first, c.current.Load()})
}

// ready is the process to call, primed if it has to be.
func (c *client) ready(ctx context.Context) (*process, error) {
	p := c.current.Load()
	if c.mustPrime {
		return p, p.prime(ctx)
	}
	return p, nil
}

// invoke makes one call, again if the plugin turns out to need priming.
func (c *client) invoke(ctx context.Context, m *method, request, reply proto.Message) error {
	p, err := c.ready(ctx)
	if err != nil {
		return err
	}
	if err := p.invoke(ctx, m, request, reply); err != nil || p.primed.Load() || !unrecognised(reply) {
		return err
	}
	if p, err = c.restart(ctx); err != nil {
		return err
	}
	return p.invoke(ctx, m, request, reply)
}

// notFound is how terraform-plugin-framework and terraform-plugin-mux deny knowing a type.
var notFound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((Ephemeral |List ?)?Resource|Data Source|Action|Function) (Type Not Found|Not Found|Not Implemented)\b`)
})

// unrecognised reports whether the plugin did nothing because it does not know
// a type that its schema lists.
func unrecognised(m proto.Message) bool {
	switch m := m.(type) {
	case *wire.CallReply:
		return notFound().MatchString(m.GetError().GetText())
	case *wire.ApplyReply:
		if m.Value != nil {
			return false
		}
	}
	r, ok := m.(reply)
	return ok && slices.ContainsFunc(r.GetDiagnostics(), func(d *wire.Diagnostic) bool {
		return d.Severity != warning && notFound().MatchString(d.Summary)
	})
}

// restart replaces a process that wrongly claimed not to need priming. Priming
// it now would not do: a mux would report each of its types twice.
func (c *client) restart(ctx context.Context) (*process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.current.Load(); p != c.first {
		return p, nil
	}
	slog.Debug("restarting a plugin that needs to be asked for its schema", "provider", c.source.provider.Short())
	c.schemas.mustPrime.Store(true)
	c.source.cache.recordMustPrime()
	p, err := c.source.take(ctx)
	if err != nil {
		return nil, err
	}
	if err = p.prime(ctx); err == nil && c.configured != nil {
		var reply wire.Reply
		err = errors.Join(p.invoke(ctx, configure, c.configured, &reply), firstError(reply.Diagnostics))
	}
	if err != nil {
		p.close()
		return nil, err
	}
	c.current.Store(p)
	return p, nil
}
