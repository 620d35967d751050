package engine

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

// providers owns an engine's running providers. The process that validates
// also serves the first configuration, so that most runs start only one.
type providers struct {
	kinds map[addr.Provider]*providerKind

	mu         sync.Mutex
	running    []provider.Provider
	configured map[addr.ProviderConfig]configured
}

type providerKind struct {
	source provider.Source

	schemasOnce sync.Once
	schemas     provider.Schemas
	schemasErr  error

	firstOnce sync.Once
	first     provider.Provider
	firstErr  error

	// Guarded by providers.mu.
	firstTaken bool
	valid      []cty.Value
}

type configured struct {
	client provider.Provider
	value  cty.Value
}

func newProviders(sources map[addr.Provider]provider.Source) *providers {
	ps := &providers{kinds: map[addr.Provider]*providerKind{}, configured: map[addr.ProviderConfig]configured{}}
	for p, source := range sources {
		ps.kinds[p] = &providerKind{source: source}
	}
	return ps
}

func (ps *providers) schemas(ctx context.Context, p addr.Provider) (provider.Schemas, hcl.Diagnostics) {
	k := ps.kinds[p]
	if k == nil {
		return nil, diag.Error(nil, "Provider not installed", "%s is needed but not installed. Run plumb init.", p.Short())
	}
	k.schemasOnce.Do(func() { k.schemas, k.schemasErr = k.source.Schemas(ctx) })
	if k.schemasErr != nil {
		return nil, diag.Error(nil, "Cannot read a provider's schema", "%s: %s", p.Short(), k.schemasErr)
	}
	return k.schemas, nil
}

var typeNouns = [...]string{addr.Managed: "resource type", addr.Data: "data source", addr.Ephemeral: "ephemeral resource type", addr.Action: "action"}

func (ps *providers) resourceSchema(ctx context.Context, p addr.Provider, r addr.Resource, at *hcl.Range) (*schema.Resource, hcl.Diagnostics) {
	schemas, diags := ps.schemas(ctx, p)
	if schemas == nil {
		return nil, diags
	}
	if s := schemas.Resource(r.Mode, r.Type); s != nil {
		return s, nil
	}
	hint := diag.Suggest(r.Type, slices.Values(schemas.Types(r.Mode)))
	for _, mode := range []addr.Mode{addr.Action, addr.Ephemeral, addr.Data, addr.Managed} {
		if schemas.Resource(mode, r.Type) != nil {
			hint = " That name belongs in a " + mode.Keyword() + " block."
		}
	}
	return nil, diag.Error(at, "Unknown type", "The provider %s has no %s %q.%s", p.Short(), typeNouns[r.Mode], r.Type, hint)
}

// unconfigured is a provider to validate with and to call functions on.
func (ps *providers) unconfigured(ctx context.Context, p addr.Provider) (provider.Provider, hcl.Diagnostics) {
	k := ps.kinds[p]
	k.firstOnce.Do(func() { k.first, k.firstErr = ps.start(ctx, p) })
	return k.first, diag.FromErr("Cannot start a provider", k.firstErr)
}

func (ps *providers) start(ctx context.Context, p addr.Provider) (provider.Provider, error) {
	slog.Debug("starting provider", "provider", p)
	client, err := ps.kinds[p].source.Start(ctx)
	if err != nil {
		return nil, err
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.running = append(ps.running, client)
	return client, nil
}

// validate checks a configuration, unless the same one has passed already: in
// large providers that call is slow.
func (ps *providers) validate(ctx context.Context, p addr.Provider, client provider.Provider, value cty.Value) provider.Diagnostics {
	k := ps.kinds[p]
	ps.mu.Lock()
	known := slices.ContainsFunc(k.valid, value.RawEquals)
	ps.mu.Unlock()
	if known {
		return nil
	}
	diags := client.ValidateConfig(ctx, value)
	if !diags.HasErrors() {
		ps.mu.Lock()
		defer ps.mu.Unlock()
		k.valid = append(k.valid, value)
	}
	return diags
}

// configure returns a provider with that configuration. With reuse, one that
// an earlier operation gave the same value will do.
func (ps *providers) configure(ctx context.Context, at addr.ProviderConfig, value cty.Value, reuse bool) (provider.Provider, provider.Diagnostics) {
	k := ps.kinds[at.Provider]
	ps.mu.Lock()
	old, takeFirst := ps.configured[at], !k.firstTaken
	k.firstTaken = true
	ps.mu.Unlock()
	if old.client != nil && reuse && old.value.RawEquals(value) {
		return old.client, nil
	}
	k.firstOnce.Do(func() { k.first, k.firstErr = ps.start(ctx, at.Provider) })
	client, err := k.first, k.firstErr
	if !takeFirst {
		client, err = ps.start(ctx, at.Provider)
	}
	if err != nil {
		return nil, provider.Errorf("Cannot start a provider", "%s", err)
	}
	diags := ps.validate(ctx, at.Provider, client, value)
	if !diags.HasErrors() {
		diags = append(diags, client.Configure(ctx, value)...)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.configured[at] = configured{client, value}
	if old.client != nil && old.client != k.first {
		ps.running = slices.DeleteFunc(ps.running, func(p provider.Provider) bool { return p == old.client })
		old.client.Close()
	}
	return client, diags
}

func (ps *providers) each(do func(provider.Provider)) {
	ps.mu.Lock()
	running := slices.Clone(ps.running)
	ps.mu.Unlock()
	var all sync.WaitGroup
	for _, client := range running {
		all.Go(func() { do(client) })
	}
	all.Wait()
}

func (ps *providers) stop(ctx context.Context) {
	ps.each(func(client provider.Provider) {
		if err := client.Stop(ctx); err != nil {
			slog.Warn("a provider did not take the request to stop", "error", err)
		}
	})
}

func (ps *providers) close() {
	ps.each(provider.Provider.Close)
	for _, k := range ps.kinds {
		k.source.Close()
	}
}
