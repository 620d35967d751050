package review

import (
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

// These read values that may be marked, null, unknown, or of a schema version
// that lacks an attribute, none of which cty forgives. What they return has no
// marks: ask Secret before quoting it.

// Get follows attribute names or map keys into v, and keeps the marks on the
// way. It gives an unknown below an unknown, and a null for what is not there.
func Get(v cty.Value, names ...string) cty.Value {
	for _, name := range names {
		plain, marks := v.Unmark()
		switch key := cty.StringVal(name); {
		case plain.IsNull():
			return cty.NullVal(cty.DynamicPseudoType)
		case !plain.IsKnown():
			return cty.DynamicVal.WithMarks(marks)
		case plain.Type().IsObjectType() && plain.Type().HasAttribute(name):
			v = plain.GetAttr(name).WithMarks(marks)
		case plain.Type().IsMapType() && plain.HasIndex(key).True():
			v = plain.Index(key).WithMarks(marks)
		default:
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return v
}

func primitive(ty cty.Type, v cty.Value, names []string) (cty.Value, bool) {
	v, _ = Get(v, names...).Unmark()
	return v, !v.IsNull() && v.IsKnown() && v.Type() == ty
}

// String is the string at names, or "" if it is null or not known.
func String(v cty.Value, names ...string) string {
	if v, ok := primitive(cty.String, v, names); ok {
		return v.AsString()
	}
	return ""
}

// Int is the whole number at names, if there is one and it is known.
func Int(v cty.Value, names ...string) (int64, bool) {
	v, ok := primitive(cty.Number, v, names)
	if !ok {
		return 0, false
	}
	n, accuracy := v.AsBigFloat().Int64()
	return n, accuracy == big.Exact
}

// True reports whether the value at names is known to be true.
func True(v cty.Value, names ...string) bool {
	v, ok := primitive(cty.Bool, v, names)
	return ok && v.True()
}

// Elements lists the elements of the collection at names, each with the
// collection's marks. One that is null or not known has none.
func Elements(v cty.Value, names ...string) []cty.Value {
	v, marks := Get(v, names...).Unmark()
	if v.IsNull() || !v.IsKnown() || !v.CanIterateElements() {
		return nil
	}
	elements := v.AsValueSlice()
	for i, element := range elements {
		elements[i] = element.WithMarks(marks)
	}
	return elements
}

// Known reports whether all of the value at names is known. A null is.
func Known(v cty.Value, names ...string) bool {
	v = Get(v, names...)
	return v.IsNull() || v.IsWhollyKnown()
}

// Secret reports whether any of the value at names must stay out of messages.
func Secret(v cty.Value, names ...string) bool {
	v = Get(v, names...)
	return v != cty.NilVal && mark.Any(v)
}

// Omit takes entries out of the attributes of an object without marks. An
// attribute that is one entry becomes null, or false.
func Omit(object cty.Value, entries map[string][]cty.Value) cty.Value {
	if len(entries) == 0 {
		return object
	}
	values := object.AsValueMap()
	for name, omitted := range entries {
		ty := values[name].Type()
		rest := slices.DeleteFunc(Elements(values[name]), func(v cty.Value) bool { return slices.ContainsFunc(omitted, v.RawEquals) })
		switch {
		case ty == cty.Bool:
			values[name] = cty.False
		case ty.IsSetType() && len(rest) > 0:
			values[name] = cty.SetVal(rest)
		case ty.IsSetType():
			values[name] = cty.SetValEmpty(ty.ElementType())
		case ty.IsListType() && len(rest) > 0:
			values[name] = cty.ListVal(rest)
		case ty.IsListType():
			values[name] = cty.ListValEmpty(ty.ElementType())
		default:
			values[name] = cty.NullVal(ty)
		}
	}
	return cty.ObjectVal(values)
}
