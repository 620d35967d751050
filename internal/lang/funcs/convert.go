package funcs

import (
	"reflect"

	"plumb/internal/value"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// toFunc defines tostring, tolist and their like.
func toFunc(want cty.Type) builtin {
	return raw(func(args []cty.Value) (cty.Value, error) {
		result, err := value.Convert(args[0], want)
		if err == nil && !args[0].IsKnown() { // the peers forget what they knew of it
			result = cty.UnknownVal(want).WithSameMarks(args[0])
		}
		return result, blame(0, err)
	}, nullParam("v"))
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
		v, err := value.Convert(value.WithDefaults(v, want.defaults), want.ty)
		return v, blame(0, err)
	},
}))
