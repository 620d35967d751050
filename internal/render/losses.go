package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"plumb/internal/addr"
	"plumb/internal/plan"
)

// How much the end of a plan spells out.
const (
	mostLosses = 20
	mostRuns   = 3
)

// Loss is the objects of one block that are destroyed or replaced for one kind of cause.
type Loss struct {
	Action plan.Action
	// Address is that of the object, or for several such as "40 instances of a.b".
	Address, Verdict string
	Count            int
	// Instances names the first few of several, and counts the rest.
	Instances string
	// Cause is the root cause in one line. Where the particulars differ between
	// the instances, it says whose it is.
	Cause string
}

// lossKind is what the changes of one Loss share.
type lossKind struct {
	module, rootModule addr.Module
	resource, root     addr.Resource
	action             plan.Action
	reason             plan.Reason
	cause              plan.CauseKind
	path               string
	at                 plan.Place
}

// lossGroups has the deletes, and then the replacements.
func (s *story) lossGroups() [][]*plan.Change {
	var groups [][]*plan.Change
	seen := map[lossKind]int{}
	for _, c := range s.changes {
		if c.Action != plan.Delete && !c.Action.Replaces() {
			continue
		}
		root := s.root(c)
		kind := lossKind{
			c.Addr.Module.Module(), root.Addr.Module.Module(), c.Addr.Resource, root.Addr.Resource,
			c.Action, c.Reason, root.Cause.Kind, root.Cause.Path, root.Cause.At,
		}
		i, ok := seen[kind]
		if !ok {
			i, seen[kind], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	rank := func(group []*plan.Change) int {
		return slices.Index([]plan.Action{plan.Delete, plan.DeleteThenCreate, plan.CreateThenDelete, plan.CreateThenForget}, group[0].Action)
	}
	slices.SortStableFunc(groups, func(a, b []*plan.Change) int { return cmp.Compare(rank(a), rank(b)) })
	return groups
}

func (s *story) losses() []Loss {
	groups := s.lossGroups()
	all := make([]Loss, len(groups))
	for i, group := range groups {
		all[i] = s.loss(group)
	}
	return all
}

func (s *story) loss(group []*plan.Change) Loss {
	first := group[0]
	l := Loss{Action: first.Action, Address: Clean(first.Addr.String()), Verdict: "will be destroyed", Count: len(group), Cause: s.cause(first)}
	if first.Action.Replaces() {
		l.Verdict = "will be replaced"
	}
	if len(group) > 1 {
		l.Address = severalOf(group)
		var names []string
		rest := group
		for len(rest) > 0 && len(names) < mostRuns {
			name, length := run(rest)
			names, rest = append(names, name), rest[length:]
		}
		l.Instances = some(names, len(rest))
		if slices.ContainsFunc(group[1:], func(c *plan.Change) bool { return s.cause(c) != l.Cause }) {
			l.Cause = "for the first, " + l.Cause
		}
	}
	l.Cause = Clean(l.Cause)
	return l
}

// losses ends a plan with what cannot be undone. No line of it looks like one
// of a diff or like the totals, which programs search plans for.
func (p *printer) losses(s *story) {
	groups := s.lossGroups()
	if len(groups) == 0 {
		return
	}
	p.put("\n")
	p.styled(BoldRed, "Destructive changes:")
	p.put(" ", tally(groups), ".\n\n")
	for _, group := range groups[:min(len(groups), mostLosses)] {
		l, word := s.loss(group), "destroy"
		if l.Action.Replaces() {
			word = "replace"
		}
		p.put("  ")
		p.styled(red, word)
		p.put(" ")
		p.styled(Bold, l.Address)
		p.put("\n")
		p.indented("    ", l.Instances)
		p.indented("    ", prefixed("cause: ", l.Cause))
	}
	if len(groups) > mostLosses {
		p.put("  ... and ", tally(groups[mostLosses:]), " more, all shown above.\n")
	}
}

// tally counts the objects of some groups, such as "2 deletes and 1 replacement".
func tally(groups [][]*plan.Change) string {
	deletes, replacements := 0, 0
	for _, group := range groups {
		if group[0].Action == plan.Delete {
			deletes += len(group)
		} else {
			replacements += len(group)
		}
	}
	var parts []string
	if deletes > 0 {
		parts = append(parts, plural(deletes, "delete"))
	}
	if replacements > 0 {
		parts = append(parts, plural(replacements, "replacement"))
	}
	return strings.Join(parts, " and ")
}

// indented prints one line, if there is any text. It is not wrapped, since a
// value in it could then begin a line and pass for plumb's own words.
func (p *printer) indented(indent, text string) {
	if text != "" {
		p.put(indent, text, "\n")
	}
}

// severalOf stands for the changes of one block.
func severalOf(changes []*plan.Change) string {
	return strconv.Itoa(len(changes)) + " instances of " + Clean(string(changes[0].Addr.Block()))
}
