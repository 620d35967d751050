package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// membership is a call of contains on a collection that does not vary. The
// function reads the whole collection, which would make a loop of such calls
// quadratic, so a collection of strings is indexed once.
type membership struct {
	*hclsyntax.FunctionCallExpr
	collection *hoisted
}

func (c *Compiler) index(name string, call *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if name != "contains" || len(call.Args) != 2 || call.ExpandFinal {
		return call
	}
	switch first := call.Args[0].(type) {
	case *hoisted:
		return &membership{call, first}
	case *hclsyntax.ScopeTraversalExpr:
		if c.levelOf(first.Traversal.RootName()) == invariant {
			return &membership{call, c.memoize(first)}
		}
	}
	return call
}

func (m *membership) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	entry := m.collection.entry(ctx)
	entry.membersOnce.Do(func() { entry.members = plainStrings(entry.value) })
	if entry.members != nil && len(entry.diags) == 0 {
		if wanted, diags := m.Args[1].Value(ctx); isPlainString(wanted) {
			return cty.BoolVal(entry.members[wanted.AsString()]), diags
		}
	}
	return m.FunctionCallExpr.Value(ctx)
}

// plainStrings is the elements of a sequence or set of plain strings, or else nil.
func plainStrings(v cty.Value) map[string]bool {
	if ty := v.Type(); v.IsMarked() || !present(v) || !ty.IsListType() && !ty.IsSetType() && !ty.IsTupleType() {
		return nil
	}
	members := map[string]bool{}
	for _, element := range v.Elements() {
		if !isPlainString(element) {
			return nil
		}
		members[element.AsString()] = true
	}
	return members
}

func isPlainString(v cty.Value) bool { return v.Type() == cty.String && !v.IsMarked() && present(v) }

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }
