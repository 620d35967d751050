package diff

import (
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

// Outputs compares two values that have no schema. Either may be null.
func Outputs(before, after cty.Value, o Options) Node {
	return pair{before: before, after: after, untyped: true, showSensitive: o.ShowSensitive}.nullsAbsent().value()
}

// Of is the tree of one value that does not change.
func Of(v cty.Value, o Options) Node {
	return pair{before: v, after: v, showSensitive: o.ShowSensitive}.typed(v.Type())
}

func sensitive(v cty.Value) cty.Value {
	if absent(v) {
		return v
	}
	return v.Mark(mark.Sensitive)
}

// guarded deals with marked and unknown values, and leaves the rest to known.
func (p pair) guarded(known func(pair) Node) Node {
	if p.before.IsMarked() || p.after.IsMarked() {
		if !p.showSensitive {
			return p.hidden()
		}
		p.before, _ = p.before.Unmark()
		p.after, _ = p.after.Unmark()
	}
	if !p.before.IsKnown() {
		p.before = cty.NilVal
	}
	if p.after.IsKnown() {
		return known(p)
	}
	n := p.leaf(Unknown, true)
	if usable(p.before) {
		n.Children = []Node{known(p.apart(p.before, cty.NilVal))}
	}
	return n
}

func (p pair) hidden() Node {
	same := equal(p.before, p.after)
	was, will := p.before.IsMarked(), p.after.IsMarked()
	n := p.leaf(Sensitive, !same || was != will)
	if n.Action == Change && was != will {
		n.Same, n.Sensitivity = same, StopsBeingSensitive
		if will {
			n.Sensitivity = BecomesSensitive
		}
	}
	return n
}

// typed compares values for which the schema says ty.
func (p pair) typed(ty cty.Type) Node {
	p.untyped = p.untyped || ty == cty.DynamicPseudoType
	return p.value()
}

func (p pair) value() Node { return p.guarded(pair.known) }

// shape is the kind of node that shows v; any string is a Scalar here.
func (p pair) shape(v cty.Value) Kind {
	switch ty := v.Type(); {
	case !usable(v):
		return Scalar
	case ty.IsMapType() && !p.untyped:
		return Map
	case ty.IsSetType() && !p.untyped:
		return Set
	case ty.IsObjectType() || ty.IsMapType():
		return Object
	case ty.IsListType() || ty.IsTupleType() || ty.IsSetType():
		return List
	}
	return Scalar
}

func (p pair) known() Node {
	kind := max(p.shape(p.before), p.shape(p.after))
	if usable(p.before) && usable(p.after) && p.shape(p.before) != p.shape(p.after) {
		return p.retyped()
	}
	if kind == Scalar {
		return p.scalar()
	}
	if !absent(p.before) && !absent(p.after) && p.before.IsNull() != p.after.IsNull() {
		return p.retyped()
	}
	switch kind {
	case Object:
		return p.parent(Object, p.byKey(pair.value))
	case Map:
		return p.parent(Map, p.byKey(pair.value))
	case Set:
		return p.set(pair.value)
	default:
		return p.list()
	}
}

func (p pair) retyped() Node {
	n := p.leaf(Retyped, true)
	n.Children = []Node{p.apart(p.before, cty.NilVal).value(), p.apart(cty.NilVal, p.after).value()}
	return n
}

func (p pair) scalar() Node {
	if n, ok := p.text(); ok {
		return n
	}
	before := Literal(p.before)
	after := before
	if !sameString(p.before, p.after) {
		after = Literal(p.after)
	}
	n := p.leaf(Scalar, before != after)
	n.Before, n.After = before, after
	return n
}

// Literal writes a known, unmarked primitive or null. Strings are quoted, with
// whatever cannot be printed escaped.
func Literal(v cty.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return quote(v.AsString())
	case v.Type() == cty.Bool:
		return strconv.FormatBool(v.True())
	case v.Type() == cty.Number:
		f := v.AsBigFloat()
		if n, accuracy := f.Int64(); accuracy == big.Exact {
			return strconv.FormatInt(n, 10)
		}
		return f.Text('f', -1)
	}
	return "(" + v.Type().FriendlyName() + ")"
}

func quote(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return strconv.Quote(s)
		}
	}
	return `"` + s + `"`
}
