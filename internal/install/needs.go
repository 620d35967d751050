package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/state"
)

// Needs is the providers that a run uses.
type Needs map[addr.Provider]*Need

// Need is what all modules together ask of one provider.
type Need struct {
	constraint constraint
	host       string     // as a source address spells it; empty if none does
	at         *hcl.Range // nil if only the state needs the provider
}

// Add notes one requirement. All but the provider may be empty.
func (needs Needs) Add(p addr.Provider, host, versionConstraint string, at *hcl.Range) hcl.Diagnostics {
	c, err := parseConstraint(versionConstraint)
	if err != nil {
		return diag.Error(at, "Invalid version constraint",
			"%q is not a constraint such as \"~> 1.2\" or \">= 1.0, < 2.0\": %s.", versionConstraint, err)
	}
	need := needs[p]
	if need == nil {
		need = &Need{}
		needs[p] = need
	}
	if need.at == nil || len(need.constraint) == 0 && len(c) > 0 {
		need.at = cmp.Or(at, need.at)
	}
	need.constraint, need.host = append(need.constraint, c...), cmp.Or(need.host, host)
	return nil
}

// AddState notes the providers of a state's objects, which need their plugins
// to be destroyed even when no block is left. The state may be nil.
func (needs Needs) AddState(s *state.State) {
	if s == nil {
		return
	}
	for _, object := range s.Objects {
		if p := object.Provider.Provider; needs[p] == nil {
			needs[p] = &Need{}
		}
	}
}

func (needs Needs) providers() []addr.Provider {
	return slices.SortedFunc(maps.Keys(needs), func(a, b addr.Provider) int { return strings.Compare(a.String(), b.String()) })
}

// describe follows the provider's name in a sentence.
func (n *Need) describe() string {
	switch {
	case len(n.constraint) > 0:
		return fmt.Sprintf(" matching %q", n.constraint)
	case n.at == nil:
		return ", which objects in the state need,"
	default:
		return ""
	}
}

// check refuses a locked version that the configuration has moved away from.
func (n *Need) check(pin *lockEntry) hcl.Diagnostics {
	if len(n.constraint) == 0 || n.constraint.allows(pin.version) {
		return nil
	}
	return diag.Error(n.at, "Locked provider version not allowed",
		"%s selects %s %s, but the configuration asks for %q. Run \"plumb init -upgrade\" to select another version.",
		lockFileName, pin.name.provider.Short(), pin.version, n.constraint)
}
