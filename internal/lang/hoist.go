package lang

import (
	"reflect"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// memoName is the variable that carries a cell's memo through HCL's
// evaluation. No expression can spell it.
const memoName = "\x00memo"

// memo holds the values of one block's hoisted expressions in one module instance,
// or in those that have the same inputs.
type memo []memoEntry

type memoEntry struct {
	once  sync.Once
	value cty.Value
	diags hcl.Diagnostics

	positionsOnce sync.Once
	positions     map[searchKey]int
}

var memoType = cty.Capsule("memo", reflect.TypeFor[memo]())

func newMemo(n int) cty.Value {
	m := make(memo, n)
	return cty.CapsuleVal(memoType, &m)
}

// hoisted is an expression that has one value for all instances and iterations.
type hoisted struct {
	*hclsyntax.ParenthesesExpr
	id int
}

func (c *Compiler) hoist(e hclsyntax.Expression) hclsyntax.Expression {
	switch e.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.ScopeTraversalExpr:
		return e
	}
	return c.memoize(e)
}

// fixed reports whether an operand of an expression that varies does not vary itself.
func (c *Compiler) fixed(operand hclsyntax.Expression) bool {
	if e, ok := operand.(*hclsyntax.ScopeTraversalExpr); ok {
		return c.levelOf(e.Traversal.RootName()) == invariant
	}
	_, ok := operand.(*hoisted)
	return ok
}

func (c *Compiler) memoize(e hclsyntax.Expression) *hoisted {
	if h, ok := e.(*hoisted); ok {
		return h
	}
	c.inputs.hoisted++
	return &hoisted{&hclsyntax.ParenthesesExpr{Expression: e, SrcRange: e.Range()}, c.inputs.hoisted - 1}
}

func (h *hoisted) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	entry := h.entry(ctx)
	return entry.value, slices.Clip(entry.diags)
}

func (h *hoisted) entry(ctx *hcl.EvalContext) *memoEntry {
	for scope := ctx; ; scope = scope.Parent() {
		if v, ok := scope.Variables[memoName]; ok {
			entry := &(*v.EncapsulatedValue().(*memo))[h.id]
			entry.once.Do(func() { entry.value, entry.diags = h.Expression.Value(ctx) })
			return entry
		}
	}
}
