// Package schema describes what providers accept and return, and holds the
// pure rules over those descriptions. Schemas are immutable once in use.
package schema

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/value"
)

// Nesting is how the objects of a nested block or attribute are collected.
type Nesting uint8

// The nesting modes. Group is Single that is never null.
const (
	Single Nesting = iota + 1
	List
	Set
	Map
	Group
)

// Resource is the schema of one resource, data source, ephemeral or action type.
type Resource struct {
	Version         int64
	Block           *Block
	Identity        *Block // nil if the type has none; Required means required for import
	IdentityVersion int64
}

// Block is the shape of one object.
type Block struct {
	Attributes         map[string]*Attribute
	Blocks             map[string]*Nested
	Description        string
	Markdown           bool // of the description
	Deprecated         bool
	DeprecationMessage string

	once    sync.Once
	derived derived
	// recent is the type of the last value given to Compact, where that may differ from the block's.
	recent atomic.Pointer[cty.Type]
}

// Attribute is one argument or result. It has either Type or Nested.
type Attribute struct {
	Type               cty.Type
	Nested             *Nested // protocol 6 nested attributes; their Block has no Blocks
	Description        string
	Markdown           bool // of the description
	Required           bool
	Optional           bool
	Computed           bool
	Sensitive          bool
	WriteOnly          bool
	Deprecated         bool
	DeprecationMessage string
	// CopyOf names the attribute that this one repeats, and with which it is hidden from people.
	CopyOf string
	// Own marks an attribute of a built-in provider that the plugin lacks.
	Own bool
}

// Nested is a nested block type, or the type of a nested attribute.
type Nested struct {
	Block    *Block
	Nesting  Nesting
	MinItems int
	MaxItems int
	Own      bool // as for an attribute
}

// derived is what follows from a block's fields, worked out once.
type derived struct {
	ty         cty.Type
	attributes []string
	blocks     []string
	sensitive  bool
	writeOnly  bool
	computed   bool
	own        bool // here or in a nested block
	retainable []string
	retains    bool // here or in a nested block
}

func (b *Block) derive() *derived {
	b.once.Do(func() {
		d := derived{attributes: slices.Sorted(maps.Keys(b.Attributes)), blocks: slices.Sorted(maps.Keys(b.Blocks))}
		types := make(map[string]cty.Type, len(b.Attributes)+len(b.Blocks))
		inherit := func(n *Nested) {
			d.sensitive = d.sensitive || n.Block.HasSensitive()
			d.writeOnly = d.writeOnly || n.Block.HasWriteOnly()
			d.computed = d.computed || n.Block.hasComputed()
		}
		for name, a := range b.Attributes {
			types[name] = a.ImpliedType()
			d.sensitive = d.sensitive || a.Sensitive
			d.writeOnly = d.writeOnly || a.WriteOnly
			d.computed = d.computed || a.Computed
			d.own = d.own || a.Own
			if a.Nested != nil {
				inherit(a.Nested)
			}
		}
		for name, n := range b.Blocks {
			types[name] = n.ImpliedType()
			d.own = d.own || n.Own || n.Block.derive().own
			d.retains = d.retains || n.Block.derive().retains
			inherit(n)
		}
		d.retainable = b.retainable(&d)
		d.retains = d.retains || len(d.retainable) > 0
		d.ty = cty.Object(types)
		b.derived = d
	})
	return &b.derived
}

// Type is the type of the block's values.
func (b *Block) Type() cty.Type { return b.derive().ty }

// Compact returns an object of the block in about half the memory: it shares its type with others.
func (b *Block) Compact(v cty.Value) cty.Value {
	ty := b.Type()
	if recent := b.recent.Load(); recent != nil {
		ty = *recent
	}
	v, shared := value.Share(v, ty)
	if !shared {
		b.recent.Store(new(v.Type()))
	}
	return v
}

// AttributeNames lists the attributes in order.
func (b *Block) AttributeNames() []string { return b.derive().attributes }

// BlockNames lists the nested block types in order.
func (b *Block) BlockNames() []string { return b.derive().blocks }

// HasSensitive reports whether any attribute at any depth is sensitive.
func (b *Block) HasSensitive() bool { return b.derive().sensitive }

// HasWriteOnly reports whether any attribute at any depth is write-only.
func (b *Block) HasWriteOnly() bool { return b.derive().writeOnly }

func (b *Block) hasComputed() bool { return b.derive().computed }

// Empty is the value of the block with nothing written in it.
func (b *Block) Empty() cty.Value {
	values := make(map[string]cty.Value, len(b.Attributes)+len(b.Blocks))
	for name := range b.Attributes {
		values[name] = cty.NullVal(b.Type().AttributeType(name))
	}
	for name, n := range b.Blocks {
		values[name] = n.Empty()
	}
	return cty.ObjectVal(values)
}

// ImpliedType is the type of the attribute's values.
func (a *Attribute) ImpliedType() cty.Type {
	if a.Nested == nil {
		return a.Type
	}
	return a.Nested.Nesting.Of(a.Nested.Block.Type())
}

// Of is the type that collects elements of one type in this way.
func (n Nesting) Of(element cty.Type) cty.Type {
	switch n {
	case List:
		return cty.List(element)
	case Set:
		return cty.Set(element)
	case Map:
		return cty.Map(element)
	default:
		return element
	}
}

// Dynamic reports whether blocks of this type may differ in type, and so are
// collected in a tuple or object in place of a list or map.
func (n *Nested) Dynamic() bool {
	return (n.Nesting == List || n.Nesting == Map) && n.Block.Type().HasDynamicTypes()
}

// ImpliedType is the type of all blocks of this type together.
func (n *Nested) ImpliedType() cty.Type {
	if n.Dynamic() {
		return cty.DynamicPseudoType
	}
	return n.Nesting.Of(n.Block.Type())
}

// Empty is the value of a nested block type with no blocks written.
func (n *Nested) Empty() cty.Value {
	switch {
	case n.Nesting == Single:
		return cty.NullVal(n.Block.Type())
	case n.Nesting == Group:
		return n.Block.Empty()
	case n.Nesting == Set:
		return cty.SetValEmpty(n.Block.Type())
	case n.Nesting == List && n.Dynamic():
		return cty.EmptyTupleVal
	case n.Nesting == List:
		return cty.ListValEmpty(n.Block.Type())
	case n.Dynamic():
		return cty.EmptyObjectVal
	default:
		return cty.MapValEmpty(n.Block.Type())
	}
}
