package schema

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

// SensitivePaths lists the attributes of v that the schema calls sensitive,
// null ones too. A set stands for those inside its elements.
func (b *Block) SensitivePaths(v cty.Value) []cty.Path {
	return b.findAttributes(v, nil, (*Block).HasSensitive, func(a *Attribute, _ cty.Value) bool { return a.Sensitive })
}

// SetWriteOnly lists the write-only attributes of v that are not null.
func (b *Block) SetWriteOnly(v cty.Value) []cty.Path {
	return b.findAttributes(v, nil, (*Block).HasWriteOnly, func(a *Attribute, v cty.Value) bool { return a.WriteOnly && !v.IsNull() })
}

// NullWriteOnly makes every write-only attribute null. v may be marked, and
// keeps its marks, except that those nulls are not ephemeral.
func (b *Block) NullWriteOnly(v cty.Value) cty.Value {
	if !b.HasWriteOnly() {
		return v
	}
	enter := func(n *Nested) bool { return n.Block.HasWriteOnly() }
	v, _ = b.editAttributes(v, enter, func(a *Attribute, v cty.Value) (cty.Value, bool) {
		if !a.WriteOnly || v.IsNull() && !v.HasMark(mark.Ephemeral) {
			return v, false
		}
		marks := v.Marks()
		delete(marks, mark.Ephemeral)
		return cty.NullVal(a.ImpliedType()).WithMarks(marks), true
	})
	return v
}

// IsWriteOnly reports whether a path leads to or into a write-only attribute.
func (b *Block) IsWriteOnly(path cty.Path) bool {
	if len(path) == 0 || !b.HasWriteOnly() {
		return false
	}
	step, _ := path[0].(cty.GetAttrStep)
	if a := b.Attributes[step.Name]; a != nil && a.WriteOnly {
		return true
	}
	switch n := b.nested(step.Name); {
	case n == nil:
		return false
	case n.single():
		return n.Block.IsWriteOnly(path[1:])
	default:
		return len(path) > 2 && n.Block.IsWriteOnly(path[2:])
	}
}
