package funcs

import (
	"fmt"

	"plumb/internal/value"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"
)

const mustNotBeNull = "it must not be null"

var lengthFunc = raw(func(args []cty.Value) (cty.Value, error) {
	v, marks := args[0].Unmark()
	switch ty := v.Type(); {
	case v.IsNull():
		return refuse(0, mustNotBeNull)
	case ty == cty.String:
		return stdlib.Strlen(args[0])
	case ty == cty.DynamicPseudoType:
		return cty.UnknownVal(cty.Number).RefineNotNull().WithMarks(marks), nil
	case ty.IsObjectType():
		return cty.NumberIntVal(int64(len(ty.AttributeTypes()))).WithMarks(marks), nil
	case ty.IsTupleType() || ty.IsCollectionType():
		return v.Length().WithMarks(marks), nil
	}
	return refuse(0, "only a string, a collection, a tuple or an object has a length")
}, param("value", cty.DynamicPseudoType))

// elementFunc is called once for each instance on a list of all instances, which cty would walk each time.
var elementFunc = raw(func(args []cty.Value) (cty.Value, error) {
	list, listMarks := args[0].Unmark()
	index, indexMarks := args[1].Unmark()
	ordered := list.Type().IsListType() || list.Type().IsTupleType()
	var i int
	if !ordered || !present(list) || !present(index) || list.LengthInt() == 0 || gocty.FromCtyValue(index, &i) != nil {
		return stdlib.ElementFunc.Call(args)
	}
	n := list.LengthInt()
	return list.Index(cty.NumberIntVal(int64((i%n+n)%n))).WithMarks(listMarks, indexMarks), nil
}, stdlib.ElementFunc.Params()...)

// sliceFunc reads only the elements that it returns, for the same reason.
var sliceFunc = raw(func(args []cty.Value) (cty.Value, error) {
	list, marks := args[0].Unmark()
	var start, end int
	whole := func(v cty.Value, n *int) bool { return !v.IsMarked() && present(v) && gocty.FromCtyValue(v, n) == nil }
	ordered := list.Type().IsListType() || list.Type().IsTupleType()
	if !ordered || !present(list) || !whole(args[1], &start) || !whole(args[2], &end) || start < 0 || start >= end || end > list.LengthInt() {
		return stdlib.SliceFunc.Call(args)
	}
	part := make([]cty.Value, end-start)
	for i := range part {
		part[i] = list.Index(cty.NumberIntVal(int64(start + i)))
	}
	if list.Type().IsListType() {
		return cty.ListVal(part).WithMarks(marks), nil
	}
	return cty.TupleVal(part).WithMarks(marks), nil
}, stdlib.SliceFunc.Params()...)

var lookupFunc = func() builtin {
	b := raw(lookup, param("inputMap", cty.DynamicPseudoType), param("key", cty.String))
	b.variadic = new(nullParam("default"))
	return b
}()

// lookup is called once for each instance on maps of all instances, so it reads only what it returns.
func lookup(args []cty.Value) (cty.Value, error) {
	m, mapMarks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	switch {
	case m.IsNull():
		return refuse(0, mustNotBeNull)
	case untyped(m):
		return cty.DynamicVal, nil
	case key.IsNull():
		return refuse(1, mustNotBeNull)
	case len(args) > 3:
		return refuse(3, "there can be only one default")
	case !isMapping(m.Type()):
		return refuse(0, "it must be a map or an object")
	}
	found, err := lookupIn(m, key, args[2:])
	if err != nil {
		return cty.NilVal, err
	}
	return found.WithMarks(mapMarks, keyMarks), nil
}

// lookupIn returns the element of m at key, or else the fallback if there is one.
func lookupIn(m, key cty.Value, fallback []cty.Value) (cty.Value, error) {
	ty := m.Type()
	if ty.IsMapType() && len(fallback) > 0 {
		var err error
		if fallback[0], err = value.Convert(fallback[0], ty.ElementType()); err != nil {
			return refuse(2, "it must have the type of the map's elements")
		}
	}
	switch {
	case ty.IsMapType() && (!m.IsKnown() || !key.IsKnown()):
		return cty.UnknownVal(ty.ElementType()), nil
	case ty.IsMapType() && m.HasIndex(key).True():
		return m.Index(key), nil
	case !key.IsKnown():
		return cty.DynamicVal, nil
	case ty.IsObjectType() && ty.HasAttribute(key.AsString()):
		return m.GetAttr(key.AsString()), nil
	case len(fallback) == 0:
		return cty.NilVal, blame(1, fmt.Errorf("there is no element %q, and no default was given", key.AsString()))
	case !m.IsKnown():
		return cty.UnknownVal(fallback[0].Type()), nil
	}
	return fallback[0], nil
}

// checkContains refuses to look for null, as the peers do. cty's answer would be unknown even in apply.
func checkContains(args []cty.Value) error {
	if args[1].IsNull() && !untyped(args[0]) {
		return refusal{1, mustNotBeNull}
	}
	return nil
}

// checkSignum refuses what the peers refuse and cty no longer does.
func checkSignum(args []cty.Value) error {
	if n, ok := peek(args[0], cty.Number); ok && gocty.FromCtyValue(n, new(int64)) != nil {
		return refusal{0, "it must be a whole number that fits in 64 bits"}
	}
	return nil
}
