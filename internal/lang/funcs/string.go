package funcs

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func predicateFunc(second string, holds func(s, part string) bool) builtin {
	return strict(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, param("str", cty.String), param(second, cty.String))
}

// startsWithFunc can answer for an unknown string whose beginning is known.
var startsWithFunc = strict(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	str, prefix := args[0], args[1].AsString()
	if str.IsKnown() {
		return cty.BoolVal(strings.HasPrefix(str.AsString(), prefix)), nil
	}
	if known := str.Range().StringPrefix(); len(known) >= len(prefix) {
		return cty.BoolVal(strings.HasPrefix(known, prefix)), nil
	}
	return cty.UnknownVal(cty.Bool), nil
}, function.Parameter{Name: "str", Type: cty.String, AllowUnknown: true}, param("prefix", cty.String))

var replaceFunc = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	str, old, with := args[0].AsString(), args[1].AsString(), args[2].AsString()
	if len(old) < 2 || old[0] != '/' || old[len(old)-1] != '/' {
		if err := checkText(len(str) + strings.Count(str, old)*(len(with)-len(old))); err != nil {
			return cty.NilVal, err
		}
		return cty.StringVal(strings.ReplaceAll(str, old, with)), nil
	}
	re, err := regexp.Compile(old[1 : len(old)-1])
	if err != nil {
		return cty.NilVal, blame(1, err)
	}
	if err := checkReplacement(re, str, with); err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(re.ReplaceAllString(str, with)), nil
}, param("str", cty.String), param("substr", cty.String), param("replace", cty.String))
