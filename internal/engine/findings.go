package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/plan"
	"plumb/internal/review"
)

// reviewChange runs the rules for every type, while the configuration is at hand.
func (p *planner) reviewChange(in *instance, s settings, c *plan.Change, t *tracked) {
	o := &review.Object{Change: c, Schema: in.schema.Block, Source: &source{tracer: &p.world.tracer, node: in.node, at: c.Addr.Instance, config: s.marked}}
	if t != nil {
		o.Stored = t.stored
	}
	if findings := p.session.General(o); len(findings) > 0 {
		p.results.Lock()
		defer p.results.Unlock()
		p.plan.Findings = append(p.plan.Findings, findings...)
	}
}

// reviewPlan runs the rules for particular types. Refusals become errors.
func (p *planner) reviewPlan(earlier []plan.Finding) hcl.Diagnostics {
	view, findings := review.NewView(p.world), slices.Concat(p.plan.Findings, earlier)
	for _, c := range p.plan.Changes {
		if p.session.Reads(c.Addr.Resource.Type) && c.Addr.Resource.Mode == addr.Managed && !c.After.IsNull() {
			findings = append(findings, p.session.Check(view, p.world.Object(c.Addr.Instance))...)
		}
	}
	slices.SortStableFunc(findings, func(a, b plan.Finding) int { return cmp.Or(a.Addr.Compare(b.Addr), cmp.Compare(a.Rule, b.Rule)) })
	diags := refusals(findings)
	p.plan.Findings = slices.DeleteFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Refusal })
	return diags
}

func refusals(findings []plan.Finding) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, f := range findings {
		if f.Severity == plan.Refusal {
			diags = append(diags, diag.About(f.Addr, diag.Error(f.At, f.Summary, "%s\n\nIf this check is wrong here, pass over it with -skip-check=%s.", f.Detail, f.Rule))...)
		}
	}
	return diags
}

// reviewAgain runs the rules on the values that the plan could not know.
func (w *write) reviewAgain() hcl.Diagnostics {
	c := w.step.change
	if !w.session.Reads(c.Addr.Resource.Type) {
		return nil
	}
	o := w.learn(c.Addr.Instance, w.proposal.planned.marked)
	diags := refusals(w.session.Check(w.view, o))
	// Once the old object is gone, trying is better than stopping.
	if c.Action == plan.DeleteThenCreate {
		return asWarnings(diags)
	}
	return diags
}

func (a *applier) learn(at addr.Instance, after cty.Value) *review.Object {
	o := a.world.learn(at, after)
	a.view.Learn(o)
	return o
}

// adjust indexes the adjustments that review has made, merging those of one object.
func (w *walk) adjust(all []*plan.Adjustment) {
	w.adjustments = map[addr.Instance]plan.Adjustment{}
	for _, a := range all {
		merged := w.adjustments[a.Addr]
		if merged.Keep == nil {
			merged.Keep = map[string]cty.Value{}
		}
		for name, entries := range a.Keep {
			if kept, ok := merged.Keep[name]; ok {
				entries = mergeEntries(kept, entries)
			}
			merged.Keep[name] = entries
		}
		merged.Ignore = append(merged.Ignore, a.Ignore...)
		merged.Replace, merged.Forget = merged.Replace || a.Replace, merged.Forget || a.Forget
		merged.ImportID = cmp.Or(merged.ImportID, a.ImportID)
		w.adjustments[a.Addr] = merged
	}
}

// ignored lists the paths whose changes are ignored for an instance.
func (w *walk) ignored(n *node, at addr.Instance) []cty.Path {
	if extra := w.adjustments[at].Ignore; len(extra) > 0 {
		return slices.Concat(n.resource.ignore, extra)
	}
	return n.resource.ignore
}

// keeping adds to a configuration the entries that belong to other resources,
// so that the provider plans no removal of them.
func (r *remote) keeping(config cty.Value) cty.Value {
	keep := r.w.adjustments[r.addr.Instance].Keep
	if len(keep) == 0 {
		return config
	}
	values := config.AsValueMap()
	for name, entries := range keep {
		values[name] = mergeEntries(values[name], entries)
	}
	return cty.ObjectVal(values)
}

// mergeEntries adds entries to a collection of the same type. Its own win.
func mergeEntries(own, entries cty.Value) cty.Value {
	switch ty := entries.Type(); {
	case !own.IsKnown() || entries.LengthInt() == 0:
		return own
	case own.IsNull():
		return entries
	case ty.IsMapType():
		merged := entries.AsValueMap()
		maps.Copy(merged, own.AsValueMap())
		return cty.MapVal(merged)
	case ty.IsSetType():
		return cty.SetVal(slices.Concat(own.AsValueSlice(), entries.AsValueSlice()))
	}
	merged := own.AsValueSlice()
	for _, entry := range entries.Elements() {
		if !slices.ContainsFunc(merged, entry.RawEquals) {
			merged = append(merged, entry)
		}
	}
	return cty.ListVal(merged)
}
