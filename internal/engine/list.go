package engine

import (
	"errors"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/lang"
	"plumb/internal/mark"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

// defaultLimit is Terraform's.
const defaultLimit = 100

// search is what a list block has beyond a resource, whose schema is that of its config block.
type search struct {
	include, limit hcl.Expression
	// managed is the type that is listed, and result what references see.
	managed, result *schema.Resource
}

func (c *compiler) search(r *resource, lc *lang.Compiler) *search {
	s := &search{
		include: lc.Expr(r.Search.IncludeResource), limit: lc.Expr(r.Search.Limit),
		// The plugin's own, even where a built-in provider manages the type.
		managed: r.server.schemas.Resource(addr.Managed, r.Addr.Type),
		result: &schema.Resource{Block: &schema.Block{Attributes: map[string]*schema.Attribute{
			"config": {Type: r.schema.Block.Type(), Computed: true}, "data": {Type: cty.DynamicPseudoType, Computed: true},
		}}},
	}
	if s.managed == nil || s.managed.Identity == nil {
		lc.Report(diag.Error(&r.Range, "Type cannot be listed",
			"%s lists %s, but has no resource type with an identity under that name. This is a fault in the provider.", r.provider.Short(), r.Addr.Type))
	}
	return s
}

// referenced is the schema of the value that expressions see.
func (r *resource) referenced() *schema.Resource {
	if r.search != nil {
		return r.search.result
	}
	return r.schema
}

// listArguments are include_resource and limit: not null or marked, but perhaps unknown.
type listArguments struct{ include, limit cty.Value }

func (s *search) arguments(ctx *hcl.EvalContext) (listArguments, hcl.Diagnostics) {
	args := listArguments{cty.False, cty.NumberIntVal(defaultLimit)}
	var diags hcl.Diagnostics
	if s.include != nil {
		args.include, diags = lang.Bool(s.include, ctx, "include_resource")
	}
	if s.limit == nil {
		return args, diags
	}
	limit, more := lang.Convert(s.limit, ctx, cty.Number, "limit")
	if args.limit, _ = limit.Unmark(); args.limit.IsKnown() && !isCount(args.limit) {
		more = lang.In(s.limit, ctx, diag.Error(s.limit.Range().Ptr(), "Invalid limit", "limit must be a whole number, 0 or more. Leave it out for %d.", defaultLimit))
	}
	return args, append(diags, more...)
}

func isCount(number cty.Value) bool {
	if number.IsNull() {
		return false
	}
	n, accuracy := number.AsBigFloat().Int64()
	return n >= 0 && accuracy == big.Exact
}

func (r *remote) validateList(s settings, ctx *hcl.EvalContext) (listArguments, hcl.Diagnostics) {
	args, diags := r.node.resource.search.arguments(ctx)
	if diags.HasErrors() {
		return args, diag.About(r.addr, diags)
	}
	return args, r.said(r.client.(provider.Lister).ValidateList(r.w.calls, r.typeName(), s.plain, args.include, args.limit), s.marked)
}

// list runs one instance of a list block.
func (p *planner) list(n *node, at slot) hcl.Diagnostics {
	in, diags := p.open(n, at)
	if in == nil {
		return diags
	}
	s, diags := in.settings()
	if diags.HasErrors() {
		return diags
	}
	args, more := in.validateList(s, in.ctx)
	if diags = append(diags, more...); diags.HasErrors() {
		return diags
	}
	if !s.plain.IsWhollyKnown() || !args.include.IsKnown() || !args.limit.IsKnown() {
		return append(diags, in.fail(notKnownYet, "An argument of this list has a value that only an apply can tell. Apply first, or use a value that is known.")...)
	}
	config := mark.Sensitive.At(s.marked, in.schema.Block.SensitivePaths(s.plain))
	l := &Listing{Addr: in.addr.Instance, Included: args.include.True(), IdentityVersion: n.resource.search.managed.IdentityVersion, in: in}
	if !n.body.IsEmpty() {
		l.Config = config
	}
	limit, _ := args.limit.AsBigFloat().Int64()
	request := provider.ListRequest{Type: in.typeName(), Config: s.plain, Whole: l.Included || p.query.generate, Limit: limit}
	if diags = append(diags, l.fill(request, config)...); diags.HasErrors() {
		return diags
	}
	p.results.Lock()
	p.query.listings = append(p.query.listings, l)
	p.results.Unlock()
	return append(diags, in.publish(cty.ObjectVal(map[string]cty.Value{"config": config, "data": l.data()}))...)
}

// objects reaches the provider about objects of the type that is listed.
func (l *Listing) objects() *remote {
	r := *l.in.remote
	r.schema, r.addr.Resource.Mode = r.node.resource.search.managed, addr.Managed
	return &r
}

// fill asks the provider. A search changes nothing, so an interrupt may cancel it.
func (l *Listing) fill(request provider.ListRequest, config cty.Value) hcl.Diagnostics {
	if request.Limit == 0 {
		return nil
	}
	in, r := l.in, l.objects()
	found, said := in.client.(provider.Lister).List(in.w.stopping, request)
	if in.w.stopping.Err() != nil {
		return in.fail("Interrupted", "The search was stopped before it had finished.")
	}
	diags := in.said(said, config)
	if diags.HasErrors() {
		return diags
	}
	for _, f := range found {
		if f.Identity.IsNull() || !f.Identity.IsWhollyKnown() {
			return append(diags, in.broke(invalidObject, errors.New("it listed an object without an identity"))...)
		}
		live, more := r.accept(f.Object, nil, false, nil)
		if more.HasErrors() {
			return append(diags, more...)
		}
		l.Results = append(l.Results, &Result{DisplayName: redactor(config, live.marked).Replace(f.DisplayName), Identity: f.Identity, Value: live.marked, live: live})
	}
	return diags
}

// data is the results as expressions see them, which is the same with and without generated configuration.
func (l *Listing) data() cty.Value {
	results := make([]cty.Value, len(l.Results))
	for i, r := range l.Results {
		state := r.Value
		if !l.Included {
			state = cty.NullVal(state.Type())
		}
		results[i] = cty.ObjectVal(map[string]cty.Value{"display_name": cty.StringVal(r.DisplayName), "identity": r.Identity, "state": state})
	}
	return cty.TupleVal(results)
}
