package schema

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// retainable lists the arguments whose value a provider may keep after they are
// deleted from the configuration.
func (b *Block) retainable(d *derived) (names []string) {
	for _, name := range d.attributes {
		if a := b.Attributes[name]; a.Optional && a.Computed {
			names = append(names, name)
		}
	}
	// The old SDK, known by its optional id, has computed blocks but cannot say which.
	legacy := slices.Contains(names, "id")
	for _, name := range d.blocks {
		if legacy && name != Timeouts {
			names = append(names, name)
		}
	}
	return names
}

// Timeouts names the block in which providers take their own time limits. It
// says nothing about the object.
const Timeouts = "timeouts"

// Retained lists, in order, the arguments that an unmarked configuration sets
// and whose values may outlive them: the optional and computed ones. Those in a
// block that is written once are named as in root_block_device.iops.
func (b *Block) Retained(config cty.Value) []string {
	d := b.derive()
	if !d.retains || config.IsNull() || !config.IsKnown() {
		return nil
	}
	var names []string
	for _, name := range d.retainable {
		if !Unset(config.GetAttr(name)) {
			names = append(names, name)
		}
	}
	for _, name := range d.blocks {
		if n := b.Blocks[name]; n.Block.derive().retains {
			for _, inner := range n.Block.Retained(n.Only(config.GetAttr(name))) {
				names = append(names, name+"."+inner)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Only is the one object in an unmarked value of this nested type, or else null.
func (n *Nested) Only(v cty.Value) cty.Value {
	switch {
	case n.Nesting == Single || n.Nesting == Group:
		return v
	case n.Nesting == List && v.IsKnown() && !v.IsNull() && v.LengthInt() == 1:
		return v.Index(cty.Zero)
	}
	return cty.NullVal(n.Block.Type())
}

// Unset reports whether an unmarked value is null, "" or an empty collection,
// which the old SDK does not tell apart.
func Unset(v cty.Value) bool {
	switch ty := v.Type(); {
	case v.IsNull() || !v.IsKnown():
		return v.IsNull()
	case ty == cty.String:
		return v.AsString() == ""
	default:
		return v.CanIterateElements() && v.LengthInt() == 0
	}
}
