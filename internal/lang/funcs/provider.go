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
	value := function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowUnknown: true, AllowDynamicType: true}
	return map[string]function.Function{
		"decode_tfvars": function.New(strictSpec(cty.DynamicPseudoType, decodeTfvars, param("src", cty.String))),
		"encode_expr":   function.New(strictSpec(cty.String, encodeExpr, value)),
		"encode_tfvars": function.New(strictSpec(cty.String, encodeTfvars, value)),
	}
}

func encodeExpr(args []cty.Value) (cty.Value, error) {
	v, opening := args[0], ""
	switch ty := v.Type(); {
	case v.IsWhollyKnown():
		return cty.StringVal(string(hclwrite.TokensForValue(v).Bytes())), nil
	case v.Range().CouldBeNull():
	case ty == cty.String:
		opening = `"`
	case isMapping(ty):
		opening = "{"
	case isSequence(ty):
		opening = "["
	}
	return cty.UnknownVal(cty.String).Refine().StringPrefixFull(opening).NewValue(), nil
}

func encodeTfvars(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case !v.IsWhollyKnown():
		return cty.UnknownVal(cty.String), nil
	case !isMapping(v.Type()):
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
