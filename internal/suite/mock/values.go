package mock

import (
	"crypto/sha256"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/lang"
	"plumb/internal/mark"
	"plumb/internal/provider"
	"plumb/internal/schema"
	"plumb/internal/value"
)

// complete fills in the computed attributes of a configuration. With invent, one
// that the test does not give is made up, and otherwise it is unknown.
func (d *Double) complete(config, given cty.Value, invent bool) (cty.Value, provider.Diagnostics) {
	var diags provider.Diagnostics
	filled := d.Schema.Block.FillComputed(config, given, func(place string, a *schema.Attribute, given cty.Value) cty.Value {
		ty := a.ImpliedType()
		if given == cty.NilVal && !invent {
			return cty.UnknownVal(ty)
		}
		v, err := value.Convert(d.pad(place, ty, given), ty)
		switch {
		case err != nil:
			diags = append(diags, d.fault(place, lang.ConversionProblem(given, ty, err))...)
			return cty.NullVal(ty)
		case mark.Any(v) && !a.Sensitive:
			// What a provider returns carries no marks, so the value would be shown.
			diags = append(diags, d.fault(place, "it is sensitive, and the attribute is not")...)
		}
		v, _ = v.UnmarkDeep()
		return v
	})
	return filled, diags
}

func (d *Double) fault(place, problem string) provider.Diagnostics {
	return provider.Errorf("Mocked value does not fit", "The block at %s:%d gives a value that %s cannot take: %s.",
		d.Source.Filename, d.Source.Start.Line, place[1:], problem)
}

// pad makes up what given leaves out: all of it, or attributes of its objects.
func (d *Double) pad(place string, ty cty.Type, given cty.Value) cty.Value {
	switch {
	case given == cty.NilVal && !ty.IsObjectType():
		return d.invent(place, ty)
	case given != cty.NilVal && (given.IsMarked() || given.IsNull() || !given.CanIterateElements()):
		return given
	case ty.IsObjectType() && (given == cty.NilVal || keyed(given.Type())):
		attributes := map[string]cty.Value{}
		for name, ty := range ty.AttributeTypes() {
			attributes[name] = d.pad(place+"."+name, ty, schema.Member(given, name))
		}
		return cty.ObjectVal(attributes)
	case !ty.IsCollectionType():
		return given
	}
	elements, entries := []cty.Value{}, map[string]cty.Value{}
	for key, element := range given.Elements() {
		element = d.pad(fmt.Sprintf("%s/%d", place, len(elements)), ty.ElementType(), element)
		if elements = append(elements, element); keyed(given.Type()) {
			entries[key.AsString()] = element
		}
	}
	if keyed(given.Type()) {
		return cty.ObjectVal(entries)
	}
	return cty.TupleVal(elements)
}

func keyed(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }

// invent gives the values that Terraform documents for what is not an object.
func (d *Double) invent(place string, ty cty.Type) cty.Value {
	if ty == cty.String {
		return cty.StringVal(word(d.Seed, d.Addr, place))
	}
	return value.Zero(ty)
}

// word looks random, but is the same in a plan, in its apply and on another day.
func word(seed string, at addr.Instance, place string) string {
	const alphabet, length = "abcdefghijklmnopqrstuvwxyz0123456789", 8
	sum := sha256.Sum256([]byte(seed + "\x00" + at.String() + "\x00" + place))
	for i := range length {
		sum[i] = alphabet[int(sum[i])%len(alphabet)]
	}
	return string(sum[:length])
}
