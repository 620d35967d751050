// Package config turns files into a tree of modules. Each source directory is
// parsed once, however many calls name it. Expressions stay unevaluated.
package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
)

// LanguageVersion is the Terraform release whose language Plumb implements.
const LanguageVersion = "1.15.5"

// Tree is one module call, or the root, with the calls below it.
type Tree struct {
	Path     addr.Module
	Parent   *Tree
	Call     *Call // in Parent's module; nil at the root
	Module   *Module
	Children map[string]*Tree
	Origin

	key string // in the manifest, of a module that a test's run names
}

// Origin is where a call's module was found.
type Origin struct {
	Dir     string // path.module: relative to the working directory, with slashes
	Source  string // the call's source, evaluated; empty at the root
	Version string // the call's version constraint, evaluated
}

// Module is the content of one directory, with overrides merged in. An
// expression that was not written is nil, here and in every block.
type Module struct {
	Variables     map[string]*Variable
	Locals        map[string]*Local
	Outputs       map[string]*Output
	Resources     map[addr.Resource]*Resource // every mode, and the data blocks in checks
	Calls         map[string]*Call
	Checks        map[string]*Check
	Providers     map[ProviderName]*Provider
	Requirements  map[string]*Requirement // by local name
	ProviderMetas map[string]hcl.Body     // by local name
	Moved         []*Moved
	Removed       []*Removed
	Imports       []*Import
	Backend       *Backend
	Encryption    []hcl.Body // the block, and then its overrides
	FileCount     int        // of configuration files; 0 in an empty directory

	configs map[providerSlot]*Provider
}

// Variable is a variable block.
type Variable struct {
	Name        string
	Description string
	Type        cty.Type // with optional attributes; cty.DynamicPseudoType if not given
	TypeGiven   bool
	Defaults    *typeexpr.Defaults // of optional attributes; may be nil
	Default     cty.Value          // converted; cty.NilVal if the variable is required
	Nullable    bool
	Sensitive   bool
	Ephemeral   bool
	Const       bool
	Deprecated  string
	Validations []*Condition
	Range       hcl.Range
}

// Local is one entry of a locals block.
type Local struct {
	Name  string
	Expr  hcl.Expression
	Range hcl.Range
}

// Output is an output block.
type Output struct {
	Name          string
	Description   string
	Expr          hcl.Expression
	Type          cty.Type // cty.DynamicPseudoType if not given
	Defaults      *typeexpr.Defaults
	Sensitive     bool
	Ephemeral     bool
	Deprecated    string
	DependsOn     []hcl.Traversal
	Preconditions []*Condition
	Range         hcl.Range
}

// Condition is a validation, precondition, postcondition or assert block.
type Condition struct {
	Test    hcl.Expression
	Message hcl.Expression
	Range   hcl.Range
}

// Repeat holds the arguments that decide a block's instances; at most one is set.
type Repeat struct {
	Count   hcl.Expression
	ForEach hcl.Expression
	Enabled hcl.Expression
}

// Call is a module block. Its Arguments match the called module's variables.
type Call struct {
	Repeat
	Name      string
	Source    hcl.Expression
	Version   hcl.Expression
	Arguments hcl.Attributes
	Providers []PassedProvider
	DependsOn []hcl.Traversal
	Range     hcl.Range
}

// Resource is a resource, data, ephemeral, action or list block.
type Resource struct {
	Repeat
	Addr addr.Resource
	// Body is what the provider's schema describes: no meta-arguments. For an
	// action or a list it is the config block's. It is never nil.
	Body                hcl.Body
	Provider            ProviderRef // implied from the type if not written
	DependsOn           []hcl.Traversal
	CreateBeforeDestroy bool
	PreventDestroy      hcl.Expression
	// Keep is lifecycle's destroy = false: the object is forgotten, never deleted.
	Keep               bool
	IgnoreAll          bool
	IgnoreChanges      []hcl.Traversal  // relative
	ReplaceTriggeredBy []hcl.Expression // native syntax, also in JSON files
	Preconditions      []*Condition
	Postconditions     []*Condition
	Triggers           []*ActionTrigger
	Connection         hcl.Body
	Provisioners       []*Provisioner
	Check              *Check  // the check block around a data block
	Search             *Search // of a list block
	Range              hcl.Range
}

// ActionTrigger is an action_trigger block.
type ActionTrigger struct {
	Events    []string
	Condition hcl.Expression
	Actions   []hcl.Expression // native syntax: action.TYPE.NAME, perhaps with a key
	Range     hcl.Range
}

// Provisioner is a provisioner block.
type Provisioner struct {
	Type              string
	Body              hcl.Body
	Connection        hcl.Body
	OnDestroy         bool
	ContinueOnFailure bool
	Range             hcl.Range
}

// Check is a check block.
type Check struct {
	Name    string
	Data    *Resource
	Asserts []*Condition
	Range   hcl.Range
}

// Moved is a moved block. Its addresses are relative to its module.
type Moved struct {
	From, To addr.Target
	Range    hcl.Range
}

// Removed is a removed block. From has no keys and is relative to its module.
type Removed struct {
	From         addr.Target
	Destroy      bool
	Connection   hcl.Body
	Provisioners []*Provisioner
	Range        hcl.Range
}

// Import is an import block. It has either ID or Identity.
type Import struct {
	To       hcl.Expression // native syntax; its keys may be expressions
	Module   addr.Module    // To's module, without keys
	Resource addr.Resource  // To's resource
	ID       hcl.Expression
	Identity hcl.Expression
	ForEach  hcl.Expression
	Provider *ProviderRef
	Range    hcl.Range
}

// Backend is a backend block.
type Backend struct {
	Type  string
	Body  hcl.Body
	Range hcl.Range
}

// ProviderName is what a module calls a provider configuration.
type ProviderName struct {
	Local string
	Alias string
}

func (n ProviderName) String() string {
	if n.Alias == "" {
		return n.Local
	}
	return n.Local + "." + n.Alias
}

// ProviderRef is a use of a provider configuration.
type ProviderRef struct {
	ProviderName
	Key   hcl.Expression // picks an instance of a provider block with for_each
	Range hcl.Range
}

// PassedProvider is one entry of a module block's providers argument.
type PassedProvider struct {
	InChild  ProviderName
	InParent ProviderRef
}

// Provider is a provider block.
type Provider struct {
	Name    ProviderName
	Body    hcl.Body
	ForEach hcl.Expression
	Version string // the constraint that old configurations put here
	Range   hcl.Range
}

// Requirement is one entry of required_providers.
type Requirement struct {
	Provider addr.Provider
	Host     string // as written in source; empty if it names none
	Version  string
	Aliases  []string
	Range    hcl.Range
}
