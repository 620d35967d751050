package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/graph"
	"plumb/internal/lang"
	"plumb/internal/plan"
	"plumb/internal/state"
)

// Inspection evaluates expressions in the root module, until its engine closes.
type Inspection struct{ engine *Engine }

// Inspect evaluates the configuration with the objects of a state as they are
// stored. A block with an error is unknown, and the result is nil only if the
// configuration cannot be compiled.
func (e *Engine) Inspect(ctx context.Context, stored *state.State, variables map[string]Input) (*Inspection, hcl.Diagnostics) {
	diags := e.compile(ctx)
	if diags.HasErrors() {
		return nil, diags
	}
	in := &inspector{walk: walk{inspecting: true, variables: e.orUnknown(variables)}, stored: stored, keys: map[addr.Instance][]addr.Key{}}
	for at := range stored.Objects {
		if block := at.Instance; at.Deposed == "" {
			block.Key = addr.NoKey
			in.keys[block] = append(in.keys[block], at.Key)
		}
	}
	finished, end := e.program.newSet(), in.begin(ctx, e, in)
	in.run(e.program.graph, func(id graph.Node, job *graph.Job) {
		if n := e.program.nodes[id]; n.isReadable() {
			in.visit(job, n)
		}
		finished[id] = true
	})
	end()
	e.last = &outcome{&in.walk, finished}
	return &Inspection{e}, append(diags, in.diags...)
}

// InspectPlan is Inspect with the values that a plan gives, as far as it gets.
func (e *Engine) InspectPlan(ctx context.Context, stored *state.State, variables map[string]Input, skips []plan.Skip) (*Inspection, hcl.Diagnostics) {
	e.inspected = true
	planned, diags := e.Plan(ctx, stored, PlanOptions{Variables: e.orUnknown(variables), Skips: skips, Defer: true})
	if planned == nil {
		return nil, diags
	}
	return &Inspection{e}, diags
}

// orUnknown makes a required variable without a value unknown, as the peers' consoles do.
func (e *Engine) orUnknown(given map[string]Input) map[string]Input {
	variables := map[string]Input{}
	for name, v := range e.opts.Config.Module.Variables {
		if v.Required() {
			variables[name] = Input{Value: cty.DynamicVal}
		}
	}
	maps.Copy(variables, given)
	return variables
}

// isReadable reports whether an expression of the root module can depend on the block's value.
func (n *node) isReadable() bool {
	switch n.kind {
	case kindProvider, kindCheck, kindTrigger, kindImport:
		return false
	default:
		return n.kind != kindOutput || n.site.parent != nil
	}
}

// inspector is the walk that takes resources from a state. It decodes only those that are read.
type inspector struct {
	walk
	stored *state.State
	keys   map[addr.Instance][]addr.Key // by the address without a key
}

func (*inspector) resource(*graph.Job, *node)         {}
func (*inspector) rootOutput(*node, cty.Value, *cell) {}

func (in *inspector) absent(n *node, at addr.Instance) cty.Value {
	if stored := in.stored.Objects[at.Current()]; stored != nil || n.resource.schema == nil {
		return storedValue(n.resource.schema, stored)
	}
	attributes := map[string]cty.Value{}
	for name, ty := range n.resource.schema.Block.Type().AttributeTypes() {
		attributes[name] = cty.UnknownVal(ty)
	}
	return cty.ObjectVal(attributes)
}

// expand gives a resource the instances that are stored, whatever its count says now.
func (in *inspector) expand(sc *scope, n *node, ctx *hcl.EvalContext) (lang.Expansion, hcl.Diagnostics) {
	if n.kind != kindResource || n.repeat.Kind == addr.KeyNone {
		return n.repeat.Expand(ctx)
	}
	keys := slices.DeleteFunc(in.keys[addr.Instance{Module: sc.addr, Resource: n.resource.Addr}], func(k addr.Key) bool { return k.Kind() != n.repeat.Kind })
	if len(keys) > 0 {
		return lang.Covering(keys), nil
	}
	x, diags := n.repeat.Expand(ctx)
	if x.Len() > 0 {
		x = n.repeat.Any()
	}
	return x, diags
}

// Eval evaluates an expression. The value has its marks.
func (i *Inspection) Eval(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	var compiler lang.Compiler
	expr = compiler.Expr(expr)
	inputs, diags := compiler.Finish()
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	e := i.engine
	ctx, more := e.Read(inputs, func(*lang.Ref) (cty.Value, hcl.Diagnostics) { return cty.NilVal, nil })
	if diags = append(diags, more...); diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	// A plugin behind a built-in provider lends only the functions that are called.
	if len(inputs.ProviderCalls) > 0 && len(e.providers.fallbacks) > 0 {
		ctx.Functions = e.last.functionTable(e.last.providerFunctions(e.opts.Config.Module, inputs.ProviderCalls))
	}
	v, more := expr.Value(ctx)
	return v, append(diags, more...)
}

// Names lists what the root module declares and can refer to, and the functions, in no order.
func (i *Inspection) Names() (references, functions []string) {
	base := i.engine.last.bases[0]
	for _, b := range i.engine.program.root.code.named {
		if !b.isMode(addr.Action) && !b.inCheck() {
			references = append(references, b.name)
		}
	}
	for root, v := range base.Variables {
		for name := range v.Type().AttributeTypes() {
			references = append(references, root+"."+name)
		}
	}
	return references, slices.Collect(maps.Keys(base.Functions))
}
