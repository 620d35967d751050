package provider

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/schema"
	"plumb/internal/value"
)

// What the small built-in providers share.

// NoSettings is for embedding in a provider whose block has no arguments.
type NoSettings struct{}

// ValidateConfig accepts.
func (NoSettings) ValidateConfig(context.Context, cty.Value) Diagnostics { return nil }

// Configure does nothing.
func (NoSettings) Configure(context.Context, cty.Value) Diagnostics { return nil }

// ReadOnly refuses each of the attributes that config sets.
func ReadOnly(config cty.Value, names ...string) (diags Diagnostics) {
	for _, name := range names {
		if !config.GetAttr(name).IsNull() {
			diags = append(diags, ErrorAt(name, "Attribute is read-only", "The provider sets "+name+" itself. Remove it from the configuration."))
		}
	}
	return diags
}

// Decode reads the attributes of a type whose schema has had only version 0.
func (s Stored) Decode(ty cty.Type) (cty.Value, Diagnostics) {
	if s.Version > 0 {
		return cty.NilVal, TooNew(s.Type, "schema", s.Version, 0)
	}
	v, err := value.FromJSON(s.JSON, ty)
	if err != nil {
		return cty.NilVal, Errorf("Unreadable object in state", "The stored attributes are not those of a %s: %s.", s.Type, err)
	}
	return v, nil
}

// OneType is the Schemas of a provider that has a single type, no settings and no functions.
type OneType struct {
	Name   string
	Modes  []addr.Mode
	Schema *schema.Resource
}

// Config has no arguments.
func (OneType) Config() *schema.Block { return &schema.Block{} }

// Meta is nil.
func (OneType) Meta() *schema.Block { return nil }

// Functions is nil.
func (OneType) Functions() map[string]*Function { return nil }

// Resource is Schema for the type in one of its modes, and otherwise nil.
func (t OneType) Resource(mode addr.Mode, typeName string) *schema.Resource {
	if typeName == t.Name && slices.Contains(t.Modes, mode) {
		return t.Schema
	}
	return nil
}

// Types lists the type in each of its modes.
func (t OneType) Types(mode addr.Mode) []string {
	if slices.Contains(t.Modes, mode) {
		return []string{t.Name}
	}
	return nil
}
