package cause

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/value"
)

const (
	// mostPaths is how many places inside one value are told apart.
	mostPaths = 5
	// longestString is the longest that a cause quotes.
	longestString = 60
)

// differences lists where two objects differ. It goes into no set and nothing
// that is sensitive, since their keys may be secret.
func differences(before, after cty.Value) []cty.Path {
	var paths []cty.Path
	for _, name := range slices.Sorted(maps.Keys(after.Type().AttributeTypes())) {
		paths = append(paths, within(cty.GetAttrPath(name), review.Get(before, name), review.Get(after, name))...)
	}
	return paths
}

func within(path cty.Path, before, after cty.Value) []cty.Path {
	if same(before, after) {
		return nil
	}
	var paths []cty.Path
	for _, step := range steps(before, after) {
		one := cty.Path{step}
		if paths = append(paths, within(slices.Concat(path, one), at(before, one), at(after, one))...); len(paths) > mostPaths {
			break
		}
	}
	if len(paths) == 0 || len(paths) > mostPaths {
		return []cty.Path{path}
	}
	return paths
}

// steps lists the parts by which two values can be compared, if there are any.
func steps(a, b cty.Value) []cty.PathStep {
	open := func(v cty.Value) bool { return !v.IsMarked() && v.IsKnown() && !v.IsNull() }
	if !open(a) || !open(b) {
		return nil
	}
	both := func(is func(cty.Type) bool) bool { return is(a.Type()) && is(b.Type()) }
	var all []cty.PathStep
	switch {
	case both(cty.Type.IsObjectType), both(cty.Type.IsMapType):
		names := slices.AppendSeq(slices.Collect(maps.Keys(a.AsValueMap())), maps.Keys(b.AsValueMap()))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if a.Type().IsMapType() {
				all = append(all, cty.IndexStep{Key: cty.StringVal(name)})
			} else {
				all = append(all, cty.GetAttrStep{Name: name})
			}
		}
	case (both(cty.Type.IsListType) || both(cty.Type.IsTupleType)) && a.LengthInt() == b.LengthInt():
		for i := range a.LengthInt() {
			all = append(all, cty.IndexStep{Key: cty.NumberIntVal(int64(i))})
		}
	}
	return all
}

// at is the part of v at path, as review.Get gives it.
func at(v cty.Value, path cty.Path) cty.Value {
	for _, step := range path {
		plain, marks := v.Unmark()
		if !plain.IsKnown() {
			return cty.DynamicVal.WithMarks(marks)
		}
		next, err := step.Apply(plain)
		if err != nil {
			return cty.NullVal(cty.DynamicPseudoType).WithMarks(marks)
		}
		v = next.WithMarks(marks)
	}
	return v
}

// same reports whether two values are known to be equal, whatever their marks.
func same(a, b cty.Value) bool {
	a, _ = mark.Strip(a)
	b, _ = mark.Strip(b)
	return value.Equal(a, b)
}

// blank reports whether v is null or has no elements. The old SDK turns one
// into the other on a read, which is no drift.
func blank(v cty.Value) bool {
	v, _ = v.Unmark()
	return v.IsNull() || v.IsKnown() && v.CanIterateElements() && v.LengthInt() == 0
}

func alike(a, b cty.Value) bool { return blank(a) && blank(b) || same(a, b) }

// brief is an unmarked value as a cause may hold it.
func brief(v cty.Value) cty.Value {
	switch {
	case !v.IsKnown():
		return cty.DynamicVal
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case !v.Type().IsPrimitiveType(), v.Type() == cty.String && len(v.AsString()) > longestString:
		return cty.NilVal
	}
	return v
}

// about starts a cause for the value at path. The values are those of the
// object before and after, and any others whose marks must hide it too.
func about(kind plan.CauseKind, path cty.Path, objects ...cty.Value) plan.Cause {
	cause := plan.Cause{Kind: kind, Path: addr.FormatPath(path), Attribute: attributeOf(path)}
	if !slices.ContainsFunc(objects, func(v cty.Value) bool { return mark.Any(at(v, path)) }) {
		cause.Before, cause.After = brief(at(objects[0], path)), brief(at(objects[1], path))
	}
	return cause
}

func attributeOf(path cty.Path) string {
	if len(path) == 0 {
		return ""
	}
	step, _ := path[0].(cty.GetAttrStep)
	return step.Name
}

// drifted lists what happened to an object outside.
func drifted(drift *plan.Change) []plan.Cause {
	if drift.Action == plan.Delete {
		return []plan.Cause{{Kind: plan.CauseVanished}}
	}
	var causes []plan.Cause
	for _, path := range differences(drift.Before, drift.After) {
		causes = append(causes, about(plan.CauseDrift, path, drift.Before, drift.After))
	}
	return causes
}
