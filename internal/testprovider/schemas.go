package testprovider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

type (
	attributes = map[string]*schema.Attribute
	blocks     = map[string]*schema.Nested
)

// The types with behaviour of their own.
const (
	diskType   = "fake_disk"
	keyType    = "fake_key"
	legacyType = "fake_legacy"
	lookupType = "fake_lookup"
	leaseType  = "fake_lease"
	notifyType = "fake_notify"
)

var (
	optional  = &schema.Attribute{Type: cty.String, Optional: true}
	required  = &schema.Attribute{Type: cty.String, Required: true}
	computed  = &schema.Attribute{Type: cty.String, Computed: true}
	defaulted = &schema.Attribute{Type: cty.String, Optional: true, Computed: true}
	sensitive = &schema.Attribute{Type: cty.String, Optional: true, Sensitive: true}
	writeOnly = &schema.Attribute{Type: cty.String, Optional: true, WriteOnly: true}

	rule   = nest(schema.List, attributes{"port": {Type: cty.Number, Required: true}, "note": optional, "id": computed})
	filter = attributes{"key": required, "found": computed}

	providerBlock = &schema.Block{Attributes: attributes{"label": optional, "token": sensitive}}
	metaBlock     = &schema.Block{Attributes: attributes{"note": optional}}
	identityType  = cty.Object(map[string]cty.Type{"id": cty.String})
)

var resources = map[string]*schema.Block{
	"fake_thing": resource(attributes{
		"zone":     defaulted,
		"tags":     {Type: cty.Map(cty.String), Optional: true},
		"items":    {Type: cty.List(cty.String), Optional: true},
		"members":  {Type: cty.Set(cty.String), Optional: true},
		"anything": {Type: cty.DynamicPseudoType, Optional: true},
		"old":      {Type: cty.String, Optional: true, Deprecated: true},
	}, blocks{
		"rule":    rule,
		"grant":   nest(schema.Set, attributes{"who": required, "level": defaulted}),
		"setting": nest(schema.Map, attributes{"value": optional}),
		"options": nest(schema.Single, attributes{"mode": optional, "fixed": optional}),
	}),
	"fake_secret": resource(attributes{
		"password":    sensitive,
		"token":       {Type: cty.String, Computed: true, Sensitive: true},
		"password_wo": writeOnly,
		"key_wo":      writeOnly,
		"wo_length":   {Type: cty.Number, Computed: true},
	}, blocks{"login": nest(schema.List, attributes{"user": required, "pin": sensitive})}),
	diskType: resource(nil, nil),
	keyType:  resource(attributes{"password": sensitive}, nil),
	legacyType: resource(attributes{
		"lower":   optional,
		"sticky":  optional,
		"enabled": {Type: cty.Bool, Optional: true},
		"route":   {Type: cty.List(cty.Object(map[string]cty.Type{"cidr": cty.String, "via": cty.String})), Optional: true},
	}, blocks{"rule": rule}),
	"fake_old": {Attributes: resource(nil, nil).Attributes, Deprecated: true},
}

var (
	lookupBlock = named(attributes{"result": computed, "ids": {Type: cty.List(cty.String), Computed: true}},
		blocks{"filter": nest(schema.List, filter), "match": nest(schema.Set, filter)})
	leaseBlock  = named(attributes{"renew_after": optional, "token": computed}, nil)
	notifyBlock = named(nil, nil)
)

func named(own attributes, nested blocks) *schema.Block {
	all := attributes{"name": optional, "value": optional, "inject": optional}
	maps.Copy(all, own)
	return &schema.Block{Attributes: all, Blocks: nested}
}

func resource(own attributes, nested blocks) *schema.Block {
	all := attributes{"id": computed, "output": computed, "size": {Type: cty.Number, Optional: true}}
	maps.Copy(all, own)
	return named(all, nested)
}

func nest(nesting schema.Nesting, own attributes) *schema.Nested {
	return &schema.Nested{Nesting: nesting, Block: &schema.Block{Attributes: own}}
}

var wireNesting = map[schema.Nesting]tfprotov6.SchemaNestedBlockNestingMode{
	schema.Single: tfprotov6.SchemaNestedBlockNestingModeSingle,
	schema.List:   tfprotov6.SchemaNestedBlockNestingModeList,
	schema.Set:    tfprotov6.SchemaNestedBlockNestingModeSet,
	schema.Map:    tfprotov6.SchemaNestedBlockNestingModeMap,
}

func wireSchema(b *schema.Block) *tfprotov6.Schema {
	wire := &tfprotov6.SchemaBlock{Deprecated: b.Deprecated}
	for _, name := range b.AttributeNames() {
		a := b.Attributes[name]
		wire.Attributes = append(wire.Attributes, &tfprotov6.SchemaAttribute{
			Name: name, Type: wireType(a.Type), Required: a.Required, Optional: a.Optional, Computed: a.Computed,
			Sensitive: a.Sensitive, WriteOnly: a.WriteOnly, Deprecated: a.Deprecated,
		})
	}
	for _, name := range b.BlockNames() {
		n := b.Blocks[name]
		wire.BlockTypes = append(wire.BlockTypes, &tfprotov6.SchemaNestedBlock{
			TypeName: name, Nesting: wireNesting[n.Nesting], Block: wireSchema(n.Block).Block,
		})
	}
	return &tfprotov6.Schema{Block: wire}
}

func wireType(ty cty.Type) tftypes.Type {
	switch {
	case ty.IsListType():
		return tftypes.List{ElementType: wireType(ty.ElementType())}
	case ty.IsSetType():
		return tftypes.Set{ElementType: wireType(ty.ElementType())}
	case ty.IsMapType():
		return tftypes.Map{ElementType: wireType(ty.ElementType())}
	case ty.IsObjectType():
		fields := map[string]tftypes.Type{}
		for name, field := range ty.AttributeTypes() {
			fields[name] = wireType(field)
		}
		return tftypes.Object{AttributeTypes: fields}
	case ty == cty.String:
		return tftypes.String
	case ty == cty.Number:
		return tftypes.Number
	case ty == cty.Bool:
		return tftypes.Bool
	default:
		return tftypes.DynamicPseudoType
	}
}
