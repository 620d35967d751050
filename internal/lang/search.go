package lang

import (
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// search is a call of contains or index on a collection that does not vary.
// Those read the whole collection, which would make a loop of such calls
// quadratic, so a collection of strings or whole numbers is indexed once.
type search struct {
	*hclsyntax.FunctionCallExpr
	collection *hoisted
	position   bool // it is index
}

func (c *Compiler) index(name string, call *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if name != "contains" && name != "index" || len(call.Args) != 2 || call.ExpandFinal || !c.fixed(call.Args[0]) {
		return call
	}
	return &search{call, c.memoize(call.Args[0]), name == "index"}
}

func (s *search) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	entry := s.collection.entry(ctx)
	entry.positionsOnce.Do(func() { entry.positions = positions(entry.value) })
	if entry.positions == nil || len(entry.diags) > 0 || s.position && entry.value.Type().IsSetType() {
		return s.FunctionCallExpr.Value(ctx)
	}
	wanted, diags := s.Args[1].Value(ctx)
	bare, _ := wanted.Unmark()
	key, plain := keyOf(bare)
	switch at, found := entry.positions[key]; {
	case plain && !s.position:
		return cty.BoolVal(found).WithSameMarks(entry.value, wanted), diags
	case plain && found:
		return cty.NumberIntVal(int64(at)).WithSameMarks(entry.value, wanted), diags
	}
	return s.FunctionCallExpr.Value(ctx)
}

// searchKey is a string or a whole number.
type searchKey struct {
	text     string
	number   int64
	isNumber bool
}

func keyOf(v cty.Value) (key searchKey, ok bool) {
	switch {
	case v.IsMarked() || !present(v):
	case v.Type() == cty.String:
		return searchKey{text: v.AsString()}, true
	case v.Type() == cty.Number && v.AsBigFloat().IsInt():
		n, accuracy := v.AsBigFloat().Int64()
		return searchKey{number: n, isNumber: true}, accuracy == big.Exact
	}
	return key, false
}

// positions says where each element of a sequence or set first is. It is nil unless all have keys.
func positions(v cty.Value) map[searchKey]int {
	v, _ = v.Unmark()
	if ty := v.Type(); !present(v) || !ty.IsListType() && !ty.IsSetType() && !ty.IsTupleType() {
		return nil
	}
	firsts := map[searchKey]int{}
	for i, element := range v.AsValueSlice() {
		key, ok := keyOf(element)
		if !ok {
			return nil
		}
		if _, seen := firsts[key]; !seen {
			firsts[key] = i
		}
	}
	return firsts
}

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }
