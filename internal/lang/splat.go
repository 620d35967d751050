package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// splat may be evaluated by several goroutines in one context, as by the instances of a module
// or the invocations of an action. HCL keeps the current element by context, so each gets its own.
type splat struct{ *hclsyntax.SplatExpr }

func (s splat) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return s.SplatExpr.Value(ctx.NewChild())
}

func (c *Compiler) splat(e *hclsyntax.SplatExpr) (hclsyntax.Expression, level) {
	n, nested := *e, c.inSplat
	c.inSplat = true
	varies := c.loop(&n.Source, nil, &n.Each)
	if c.inSplat = nested; nested {
		return &n, varies // it reads the outer one's element, from that one's context
	}
	return splat{&n}, varies
}
