package genconfig

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/schema"
)

// Try puts a configuration to the provider. It returns the planned object, or
// else cty.NilVal and the paths of the attributes that the provider refuses.
type Try func(config cty.Value) (planned cty.Value, refused []cty.Path)

// choices overrules the usual rule for whether an attribute is written.
type choices map[*schema.Attribute]bool

// Settle is generate, corrected for what only the provider knows: a schema tells
// neither which arguments conflict nor what their defaults are.
func Settle(r addr.Resource, providerRef string, block *schema.Block, value cty.Value, try Try) (text string, config cty.Value) {
	written := choices{}
	// Each round decides an attribute for good, so this ends.
	for {
		text, config = generate(r, providerRef, block, value, written)
		planned, refused := try(config)
		if !written.writeMissed(block, value, refused) && !written.dropOne(block, refused) && !written.keepZeros(block, value, planned) {
			return text, config
		}
	}
}

// writeMissed writes a number that was left out for being 0, if that is what is refused.
func (c choices) writeMissed(block *schema.Block, value cty.Value, refused []cty.Path) bool {
	for _, path := range refused {
		a := attributeAt(block, path)
		_, chosen := c[a]
		if v, err := path.Apply(value); a != nil && a.Optional && !chosen && err == nil && v.RawEquals(cty.Zero) {
			c[a] = true
			return true
		}
	}
	return false
}

// dropOne leaves out one refused argument, since that may clear the others. It
// prefers one that keeps its value when not set, and the longer of two names,
// such as name_prefix to name.
func (c choices) dropOne(block *schema.Block, refused []cty.Path) bool {
	refused = slices.SortedFunc(slices.Values(refused), func(a, b cty.Path) int {
		return strings.Compare(addr.FormatPath(b), addr.FormatPath(a))
	})
	for _, computed := range []bool{true, false} {
		for _, path := range refused {
			a := attributeAt(block, path)
			if written, chosen := c[a]; a != nil && a.Optional && a.Computed == computed && (written || !chosen) {
				c[a] = false
				return true
			}
		}
	}
	return false
}

func attributeAt(b *schema.Block, path cty.Path) *schema.Attribute {
	var found *schema.Attribute
	for _, step := range path {
		name, ok := step.(cty.GetAttrStep)
		if !ok {
			continue
		}
		if nested := b.Blocks[name.Name]; nested != nil {
			b = nested.Block
			continue
		}
		if found = b.Attributes[name.Name]; found == nil || found.Nested == nil {
			break
		}
		b = found.Nested.Block
	}
	return found
}

// keepZeros writes the zero values that a default would otherwise replace, and
// the deprecated arguments that would be lost; failing those, the 0 and false
// that would be lost to a provider that tells them from null. Counting values
// finds them in sets too, whose elements cannot be paired.
func (c choices) keepZeros(block *schema.Block, value, planned cty.Value) bool {
	if planned.IsNull() {
		return false
	}
	changed := false
	write := func(counts func(cty.Value) bool, needed func(a *schema.Attribute, gained int) bool) bool {
		gained := map[*schema.Attribute]int{}
		countSet(gained, block, planned, 1, counts)
		countSet(gained, block, value, -1, counts)
		for a, n := range gained {
			if _, chosen := c[a]; !chosen && a.Optional && needed(a, n) {
				c[a], changed = true, true
			}
		}
		return changed
	}
	return write(
		func(v cty.Value) bool { return !isZero(v) },
		func(a *schema.Attribute, gained int) bool {
			return gained > 0 || gained < 0 && a.Deprecated && !a.Computed
		},
	) || write(
		func(v cty.Value) bool { return v.RawEquals(cty.Zero) || v.RawEquals(cty.False) },
		func(a *schema.Attribute, gained int) bool { return gained < 0 && !a.Computed },
	)
}

// countSet adds weight for each known value in v that is not null, and that counts.
func countSet(totals map[*schema.Attribute]int, b *schema.Block, v cty.Value, weight int, counts func(cty.Value) bool) {
	if v, _ = v.Unmark(); v.IsNull() || !v.IsKnown() {
		return
	}
	for name, a := range b.Attributes {
		if given := v.GetAttr(name); given.IsKnown() && !given.IsNull() && counts(given) {
			totals[a] += weight
		}
	}
	for name, nested := range b.Blocks {
		switch blocks, _ := v.GetAttr(name).Unmark(); {
		case nested.Nesting == schema.Single || nested.Nesting == schema.Group:
			countSet(totals, nested.Block, blocks, weight, counts)
		case blocks.IsKnown() && !blocks.IsNull():
			for _, one := range blocks.Elements() {
				countSet(totals, nested.Block, one, weight, counts)
			}
		}
	}
}
