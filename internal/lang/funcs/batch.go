package funcs

import (
	"slices"

	"plumb/internal/value"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// batched makes an associative function, which is quadratic in the number of its arguments,
// take them a few at a time. That is safe if they are alike, so that every batch gets the same type.
func batched(f function.Function) builtin {
	b := from(f)
	b.call = func(args []cty.Value) (cty.Value, error) {
		for len(args) > value.FewTypes && alike(args) {
			var results []cty.Value
			for batch := range slices.Chunk(args, value.FewTypes) {
				result, err := f.Call(batch)
				if err != nil {
					return cty.NilVal, err
				}
				results = append(results, result)
			}
			args = results
		}
		return f.Call(args)
	}
	return b
}

// alike reports whether the values are collections of one type, but for empty ones that have none yet.
func alike(values []cty.Value) bool {
	var first cty.Type
	for _, v := range values {
		if !present(v) || !v.Type().IsCollectionType() {
			return false
		}
		switch {
		case v.Type().ElementType() == cty.DynamicPseudoType && elementsIn(v) == 0:
		case first == cty.NilType:
			first = v.Type()
		case !first.Equals(v.Type()):
			return false
		}
	}
	return true
}

// setProductFunc turns long tuples into lists first, which cty would do in quadratic time.
var setProductFunc = builtin{
	variadic: stdlib.SetProductFunc.VarParam(),
	call: func(args []cty.Value) (cty.Value, error) {
		for i, arg := range args {
			if arg.Type().IsTupleType() && elementsIn(arg) > value.FewTypes {
				if list, err := value.Convert(arg, anyList); err == nil {
					args[i] = list
				}
			}
		}
		return stdlib.SetProductFunc.Call(args)
	},
}.limited(checkSetProduct)
