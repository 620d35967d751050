package funcs

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"
)

// The functions here are called once for each instance on a collection of all instances,
// so they avoid reading the whole of it.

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

var lookupFunc = func() builtin {
	b := raw(lookup, param("inputMap", cty.DynamicPseudoType), param("key", cty.String))
	b.variadic = new(param("default", cty.DynamicPseudoType))
	return b
}()

func lookup(args []cty.Value) (cty.Value, error) {
	m, mapMarks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	switch {
	case m.IsNull():
		return refuse(0, mustNotBeNull)
	case m.Type() == cty.DynamicPseudoType:
		return cty.DynamicVal.WithMarks(mapMarks, keyMarks), nil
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
	// As in the peers, an unknown value anywhere in the map makes the result unknown.
	if !key.IsKnown() || !m.IsWhollyKnown() {
		found = cty.UnknownVal(found.Type())
	}
	return found.WithMarks(mapMarks, keyMarks), nil
}

// lookupIn returns the element of m at key, or else the fallback if there is one.
func lookupIn(m, key cty.Value, fallback []cty.Value) (cty.Value, error) {
	if ty := m.Type(); ty.IsObjectType() {
		switch {
		case !key.IsKnown():
			return cty.DynamicVal, nil
		case ty.HasAttribute(key.AsString()):
			return m.GetAttr(key.AsString()), nil
		}
	} else {
		for i := range fallback {
			var err error
			if fallback[i], err = convertTo(fallback[i], ty.ElementType()); err != nil {
				return refuse(2, "it must have the type of the map's elements")
			}
		}
		has := m.HasIndex(key)
		switch {
		case has.RawEquals(cty.True):
			return m.Index(key), nil
		case !has.IsKnown() || len(fallback) == 0 && !m.IsWhollyKnown():
			return cty.UnknownVal(ty.ElementType()), nil
		}
	}
	if len(fallback) == 0 {
		return cty.NilVal, blame(1, fmt.Errorf("there is no element %q, and no default was given", key.AsString()))
	}
	return fallback[0], nil
}
