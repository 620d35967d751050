package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
)

// Path is an address whose keys may be expressions, as in replace_triggered_by
// and an import block's to.
type Path struct {
	steps hcl.Traversal
	keys  map[int]hcl.Expression
	Range hcl.Range
}

// Path compiles an address that is not a reference to a block of this module.
func (c *Compiler) Path(expr hcl.Expression) *Path {
	p := &Path{keys: map[int]hcl.Expression{}, Range: expr.Range()}
	c.steps(p, expr)
	return p
}

// Address compiles an address that names a block of this module.
func (c *Compiler) Address(expr hcl.Expression) *Path {
	p := c.Path(expr)
	if len(p.steps) > 0 {
		c.reference(p.steps, Address)
	}
	return p
}

func (c *Compiler) steps(p *Path, expr hcl.Expression) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		p.steps = append(p.steps, e.Traversal...)
	case *hclsyntax.RelativeTraversalExpr:
		c.steps(p, e.Source)
		p.steps = append(p.steps, e.Traversal...)
	case *hclsyntax.IndexExpr:
		c.steps(p, e.Collection)
		p.keys[len(p.steps)] = c.Expr(e.Key)
		p.steps = append(p.steps, hcl.TraverseIndex{Key: cty.DynamicVal, SrcRange: e.BracketRange})
	default:
		c.Report(diag.Error(expr.Range().Ptr(), "Invalid address", "An address is needed here, such as aws_vpc.main or aws_subnet.zone[each.key]."))
	}
}

// Eval fills in the keys. The result is nil if one of them is not known.
func (p *Path) Eval(ctx *hcl.EvalContext) (hcl.Traversal, hcl.Diagnostics) {
	steps := slices.Clone(p.steps)
	for i := range steps {
		expr := p.keys[i]
		if expr == nil {
			continue
		}
		key, diags := expr.Value(ctx)
		switch {
		case diags.HasErrors():
			return nil, diags
		case key.IsMarked():
			return nil, diag.Error(expr.Range().Ptr(), "Invalid address", "A key cannot be sensitive or ephemeral, since addresses are shown and stored.")
		case !key.IsKnown():
			return nil, nil
		}
		steps[i] = hcl.TraverseIndex{Key: key, SrcRange: expr.Range()}
	}
	return steps, nil
}

// ValuePath is the path into a value that a relative traversal takes.
func ValuePath(t hcl.Traversal) cty.Path {
	path := make(cty.Path, 0, len(t))
	for _, step := range t {
		switch s := step.(type) {
		case hcl.TraverseRoot:
			path = append(path, cty.GetAttrStep{Name: s.Name})
		case hcl.TraverseAttr:
			path = append(path, cty.GetAttrStep{Name: s.Name})
		case hcl.TraverseIndex:
			path = append(path, cty.IndexStep{Key: s.Key})
		}
	}
	return path
}
