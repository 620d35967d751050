package template

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/lang/funcs"
	"plumb/internal/provider"
	"plumb/internal/syntax"
)

// rendered fills in an object's result, and its id, which is the result's hash.
func rendered(object cty.Value) (cty.Value, provider.Diagnostics) {
	result, err := render(object.GetAttr("template"), vars(object))
	if err != nil {
		return cty.NilVal, provider.Diagnostics{provider.ErrorAt("template", "Cannot render the template", err.Error())}
	}
	sum := sha256.Sum256([]byte(result))
	return with(object, map[string]cty.Value{"rendered": cty.StringVal(result), "id": cty.StringVal(hex.EncodeToString(sum[:]))}), nil
}

func render(template, variables cty.Value) (string, error) {
	if template.IsNull() {
		return "", nil
	}
	expr, diags := syntax.ParseTemplate([]byte(template.AsString()), "template")
	if diags.HasErrors() {
		return "", diags[0]
	}
	ctx := &hcl.EvalContext{Functions: functions(), Variables: map[string]cty.Value{}}
	if !variables.IsNull() {
		ctx.Variables = variables.AsValueMap()
	}
	v, diags := expr.Value(ctx)
	if diags.HasErrors() {
		return "", diags[0]
	}
	v, _ = v.UnmarkDeep()
	if v, err := convert.Convert(v, cty.String); err == nil && !v.IsNull() && v.IsKnown() {
		return v.AsString(), nil
	}
	return "", errors.New("its result must be a string; jsonencode() and join() make one of a collection")
}

// functions are the language's, and two that it had when the plugin was last built.
var functions = sync.OnceValue(func() map[string]function.Function {
	return funcs.Table(funcs.Env{Applying: true, Extra: map[string]function.Function{
		"list": collector(func(args []cty.Value) (cty.Value, error) {
			return convert.Convert(cty.TupleVal(args), cty.List(cty.DynamicPseudoType))
		}),
		"map": collector(mapOf),
	}})
})

func collector(collect func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "values", Type: cty.DynamicPseudoType},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return collect(args) },
	})
}

func mapOf(args []cty.Value) (cty.Value, error) {
	entries := map[string]cty.Value{}
	for pair := range slices.Chunk(args, 2) {
		key, err := convert.Convert(pair[0], cty.String)
		if err != nil || len(pair) < 2 {
			return cty.NilVal, errors.New("it takes a string and a value for each entry")
		}
		entries[key.AsString()] = pair[1]
	}
	return convert.Convert(cty.ObjectVal(entries), cty.Map(cty.DynamicPseudoType))
}
