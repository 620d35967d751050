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
	// fallbacks has the plugins that serve what kinds do not.
	fallbacks map[addr.Provider]func() (*providerKind, error)

	mu      sync.Mutex
	running []provider.Provider
	sources []provider.Source
}

type providerKind struct {
	name       addr.Provider
	source     provider.Source
	isFallback bool

	schemasOnce sync.Once
	schemas     provider.Schemas
	schemasErr  error

	firstOnce sync.Once
	first     provider.Provider
	firstErr  error

	// Guarded by providers.mu.
	firstTaken bool
	valid      []cty.Value
	configured map[addr.ProviderConfig]configured
}

type configured struct {
	client provider.Provider
	value  cty.Value
}

func newProviders(sources map[addr.Provider]provider.Source, fallbacks map[addr.Provider]Fallback) *providers {
	ps := &providers{kinds: map[addr.Provider]*providerKind{}, fallbacks: map[addr.Provider]func() (*providerKind, error){}}
	for p, source := range sources {
		ps.kinds[p] = ps.newKind(p, source, false)
	}
	for p, find := range fallbacks {
		ps.fallbacks[p] = sync.OnceValues(func() (*providerKind, error) {
			source, err := find()
			if err != nil {
				return nil, err
			}
			return ps.newKind(p, source, true), nil
		})
	}
	return ps
}

func (ps *providers) newKind(p addr.Provider, source provider.Source, isFallback bool) *providerKind {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.sources = append(ps.sources, source)
	return &providerKind{name: p, source: source, isFallback: isFallback, configured: map[addr.ProviderConfig]configured{}}
}

func (ps *providers) schemas(ctx context.Context, p addr.Provider) (provider.Schemas, hcl.Diagnostics) {
	k := ps.kinds[p]
	if k == nil {
		return nil, notInstalled(p)
	}
	return k.describe(ctx)
}

func (k *providerKind) describe(ctx context.Context) (provider.Schemas, hcl.Diagnostics) {
	k.schemasOnce.Do(func() { k.schemas, k.schemasErr = k.source.Schemas(ctx) })
	if k.schemasErr != nil {
		return nil, diag.Error(nil, "Cannot read a provider's schema", "%s: %s", k.name.Short(), k.schemasErr)
	}
	return k.schemas, nil
}

func notInstalled(p addr.Provider) hcl.Diagnostics {
	return diag.Error(nil, "Provider not installed", "%s is needed but not installed. Run plumb init.", p.Short())
}

var typeNouns = [...]string{addr.Managed: "resource type", addr.Data: "data source", addr.Ephemeral: "ephemeral resource type", addr.Action: "action", addr.List: "list type"}

// resourceSchema finds a type, and the kind that serves it.
func (ps *providers) resourceSchema(ctx context.Context, p addr.Provider, r addr.Resource, at *hcl.Range) (*providerKind, *schema.Resource, hcl.Diagnostics) {
	k := ps.kinds[p]
	if ps.fallsBack(ctx, p, r) {
		var err error
		if k, err = ps.fallbacks[p](); err != nil {
			return nil, nil, ps.notBuiltIn(ctx, p, r, at, err)
		}
	} else if k == nil {
		return nil, nil, notInstalled(p)
	}
	schemas, diags := k.describe(ctx)
	if schemas == nil {
		return k, nil, diags
	}
	if s := schemas.Resource(r.Mode, r.Type); s != nil {
		return k, s, nil
	}
	hint := diag.Suggest(r.Type, slices.Values(schemas.Types(r.Mode)))
	for _, mode := range []addr.Mode{addr.Action, addr.Ephemeral, addr.Data, addr.Managed} {
		if schemas.Resource(mode, r.Type) != nil {
			hint = " That name belongs in a " + mode.Keyword() + " block."
		}
	}
	if r.Mode == addr.List && schemas.Resource(addr.Managed, r.Type) != nil {
		hint = " This version of it can manage such objects, but cannot search for them."
	}
	return k, nil, diag.Error(at, "Unknown type", "The provider %s has no %s %q.%s", p.Short(), typeNouns[r.Mode], r.Type, hint)
}

// unconfigured is a provider to validate with and to call functions on.
func (ps *providers) unconfigured(ctx context.Context, k *providerKind) (provider.Provider, hcl.Diagnostics) {
	k.firstOnce.Do(func() { k.first, k.firstErr = ps.start(ctx, k) })
	return k.first, diag.FromErr("Cannot start a provider", k.firstErr)
}

func (ps *providers) start(ctx context.Context, k *providerKind) (provider.Provider, error) {
	slog.Debug("starting provider", "provider", k.name, "fallback", k.isFallback)
	client, err := k.source.Start(ctx)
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
func (ps *providers) validate(ctx context.Context, k *providerKind, client provider.Provider, value cty.Value) provider.Diagnostics {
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
func (ps *providers) configure(ctx context.Context, k *providerKind, at addr.ProviderConfig, value cty.Value, reuse bool) (provider.Provider, provider.Diagnostics) {
	ps.mu.Lock()
	old, takeFirst := k.configured[at], !k.firstTaken
	k.firstTaken = true
	ps.mu.Unlock()
	if old.client != nil && reuse && old.value.RawEquals(value) {
		return old.client, nil
	}
	k.firstOnce.Do(func() { k.first, k.firstErr = ps.start(ctx, k) })
	client, err := k.first, k.firstErr
	if !takeFirst {
		client, err = ps.start(ctx, k)
	}
	if err != nil {
		return nil, provider.Errorf("Cannot start a provider", "%s", err)
	}
	diags := ps.validate(ctx, k, client, value)
	if !diags.HasErrors() {
		diags = append(diags, client.Configure(ctx, value)...)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	k.configured[at] = configured{client, value}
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
	for _, source := range ps.sources {
		source.Close()
	}
}
