package lang

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
)

// narrowed is a call that looks for one element in a collection that does not
// vary. The function reads the whole collection, which would make a loop of
// such calls quadratic, so it is given only the element that matters.
type narrowed struct {
	*hclsyntax.FunctionCallExpr
	collection *hoisted
	cut        cutter
}

// cutter returns a small collection and a key for which the function gives the
// same result. Both arguments are known, not null and without marks of their own.
type cutter func(collection, key cty.Value, index *collectionIndex) (small, smallKey cty.Value, ok bool)

// collectionIndex is what a cutter learns of a collection once.
type collectionIndex struct {
	known   bool
	strings map[string]bool // nil unless all elements are plain strings
}

var cutters = map[string]cutter{"lookup": cutLookup, "contains": cutContains}

// smallCollection is the size up to which cutting gains nothing.
const smallCollection = 8

func builtinName(name string) string { return strings.TrimPrefix(name, "core::") }

func removedFunction(call *hclsyntax.FunctionCallExpr, advice string) hcl.Diagnostics {
	return diag.Error(call.Range().Ptr(), "Function no longer exists", "%s", advice)
}

func (c *Compiler) narrow(name string, call *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	cut := cutters[name]
	if cut == nil || len(call.Args) < 2 || call.ExpandFinal {
		return call
	}
	switch first := call.Args[0].(type) {
	case *hoisted:
		return &narrowed{call, first, cut}
	case *hclsyntax.ScopeTraversalExpr:
		if c.levelOf(first.Traversal.RootName()) == invariant {
			return &narrowed{call, c.memoize(first), cut}
		}
	}
	return call
}

func (n *narrowed) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if v, ok := n.quickValue(ctx); ok {
		return v, nil
	}
	return n.FunctionCallExpr.Value(ctx)
}

func (n *narrowed) quickValue(ctx *hcl.EvalContext) (cty.Value, bool) {
	entry := n.collection.entry(ctx)
	collection, collectionMarks := entry.value.Unmark()
	if len(entry.diags) > 0 || !present(collection) || !collection.CanIterateElements() || collection.LengthInt() <= smallCollection {
		return cty.NilVal, false
	}
	key, diags := n.Args[1].Value(ctx)
	key, keyMarks := key.Unmark()
	if len(diags) > 0 || !present(key) {
		return cty.NilVal, false
	}
	entry.indexOnce.Do(func() { entry.index = indexOf(collection) })
	small, key, ok := n.cut(collection, key, &entry.index)
	if !ok {
		return cty.NilVal, false
	}
	call := *n.FunctionCallExpr
	call.Args = append([]hclsyntax.Expression{
		&hclsyntax.LiteralValueExpr{Val: small.WithMarks(collectionMarks)},
		&hclsyntax.LiteralValueExpr{Val: key.WithMarks(keyMarks)},
	}, n.Args[2:]...)
	v, diags := call.Value(ctx)
	return v, len(diags) == 0
}

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func indexOf(collection cty.Value) collectionIndex {
	index := collectionIndex{known: collection.IsWhollyKnown()}
	found := map[string]bool{}
	for _, v := range collection.Elements() {
		if v.Type() != cty.String || v.IsMarked() || !present(v) {
			return index
		}
		found[v.AsString()] = true
	}
	index.strings = found
	return index
}

func cutLookup(collection, key cty.Value, index *collectionIndex) (small, smallKey cty.Value, ok bool) {
	ty := collection.Type()
	if key.Type() != cty.String || !ty.IsObjectType() && !ty.IsMapType() {
		return small, key, false
	}
	name, kept := key.AsString(), map[string]cty.Value{}
	filler := cty.DynamicVal
	if ty.IsMapType() {
		filler = cty.UnknownVal(ty.ElementType())
	}
	if !index.known {
		kept[name+"?"] = filler // one unknown element makes any lookup unknown
	}
	switch {
	case ty.IsObjectType():
		if ty.HasAttribute(name) {
			kept[name] = collection.GetAttr(name)
		}
		return cty.ObjectVal(kept), key, true
	case collection.HasIndex(key).True():
		kept[name] = collection.Index(key)
	case index.known:
		return cty.MapValEmpty(ty.ElementType()), key, true
	}
	return cty.MapVal(kept), key, true
}

func cutContains(collection, key cty.Value, index *collectionIndex) (small, smallKey cty.Value, ok bool) {
	if ty := collection.Type(); index.strings == nil || key.Type() != cty.String || ty.IsMapType() || ty.IsObjectType() {
		return small, key, false
	}
	if index.strings[key.AsString()] {
		return cty.ListVal([]cty.Value{key}), key, true
	}
	return cty.ListValEmpty(cty.String), key, true
}
