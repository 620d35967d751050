package edits

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// pairing matches the elements of two collections, in any order.
type pairing struct {
	*comparison
	at            place
	isSet         bool
	wanted, found []cty.Value
	// claimed marks the found elements that a wanted one accounts for.
	claimed []bool
}

// candidate is a found element that a wanted one differs from.
type candidate struct {
	index int
	gaps  []gap
}

// elements compares lists, sets and tuples.
func (c *comparison) elements(at place, configured, actual cty.Value) (gaps []gap) {
	// Reading a set sorts it, so a set is read once only.
	p := pairing{comparison: c, at: at, isSet: configured.Type().IsSetType(), wanted: configured.AsValueSlice()}
	if len(p.wanted) == 0 && !at.exact {
		return nil
	}
	if !actual.IsNull() {
		p.found = actual.AsValueSlice()
	}
	p.at.inSet = at.inSet || p.isSet && kindOf(cty.NullVal(configured.Type().ElementType())) == mapping
	if p.isSet && at.block != nil && at.block.HasSensitive() {
		// A path into a set holds the whole element.
		p.at.secretFrom = min(at.secretFrom, len(c.trail))
	}
	p.claimed = make([]bool, len(p.found))
	candidates := make([][]candidate, len(p.wanted))
	var lacking []int
	known := p.foundTexts()
	for i, v := range p.wanted {
		var matched bool
		if j, ok := known[asKey(v)]; ok {
			p.claimed[j] = true
		} else if candidates[i], matched = p.match(i); !matched {
			lacking = append(lacking, i)
		}
	}
	for _, i := range lacking {
		gaps = append(gaps, p.nearest(i, candidates[i])...)
	}
	// An unknown element may turn out to be any of them.
	if at.exact && len(p.found) > len(p.wanted) && configured.IsWhollyKnown() {
		gaps = append(gaps, p.surplus()...)
	}
	return gaps
}

// asKey is the text of a plain string, and "" for any other value.
func asKey(v cty.Value) string {
	if v.Type() != cty.String || v.IsMarked() || !v.IsKnown() || v.IsNull() {
		return ""
	}
	return v.AsString()
}

// foundTexts makes a long list of strings cost one look-up for each.
func (p *pairing) foundTexts() (known map[string]int) {
	for j, v := range p.found {
		if key := asKey(v); key != "" {
			if known == nil {
				known = make(map[string]int, len(p.found))
			}
			known[key] = j
		}
	}
	return known
}

func (p *pairing) stepTo(i int, element cty.Value) step {
	switch {
	case !p.isSet:
		return step{key: cty.NumberIntVal(int64(i))}
	case kindOf(element) == mapping:
		return step{key: element}
	}
	return step{key: cty.DynamicVal}
}

// match looks for an element that has all that wanted[i] asks for. Both sides
// are as a rule in the same order, so it starts at i. An element may match
// twice, since providers merge those that mean the same.
func (p *pairing) match(i int) (candidates []candidate, matched bool) {
	s := p.stepTo(i, p.wanted[i])
	for n := range p.found {
		j := (i + n) % len(p.found)
		gaps := p.into(s, p.at, p.wanted[i], p.found[j])
		if len(gaps) == 0 {
			p.claimed[j] = true
			return nil, true
		}
		if !p.claimed[j] {
			candidates = append(candidates, candidate{j, gaps})
		}
	}
	return candidates, false
}

// nearest gives the gaps between wanted[i] and the unclaimed element that is
// most like it, or else says that it is missing.
func (p *pairing) nearest(i int, candidates []candidate) []gap {
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return p.claimed[c.index] })
	if len(candidates) == 0 {
		return p.into(p.stepTo(i, p.wanted[i]), p.at, p.wanted[i], absent)
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int { return len(a.gaps) - len(b.gaps) })
	p.claimed[best.index] = true
	return best.gaps
}

// surplus reports the found elements that nothing asks for.
func (p *pairing) surplus() (gaps []gap) {
	for j, v := range p.found {
		// A repeat of another element adds nothing.
		if p.claimed[j] || slices.ContainsFunc(p.wanted, v.RawEquals) {
			continue
		}
		if p.steps += len(p.wanted); p.steps > mostSteps {
			break
		}
		gaps = append(gaps, p.unpaired(p.stepTo(j, v), p.at, absent, v)...)
	}
	return gaps
}
