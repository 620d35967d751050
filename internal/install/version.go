package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
)

// constraint is the terms that a version must all meet.
type constraint constraints.IntersectionSpec

func parseVersion(text string) (versions.Version, error) {
	return guard(func() (versions.Version, error) { return versions.ParseVersion(text) })
}

func parseConstraint(text string) (constraint, error) {
	spec, err := guard(func() (constraints.IntersectionSpec, error) { return constraints.ParseRubyStyleMulti(text) })
	return constraint(spec), err
}

// allows admits a prerelease only if a term names it exactly.
func (c constraint) allows(v versions.Version) bool {
	return versions.MeetingConstraints(constraints.IntersectionSpec(c)).Has(v)
}

// operators is in the order that the peers give to terms of one version.
var operators = []constraints.SelectionOp{
	constraints.OpGreaterThan, constraints.OpGreaterThanOrEqual, constraints.OpEqual,
	constraints.OpGreaterThanOrEqualPatchOnly, constraints.OpGreaterThanOrEqualMinorOnly,
	constraints.OpLessThanOrEqual, constraints.OpLessThan, constraints.OpNotEqual,
}

var operatorText = []string{"> ", ">= ", "", "~> ", "~> ", "<= ", "< ", "!= "}

// String is the peers' normal form. They refuse a lock file with any other.
func (c constraint) String() string {
	sorted := slices.SortedFunc(slices.Values(c), func(a, b constraints.SelectionSpec) int {
		return cmp.Or(
			compareVersions(boundary(a), boundary(b)),
			cmp.Compare(slices.Index(operators, a.Operator), slices.Index(operators, b.Operator)),
		)
	})
	terms := make([]string, len(sorted))
	for i, term := range sorted {
		v := boundary(term)
		text := v.String()
		if term.Operator == constraints.OpGreaterThanOrEqualMinorOnly {
			text = fmt.Sprintf("%d.%d", v.Major, v.Minor) + strings.TrimLeft(text, "0123456789.")
		}
		terms[i] = operatorText[slices.Index(operators, term.Operator)] + text
	}
	return strings.Join(slices.Compact(terms), ", ")
}

func boundary(term constraints.SelectionSpec) versions.Version {
	b := term.Boundary
	return versions.Version{
		Major: b.Major.Num, Minor: b.Minor.Num, Patch: b.Patch.Num,
		Prerelease: versions.VersionExtra(b.Prerelease), Metadata: versions.VersionExtra(b.Metadata),
	}
}

func compareVersions(a, b versions.Version) int {
	switch {
	case a.LessThan(b):
		return -1
	case b.LessThan(a):
		return 1
	default:
		return cmp.Compare(a.Metadata, b.Metadata)
	}
}
