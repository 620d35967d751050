package owners

import (
	"fmt"
	"slices"
	"strings"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/review"
)

// Adjuster stops parents from removing their members' entries, and lets an
// entry change owner without being removed.
var Adjuster = review.Adjuster{Name: "shared-lists", Types: memberTypes(table...), Adjust: adjust}

func memberTypes(lists ...*list) []string {
	var types []string
	for _, l := range lists {
		for _, m := range l.members {
			types = append(types, m.typeName)
		}
	}
	return types
}

func adjust(v *review.View) (adjustments []*plan.Adjustment, findings []plan.Finding) {
	for _, l := range table {
		for _, g := range l.groups(v) {
			if !g.survey() {
				continue
			}
			s := settlement{group: g, made: map[*holder]*plan.Adjustment{}, passed: map[[2]*review.Object]*passage{}}
			adjustments = append(adjustments, s.settle()...)
			findings = append(findings, s.findings...)
		}
	}
	return adjustments, findings
}

// settlement is what is decided about one group.
type settlement struct {
	*group
	made     map[*holder]*plan.Adjustment
	passed   map[[2]*review.Object]*passage
	passages []*passage
	findings []plan.Finding
}

// passage is the entries that go from one owner to another.
type passage struct {
	from, to *review.Object
	slots    []string
}

// settle lets new owners take before old ones give, so that nothing is given
// to a member that turns out unable to take it.
func (s *settlement) settle() []*plan.Adjustment {
	for _, h := range s.holders {
		s.take(h)
	}
	for _, h := range s.holders {
		s.give(h)
	}
	var all []*plan.Adjustment
	for _, h := range s.holders {
		if a := s.made[h]; a != nil {
			all = append(all, a)
		}
	}
	for _, o := range s.parents {
		if a := s.keep(o); a != nil {
			all = append(all, a)
		}
	}
	for _, p := range s.passages {
		s.findings = append(s.findings, s.note(p))
	}
	return all
}

func (s *settlement) adjustment(h *holder) *plan.Adjustment {
	if s.made[h] == nil {
		// An update would rewrite the old entry, which must stay, or run into the new one.
		s.made[h] = &plan.Adjustment{Addr: h.Addr.Instance, Replace: h.Action == plan.Update}
	}
	return s.made[h]
}

// previous is who an existing entry would pass to h from. It is nil if there is
// no such entry, or if somebody else goes on claiming it, which the rule reports.
func (s *settlement) previous(h *holder, id identity) *review.Object {
	contested := slices.ContainsFunc(s.wanted[id], func(other *holder) bool {
		return other != h && !other.member.exclusive && (other.stays(id) || has(other.taken, id))
	})
	switch {
	case contested || h.stays(id) || s.manages(s.declared[id]):
		return nil
	case has(h.before, id):
		return h.Object
	case len(s.held[id]) > 0:
		return s.held[id][0].Object
	}
	return s.listed[id]
}

// manages is false for a parent that ignores changes to all that it has of the list.
func (s *settlement) manages(parent *review.Object) bool {
	return parent != nil && slices.ContainsFunc(s.inline, func(in inline) bool {
		return len(in.declared(s.view, parent, s.name)) > 0 && !parent.Source.Ignores(in.path())
	})
}

// take spares a member the adding of entries that exist.
func (s *settlement) take(h *holder) {
	if h.member.exclusive || !h.Action.Creates() && h.Action != plan.Update {
		return
	}
	var taken []entry
	var from []*review.Object
	for _, e := range h.after {
		if o := s.previous(h, e.identity); o != nil {
			taken, from = append(taken, e), append(from, o)
		}
	}
	// A replacement that involves nobody else is no hand-over, and runs as planned.
	alone := !slices.ContainsFunc(from, func(o *review.Object) bool { return o != h.Object }) &&
		!slices.ContainsFunc(h.before, func(e entry) bool { return !has(h.after, e.identity) && s.sought(e.identity) })
	if len(taken) == 0 || alone || !s.adopt(h, taken) {
		return
	}
	h.taken = taken
	for i, o := range from {
		if o != h.Object && (h.member.importID != nil || s.drops(o, taken[i].identity)) {
			s.pass(o, h.Object, taken[i].slot)
			a := s.adjustment(h)
			a.From = include(a.From, o)
		}
	}
}

func (s *settlement) sought(id identity) bool { return len(s.wanted[id]) > 0 || s.declared[id] != nil }

// drops reports whether the first plan has o let go of an entry.
func (s *settlement) drops(o *review.Object, id identity) bool {
	return len(s.held[id]) > 0 || slices.ContainsFunc(s.inline, func(in inline) bool {
		return has(in.entries(o.Before, s.name), id) && !has(in.entries(o.After, s.name), id)
	})
}

// adopt arranges for a member to come into the state with entries that exist.
func (s *settlement) adopt(h *holder, taken []entry) bool {
	if h.member.importID == nil {
		return true
	}
	if len(taken) < len(h.after) || !allKnown(h.Source.Config(), h.member.several...) {
		s.adjustment(h).Existing = omitted(taken)
		return true
	}
	id, err := (&successor{h, s.group}).importID()
	if err != nil {
		s.findings = append(s.findings, plan.Finding{
			Addr: h.Addr.Instance, Severity: plan.Doubt, At: h.Source.Locate(nil), Summary: "Entry cannot be handed over",
			Detail: fmt.Sprintf("%s declares %s, which exists but could not be looked up: %s\n\nCreating it fails unless its old owner removes it first. Import it, or mend the cause and plan again.",
				h.Addr, s.describe([]string{taken[0].slot}, h.Object), err),
		})
		return false
	}
	a := s.adjustment(h)
	a.ImportID, a.SecretID = id, review.Secret(h.After)
	return true
}

// heir is who has an entry once the plan is applied, if it stays in place.
func (s *settlement) heir(id identity) *review.Object {
	for _, h := range s.wanted[id] {
		if h.stays(id) || has(h.taken, id) || h.member.exclusive {
			return h.Object
		}
	}
	// Without a refresh the parent may not know of the entry, and would add it again.
	if s.strict && s.listed[id] == nil {
		return nil
	}
	return s.declared[id]
}

// give spares a member the removing of entries that have an heir.
func (s *settlement) give(h *holder) {
	if !h.Action.Deletes() && h.Action != plan.Update {
		return
	}
	var spared []entry
	for _, e := range h.before {
		heir := s.heir(e.identity)
		if heir == nil || h.stays(e.identity) {
			continue
		}
		if spared = append(spared, e); heir != h.Object {
			s.pass(h.Object, heir, e.slot)
			a := s.adjustment(h)
			a.To = include(a.To, heir)
		}
	}
	switch len(spared) {
	case 0:
	case len(h.before):
		s.adjustment(h).Forget = true
	default:
		s.adjustment(h).Spared = omitted(spared)
	}
}

func include(all []addr.Instance, o *review.Object) []addr.Instance {
	if slices.Contains(all, o.Addr.Instance) {
		return all
	}
	return append(all, o.Addr.Instance)
}

func (s *settlement) pass(from, to *review.Object, slot string) {
	pair := [2]*review.Object{from, to}
	if s.passed[pair] == nil {
		s.passed[pair] = &passage{from: from, to: to}
		s.passages = append(s.passages, s.passed[pair])
	}
	if p := s.passed[pair]; !slices.Contains(p.slots, slot) {
		p.slots = append(p.slots, slot)
	}
}

func (s *settlement) note(p *passage) plan.Finding {
	f := plan.Finding{
		Addr: p.to.Addr.Instance, Severity: plan.Note, Summary: "Entry changes owner",
		Detail: fmt.Sprintf("%s hands %s to %s.", p.from.Addr, s.describe(p.slots, p.from, p.to), p.to.Addr),
	}
	if p.to.Source != nil {
		f.At = p.to.Source.Locate(nil)
	}
	return f
}

// describe names entries, unless one of their owners has a secret that could be in them.
func (l *list) describe(slots []string, owners ...*review.Object) string {
	for _, o := range owners {
		secret := func(in inline) bool {
			return review.Secret(o.Before, in.argument) || review.Secret(o.After, in.argument)
		}
		if slices.ContainsFunc(l.inline, secret) || l.member(o) != nil && (review.Secret(o.Before) || review.Secret(o.After)) {
			return "an entry with a sensitive value"
		}
	}
	return "the " + strings.Join(slots, " and the ")
}

// member is nil for a parent.
func (l *list) member(o *review.Object) *member {
	if i := slices.IndexFunc(l.members, func(m member) bool { return m.typeName == o.Addr.Resource.Type }); i >= 0 {
		return &l.members[i]
	}
	return nil
}
