package provider

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
)

// Unsupported refuses each call that a provider may do without, and has nothing
// to stop or close. A built-in provider embeds it and overrides what it can do.
type Unsupported struct{}

func unsupported(typeName, what string) Diagnostics {
	return Errorf("Operation not supported", "The provider of %s cannot %s.", typeName, what)
}

// Move refuses.
func (Unsupported) Move(_ context.Context, typeName string, _ addr.Provider, stored Stored) (Object, Diagnostics) {
	return Object{}, unsupported(typeName, "take over an object of type "+stored.Type)
}

// Import refuses.
func (Unsupported) Import(_ context.Context, typeName, _ string, _ cty.Value) ([]Object, Diagnostics) {
	return nil, unsupported(typeName, "import it")
}

// ReadData refuses.
func (Unsupported) ReadData(_ context.Context, typeName string, _, _ cty.Value) (cty.Value, Diagnostics) {
	return cty.NilVal, unsupported(typeName, "read it as a data source")
}

// Open refuses.
func (Unsupported) Open(_ context.Context, typeName string, _ cty.Value) (cty.Value, Lease, Diagnostics) {
	return cty.NilVal, Lease{}, unsupported(typeName, "open it as an ephemeral resource")
}

// Renew refuses.
func (Unsupported) Renew(_ context.Context, typeName string, _ Lease) (Lease, Diagnostics) {
	return Lease{}, unsupported(typeName, "renew it as an ephemeral resource")
}

// Release refuses.
func (Unsupported) Release(_ context.Context, typeName string, _ Lease) Diagnostics {
	return unsupported(typeName, "close it as an ephemeral resource")
}

// PlanAction refuses.
func (Unsupported) PlanAction(_ context.Context, typeName string, _ cty.Value) Diagnostics {
	return unsupported(typeName, "plan it as an action")
}

// Invoke refuses.
func (Unsupported) Invoke(_ context.Context, typeName string, _ cty.Value, _ func(string)) Diagnostics {
	return unsupported(typeName, "invoke it as an action")
}

// Call refuses.
func (Unsupported) Call(_ context.Context, name string, _ []cty.Value) (cty.Value, error) {
	return cty.NilVal, fmt.Errorf("the provider has no function named %q", name)
}

// Stop does nothing.
func (Unsupported) Stop(context.Context) error { return nil }

// Close does nothing.
func (Unsupported) Close() {}
