package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// FewTypes is how many types cty is left to unify. It compares each with every other.
const FewTypes = 32

// Convert is cty's Convert, but linear for a long tuple or object that becomes
// a collection.
func Convert(v cty.Value, want cty.Type) (cty.Value, error) {
	if want == cty.DynamicPseudoType {
		return v, nil
	}
	if ty := v.Type(); v.IsKnown() && !v.IsNull() && holdsLong(ty) {
		bare, marks := v.Unmark()
		if ty.IsObjectType() && want.IsObjectType() {
			v = convertAttributes(bare, want).WithMarks(marks)
		} else if ty.IsTupleType() && (want.IsListType() || want.IsSetType()) || ty.IsObjectType() && want.IsMapType() {
			if result, ok := collect(bare, want); ok {
				return result.WithMarks(marks), nil
			}
		}
	}
	return convert.Convert(v, want)
}

func holdsLong(ty cty.Type) bool {
	switch {
	case ty.IsTupleType():
		return ty.Length() > FewTypes || slices.ContainsFunc(ty.TupleElementTypes(), holdsLong)
	case ty.IsObjectType():
		for _, inner := range ty.AttributeTypes() {
			if len(ty.AttributeTypes()) > FewTypes || holdsLong(inner) {
				return true
			}
		}
	}
	return false
}

// convertAttributes leaves to cty the attributes that fail, so that its error has their path.
func convertAttributes(v cty.Value, want cty.Type) cty.Value {
	values := v.AsValueMap()
	for name, ty := range want.AttributeTypes() {
		if given, ok := values[name]; ok && holdsLong(given.Type()) {
			if converted, err := Convert(given, ty); err == nil {
				values[name] = converted
			}
		}
	}
	return cty.ObjectVal(values)
}

// collect converts the elements of v one by one, to the type that a sample of them is given.
// It gives up on whatever is not plain, errors included.
func collect(v cty.Value, want cty.Type) (cty.Value, bool) {
	var keys, elems []cty.Value
	for key, elem := range v.Elements() {
		keys, elems = append(keys, key), append(elems, elem)
	}
	if element := want.ElementType(); !element.HasDynamicTypes() {
		return collectAs(keys, elems, element, want) // which knows the optional attributes
	}
	sample := OnePerType(elems)
	small := cty.TupleVal(sample)
	if want.IsMapType() {
		small = cty.ObjectVal(byKey(keys, sample))
	}
	converted, err := convert.Convert(small, want)
	if err != nil {
		return cty.NilVal, false
	}
	elemType := converted.Type().ElementType()
	if len(sample) > 1 && elemType.HasDynamicTypes() {
		return cty.NilVal, false
	}
	return collectAs(keys, elems, elemType, want)
}

func collectAs(keys, elems []cty.Value, elemType, want cty.Type) (cty.Value, bool) {
	for i := range elems {
		var err error
		if elems[i], err = Convert(elems[i], elemType); err != nil {
			return cty.NilVal, false
		}
	}
	switch {
	case !cty.CanListVal(elems):
		return cty.NilVal, false
	case want.IsListType():
		return cty.ListVal(elems), true
	case want.IsSetType():
		return cty.SetVal(elems), true
	}
	return cty.MapVal(byKey(keys, elems)), true
}

func byKey(keys, values []cty.Value) map[string]cty.Value {
	m := make(map[string]cty.Value, len(values))
	for i, v := range values {
		m[keys[i].AsString()] = v
	}
	return m
}

// OnePerType returns the first of the values of each type.
func OnePerType(values []cty.Value) []cty.Value {
	var firsts []cty.Value
	for _, v := range values {
		if !slices.ContainsFunc(firsts, func(first cty.Value) bool { return first.Type().Equals(v.Type()) }) {
			firsts = append(firsts, v)
		}
	}
	return firsts
}
