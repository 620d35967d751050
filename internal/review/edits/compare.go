package edits

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/review"
	"plumb/internal/schema"
)

const (
	// public is the secretFrom of a path that leads to no secret.
	public = math.MaxInt
	// mostSteps bounds the pairing of one object's elements, which may be quadratic.
	mostSteps = 250_000
)

// gap is a difference, and where it is.
type gap struct {
	Difference
	path       cty.Path
	secretFrom int
	inMap      bool
}

// comparison walks a configuration beside an object.
type comparison struct {
	habits Habits
	object *review.Object
	steps  int
	// trail leads to the values in hand. It becomes a path only for a gap.
	trail []step
}

// step is an attribute's name, or else a key.
type step struct {
	name string
	key  cty.Value
}

// place is what the values in hand lie in.
type place struct {
	// block describes the objects here, if a schema does.
	block *schema.Block
	// exact is set in an attribute to which the provider adds nothing of its own.
	exact bool
	// secretFrom is how many steps of the trail may be shown.
	secretFrom               int
	inSet, inMap, inDocument bool
}

// compare lists where an object departs from its configuration.
func compare(habits Habits, o *review.Object, actual cty.Value) []gap {
	var room [8]step
	c := comparison{habits: habits, object: o, trail: room[:0]}
	if gaps := c.values(place{block: o.Schema, secretFrom: public}, o.Source.Config(), actual); c.steps <= mostSteps {
		return gaps
	}
	return nil
}

var absent = cty.NullVal(cty.DynamicPseudoType)

func (c *comparison) into(s step, at place, configured, actual cty.Value) []gap {
	c.trail = append(c.trail, s)
	gaps := c.values(at, configured, actual)
	c.trail = c.trail[:len(c.trail)-1]
	return gaps
}

func (c *comparison) values(at place, configured, actual cty.Value) []gap {
	if c.steps++; c.steps > mostSteps {
		return nil
	}
	if configured.IsMarked() || actual.IsMarked() {
		at.secretFrom = min(at.secretFrom, len(c.trail))
		configured, _ = configured.Unmark()
		actual, _ = actual.Unmark()
	}
	if !configured.IsKnown() || !actual.IsKnown() {
		return nil
	}
	if at.inDocument {
		configured, actual = alike(configured, actual)
	}
	switch kind, other := kindOf(configured), kindOf(actual); {
	case configured.IsNull() && other == mapping && at.exact && at.inSet:
		return c.entries(at, cty.EmptyObjectVal, actual)
	case configured.IsNull(), kind != other && !actual.IsNull():
		return nil
	case kind == scalar:
		return c.scalars(at, configured, actual)
	case kind == sequence:
		return c.elements(at, configured, actual)
	case at.block != nil && configured.Type().IsObjectType():
		return c.arguments(at, configured, actual)
	}
	return c.entries(at, configured, actual)
}

type kind uint8

const (
	scalar kind = iota
	sequence
	mapping
)

func kindOf(v cty.Value) kind {
	switch ty := v.Type(); {
	case ty.IsObjectType() || ty.IsMapType():
		return mapping
	case ty.IsCollectionType() || ty.IsTupleType():
		return sequence
	}
	return scalar
}

// arguments compares two objects that a schema describes.
func (c *comparison) arguments(at place, configured, actual cty.Value) (gaps []gap) {
	b, top := at.block, len(c.trail) == 0
	visit := func(name string, inner place) {
		v := configured.GetAttr(name)
		if v.IsNull() && !at.inSet {
			return
		}
		other := absent
		if !actual.IsNull() {
			other = actual.GetAttr(name)
		}
		gaps = append(gaps, c.into(step{name: name}, inner, v, other)...)
	}
	for _, name := range b.AttributeNames() {
		a, inner := b.Attributes[name], at
		if a.WriteOnly || !a.Required && !a.Optional {
			continue
		}
		if inner.block, inner.exact = nil, !a.Computed; a.Nested != nil {
			inner.block, inner.exact = a.Nested.Block, false
		}
		if a.Sensitive {
			inner.secretFrom = min(at.secretFrom, len(c.trail)+1)
		}
		visit(name, inner)
	}
	for _, name := range b.BlockNames() {
		if inner := at; !top || name != schema.Timeouts {
			inner.block, inner.exact = b.Blocks[name].Block, false
			visit(name, inner)
		}
	}
	return gaps
}

// entries compares maps, and objects that no schema describes.
func (c *comparison) entries(at place, configured, actual cty.Value) (gaps []gap) {
	if at.block == nil && configured.RawEquals(actual) {
		return nil
	}
	wanted, found := configured.AsValueMap(), map[string]cty.Value(nil)
	if !actual.IsNull() {
		found = actual.AsValueMap()
	}
	isMap := configured.Type().IsMapType() || actual.Type().IsMapType()
	// Outside a set, a provider that overlooks a key means to: it is a default.
	exact := at.exact && at.inSet && isMap
	at.exact, at.inMap = false, isMap && at.block == nil
	if at.inDocument {
		// A document's lists are as written, though its objects gain defaults.
		at.exact = true
	}
	stepTo := func(key string) step {
		if isMap || at.inDocument && !word().MatchString(key) {
			return step{key: cty.StringVal(key)}
		}
		return step{name: key}
	}
	find := finder(found)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		gaps = append(gaps, c.into(stepTo(key), at, wanted[key], find(key))...)
	}
	if exact {
		find = finder(wanted)
		for _, key := range slices.Sorted(maps.Keys(found)) {
			if find(key).IsNull() {
				gaps = append(gaps, c.unpaired(stepTo(key), at, absent, found[key])...)
			}
		}
	}
	return gaps
}

// finder looks keys up as they are written, or else in any case.
func finder(entries map[string]cty.Value) func(string) cty.Value {
	var folded map[string]cty.Value
	return func(key string) cty.Value {
		v, ok := entries[key]
		if !ok && folded == nil {
			folded = map[string]cty.Value{}
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				folded[strings.ToLower(key)] = entries[key]
			}
		}
		if !ok {
			v, ok = folded[strings.ToLower(key)]
		}
		if !ok {
			return absent
		}
		return v
	}
}

func (c *comparison) scalars(at place, configured, actual cty.Value) []gap {
	isText := configured.Type() == cty.String
	switch {
	case isText && configured == actual, configured.RawEquals(actual):
		return nil
	case zero(configured) && (zero(actual) || isText && !at.inMap || configured.Type() == cty.Number && !at.exact):
		// To the old SDK, these are as good as not set.
		return nil
	case actual.IsNull():
		return c.gap(at, configured, actual)
	case isText && actual.Type() == cty.String:
		a, b := decoded(configured.AsString(), actual.AsString())
		if wanted, found, ok := documents(a, b); ok {
			at.inDocument, at.exact, at.inMap = true, true, false
			return c.values(at, wanted, found)
		}
		if sameText(a, b) {
			return nil
		}
	case sameQuantity(asText(configured), asText(actual)):
		return nil
	}
	return c.gap(at, configured, actual)
}

// zero reports whether a value is unset, 0 or false, or holds nothing else.
func zero(v cty.Value) bool {
	switch v, _ = v.Unmark(); {
	case schema.Unset(v) || !v.IsKnown():
		return true
	case kindOf(v) == scalar:
		return v.RawEquals(cty.False) || v.RawEquals(cty.Zero)
	}
	for _, element := range v.Elements() {
		if !zero(element) {
			return false
		}
	}
	return true
}

// unpaired is the gap of an entry that only one side has.
func (c *comparison) unpaired(s step, at place, configured, actual cty.Value) (gaps []gap) {
	if !zero(configured) || !zero(actual) {
		c.trail = append(c.trail, s)
		gaps = c.gap(at, configured, actual)
		c.trail = c.trail[:len(c.trail)-1]
	}
	return gaps
}

// gap is the difference at the end of the trail, unless it is meant.
func (c *comparison) gap(at place, configured, actual cty.Value) []gap {
	g := gap{path: make(cty.Path, len(c.trail)), secretFrom: at.secretFrom, inMap: at.inMap}
	if configured.ContainsMarked() || actual.ContainsMarked() {
		g.secretFrom = min(g.secretFrom, len(c.trail)-1)
		configured, _ = configured.UnmarkDeep()
		actual, _ = actual.UnmarkDeep()
	}
	var names []string
	for i, s := range c.trail {
		if g.path[i] = (cty.IndexStep{Key: s.key}); s.key == cty.NilVal {
			g.path[i], names = cty.GetAttrStep{Name: s.name}, append(names, s.name)
		} else if key := review.String(s.key); key != "" {
			names = append(names, key)
		}
	}
	g.Difference = Difference{
		Type: c.object.Addr.Resource.Type, Argument: strings.Join(names, "."),
		Configured: configured, Actual: actual, InSet: at.inSet, InDocument: at.inDocument,
	}
	if c.object.Source.Ignores(g.path) || c.habits.Intends(g.Difference) {
		return nil
	}
	return []gap{g}
}
