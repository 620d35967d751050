package schema

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// CheckPath checks, without a value, that a traversal from an object of this
// block can lead somewhere.
func (b *Block) CheckPath(path hcl.Traversal) hcl.Diagnostics {
	if len(path) == 0 {
		return nil
	}
	name, at, rest := addr.StepName(path[0]), path[0].SourceRange().Ptr(), path[1:]
	if index, ok := path[0].(hcl.TraverseIndex); ok {
		if index.Key.Type() != cty.String || !present(index.Key) {
			return diag.Error(at, "Index on a single object", "This is one object, not a list. Remove the index.")
		}
		name = index.Key.AsString()
	}
	if n := b.nested(name); n != nil {
		return n.checkPath(name, rest)
	}
	a := b.Attributes[name]
	if a == nil {
		return diag.Error(at, "Unknown attribute", "This object has no argument, block or result named %q.%s", name, diag.Suggest(name, b.names()))
	}
	_, diags := rest.TraverseRel(cty.UnknownVal(a.Type))
	return diags
}

func (n *Nested) checkPath(name string, path hcl.Traversal) hcl.Diagnostics {
	if len(path) == 0 || n.single() {
		return n.Block.CheckPath(path)
	}
	at := path[0].SourceRange().Ptr()
	index, indexed := path[0].(hcl.TraverseIndex)
	switch {
	case n.Nesting == Set:
		return diag.Error(at, "Path into a set",
			"%s is a set, whose elements have no index or key. Name all of %[1]s, or in an expression pick elements with [for x in … : …].", name)
	case n.Nesting == List && !indexed:
		return diag.Error(at, "Missing index", "%s is a list, even when it has one element. Say which, as in %[1]s[0].%s.", name, addr.StepName(path[0]))
	case n.Nesting == List:
		if _, diags := index.TraversalStep(cty.UnknownVal(cty.List(n.Block.Type()))); diags.HasErrors() {
			return diags
		}
	}
	return n.Block.CheckPath(path[1:])
}
