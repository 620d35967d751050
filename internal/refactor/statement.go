// Package refactor applies moved and removed blocks: it decides at which
// address each stored object lives now, before anything is planned.
package refactor

import (
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/config"
)

// statement is a moved block in one call of its module, or an implied move.
type statement struct {
	in       *config.Tree // from and to are relative to each of its instances
	from, to addr.Target
	// whole is set when every key moves along. Otherwise an address without a
	// key means the one instance that has none.
	whole bool
	at    hcl.Range

	source, target *node // set by newIndex
}

func explicitStatements(tree *config.Tree) []*statement {
	var all []*statement
	for t := range tree.All() {
		all = append(all, statementsOf(t)...)
	}
	return all
}

func statementsOf(t *config.Tree) []*statement {
	all := make([]*statement, len(t.Module.Moved))
	for i, m := range t.Module.Moved {
		whole := lastKey(m.From) == addr.NoKey && lastKey(m.To) == addr.NoKey
		all[i] = &statement{in: t, from: m.From, to: m.To, whole: whole, at: m.Range}
	}
	return all
}

func lastKey(t addr.Target) addr.Key {
	if t.IsModule() {
		return t.Module.Key()
	}
	return t.Key
}

// inside makes a relative address absolute.
func inside(base addr.ModuleInstance, t addr.Target) addr.Target {
	t.Module = base.Join(t.Module)
	return t
}

// commutes reports whether s only changes a key of a call that inner is
// declared in. As inner holds for every key, neither has to go first.
func (s *statement) commutes(inner *statement) bool {
	from, to := s.from.Module, s.to.Module
	return from.Parent() == to.Parent() && from.Name() == to.Name() && s.from.IsModule() &&
		depth(inner.in) >= depth(s.in)+from.Depth()
}

func depth(t *config.Tree) int {
	n := 0
	for ; t.Parent != nil; t = t.Parent {
		n++
	}
	return n
}
