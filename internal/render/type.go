package render

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Type writes v's type as the console's type function does. The names in a
// secret object may have been computed from secrets, so its type is hidden.
func Type(v cty.Value) string {
	for _, part := range cty.DeepValues(v) {
		if part.IsMarked() && hasNames(part.Type()) {
			return Value(part)
		}
	}
	var p printer
	p.typeName(v.Type(), 0)
	return string(p.buf)
}

func hasNames(ty cty.Type) bool {
	return ty.IsObjectType() || ty.IsCollectionType() && hasNames(ty.ElementType()) ||
		ty.IsTupleType() && slices.ContainsFunc(ty.TupleElementTypes(), hasNames)
}

func (p *printer) typeName(ty cty.Type, indent int) {
	members := func(opening, closing string, labels []string, types []cty.Type) {
		p.put(opening)
		for i, member := range types {
			p.put("\n")
			if p.spaces(indent + 4); labels != nil {
				p.put(Clean(labels[i]), ": ")
			}
			p.typeName(member, indent+4)
			p.put(",")
		}
		if len(types) > 0 {
			p.put("\n")
			p.spaces(indent)
		}
		p.put(closing)
	}
	switch {
	case ty.IsObjectType():
		names := slices.Sorted(maps.Keys(ty.AttributeTypes()))
		types := make([]cty.Type, len(names))
		for i, name := range names {
			types[i] = ty.AttributeType(name)
		}
		members("object({", "})", names, types)
	case ty.IsTupleType():
		members("tuple([", "])", nil, ty.TupleElementTypes())
	case !ty.IsCollectionType():
		p.put(ty.FriendlyName())
	case !ty.ElementType().IsObjectType() && !ty.ElementType().IsTupleType():
		p.put(conversion(ty)[len("to"):], "(")
		p.typeName(ty.ElementType(), indent)
		p.put(")")
	default:
		members(conversion(ty)[len("to"):]+"(", ")", nil, []cty.Type{ty.ElementType()})
	}
}
