package engine

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/lang"
	"plumb/internal/plan"
)

// trace follows references through variables, locals and outputs to the
// resources behind them. Only values that pass the filter, if any, are followed.
func (w *walk) trace(sc *scope, refs []lang.Ref, seen map[*cell]bool, filter func(cty.Value) bool, found func(*scope, *lang.Ref)) {
	follow := func(sc *scope, b *block, v cty.Value) {
		if c := sc.cell(b); !seen[c] && v != cty.NilVal && (filter == nil || filter(v)) {
			seen[c] = true
			w.trace(sc, b.inputs.Refs, seen, filter, found)
		}
	}
	for i := range refs {
		ref := &refs[i]
		b := sc.site.code.named[ref.Name]
		if ref.Use == lang.DependsOn || b == nil {
			continue
		}
		switch c := sc.cell(b); b.kind {
		case kindResource:
			if filter == nil || filter(valueAt(w.resourceValue(sc, sc.node(b)), ref.Rest)) {
				found(sc, ref)
			}
		case kindVariable:
			if argument := sc.site.argument(b); argument != nil {
				follow(sc.parent, argument, c.value)
			}
		case kindCall:
			for _, child := range w.children(c, ref) {
				outputs := child.site.code.outputs
				if one := outputs[ref.Output()]; one != nil {
					follow(child, one, child.cell(one).value)
					continue
				}
				for _, output := range outputs {
					follow(child, output, child.cell(output).value)
				}
			}
		default:
			follow(sc, b, c.value)
		}
	}
}

// children lists the instances of a call that a reference may read.
func (w *walk) children(c *cell, ref *lang.Ref) []*scope {
	if !w.active(c) {
		return nil
	}
	key, _ := ref.Split()
	if i, ok := c.many.Index(key); ok && i < len(c.many.children) {
		return c.many.children[i : i+1]
	}
	return c.many.children
}

func attributeOf(sc *scope, ref *lang.Ref) plan.Attribute {
	key, rest := ref.Split()
	return plan.Attribute{Addr: addr.Instance{Module: sc.addr, Resource: ref.Resource, Key: key}, Path: lang.ValuePath(rest)}
}

func isUnknown(v cty.Value) bool { return !v.IsWhollyKnown() }

// refsIn lists the references of one expression.
func refsIn(expr hcl.Expression) []lang.Ref {
	var refs []lang.Ref
	for _, t := range expr.Variables() {
		if ref, diags := lang.ParseRef(t); !diags.HasErrors() {
			refs = append(refs, ref)
		}
	}
	return refs
}

// relevant lists the attributes that planned changes read, so that only the
// drift that may explain a change is shown.
func (p *planner) relevant() []plan.Attribute {
	type key struct {
		at   addr.Instance
		path string
	}
	attributes, seen := map[key]plan.Attribute{}, map[*cell]bool{}
	from := func(sc *scope, b *block) {
		if c := sc.cell(b); !seen[c] {
			seen[c] = true
			p.trace(sc, b.inputs.Refs, seen, nil, func(sc *scope, ref *lang.Ref) {
				a := attributeOf(sc, ref)
				attributes[key{a.Addr, addr.FormatPath(a.Path)}] = a
			})
		}
	}
	for _, c := range p.plan.Changes {
		if c.Action == plan.NoOp {
			continue
		}
		if sc, _ := p.find(c.Addr.Module); sc != nil {
			if b := sc.site.code.named[lang.Name{Kind: lang.Resource, Resource: c.Addr.Resource}]; b != nil {
				from(sc, b)
			}
		}
	}
	for _, o := range p.plan.Outputs {
		if b := p.root.site.code.outputs[o.Name]; b != nil && o.Action != plan.NoOp {
			from(p.root, b)
		}
	}
	return slices.Collect(inOrder(attributes, func(a, b key) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.path, b.path)) }))
}
