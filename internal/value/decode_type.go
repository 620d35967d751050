package value

import "github.com/zclconf/go-cty/cty"

var (
	errType = fail("the stored type is not valid")

	namedTypes = map[string]cty.Type{
		"string": cty.String, "number": cty.Number, "bool": cty.Bool, "dynamic": cty.DynamicPseudoType,
	}
	collectionTypes = map[string]func(cty.Type) cty.Type{"list": cty.List, "set": cty.Set, "map": cty.Map}
)

// typeOf reads a type: a name, or [kind, what it holds].
func (d *decoder) typeOf() (cty.Type, *fault) {
	token, bad := d.next()
	if bad != nil {
		return cty.NilType, bad
	}
	if token.Kind() != '[' {
		if ty, ok := namedTypes[token.String()]; ok {
			return ty, nil
		}
		return cty.NilType, errType
	}
	if token, bad = d.next(); bad != nil {
		return cty.NilType, bad
	}
	ty, bad := d.compoundType(token.String())
	if bad != nil {
		return cty.NilType, bad
	}
	// An object type may list optional attributes, which mean nothing in a value.
	if ty.IsObjectType() && d.PeekKind() == '[' && d.SkipValue() != nil {
		return cty.NilType, errSyntax
	}
	return ty, d.each('[', func(string) *fault { return errType })
}

func (d *decoder) compoundType(kind string) (cty.Type, *fault) {
	if collection, ok := collectionTypes[kind]; ok {
		element, bad := d.typeOf()
		return collection(element), bad
	}
	token, bad := d.next()
	switch open := token.Kind(); {
	case bad != nil:
		return cty.NilType, bad
	case kind == "object" && open == '{':
		types := map[string]cty.Type{}
		bad = d.each(open, func(name string) (bad *fault) {
			types[name], bad = d.typeOf()
			return bad
		})
		return cty.Object(types), bad
	case kind == "tuple" && open == 'n':
		return cty.EmptyTuple, nil
	case kind == "tuple" && open == '[':
		types := []cty.Type{}
		bad = d.each(open, func(string) *fault {
			element, bad := d.typeOf()
			types = append(types, element)
			return bad
		})
		return cty.Tuple(types), bad
	}
	return cty.NilType, errType
}
