package sequence

import (
	"slices"
	"strings"
	"testing"
)

// knownDifference is one row of docs/compatibility.md after which the two
// engines' states differ, so that a sequence cannot go on.
type knownDifference struct {
	name string
	// explains is given the first difference, and must not match any other kind.
	explains func(t *testing.T, s step, want, got outcome, d mismatch) bool
}

var knownDifferences = []knownDifference{
	{"Terraform finds a cycle that Plumb can order", func(_ *testing.T, _ step, want, got outcome, _ mismatch) bool {
		return !want.Planned && got.Planned && strings.Contains(want.Errors, "Error: Cycle")
	}},
	{"with -target, Terraform skips a planned delete", func(t *testing.T, s step, want, got outcome, d mismatch) bool {
		return s.targets() && d.name == theCalls && want.Applied && deposedCount(t, want) > deposedCount(t, got)
	}},
	{"a failed delete keeps sensitive marks", func(_ *testing.T, _ step, want, _ outcome, d mismatch) bool {
		return !want.Applied && d.onlyIn("sensitive_attributes") && isEmpty(d.want["sensitive_attributes"])
	}},
	{"a move between types keeps sensitive marks", func(_ *testing.T, _ step, _, _ outcome, d mismatch) bool {
		previous, _ := d.got["previous_address"].(string)
		typeName, _ := d.got["type"].(string)
		return previous != "" && !strings.Contains(previous, typeName+".") && differs(d.want["change"], d.got["change"], "before_sensitive")
	}},
}

func (s step) destroys() bool { return slices.Contains(s.Flags, "-destroy") }

func (s step) targets() bool {
	return slices.ContainsFunc(s.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-target=") })
}

func deposedCount(t *testing.T, o outcome) (count int) {
	for name := range stateEntries(t, o.State) {
		if strings.Contains(name, "(deposed") {
			count++
		}
	}
	return count
}

func isEmpty(list any) bool {
	elements, _ := list.([]any)
	return len(elements) == 0
}

// evenOut removes from a destroy plan what the engines only show differently:
// Plumb gives the address that an object moved from, and takes the outputs that
// it deletes from the state, where Terraform evaluates them again.
func evenOut(s step, want, got object) {
	if !s.destroys() {
		return
	}
	for name, entry := range got {
		delete(entry.(object), "previous_address")
		if _, both := want[name]; both && strings.HasPrefix(name, outputChange) {
			want[name], got[name] = want[name].(object)["actions"], entry.(object)["actions"]
		}
	}
	for name := range want {
		if _, stored := got[name]; !stored && strings.HasPrefix(name, outputChange) && !s.targets() {
			delete(want, name)
		}
	}
}
