package sequence

import (
	"fmt"
	"slices"
)

// module is a directory of configuration that exactly one call names.
type module struct {
	parent *module
	call   *block
	blocks []*block // a block sees only those before it, so there is no cycle
	moves  []string // moved and removed blocks, which stay for good
}

type kind int

const (
	resource kind = iota
	data
	local
	call
	output
)

type repeat int

const (
	once repeat = iota
	count
	forEach
)

// block is anything that a module declares.
type block struct {
	kind        kind
	id          int // never changes, unlike the name
	name        string
	typeName    string
	in          *module
	child       *module // of a call
	repeat      repeat
	keys        []string // of for_each; count is their number
	movesFirst  bool     // the first instance is moved from formerIndex
	formerIndex string
	wasOnce     bool
	wasCount    bool
	late        bool // its instances are not known until gate has an id
	gate        *block

	value      expression
	size       int
	arguments  map[string]expression // by key of argumentForms
	dependsOn  *block
	trigger    *block
	triggerBy  string // an attribute of trigger, if any
	ignore     string
	createsNew bool // create_before_destroy
}

// expression is a string. A reference to a block out of sight reads as its literal.
type expression struct {
	literal   string
	ref       *block
	attribute string
	firstOnly bool
	input     bool // var.in
	sensitive bool
}

// address is how the block's own module names it.
func (b *block) address() string {
	switch b.kind {
	case data:
		return "data." + b.typeName + "." + b.name
	case local:
		return "local." + b.name
	case call:
		return "module." + b.name
	default:
		return b.typeName + "." + b.name
	}
}

// index selects the ith instance.
func (b *block) index(i int) string {
	switch {
	case b.repeat == count:
		return fmt.Sprintf("[%d]", i)
	case b.repeat == forEach && i < len(b.keys):
		return fmt.Sprintf("[%q]", b.keys[i])
	case b.repeat == forEach:
		return `["a"]`
	default:
		return ""
	}
}

// objectNames is a glob for the names of the block's objects in the cloud.
func (b *block) objectNames() string { return fmt.Sprintf("r%d_*", b.id) }

func (b *block) position() int { return slices.Index(b.in.blocks, b) }

// sees reports whether b may refer to other.
func (b *block) sees(other *block) bool {
	return other != nil && other.kind != output && slices.Contains(b.in.blocks[:b.position()], other)
}

// all lists the blocks of the given kinds, or of any, in m and below it.
func (m *module) all(kinds ...kind) []*block {
	var found []*block
	for _, b := range m.blocks {
		if len(kinds) == 0 || slices.Contains(kinds, b.kind) {
			found = append(found, b)
		}
		if b.child != nil {
			found = append(found, b.child.all(kinds...)...)
		}
	}
	return found
}

func (m *module) depth() int {
	if m.parent == nil {
		return 0
	}
	return m.parent.depth() + 1
}

func (m *module) insert(b *block, at int) {
	b.in, m.blocks = m, slices.Insert(m.blocks, at, b)
}

func (m *module) remove(b *block) {
	m.blocks = slices.DeleteFunc(m.blocks, func(other *block) bool { return other == b })
}

func (m *module) moved(from, to string) { m.moves = append(m.moves, movedBlock(from, to)) }
