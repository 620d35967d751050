package funcs

import (
	"math/big"
	"slices"

	"plumb/internal/value"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var allTrueFunc = strict(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	for _, v := range args[0].Elements() {
		if !v.IsKnown() {
			return cty.UnknownVal(cty.Bool), nil
		}
		if v.IsNull() || v.False() {
			return cty.False, nil
		}
	}
	return cty.True, nil
}, param("list", cty.List(cty.Bool)))

var anyTrueFunc = strict(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	result := cty.False
	for _, v := range args[0].Elements() {
		if !v.IsKnown() {
			result = cty.UnknownVal(cty.Bool)
		} else if !v.IsNull() && v.True() {
			return cty.True, nil
		}
	}
	return result, nil
}, param("list", cty.List(cty.Bool)))

var coalesceFunc = from(function.New(&function.Spec{
	VarParam: &function.Parameter{
		Name: "vals", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true,
	},
	Type: func(args []cty.Value) (cty.Type, error) {
		var types []cty.Type
		for _, arg := range args {
			types = append(types, arg.Type())
		}
		ty := value.Unify(types)
		if ty == cty.NilType {
			return ty, refusal{wholeCall, "it needs one or more arguments of one type"}
		}
		return ty, nil
	},
	RefineResult: notNull,
	Impl: func(args []cty.Value, ty cty.Type) (cty.Value, error) {
		for i, arg := range args {
			v, err := value.Convert(arg, ty)
			switch {
			case err != nil:
				return cty.NilVal, blame(i, err)
			case !v.IsKnown():
				return cty.UnknownVal(ty), nil
			case !v.IsNull() && (ty != cty.String || v.AsString() != ""):
				return v, nil
			}
		}
		return refuse(wholeCall, "every argument is null or an empty string")
	},
}))

// valueSet holds wholly known values by their hashes. A cty.ValueSet would do, if it took values of more than one type.
type valueSet map[int][]cty.Value

func (s valueSet) has(v cty.Value) bool {
	return slices.ContainsFunc(s[v.Hash()], func(held cty.Value) bool { return held.Equals(v).True() })
}

// add reports whether v is new.
func (s valueSet) add(v cty.Value) bool {
	if s.has(v) {
		return false
	}
	hash := v.Hash()
	s[hash] = append(s[hash], v)
	return true
}

var distinctFunc = from(function.New(&function.Spec{
	Params:       []function.Parameter{param("list", anyList)},
	Type:         func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
	RefineResult: notNull,
	Impl: func(args []cty.Value, ty cty.Type) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(ty), nil
		}
		seen := valueSet{}
		firsts := slices.DeleteFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return !seen.add(v) })
		return listOf(ty.ElementType(), firsts), nil
	},
}))

var indexFunc = strict(cty.Number, func(args []cty.Value) (cty.Value, error) {
	if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
		return refuse(0, "it must be a list or a tuple")
	}
	for i, v := range args[0].Elements() {
		equal := v.Equals(args[1])
		if !equal.IsKnown() {
			return cty.UnknownVal(cty.Number), nil
		}
		if equal.True() {
			return i, nil
		}
	}
	return refuse(1, "the list has no such element")
}, param("list", cty.DynamicPseudoType), param("value", cty.DynamicPseudoType))

var matchKeysFunc = from(function.New(&function.Spec{
	Params: []function.Parameter{param("values", anyList), param("keys", anyList), param("searchset", anyList)},
	Type: func(args []cty.Value) (cty.Type, error) {
		if keyListType(args) == cty.NilType {
			return cty.NilType, refusal{2, "its elements must have the type of the keys"}
		}
		return args[0].Type(), nil
	},
	RefineResult: notNull,
	Impl:         matchKeys,
}))

func keyListType(args []cty.Value) cty.Type {
	return value.Unify([]cty.Type{args[1].Type(), args[2].Type()})
}

func matchKeys(args []cty.Value, ty cty.Type) (cty.Value, error) {
	if args[0].LengthInt() != args[1].LengthInt() {
		return refuse(1, "there must be as many keys as values")
	}
	keys, err := value.Convert(args[1], keyListType(args))
	if err != nil {
		return cty.NilVal, blame(1, err)
	}
	search, err := value.Convert(args[2], keyListType(args))
	switch {
	case err != nil:
		return cty.NilVal, blame(2, err)
	case search.LengthInt() == 0:
		return cty.ListValEmpty(ty.ElementType()), nil
	case !args[0].IsWhollyKnown() || !keys.IsWhollyKnown():
		return cty.UnknownVal(ty), nil
	}
	// The peers search in order, so an unknown value hides all that follow it.
	wanted, complete := valueSet{}, true
	for _, v := range search.Elements() {
		if complete = v.IsWhollyKnown(); !complete {
			break
		}
		wanted.add(v)
	}
	var matches []cty.Value
	for i, key := range keys.Elements() {
		if wanted.has(key) {
			matches = append(matches, args[0].Index(i))
		} else if !complete {
			return cty.UnknownVal(ty), nil
		}
	}
	return listOf(ty.ElementType(), matches), nil
}

var errNotOne = refusal{0, "it must be a list, a set or a tuple with at most one element"}

var oneFunc = from(function.New(&function.Spec{
	Params: []function.Parameter{param("list", cty.DynamicPseudoType)},
	Type: func(args []cty.Value) (cty.Type, error) {
		switch ty := args[0].Type(); {
		case ty.IsListType() || ty.IsSetType():
			return ty.ElementType(), nil
		case !ty.IsTupleType() || ty.Length() > 1:
			return cty.NilType, errNotOne
		case ty.Length() == 1:
			return ty.TupleElementType(0), nil
		}
		return cty.DynamicPseudoType, nil
	},
	Impl: func(args []cty.Value, ty cty.Type) (cty.Value, error) {
		switch list := args[0]; {
		case !list.Length().IsKnown():
			return cty.UnknownVal(ty), nil
		case list.LengthInt() == 0:
			return cty.NullVal(ty), nil
		case list.LengthInt() == 1:
			return list.AsValueSlice()[0], nil
		}
		return cty.NilVal, errNotOne
	},
}))

var sumFunc = strict(cty.Number, func(args []cty.Value) (cty.Value, error) {
	list := args[0]
	switch {
	case !list.CanIterateElements() || list.LengthInt() == 0:
		return refuse(0, "it must be a list, a set or a tuple with at least one number")
	case !isSequence(list.Type()):
		return refuse(0, "it must be a list, a set or a tuple")
	case !list.IsWhollyKnown():
		return cty.UnknownVal(cty.Number), nil
	}
	var total *big.Float
	for _, elem := range list.Elements() {
		n, err := value.Convert(elem, cty.Number)
		if err != nil || n.IsNull() {
			return refuse(0, "every element must be a number")
		}
		if total == nil {
			total = n.AsBigFloat()
		} else {
			total = new(big.Float).Add(total, n.AsBigFloat())
		}
	}
	return cty.NumberVal(total), nil
}, param("list", cty.DynamicPseudoType))

var stringLists = cty.Map(cty.List(cty.String))

var transposeFunc = strict(stringLists, func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(stringLists), nil
	}
	keysOf := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		if list.IsNull() {
			return refuse(0, "none of its lists may be null")
		}
		for _, v := range list.Elements() {
			if v.IsNull() {
				return refuse(0, "none of its lists may hold null")
			}
			keysOf[v.AsString()] = append(keysOf[v.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(stringLists.ElementType()), nil
	}
	result := make(map[string]cty.Value, len(keysOf))
	for s, keys := range keysOf {
		result[s] = cty.ListVal(keys)
	}
	return cty.MapVal(result), nil
}, param("values", stringLists))
