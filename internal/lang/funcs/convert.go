package funcs

import (
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// toFunc defines tostring, tolist and their like.
func toFunc(want cty.Type) builtin {
	return raw(func(args []cty.Value) (cty.Value, error) {
		result, err := convertTo(args[0], want)
		if err == nil && !args[0].IsKnown() { // the peers forget what they knew of it
			result = cty.UnknownVal(want).WithSameMarks(args[0])
		}
		return result, blame(0, err)
	}, param("v", cty.DynamicPseudoType))
}

// A constraint is the second argument of convert. HCL's own convert has no defaults for optional attributes.
type constraint struct {
	ty       cty.Type
	defaults *typeexpr.Defaults
}

func constraintType() (ty cty.Type) {
	ty = decodedType("type constraint", reflect.TypeFor[constraint](),
		func(expr hcl.Expression, _ *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
			want, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
			return cty.CapsuleVal(ty, &constraint{want, defaults}), diags
		})
	return ty
}

var convertFunc = from(function.New(&function.Spec{
	Params: []function.Parameter{
		{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true, AllowUnknown: true},
		param("type", constraintType()),
	},
	Type: function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		v, want := args[0], args[1].EncapsulatedValue().(*constraint)
		if !v.IsKnown() {
			return cty.UnknownVal(want.ty.WithoutOptionalAttributesDeep()), nil
		}
		if want.defaults != nil {
			v = want.defaults.Apply(v)
		}
		v, err := convertTo(v, want.ty)
		return v, blame(0, err)
	},
}))

// fewTypes is how many types cty is left to unify. It compares each with every other.
const fewTypes = 32

// convertTo is convert.Convert, but linear for a long tuple or object that becomes a collection.
func convertTo(v cty.Value, want cty.Type) (cty.Value, error) {
	if want == cty.DynamicPseudoType {
		return v, nil
	}
	ty := v.Type()
	long := ty.IsTupleType() && (want.IsListType() || want.IsSetType()) && ty.Length() > fewTypes ||
		ty.IsObjectType() && want.IsMapType() && len(ty.AttributeTypes()) > fewTypes
	if long && present(v) {
		bare, marks := v.Unmark()
		if result, ok := collect(bare, want); ok {
			return result.WithMarks(marks), nil
		}
	}
	return convert.Convert(v, want)
}

// collect converts the elements of v one by one, to the type that a sample of them is given.
// It gives up on whatever is not plain, errors included.
func collect(v cty.Value, want cty.Type) (cty.Value, bool) {
	var keys, elems []cty.Value
	for key, elem := range v.Elements() {
		keys, elems = append(keys, key), append(elems, elem)
	}
	sample := onePerType(elems)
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
	if !want.ElementType().HasDynamicTypes() {
		elemType = want.ElementType() // which knows the optional attributes
	}
	for i := range elems {
		if elems[i], err = convertTo(elems[i], elemType); err != nil {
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

// onePerType returns the first of the values of each type.
func onePerType(values []cty.Value) []cty.Value {
	var firsts []cty.Value
	for _, v := range values {
		if !slices.ContainsFunc(firsts, func(first cty.Value) bool { return first.Type().Equals(v.Type()) }) {
			firsts = append(firsts, v)
		}
	}
	return firsts
}
