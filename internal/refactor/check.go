package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
)

// Check finds the faults of moved and removed blocks that need neither state
// nor values: cycles, ambiguity within a module, and removed blocks that name
// something still declared.
func Check(tree *config.Tree) hcl.Diagnostics {
	_, diags := check(tree, explicitStatements(tree))
	return diags
}

func check(tree *config.Tree, statements []*statement) (*node, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	for t := range tree.All() {
		diags = append(diags, checkRemoved(t)...)
	}
	var seen claims
	for i, s := range statements {
		if i == 0 || s.in != statements[i-1].in {
			seen = claims{}
		}
		if s.from == s.to {
			diags = append(diags, diag.Error(&s.at, "Move goes nowhere", "This block moves %s to itself. Correct one address, or remove the block.", s.from)...)
		}
		diags = append(diags, seen.add(s, s.from, s.to)...)
	}
	index := newIndex(statements)
	if _, cycle := order(statements); cycle != nil && diags == nil {
		diags = cycleError(cycle)
	}
	return index, diag.Sort(diags)
}

func cycleError(cycle []*statement) hcl.Diagnostics {
	var loop strings.Builder
	for _, s := range slices.Backward(cycle) {
		fmt.Fprintf(&loop, "\n  %s to %s (%s)", s.from, s.to, s.at)
	}
	return diag.Error(&cycle[0].at, "Cycle of moves",
		"Each of these moves has to happen before the next, and the last before the first:\n%s\n\nRemove the one that no longer holds.", &loop)
}

// claims remembers the first move out of and into each address.
type claims map[end]claim

type end struct {
	address         addr.Target
	whole, arriving bool
}

type claim struct {
	other addr.Target
	by    *statement
}

func (c claims) add(s *statement, from, to addr.Target) hcl.Diagnostics {
	const summary = "Ambiguous move"
	if first := c.first(end{from, s.whole, false}, claim{to, s}); first.other != to {
		return diag.Error(&s.at, summary, "%s moves to %s here, but to %s at %s. It can go to only one place: chain the moves, or remove one.", from, to, first.other, first.by.at)
	}
	if first := c.first(end{to, s.whole, true}, claim{from, s}); first.other != from {
		return diag.Error(&s.at, summary, "%s comes from %s here, but from %s at %s. It can come from only one place: chain the moves, or remove one.", to, from, first.other, first.by.at)
	}
	return nil
}

func (c claims) first(at end, made claim) claim {
	if first, ok := c[at]; ok {
		return first
	}
	c[at] = made
	return made
}

// CheckDeclared finds, once count and for_each are known, the moves whose source
// is still declared, and those that contradict a move of another module.
//
// declared tells whether the configuration has exactly that instance: of a
// module if the absolute target IsModule, and else of a resource. No key means
// the instance without one, and the root is never asked about. instances lists
// the declared instances of a module, addr.Root for "". What was not expanded
// counts as not declared.
func (m *Moves) CheckDeclared(declared func(addr.Target) bool, instances func(addr.Module) []addr.ModuleInstance) hcl.Diagnostics {
	if m == nil {
		return nil
	}
	var diags hcl.Diagnostics
	var bases []addr.ModuleInstance
	seen := claims{}
	for i, s := range m.explicit {
		if i == 0 || s.in != m.explicit[i-1].in {
			bases = slices.SortedFunc(slices.Values(instances(s.in.Path)), addr.ModuleInstance.Compare)
		}
		diags = append(diags, s.checkIn(bases, declared, seen)...)
	}
	return diags
}

// checkIn reports only the first instance in which s is wrong.
func (s *statement) checkIn(bases []addr.ModuleInstance, declared func(addr.Target) bool, seen claims) hcl.Diagnostics {
	block := declaration(s.in, s.from)
	for _, base := range bases {
		from, to := inside(base, s.from), inside(base, s.to)
		if block != nil && stillDeclared(from, s.whole, declared) {
			return diag.Error(&s.at, "Moved object is still declared",
				"This block moves %s to %s, but the block at %s still declares the old address. Declare only the new one, or remove the move.", from, to, block)
		}
		if diags := seen.add(s, from, to); diags != nil {
			return diags
		}
	}
	return nil
}

// stillDeclared is asked about blocks that exist. A whole one is declared in
// every instance of its module, even with count = 0.
func stillDeclared(t addr.Target, whole bool, declared func(addr.Target) bool) bool {
	if !whole {
		return declared(t)
	}
	home := t.Module
	if t.IsModule() {
		home = home.Parent()
	}
	return home == addr.Root || declared(addr.Target{Module: home})
}

// declaration is the place of the block that a relative address names, or nil.
func declaration(in *config.Tree, t addr.Target) *hcl.Range {
	switch home := in.Descendant(t.Module.Module()); {
	case home == nil:
		return nil
	case t.IsModule():
		return &home.Call.Range
	case home.Module.Resources[t.Resource] != nil:
		return &home.Module.Resources[t.Resource].Range
	}
	return nil
}
