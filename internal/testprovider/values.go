package testprovider

import (
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"plumb/internal/schema"
)

// codec converts the values of one call, and remembers the first error.
type codec struct{ err error }

func (c *codec) check(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *codec) decode(wire *tfprotov6.DynamicValue, ty cty.Type) cty.Value {
	if wire == nil || len(wire.MsgPack) == 0 {
		return cty.NullVal(ty)
	}
	v, err := msgpack.Unmarshal(wire.MsgPack, ty)
	if c.check(err); err != nil {
		return cty.NullVal(ty)
	}
	return v
}

func (c *codec) encode(v cty.Value, ty cty.Type) *tfprotov6.DynamicValue {
	data, err := msgpack.Marshal(v, ty)
	c.check(err)
	return &tfprotov6.DynamicValue{MsgPack: data}
}

// fromJSON reads stored attributes, which may be of another type or version or
// written by hand: it renames some, drops unknown ones and adds missing blocks.
func (c *codec) fromJSON(data []byte, b *schema.Block, renamed map[string]string) cty.Value {
	var fields map[string]json.RawMessage
	c.check(json.Unmarshal(data, &fields))
	for from, to := range renamed {
		if fields[from] != nil {
			fields[to] = fields[from]
		}
	}
	values := b.Empty().AsValueMap()
	for name, ty := range b.Type().AttributeTypes() {
		if fields[name] == nil {
			continue
		}
		v, err := ctyjson.Unmarshal(fields[name], ty)
		if c.check(err); err == nil && !v.IsNull() {
			values[name] = v
		}
	}
	return cty.ObjectVal(values)
}

// get follows attribute names, and gives null where there are none.
func get(v cty.Value, names ...string) cty.Value {
	for _, name := range names {
		if v.IsNull() || !v.Type().HasAttribute(name) {
			return cty.NullVal(cty.String)
		}
		v = v.GetAttr(name)
	}
	return v
}

// text is a string attribute, empty if it is null or unknown.
func text(v cty.Value, name string) string {
	if v = get(v, name); v.IsNull() || !v.IsKnown() {
		return ""
	}
	return v.AsString()
}

// with sets an attribute, if the object has it.
func with(object cty.Value, name string, v cty.Value) cty.Value {
	if !object.Type().HasAttribute(name) {
		return object
	}
	fields := maps.Clone(object.AsValueMap())
	fields[name] = v
	return cty.ObjectVal(fields)
}

// editComputed replaces the computed attributes of an object and of its blocks.
// The provider has a walk of its own so as not to share faults with the engine.
func editComputed(b *schema.Block, object cty.Value, edit func(name string, v, object cty.Value) cty.Value) cty.Value {
	if object.IsNull() || !object.IsKnown() {
		return object
	}
	fields := object.AsValueMap()
	for name, a := range b.Attributes {
		if a.Computed {
			fields[name] = edit(name, fields[name], object)
		}
	}
	for name, n := range b.Blocks {
		v := fields[name]
		if n.Nesting != schema.List && n.Nesting != schema.Set || v.IsNull() || !v.IsKnown() || v.LengthInt() == 0 {
			continue
		}
		elements := v.AsValueSlice()
		for i, element := range elements {
			elements[i] = editComputed(n.Block, element, edit)
		}
		if n.Nesting == schema.List {
			fields[name] = cty.ListVal(elements)
		} else {
			fields[name] = cty.SetVal(elements)
		}
	}
	return cty.ObjectVal(fields)
}
