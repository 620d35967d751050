package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/value"
)

// interpolated is a part of a template. It spells whole numbers itself, as in
// "web-${count.index}": cty's search for the shortest digits costs more than the rest of the template.
type interpolated struct{ *hclsyntax.ParenthesesExpr }

func (c *Compiler) template(e *hclsyntax.TemplateExpr) (hclsyntax.Expression, level) {
	if e.IsStringLiteral() {
		v, _ := e.Value(nil)
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: e.SrcRange}, invariant
	}
	n := *e
	varies := c.operands(detach(&n.Parts)...)
	for i, part := range n.Parts {
		if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal && varies != invariant {
			n.Parts[i] = interpolated{&hclsyntax.ParenthesesExpr{Expression: part, SrcRange: part.Range()}}
		}
	}
	return &n, varies
}

func (e interpolated) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Expression.Value(ctx)
	if v.Type() == cty.Number && !v.IsMarked() && v.IsKnown() && !v.IsNull() {
		if digits, ok := value.AppendWhole(nil, v.AsBigFloat()); ok {
			v = cty.StringVal(string(digits))
		}
	}
	return v, diags
}
