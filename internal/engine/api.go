// Package engine validates, plans and applies a configuration. It decides;
// providers, storage and printing are reached through interfaces.
package engine

import (
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/lang"
	"plumb/internal/plan"
	"plumb/internal/provider"
	"plumb/internal/review"
	"plumb/internal/state"
)

// Options is what an engine needs for every operation.
type Options struct {
	Config *config.Tree
	// Providers has a source for every provider that configuration or state names.
	Providers map[addr.Provider]provider.Source
	// Fallbacks has the plugin behind each built-in provider that lacks some types.
	// One whose provider has no source stands for all of that provider.
	Fallbacks map[addr.Provider]Fallback
	// Parallelism limits the calls to providers that are in flight at once. It
	// spares the reads that a provider paces itself.
	Parallelism int
	// Guard may be nil.
	Guard     Guard
	Workspace string
	// StartDir is path.cwd: the working directory before -chdir.
	StartDir string
	// Reviewer has the rules that read each plan.
	Reviewer review.Reviewer
	// Observe receives progress, from many goroutines. It may be nil.
	Observe func(Event)
	// Doubles is nil outside tests.
	Doubles Doubles
}

// Fallback finds a plugin, when something first needs it. Its error is shown
// only if that has instances, and says what to do about it.
type Fallback func() (provider.Source, error)

// Guard refuses what a run must not do. It is asked during plan, and only about
// blocks that have instances.
type Guard interface {
	Resource(*config.Resource) hcl.Diagnostics
	Provisioner(*config.Provisioner) hcl.Diagnostics
}

// Input is the value given for a root variable, not yet converted.
type Input struct {
	Value cty.Value
	Range *hcl.Range // where a file gives it
}

// PlanOptions steer one plan.
type PlanOptions struct {
	Mode        plan.Mode
	Variables   map[string]Input
	SkipRefresh bool
	Targets     []addr.Target
	Excludes    []addr.Target
	Replace     []addr.Instance
	Invoke      []addr.Target
	// GenerateConfig allows import blocks whose resource is not declared.
	GenerateConfig bool
	// Defer lets blocks whose instances are not known yet wait for a later round.
	Defer bool
	// Earlier has the plans of the rounds that this apply has carried out.
	Earlier []*plan.Plan
	Skips   []plan.Skip
	// Explain gives every change its causes. Deletes and replacements always get theirs.
	Explain bool
}

// ApplyOptions steer one apply.
type ApplyOptions struct {
	// Ephemeral gives the ephemeral variables again, since no plan holds them.
	Ephemeral map[string]Input
	Journal   Journal
	// Reads has blocks of the root module to evaluate, for Read, even if no step needs them.
	Reads []lang.Symbol
}

// Journal makes an apply's progress durable. It starts from the plan's Prior.
type Journal interface {
	// Intend notes that a create is about to start. The note stands until an
	// edit of that instance's current object is recorded, even one that puts nil.
	Intend(addr.Instance) error
	// Record stores the edits, all or none, and calls done once they are
	// durable or cannot be made so. It does not wait, and done must not block.
	Record(puts []state.Put, done func(error))
}

// Op is an operation on one object.
type Op uint8

// The operations.
const (
	OpRefresh Op = iota
	OpImport
	OpRead
	OpCreate
	OpUpdate
	OpDelete
	OpProvision
	OpOpen
	OpRenew
	OpClose
	OpInvoke
)

// Stage is how far an operation has got.
type Stage uint8

// Every Started is followed by Finished or Failed.
const (
	Started Stage = iota
	Printed
	Finished
	Failed
)

// Event reports progress. A change is Finished only once it is durable.
type Event struct {
	Op    Op
	Stage Stage
	Addr  addr.Object
	// IDKey and ID name the object, as in [id=i-123]; never a sensitive value.
	IDKey, ID string
	// Provisioner is the type of provisioner, for OpProvision.
	Provisioner string
	// Trigger is what runs an action, for OpInvoke; nil under -invoke.
	Trigger *plan.Trigger
	// Line is one line from a provisioner, an action or a slow change, when Printed.
	Line    string
	Elapsed time.Duration
}
