package owners

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/plan"
	"plumb/internal/review"
)

// Rules reports the entries that two resources claim.
func Rules() []review.Rule {
	var rules []review.Rule
	for _, l := range table {
		rules = append(rules, review.Rule{Name: "entry-claimed-twice", Types: memberTypes(l), Check: l.check})
	}
	return rules
}

// claim is the entries that a member asks for in one parent's list.
type claim struct {
	key, name string
	entries   []entry
}

func (l *list) claim(w review.World, o *review.Object) claim {
	m := l.member(o)
	if m.exclusive || o.After.IsNull() {
		return claim{}
	}
	if name := review.String(o.After, m.parent); name != "" {
		return claim{l.key(w, o, o.After, name), name, m.read(o.After, name)}
	}
	if o.Source == nil {
		return claim{}
	}
	// The parent is still to be created. With one origin there is no doubt which it is.
	from := o.Source.Origins(cty.GetAttrPath(m.parent))
	if len(from) != 1 || !slices.Contains(l.names, from[0].Attribute) || l.parents != nil && !slices.Contains(l.parents, from[0].Instance.Resource.Type) {
		return claim{}
	}
	return claim{key: unnamed(from[0].Instance), entries: m.read(o.After, "")}
}

var claimIndexes = indexes(func(l *list) *review.Index {
	return &review.Index{Types: memberTypes(l), Keys: func(w review.World, o *review.Object) []string {
		c := l.claim(w, o)
		var keys []string
		for _, e := range c.entries {
			keys = append(keys, c.key+"\x00"+e.slot)
		}
		return keys
	}}
})

// rival is another resource that claims some of a member's entries.
type rival struct {
	*review.Object
	slots []string
}

func (l *list) check(v *review.View, o *review.Object) []plan.Finding {
	var findings []plan.Finding
	for _, r := range l.rivals(v, o) {
		f := plan.Finding{Severity: plan.Doubt, Summary: "Entry is claimed twice", At: o.Source.Locate(nil)}
		outcome := "Each may undo what the other does"
		// https://docs.aws.amazon.com/AWSEC2/latest/APIReference/errors-overview.html lists
		// InvalidPermission.Duplicate, RouteAlreadyExists and NetworkAclEntryAlreadyExists.
		if l.strict && o.Action == plan.Create && !r.Unplanned {
			f.Severity, outcome = plan.Refusal, "AWS refuses to add it a second time"
		}
		f.Detail = fmt.Sprintf("%s and %s both declare %s. %s. Keep it in one of them.", o.Addr, r.Addr, l.describe(r.slots, o, r.Object), outcome)
		findings = append(findings, f)
	}
	return findings
}

func (l *list) rivals(v *review.View, o *review.Object) []rival {
	c := l.claim(v, o)
	if len(c.entries) == 0 {
		return nil
	}
	var rivals []rival
	add := func(other *review.Object, slot string) {
		if i := slices.IndexFunc(rivals, func(r rival) bool { return r.Addr == other.Addr }); i < 0 {
			rivals = append(rivals, rival{other, []string{slot}})
		} else if !slices.Contains(rivals[i].slots, slot) {
			rivals[i].slots = append(rivals[i].slots, slot)
		}
	}
	for _, parent := range v.Lookup(parentIndexes[l], c.key) {
		for _, in := range l.inline {
			for _, e := range in.declared(v, parent, c.name) {
				if slices.ContainsFunc(c.entries, func(own entry) bool { return own.slot == e.slot }) && !parent.Source.Ignores(in.path()) {
					add(parent, e.slot)
				}
			}
		}
	}
	for _, e := range c.entries {
		// Each claimant is reported once, against the one with the best title.
		if all := v.Lookup(claimIndexes[l], c.key+"\x00"+e.slot); len(all) > 1 {
			if first := slices.MinFunc(all, byTitle); first.Addr != o.Addr {
				add(first, e.slot)
			}
		}
	}
	return rivals
}

// byTitle puts first what is not checked itself, and then what exists.
func byTitle(a, b *review.Object) int {
	rank := func(o *review.Object) int {
		switch {
		case o.Unplanned:
			return 0
		case o.Action == plan.Create:
			return 2
		}
		return 1
	}
	return rank(a) - rank(b)
}
