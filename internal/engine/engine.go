package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/plan"
	"plumb/internal/state"
)

// Engine runs operations on one configuration, one at a time. Ending an
// operation's context stops it gently: no new work starts, providers are asked
// to stop, and the calls in flight are awaited.
type Engine struct {
	opts      Options
	providers *providers
	program   *program
	validated bool
	inspected bool     // the console will read last
	last      *outcome // of a test or for the console
}

// New returns an engine, which the caller closes.
func New(opts Options) *Engine {
	opts.Parallelism = max(opts.Parallelism, 1)
	if opts.Observe == nil {
		opts.Observe = func(Event) {}
	}
	return &Engine{opts: opts, providers: newProviders(opts.Providers, opts.Fallbacks)}
}

// Close ends the providers that the engine started.
func (e *Engine) Close() { e.providers.close() }

// Schemas gives the schemas of the objects in a state.
func (e *Engine) Schemas(ctx context.Context, s *state.State) (plan.Schemas, hcl.Diagnostics) {
	schemas := plan.Schemas{}
	var diags hcl.Diagnostics
	for at, object := range s.Objects {
		diags = append(diags, e.addSchema(ctx, schemas, object.Provider.Provider, at.Resource)...)
	}
	return schemas, diag.Sort(diags)
}

func (e *Engine) addSchema(ctx context.Context, schemas plan.Schemas, p addr.Provider, r addr.Resource) hcl.Diagnostics {
	key := plan.TypeKey{Provider: p, Mode: r.Mode, Type: r.Type}
	if schemas[key] != nil {
		return nil
	}
	_, s, diags := e.providers.resourceSchema(ctx, p, r, nil)
	if s != nil {
		schemas[key] = s
	}
	return diags
}

// compile prepares the configuration once. Only the first call gives warnings.
func (e *Engine) compile(ctx context.Context) hcl.Diagnostics {
	if e.program != nil {
		return nil
	}
	p, diags := link(ctx, e.opts.Config, e.providers)
	if !diags.HasErrors() {
		e.program = p
	}
	return diag.Sort(diags)
}

// label is an address that is only ever printed.
type label string

func (l label) String() string { return string(l) }

// within prefixes the name of a block with its module's address.
func within(module fmt.Stringer, name string) label {
	if prefix := module.String(); prefix != "" {
		return label(prefix + "." + name)
	}
	return label(name)
}
