package value

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert is cty's Convert, but linear where something long becomes a collection.
func Convert(v cty.Value, want cty.Type) (cty.Value, error) {
	ty := v.Type()
	if want == cty.DynamicPseudoType || ty.Equals(want) {
		return v, nil
	}
	if isLong(v) && !ty.Equals(want.WithoutOptionalAttributesDeep()) {
		bare, marks := v.Unmark()
		var result cty.Value
		var ok bool
		if ty.IsObjectType() && want.IsObjectType() {
			result, ok = convertAttributes(bare, want)
		} else if want.IsCollectionType() && isKeyed(ty) == want.IsMapType() {
			result, ok = collect(bare, want)
		}
		if ok {
			return result.WithMarks(marks), nil
		}
	}
	return convert.Convert(v, want)
}

func isKeyed(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }

// isLong reports whether v, or something in it, has more than a few elements.
func isLong(v cty.Value) bool {
	v, _ = v.Unmark()
	switch ty := v.Type(); {
	case ty.IsPrimitiveType() || !v.IsKnown() || v.IsNull() || !v.CanIterateElements():
		return false
	case v.LengthInt() > FewTypes:
		return true
	case ty.IsCollectionType() && ty.ElementType().IsPrimitiveType():
		return false
	case ty.IsObjectType():
		for name := range ty.AttributeTypes() {
			if isLong(v.GetAttr(name)) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(v.AsValueSlice(), isLong)
}

// convertAttributes converts the long attributes, and has cty convert the object with nulls in their place.
// It gives up on an error, so that cty can give its path.
func convertAttributes(v cty.Value, want cty.Type) (cty.Value, bool) {
	short, long := v.AsValueMap(), map[string]cty.Value{}
	for name, ty := range want.AttributeTypes() {
		if given, ok := short[name]; ok && isLong(given) {
			converted, err := Convert(given, ty)
			if err != nil {
				return cty.NilVal, false
			}
			long[name], short[name] = converted, cty.NullVal(cty.DynamicPseudoType)
		}
	}
	rest, err := convert.Convert(cty.ObjectVal(short), want)
	if err != nil || len(long) == 0 {
		return rest, err == nil
	}
	all := rest.AsValueMap()
	maps.Copy(all, long)
	return cty.ObjectVal(all), true
}

// collect converts the elements of v one by one. It gives up on whatever is not plain, errors included.
func collect(v cty.Value, want cty.Type) (cty.Value, bool) {
	keys, elems := split(v)
	ty, element := v.Type(), want.ElementType()
	switch {
	case ty.IsSetType() && !v.Length().IsKnown():
		return cty.NilVal, false
	case slices.ContainsFunc(elems, func(e cty.Value) bool { return e.IsMarked() && e.IsNull() }):
		return cty.NilVal, false // cty keeps the marks of some, and not of others
	case element == cty.DynamicPseudoType:
		element = unifyEach(elems, cty.Value.Type)
	}
	if !convertAll(elems, element) {
		return cty.NilVal, false
	}
	// Where the type says "any" further in, elements may still differ. cty unifies them in these two cases.
	again := ty.IsTupleType() && want.IsListType() || ty.IsObjectType() && (element.IsCollectionType() || element.IsObjectType())
	if !oneType(elems) && (!again || element == cty.DynamicPseudoType || !unifyAll(elems)) {
		return cty.NilVal, false
	}
	return join(want, keys, elems), true
}

func convertAll(elems []cty.Value, ty cty.Type) bool {
	if ty == cty.NilType {
		return false
	}
	for i := range elems {
		var err error
		if elems[i], err = Convert(elems[i], ty); err != nil {
			return false
		}
	}
	return true
}

// unifyAll reports whether it could give the elements one type.
func unifyAll(elems []cty.Value) bool {
	return convertAll(elems, unifyEach(elems, cty.Value.Type)) && oneType(elems)
}

func oneType(elems []cty.Value) bool {
	return !slices.ContainsFunc(elems, func(e cty.Value) bool { return !e.Type().Equals(elems[0].Type()) })
}

func split(v cty.Value) (keys, elems []cty.Value) {
	for key, elem := range v.Elements() {
		keys, elems = append(keys, key), append(elems, elem)
	}
	return keys, elems
}

// join makes a value of the same kind as like.
func join(like cty.Type, keys, elems []cty.Value) cty.Value {
	switch {
	case like.IsListType():
		return cty.ListVal(elems)
	case like.IsSetType():
		return cty.SetVal(elems)
	case like.IsTupleType():
		return cty.TupleVal(elems)
	}
	byKey := make(map[string]cty.Value, len(elems))
	for i, v := range elems {
		byKey[keys[i].AsString()] = v
	}
	if like.IsMapType() {
		return cty.MapVal(byKey)
	}
	return cty.ObjectVal(byKey)
}

// WithDefaults is d.Apply(v), but linear for a long collection. d may be nil.
func WithDefaults(v cty.Value, d *typeexpr.Defaults) cty.Value {
	if d == nil {
		return v
	} else if !isLong(v) {
		return d.Apply(v)
	}
	bare, marks := v.Unmark()
	keys, elems := split(bare)
	switch ty := v.Type(); {
	case d.Type.IsCollectionType() && d.Children[""] != nil:
		for i := range elems {
			elems[i] = WithDefaults(elems[i], d.Children[""])
		}
		if !ty.IsCollectionType() || oneType(elems) {
			return join(ty, keys, elems).WithMarks(marks)
		}
	case d.Type.IsObjectType() && ty.IsObjectType():
		rest := *d
		rest.Children = maps.Clone(d.Children)
		for i, key := range keys {
			if name := key.AsString(); isLong(elems[i]) {
				elems[i] = WithDefaults(elems[i], d.Children[name])
				delete(rest.Children, name)
			}
		}
		return rest.Apply(join(ty, keys, elems).WithMarks(marks))
	}
	return d.Apply(v)
}
