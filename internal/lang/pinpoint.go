package lang

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

// Pinpoint is Locate, but follows the path on into written lists and objects,
// also inside jsonencode. Given the instance's context, which may be nil, it
// also tells which of several blocks made an element of a set.
func (b *Body) Pinpoint(path cty.Path, ctx *hcl.EvalContext) *hcl.Range {
	if len(path) < 2 {
		return b.Locate(path)
	}
	step, _ := path[0].(cty.GetAttrStep)
	if a := b.attribute(step.Name); a != nil {
		return within(a.expr, path[1:]).Range().Ptr()
	}
	index, indexed := path[1].(cty.IndexStep)
	if g := b.group(step.Name); g != nil && indexed {
		i := g.itemAt(index.Key)
		if i < 0 && ctx != nil && g.nested.Nesting == schema.Set {
			i = slices.IndexFunc(g.items, func(it item) bool { return len(it.like(index.Key, ctx)) > 0 })
		}
		if i >= 0 {
			return g.items[i].body.Pinpoint(path[2:], nil)
		}
	}
	return b.Locate(path)
}

// BlocksLike evaluates the blocks that may have made an element of a set. Unlike
// the set's elements, they keep their own marks.
func (b *Body) BlocksLike(name string, element cty.Value, ctx *hcl.EvalContext) []cty.Value {
	var like []cty.Value
	if g := b.group(name); g != nil && g.nested.Nesting == schema.Set {
		for i := range g.items {
			like = append(like, g.items[i].like(element, ctx)...)
		}
	}
	return like
}

func (it *item) like(element cty.Value, ctx *hcl.EvalContext) []cty.Value {
	var m made
	m.item(it, ctx)
	element, _ = element.UnmarkDeep()
	return slices.DeleteFunc(m.values, func(block cty.Value) bool {
		block, _ = block.UnmarkDeep()
		return !agrees(block, element)
	})
}

// agrees compares only the primitives that are written, since a provider fills in the rest.
func agrees(written, planned cty.Value) bool {
	if !present(written) || !present(planned) || !written.Type().Equals(planned.Type()) {
		return false
	}
	for name, v := range written.AsValueMap() {
		if present(v) && v.Type().IsPrimitiveType() && !v.RawEquals(planned.GetAttr(name)) {
			return false
		}
	}
	return true
}

// within is the innermost part of e that is written out on the way along path.
func within(e hcl.Expression, path cty.Path) hcl.Expression {
	if len(path) == 0 {
		return e
	}
	var key cty.Value
	switch step := path[0].(type) {
	case cty.GetAttrStep:
		key = cty.StringVal(step.Name)
	case cty.IndexStep:
		key = step.Key
	}
	switch e := e.(type) {
	case *hoisted:
		return within(e.Expression, path)
	case *hclsyntax.FunctionCallExpr:
		if strings.TrimPrefix(e.Name, "core::") == "jsonencode" && len(e.Args) == 1 {
			return within(e.Args[0], path)
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range e.Exprs {
			if key.RawEquals(cty.NumberIntVal(int64(i))) {
				return within(element, path[1:])
			}
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range slices.Backward(e.Items) {
			if writtenKey(item.KeyExpr).RawEquals(key) {
				return within(item.ValueExpr, path[1:])
			}
		}
	}
	return e
}

// writtenKey is unknown for a key that is computed.
func writtenKey(e hclsyntax.Expression) cty.Value {
	switch e := e.(type) {
	case *hoisted:
		return writtenKey(e.Expression)
	case *hclsyntax.LiteralValueExpr:
		return e.Val
	}
	return cty.DynamicVal
}
