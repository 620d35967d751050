package engine

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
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

// outcome is what the last plan or apply of a test has evaluated.
type outcome struct {
	*walk
	finished nodeSet
}

func (e *Engine) remember(w *walk, finished nodeSet) {
	if e.opts.Doubles != nil || e.inspected {
		e.last = &outcome{w, finished}
	}
}

// reader is a node of the root module, outside the graph, that reads one symbol.
// It is nil if nothing of that name is declared.
func (p *program) reader(s lang.Symbol) *node {
	source := p.root.code.named[s.Name]
	if source == nil {
		return nil
	}
	return &node{site: p.root, block: &block{kind: kindLocal, sources: []*block{source}, inputs: &lang.Inputs{Symbols: []lang.Symbol{s}}}}
}

// Read makes the context of expressions that look at the root module as the last
// Plan or Apply left it, which needs Options.Doubles. other gives the values of the
// names that the module does not declare, and cty.NilVal for one that has none.
func (e *Engine) Read(inputs *lang.Inputs, other func(*lang.Ref) (cty.Value, hcl.Diagnostics)) (*hcl.EvalContext, hcl.Diagnostics) {
	w, root := e.last, &compiler{code: e.program.root.code, tree: e.opts.Config}
	values := map[lang.Name]cty.Value{}
	var diags hcl.Diagnostics
	for _, s := range inputs.Symbols {
		if n := e.program.reader(s); n != nil && w.evaluated(n) {
			values[s.Name] = w.read(n, inputs.Refs)
		}
	}
	for i := range inputs.Refs {
		ref := &inputs.Refs[i]
		if root.named[ref.Name] == nil {
			v, more := other(ref)
			if values[ref.Name], diags = v, append(diags, more...); v != cty.NilVal || more.HasErrors() {
				continue
			}
		}
		if more := root.checkRef(&block{kind: kindLocal}, ref); more.HasErrors() {
			diags = append(diags, more...)
		} else if values[ref.Name] == cty.NilVal {
			detail := "This run did not get to %s, because of a target or an expected failure. Test it in another run."
			if e.inspected {
				detail = "The plan did not get to %s, because of an error. Correct that, or leave out -plan."
			}
			diags = append(diags, diag.Error(&ref.Range, "Reference to a block that was not evaluated", detail, ref.Name)...)
		}
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return inputs.Context(w.bases[0], func(i int) cty.Value { return values[inputs.Symbols[i].Name] }), diags
}

func (o *outcome) evaluated(reader *node) bool {
	for _, n := range reader.sourceNodes(0) {
		if !o.finished[n.id] {
			return false
		}
	}
	return true
}

// Outputs has the root outputs that the last Plan or Apply evaluated, with their
// marks. It needs Options.Doubles.
func (e *Engine) Outputs() map[string]cty.Value {
	outputs := map[string]cty.Value{}
	for name, b := range e.program.root.code.outputs {
		if c := e.last.root.cell(b); c.value != cty.NilVal {
			outputs[name] = c.value
		}
	}
	return outputs
}
