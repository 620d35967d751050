package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/syntax"
)

// native gives an expression from a JSON file the syntax tree that it stands
// for. HCL would parse its templates again at every evaluation.
func (c *Compiler) native(expr hcl.Expression) hclsyntax.Expression {
	if e, ok := expr.(hclsyntax.Expression); ok {
		return e
	}
	at := expr.Range()
	if list, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: expr.StartRange()}
		for _, element := range list {
			tuple.Exprs = append(tuple.Exprs, c.native(element))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: expr.StartRange()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: c.native(pair.Key), ValueExpr: c.native(pair.Value)})
		}
		return object
	}
	// Without a context a JSON string is its own text.
	v, diags := expr.Value(nil)
	c.Report(diags)
	if v.Type() == cty.String && present(v) {
		start := hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
		template, diags := syntax.ParseTemplateAt([]byte(v.AsString()), at.Filename, start)
		if c.Report(diags); !diags.HasErrors() {
			return template
		}
	}
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
}
