package funcs

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/diag"
	"plumb/internal/syntax"
)

// BuiltinProvider returns the functions of the built-in terraform provider, by their bare names.
// Unlike those of Table, they are plain cty functions.
func BuiltinProvider() map[string]function.Function {
	define := func(result cty.Type, call implementation, p function.Parameter) function.Function {
		spec := strictSpec(result, call, p)
		spec.RefineResult = nil // a provider promises nothing about a result that is not known
		return function.New(spec)
	}
	value := function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}
	return map[string]function.Function{
		"decode_tfvars": define(cty.DynamicPseudoType, decodeTfvars, param("src", cty.String)),
		"encode_expr":   define(cty.String, encodeExpr, value),
		"encode_tfvars": define(cty.String, encodeTfvars, value),
	}
}

func encodeExpr(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(cty.String), nil
	}
	return cty.StringVal(string(hclwrite.TokensForValue(args[0]).Bytes())), nil
}

func encodeTfvars(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case !v.IsWhollyKnown():
		return cty.UnknownVal(cty.String), nil
	case v.IsNull() || !isMapping(v.Type()):
		return cty.NilVal, function.NewArgErrorf(0, "it must be an object with an attribute for each variable")
	}
	file := hclwrite.NewEmptyFile()
	for name, v := range args[0].Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return cty.NilVal, function.NewArgErrorf(0, "%q cannot be the name of a variable", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), v)
	}
	return cty.StringVal(string(file.Bytes())), nil
}

func decodeTfvars(args []cty.Value) (cty.Value, error) {
	invalid := func(diags hcl.Diagnostics) (cty.Value, error) {
		return cty.NilVal, blame(0, fmt.Errorf("it is not a valid variables file: %w", diags))
	}
	file, diags := syntax.ParseFile([]byte(args[0].AsString()), "src")
	if diags.HasErrors() {
		return invalid(diags)
	}
	attrs, diags := file.Body.JustAttributes()
	values := make(map[string]cty.Value, len(attrs))
	for name, attr := range attrs {
		v, more := attr.Expr.Value(nil)
		values[name], diags = v, append(diags, more...)
	}
	if diags.HasErrors() {
		return invalid(diag.Sort(diags))
	}
	return cty.ObjectVal(values), nil
}
