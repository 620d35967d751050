package diff

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
	"plumb/internal/schema"
)

// Objects compares two values of a block. Either may be null.
func Objects(b *schema.Block, before, after cty.Value, o Options) Node {
	p := pair{before: before, after: after, replace: o.Replace, only: o.Only, legacy: true, showSensitive: o.ShowSensitive}
	return p.nullsAbsent().block(b)
}

func (p pair) block(b *schema.Block) Node {
	p.legacy = p.legacy && fitsLegacySDK(b)
	n := p.guarded(func(p pair) Node {
		children := p.attributes(b)
		for _, name := range b.BlockNames() {
			first := len(children)
			children = p.attribute(name).nullsAbsent().appendBlocks(children, b.Blocks[name])
			for i := first; i < len(children); i++ {
				children[i].Name, children[i].IsBlock = name, true
			}
		}
		return p.parent(Block, children)
	})
	n.IsBlock = true
	return n
}

func fitsLegacySDK(b *schema.Block) bool {
	for _, a := range b.Attributes {
		if a.Nested != nil || a.Type == cty.DynamicPseudoType {
			return false
		}
	}
	for _, n := range b.Blocks {
		if n.Nesting == schema.Map || n.Nesting == schema.Group {
			return false
		}
	}
	return true
}

func (p pair) attribute(name string) pair {
	return p.child(named(name), member(p.before, name), member(p.after, name))
}

// attributes compares those of a block, or of one object of a nested attribute.
func (p pair) attributes(b *schema.Block) []Node {
	children := make([]Node, 0, len(b.Attributes))
	for _, name := range b.AttributeNames() {
		a, c := b.Attributes[name], p.attribute(name).nullsAbsent()
		if a.CopyOf != "" && p.attribute(a.CopyOf).holdsSensitive() {
			c = c.with(sensitive(c.before), sensitive(c.after))
		}
		var n Node
		switch {
		case a.WriteOnly:
			n = Node{Kind: WriteOnly, Action: p.action(len(c.replace) > 0), Forces: len(c.replace) > 0}
		case c.empty():
			continue
		default:
			n = c.blankAbsent().schemaAttribute(a)
			if n.Kind == Scalar && !p.showSensitive && (a.Sensitive || c.before.IsMarked() || c.after.IsMarked()) {
				n = Node{Kind: Sensitive, Action: n.Action, Forces: n.Forces} // not even that it is blank
			}
		}
		n.Name = name
		children = append(children, n)
	}
	return children
}

func (p pair) holdsSensitive() bool {
	return !absent(p.before) && mark.Sensitive.In(p.before) || !absent(p.after) && mark.Sensitive.In(p.after)
}

// blankAbsent treats an attribute that is "" as not set, where SDKv2 may have
// stored the one for the other.
func (p pair) blankAbsent() pair {
	blank := func(v cty.Value) bool {
		if !p.legacy || v.Type() != cty.String || !usable(v) {
			return false
		}
		v, _ = v.Unmark()
		return v.AsString() == ""
	}
	if blank(p.before) {
		p.before = cty.NilVal
	}
	if blank(p.after) {
		p.after = cty.NilVal
	}
	return p
}

func (p pair) schemaAttribute(a *schema.Attribute) Node {
	if a.Sensitive && !p.empty() {
		p = p.with(sensitive(p.before), sensitive(p.after))
	}
	if a.Nested != nil {
		return p.nestedAttribute(a.Nested)
	}
	return p.typed(a.Type)
}

func (p pair) nestedAttribute(nested *schema.Nested) Node {
	object := func(p pair) Node {
		return p.nullsAbsent().guarded(func(p pair) Node {
			n := p.parent(Object, p.attributes(nested.Block))
			n.Nested = true
			return n
		})
	}
	if nested.Nesting == schema.Single || nested.Nesting == schema.Group {
		return object(p)
	}
	return p.guarded(func(p pair) Node {
		n := p.collection(nested.Nesting, object)
		n.Nested = true
		return n
	})
}

func (p pair) collection(nesting schema.Nesting, element func(pair) Node) Node {
	switch nesting {
	case schema.Set:
		return p.set(element)
	case schema.Map:
		return p.parent(Map, p.byKey(element))
	default:
		return p.parent(List, p.byIndex(elements(p.before), elements(p.after), element))
	}
}

// appendBlocks adds a node for each block of one type.
func (p pair) appendBlocks(nodes []Node, nested *schema.Nested) []Node {
	block := func(p pair) Node { return p.nullsAbsent().block(nested.Block) }
	switch {
	case p.empty():
		return nodes
	case !absent(p.after) && !p.after.IsKnown():
		nodes = append(nodes, p.leaf(Unknown, true))
		return p.apart(p.before, cty.NilVal).appendBlocks(nodes, nested)
	case nested.Nesting == schema.Single || nested.Nesting == schema.Group:
		return append(nodes, block(p))
	}
	// The collection has no line of its own, so its blocks inherit its marks.
	before, beforeMarks := p.before.Unmark()
	after, afterMarks := p.after.Unmark()
	all := p.with(before, after).collection(nested.Nesting, func(c pair) Node {
		return block(c.with(withMarks(c.before, beforeMarks), withMarks(c.after, afterMarks)))
	})
	for _, n := range all.Children {
		n.Label = n.Name
		n.Forces = n.Forces || all.Forces && n.Action != Keep
		nodes = append(nodes, n)
	}
	return nodes
}

func withMarks(v cty.Value, marks cty.ValueMarks) cty.Value {
	if absent(v) || len(marks) == 0 {
		return v
	}
	return v.WithMarks(marks)
}
