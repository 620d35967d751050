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
		v, marks := args[0].UnmarkDeep()
		result, err := convertTo(v, want)
		if err != nil {
			return cty.NilVal, blame(0, err)
		}
		return result.WithMarks(marks), nil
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
	var keys, elems, sample []cty.Value
	for key, elem := range v.Elements() {
		keys, elems = append(keys, key), append(elems, elem)
		if !slices.ContainsFunc(sample, func(s cty.Value) bool { return s.Type().Equals(elem.Type()) }) {
			sample = append(sample, elem)
		}
	}
	converted, err := convert.Convert(cty.TupleVal(sample), cty.List(want.ElementType()))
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
	byKey := make(map[string]cty.Value, len(elems))
	for i, key := range keys {
		byKey[key.AsString()] = elems[i]
	}
	return cty.MapVal(byKey), true
}
