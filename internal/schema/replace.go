package schema

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
)

// ReplacePaths keeps those of a provider's requires-replace paths at which
// something changes, sorted and without repeats. A write-only path is always
// kept, and reported, because both sides are null there whatever was edited.
func (b *Block) ReplacePaths(requested []cty.Path, prior, planned cty.Value) (paths []cty.Path, writeOnly bool, err error) {
	if prior.IsNull() {
		return nil, false, nil
	}
	for _, path := range requested {
		before, inPrior := lookup(prior, path)
		after, inPlan := lookup(planned, path)
		switch {
		case !inPrior && !inPlan:
			return nil, false, errorAt(path, "is said to force replacement, but is in neither the prior nor the planned object")
		case b.IsWriteOnly(path):
			paths, writeOnly = append(paths, path), true
		case !after.IsWhollyKnown() || !same(before, after):
			paths = append(paths, path)
		}
	}
	slices.SortFunc(paths, func(p, q cty.Path) int { return strings.Compare(addr.FormatPath(p), addr.FormatPath(q)) })
	return slices.CompactFunc(paths, cty.Path.Equals), writeOnly, nil
}

// lookup follows a path. It gives null and false where that leads nowhere, and
// unknown where it leads into an unknown value.
func lookup(v cty.Value, path cty.Path) (cty.Value, bool) {
	for _, step := range path {
		if !v.IsKnown() {
			return cty.DynamicVal, true
		}
		var ok bool
		if v, ok = child(v, stepKey(step)); !ok {
			return v, false
		}
	}
	return v, true
}
