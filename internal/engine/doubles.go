package engine

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/lang"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

// Doubles puts a test's mocks and overrides in the place of providers and modules.
// Its methods are called from many goroutines.
type Doubles interface {
	// Object is nil for an object that its provider serves. Otherwise it makes the
	// stand-in, from a provider that is not configured.
	Object(at addr.Object, p addr.ProviderConfig, s *schema.Resource) func(provider.Provider) provider.Provider
	// Outputs has those of a module instance that is not to be evaluated, as an object.
	Outputs(at addr.ModuleInstance) (cty.Value, bool)
}

// standIn gives r a double as its client, if it has one.
func (w *walk) standIn(r *remote, k *providerKind) (bool, hcl.Diagnostics) {
	if w.opts.Doubles == nil {
		return false, nil
	}
	double := w.opts.Doubles.Object(r.addr, r.provider, r.schema)
	if double == nil {
		return false, nil
	}
	client, diags := w.providers.unconfigured(w.calls, k)
	if client != nil {
		r.client = double(client)
	}
	return true, diags
}

// overridden fills a cell of a module instance that has only outputs: its blocks
// have no instances, and its other values are unknown.
func (w *walk) overridden(sc *scope, n *node) {
	c := sc.cell(n.block)
	c.many = &many{Expansion: lang.Expansion{Kind: n.repeat.Kind}, ctx: w.bases[sc.site.index]}
	if c.value = cty.DynamicVal; n.kind == kindOutput {
		v := schema.Member(*sc.outputs, n.output.Name)
		if v == cty.NilVal {
			v = cty.NullVal(cty.DynamicPseudoType)
		}
		c.value = withMarks(v, n.output.Sensitive, n.output.Ephemeral)
	}
}
