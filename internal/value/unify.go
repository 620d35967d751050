package value

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// FewTypes is how many types cty is left to unify. It compares each with every other.
const FewTypes = 32

// Unify is the type that cty's UnifyUnsafe finds, or cty.NilType, in linear time.
// Tuples and objects are taken apart here, so that cty never sees a type twice.
func Unify(types []cty.Type) cty.Type {
	types = distinct(types)
	if len(types) == 1 {
		return types[0]
	}
	if len(types) > FewTypes || slices.ContainsFunc(types, HoldsLong) {
		ty := unifyParts(types)
		misfit := func(from cty.Type) bool { return !from.Equals(ty) && convert.GetConversionUnsafe(from, ty) == nil }
		if ty != cty.NilType && !slices.ContainsFunc(types, misfit) {
			return ty
		}
	}
	ty, _ := convert.UnifyUnsafe(types)
	return ty
}

// distinct leaves out repeats of the first few types. Past those, looking for them would be quadratic too.
func distinct(types []cty.Type) []cty.Type {
	var firsts []cty.Type
	for _, ty := range types {
		if !slices.ContainsFunc(firsts[:min(len(firsts), FewTypes)], ty.Equals) {
			firsts = append(firsts, ty)
		}
	}
	return firsts
}

// unifyParts gives cty.NilType for whatever it leaves to cty.
func unifyParts(types []cty.Type) cty.Type {
	all := func(is func(cty.Type) bool) bool {
		return !slices.ContainsFunc(types, func(ty cty.Type) bool { return !is(ty) })
	}
	first := types[0]
	switch {
	case all(func(ty cty.Type) bool { return ty.IsTupleType() && ty.Length() == first.Length() }):
		elements := make([]cty.Type, first.Length())
		for i := range elements {
			if elements[i] = unifyEach(types, func(ty cty.Type) cty.Type { return ty.TupleElementType(i) }); elements[i] == cty.NilType {
				return cty.NilType
			}
		}
		return cty.Tuple(elements)
	case all(func(ty cty.Type) bool { return ty.IsObjectType() && sameNames(ty, first) }):
		attributes := map[string]cty.Type{}
		for name := range first.AttributeTypes() {
			if attributes[name] = unifyEach(types, func(ty cty.Type) cty.Type { return ty.AttributeType(name) }); attributes[name] == cty.NilType {
				return cty.NilType
			}
		}
		return cty.Object(attributes)
	case all(func(ty cty.Type) bool { return ty.IsTupleType() || ty.IsListType() }):
		return unifyAs(cty.List, types)
	case all(func(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }):
		return unifyAs(cty.Map, types)
	}
	return cty.NilType
}

func sameNames(a, b cty.Type) bool {
	return maps.EqualFunc(a.AttributeTypes(), b.AttributeTypes(), func(_, _ cty.Type) bool { return true })
}

func unifyEach[T any](wholes []T, part func(T) cty.Type) cty.Type {
	parts := make([]cty.Type, len(wholes))
	for i, whole := range wholes {
		parts[i] = part(whole)
	}
	return Unify(parts)
}

// unifyAs first finds one collection for all the tuples or objects, and then meets the other collections.
func unifyAs(collection func(cty.Type) cty.Type, types []cty.Type) cty.Type {
	var loose []cty.Type
	for _, ty := range types {
		if ty.IsTupleType() {
			loose = append(loose, ty.TupleElementTypes()...)
		} else if ty.IsObjectType() {
			for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
				loose = append(loose, ty.AttributeType(name))
			}
		}
	}
	common := Unify(loose)
	if common == cty.NilType {
		return cty.NilType
	}
	element := unifyEach(types, func(ty cty.Type) cty.Type {
		if ty.IsCollectionType() {
			return ty.ElementType()
		}
		return common
	})
	// Beside a collection, cty converts twice, and both steps have to succeed.
	if element == cty.NilType || !element.Equals(common) && (element.HasDynamicTypes() || common.HasDynamicTypes()) {
		return cty.NilType
	}
	return collection(element)
}

// HoldsLong reports whether ty has a tuple or object with more parts than cty should be left to unify.
func HoldsLong(ty cty.Type) bool {
	switch {
	case ty.IsTupleType():
		return ty.Length() > FewTypes || slices.ContainsFunc(ty.TupleElementTypes(), HoldsLong)
	case ty.IsObjectType():
		for _, inner := range ty.AttributeTypes() {
			if len(ty.AttributeTypes()) > FewTypes || HoldsLong(inner) {
				return true
			}
		}
	}
	return false
}
