package plan

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
)

// CauseKind is the kind of reason for a change.
type CauseKind string

// The kinds that concern one value, at a cause's Path.
const (
	// CauseUpstream: the line computes the value from others that change too.
	CauseUpstream CauseKind = "upstream"
	// CauseConfigured: the line sets the value. Nothing records what the line and
	// its inputs were before, so which of them was edited is not known.
	CauseConfigured CauseKind = "configured"
	// CauseUntraced: the line reads too much to be followed for every instance.
	// From has an instance of the same block for which it was.
	CauseUntraced CauseKind = "untraced"
	// CauseUnset: the block does not set the value.
	CauseUnset CauseKind = "unset"
	// CauseProvider: the provider plans a change that the block does not ask for.
	CauseProvider CauseKind = "provider"
	// CauseDrift: the value was changed outside, from Before to After.
	CauseDrift CauseKind = "drift"
	// CauseReread: a data source gives another result than at the last apply.
	CauseReread CauseKind = "reread"
)

// The kinds that concern a whole object. For the first two, Path is count,
// for_each or enabled, and Call is set if that is a module call's.
const (
	CauseIncluded    CauseKind = "included"
	CauseExcluded    CauseKind = "excluded"
	CauseDeclared    CauseKind = "declared"
	CauseUndeclared  CauseKind = "undeclared"
	CauseVanished    CauseKind = "vanished"
	CauseDestroy     CauseKind = "destroy"
	CauseDeposed     CauseKind = "deposed"
	CauseTainted     CauseKind = "tainted"
	CauseRequested   CauseKind = "requested"
	CauseAdjusted    CauseKind = "adjusted"
	CauseTriggered   CauseKind = "triggered"
	CauseDependency  CauseKind = "dependency"
	CauseCheck       CauseKind = "check"
	CauseSensitivity CauseKind = "sensitivity"
	CauseMoved       CauseKind = "moved"
	CauseImported    CauseKind = "imported"
)

// Cause is one reason for a change. It holds no secret.
type Cause struct {
	Kind CauseKind
	// Path is the value concerned, as users write it, and Attribute its first step.
	Path, Attribute string
	// Before and After are cty.NilVal unless the values are short, primitive and
	// not sensitive. After may be unknown.
	Before, After cty.Value
	At            Place
	Call          addr.ModuleInstance
	// From has the changes that this one follows from.
	From []Link
	// Inputs names the variables and objects that the line reads, and that are
	// not known to change.
	Inputs []string
	// MoreFrom and MoreInputs count what the two lists leave out.
	MoreFrom, MoreInputs int
	// Incidental marks what would not have brought about the action by itself,
	// such as an edit that a replacement only takes along.
	Incidental bool
}

// Ends reports whether a chain ends at c. An instance that was not traced need
// not have the causes of the one that it names.
func (c Cause) Ends() bool { return len(c.From) == 0 || c.Kind == CauseUntraced }

// IsRoot reports whether c counts among the root causes of a chain that has it.
func (c Cause) IsRoot() bool { return c.Ends() && (!c.Incidental || c.Path != "") }

// Place is a line of the configuration. The zero value is none.
type Place struct {
	File string
	Line int
}

// Link names a changing top-level attribute, or without one a change as a whole.
type Link struct {
	Addr      addr.Instance
	Attribute string
}

func (l Link) String() string {
	if l.Attribute == "" {
		return l.Addr.String()
	}
	return l.Addr.String() + "." + l.Attribute
}

// Root is where a chain of causes ends.
type Root struct {
	Addr  addr.Instance
	Cause Cause
}

// Observation explains a value that some cause links to, and that is not as the
// last apply left it though no planned change alters it: it has drifted, or a
// data source has been read anew.
type Observation struct {
	Link   Link
	Causes []Cause
}

// Held is a resource block that a waiting address stands for.
type Held struct {
	// Addr has no keys for the steps that wait.
	Addr     addr.Instance
	Provider addr.Provider
}
