package refactor

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/state"
)

// Moves is what Move did. A nil *Moves moved nothing.
type Moves struct {
	explicit []*statement
	previous map[addr.Instance]addr.Instance
	renamed  map[addr.Block][]addr.Block
	// by has the last moved block that applied to each stored address.
	by map[addr.Instance]*hcl.Range
}

// Move puts the objects of s at the addresses that moved blocks, and a count
// added or removed, give them. It includes Check, and after an error leaves s
// as it was. An object that changes type keeps its old type's attributes.
func Move(tree *config.Tree, s *state.State) (*Moves, hcl.Diagnostics) {
	m := &Moves{explicit: explicitStatements(tree)}
	index, diags := check(tree, m.explicit)
	if diags.HasErrors() {
		return nil, diags
	}
	found := takeSurvey(tree, index, s)
	if !found.affected && len(found.implied) == 0 {
		return m, diags
	}
	// Only an implied move can close a cycle now. Starting from those breaks it
	// so that what the user wrote goes first.
	all := append(found.impliedStatements(), m.explicit...)
	newIndex(all)
	sorted, _ := order(all)
	l := newLayout(s)
	for _, statement := range sorted {
		diags = append(diags, blockedWarning(statement, l.apply(statement))...)
	}
	m.previous, m.by = l.moved(), map[addr.Instance]*hcl.Range{}
	written := make(map[*statement]*hcl.Range, len(m.explicit))
	for _, statement := range m.explicit {
		written[statement] = &statement.at
	}
	for origin, statement := range l.movers {
		m.by[origin] = written[statement]
	}
	m.relocate(s)
	return m, diag.Sort(diags)
}

func blockedWarning(s *statement, blocked []blockage) hcl.Diagnostics {
	if blocked == nil {
		return nil
	}
	first := slices.MinFunc(blocked, func(a, b blockage) int { return a.from.Instance().Compare(b.from.Instance()) })
	others := ""
	if len(blocked) > 1 {
		others = fmt.Sprintf(" The same holds for %d more.", len(blocked)-1)
	}
	return diag.Warning(&s.at, "Move blocked",
		"%s cannot move to %s, because the state already has objects there.%s What stays at an address that is no longer declared will be destroyed. To keep it, move or forget the objects in its way first.",
		first.from, first.to, others)
}

// relocate takes all the objects out before it puts any back, since one may go
// where another was.
func (m *Moves) relocate(s *state.State) {
	next := make(map[addr.Instance]addr.Instance, len(m.previous))
	m.renamed = map[addr.Block][]addr.Block{}
	for now, before := range m.previous {
		next[before] = now
		if from, to := before.Block(), now.Block(); from != to {
			m.renamed[from] = append(m.renamed[from], to)
		}
	}
	for from, to := range m.renamed {
		slices.Sort(to)
		m.renamed[from] = slices.Compact(to)
	}
	var puts []state.Put
	for at, object := range s.Objects {
		if now, ok := next[at.Instance]; ok {
			delete(s.Objects, at)
			puts = append(puts, state.Put{Addr: addr.Object{Instance: now, Deposed: at.Deposed}, Object: object})
		}
	}
	s.Edit(puts...)
}

// Previous is the address that an instance was stored at; its own if it did not move.
func (m *Moves) Previous(now addr.Instance) addr.Instance {
	if m != nil {
		if before, ok := m.previous[now]; ok {
			return before
		}
	}
	return now
}

// By is the moved block that brought an instance to its address. It is nil if
// the instance did not move, or did so because count was added or removed.
func (m *Moves) By(now addr.Instance) *hcl.Range {
	if before := m.Previous(now); before != now {
		return m.by[before]
	}
	return nil
}

// All yields the old and new address of each instance that moved, in the order
// of the new ones.
func (m *Moves) All() iter.Seq2[addr.Instance, addr.Instance] {
	return func(yield func(from, to addr.Instance) bool) {
		if m == nil {
			return
		}
		for _, now := range slices.SortedFunc(maps.Keys(m.previous), addr.Instance.Compare) {
			if !yield(m.previous[now], now) {
				return
			}
		}
	}
}

// Renamed lists, sorted, the other blocks that objects of a block went to.
// Stored dependencies still name the old block, and mean these too.
func (m *Moves) Renamed(old addr.Block) []addr.Block {
	if m == nil {
		return nil
	}
	return m.renamed[old]
}
