package provider

import (
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// Object is a remote object as a provider describes it. Here and in requests,
// an absent Identity or Meta is cty.NilVal, which IsNull.
type Object struct {
	Value    cty.Value
	Identity cty.Value
	Private  []byte
}

// Stored is an object as state holds it, in the schema of its day.
type Stored struct {
	Type            string
	Version         int64
	JSON            []byte
	Flat            map[string]string // from before Terraform 0.12, in place of JSON
	Identity        []byte
	IdentityVersion int64
	Private         []byte
}

// ReadRequest asks what an object is like now.
type ReadRequest struct {
	Type  string
	Prior Object
	Meta  cty.Value
	// Deposed is set for an object that has been replaced, and only waits to be deleted.
	Deposed bool
}

// PlanRequest asks what an object would be like after a change.
type PlanRequest struct {
	Type     string
	Prior    Object
	Config   cty.Value
	Proposed cty.Value
	Meta     cty.Value
}

// PlanResponse is a provider's prediction.
type PlanResponse struct {
	Planned         Object
	RequiresReplace []cty.Path
	// Legacy marks a reply from the old SDK, which cannot keep the rules exactly.
	Legacy bool
}

// ApplyRequest asks for a planned change. A null planned value is a delete.
type ApplyRequest struct {
	Type    string
	Prior   cty.Value
	Planned Object
	Config  cty.Value
	Meta    cty.Value
	// Inherits marks a create whose entry in a shared list exists, and is handed to it by its old owner.
	Inherits bool
	// Progress, if not nil, shows the user one line about a change that takes long.
	Progress func(line string)
}

// ApplyResponse is the object after a change, or as far as the change got.
type ApplyResponse struct {
	New    Object
	Legacy bool
	// Lost is set when no reply came, so the change may or may not have happened.
	Lost bool
}

// Lease keeps an ephemeral resource open. A zero RenewAt means no renewal.
type Lease struct {
	Private []byte
	RenewAt time.Time
}

// Diagnostic is a provider's complaint. The engine finds the line from Path.
type Diagnostic struct {
	Warning bool
	Summary string
	Detail  string
	Path    cty.Path
}

// Diagnostics is all that a provider said about one call.
type Diagnostics []Diagnostic

// Errorf is one error that concerns no particular attribute.
func Errorf(summary, detail string, args ...any) Diagnostics {
	return Diagnostics{{Summary: summary, Detail: fmt.Sprintf(detail, args...)}}
}

// HasErrors reports whether any diagnostic is more than a warning.
func (ds Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return !d.Warning })
}

// TooNew refuses an object whose schema or identity is of a later version than the provider's.
func TooNew(typeName, what string, stored, current int64) Diagnostics {
	return Errorf("Object written by a newer provider",
		"This %s is stored with %s version %d, but the provider knows only version %d. Use the provider release that last changed it, or a later one.",
		typeName, what, stored, current)
}

// ErrorAt is an error about a top-level attribute.
func ErrorAt(attribute, summary, detail string) Diagnostic {
	return Diagnostic{Summary: summary, Detail: detail, Path: cty.GetAttrPath(attribute)}
}
