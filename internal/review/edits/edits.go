// Package edits finds the edits that a provider takes in silence: values that
// it does not apply, and deleted arguments whose values stay.
package edits

import (
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/plan"
	"plumb/internal/review"
)

// Habits is what is known of particular resource types. The rules need none of
// it to work, but say less that is wrong with it.
type Habits interface {
	// Intends reports whether the provider means to leave a difference.
	Intends(Difference) bool
	// Disposable reports whether an object of the type holds no data, so that
	// replacing it may be advised.
	Disposable(typeName string) bool
	// Removal says how to remove the value of a deleted argument, or is "" to
	// leave that to the argument's type.
	Removal(typeName, argument string) string
}

// Difference is a configured value that an object does not have.
type Difference struct {
	Type string
	// Argument is the path without indexes, such as volume.name. It goes on
	// through the keys of maps and documents.
	Argument string
	// Configured and Actual are unmarked. Either may be null.
	Configured, Actual cty.Value
	// InSet is true inside an element of a set. The old SDK compares those by a
	// hash, and so loses every edit to a part that the hash leaves out. Elsewhere
	// a provider drops an edit only if it was written to.
	InSet bool
	// InDocument is true inside a string of JSON or YAML.
	InDocument bool
}

// Lacking reports whether the object has nothing there, or only a zero value.
func (d Difference) Lacking() bool { return zero(d.Actual) }

// Rules returns the rules, which are for every resource type.
func Rules(habits Habits) []review.Rule {
	forSurvivors := func(check func(Habits, *review.Object) []plan.Finding) func(*review.View, *review.Object) []plan.Finding {
		return func(_ *review.View, o *review.Object) []plan.Finding {
			// A new object is made from the configuration as it is written.
			if o.Action != plan.NoOp && o.Action != plan.Update {
				return nil
			}
			return check(habits, o)
		}
	}
	return []review.Rule{
		{Name: "swallowed-edit", Check: forSurvivors(swallowed)},
		{Name: "deleted-argument", Check: forSurvivors(deleted)},
	}
}
