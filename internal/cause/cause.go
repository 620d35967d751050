// Package cause works out why each change is planned, and follows the causes
// back to their roots. Each change links only to its direct causes, so a chain
// costs no more than its length.
package cause

import (
	"sync"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/state"
	"plumb/internal/value"
)

// World is what the engine knows of the configuration behind a plan.
type World interface {
	// Source is the block of a resource or data source, or nil.
	Source(addr.Instance) review.Source
	// Repetition is what decides the instances of a resource or call. It is nil
	// if there is no such block, or no module instance for it to be in.
	Repetition(addr.Target) *Expression
	// Output is a root output's value, or nil.
	Output(name string) *Expression
	// Trigger is the entry of replace_triggered_by that names by, and the
	// attribute that it watches, if just one.
	Trigger(at, by addr.Instance) (*hcl.Range, string)
	// Watched lists the resources whose changes put off a data source's read.
	Watched(addr.Instance) []addr.Block
	// MovedBy and ImportedBy find the block that moves or imports an object, if any does.
	MovedBy(addr.Instance) *hcl.Range
	ImportedBy(addr.Instance) *hcl.Range
}

// Expression is one argument. Where it is absent, At is its block's header and
// the rest is empty.
type Expression struct {
	Name    string
	At      *hcl.Range
	Origins func() []review.Origin
}

// explainer fills in the causes of one plan, on demand.
type explainer struct {
	*Index
	world World
	// stored is the state as the last apply left it.
	stored *state.State
	drift  map[addr.Instance]*plan.Change

	done             map[*plan.Change]bool
	pending          []*plan.Change
	tracing          map[addr.Block]*allowance
	readings         map[addr.Instance]*reading
	repeats          map[addr.Target]*repetition
	occupied         func() map[addr.ModuleInstance]bool
	altered          func() map[blockIn]addr.Instance
	replacedByReview func() map[addr.Instance]bool
}

// Explain gives each replacement in p its causes and its root, and causes to each
// delete outside a destroy and to the changes on the way there. With all, every
// change gets its causes.
func Explain(p *plan.Plan, w World, stored *state.State, all bool) {
	var wanted []*plan.Change
	for _, c := range p.Changes {
		if all && c.Acts() || c.Action.Replaces() || c.Action == plan.Delete && p.Mode != plan.Destroy {
			wanted = append(wanted, c)
		}
	}
	if !all && len(wanted) == 0 {
		return
	}
	e := newExplainer(p, w, stored)
	if all {
		e.explainRest()
	}
	for _, c := range wanted {
		e.want(c)
	}
	for i := 0; i < len(e.pending); i++ {
		e.pending[i].Causes = e.causes(e.pending[i])
	}
	for _, c := range wanted {
		if c.Action.Replaces() {
			c.Root = e.Root(plan.Link{Addr: c.Addr.Instance})
		}
	}
}

func newExplainer(p *plan.Plan, w World, stored *state.State) *explainer {
	e := &explainer{
		Index: NewIndex(p), world: w, stored: stored, drift: map[addr.Instance]*plan.Change{},
		done: map[*plan.Change]bool{}, tracing: map[addr.Block]*allowance{},
		readings: map[addr.Instance]*reading{}, repeats: map[addr.Target]*repetition{},
	}
	e.occupied, e.altered, e.replacedByReview = sync.OnceValue(e.findOccupied), sync.OnceValue(e.findAltered), sync.OnceValue(e.findAdjusted)
	for _, c := range p.Drift {
		e.drift[c.Addr.Instance] = c
	}
	return e
}

func (e *explainer) want(c *plan.Change) {
	if !e.done[c] {
		e.done[c] = true
		e.pending = append(e.pending, c)
	}
}

// explainRest explains what is no change of an object.
func (e *explainer) explainRest() {
	for _, o := range e.plan.Outputs {
		if o.Action != plan.NoOp {
			o.Causes = []plan.Cause{e.output(o)}
		}
	}
	for _, w := range e.plan.Waiting {
		if w.Reason != plan.WaitExpansion {
			continue
		}
		if x := e.world.Repetition(w.Addr); x != nil {
			w.At = place(x.At)
		}
	}
	if e.plan.Mode == plan.RefreshOnly {
		for _, c := range e.plan.Drift {
			c.Causes = append(drifted(c), e.relocation(c)...)
		}
	}
}

func (e *explainer) causes(c *plan.Change) []plan.Cause {
	var causes []plan.Cause
	switch {
	case c.Action == plan.Create:
		causes = e.creation(c.Addr.Instance)
	case c.Action == plan.Delete || c.Action == plan.Forget:
		causes = []plan.Cause{e.removal(c)}
	case c.Action == plan.Read:
		causes = e.read(c)
	case c.Action == plan.Update:
		if causes = e.arguments(c); len(causes) == 0 {
			causes = []plan.Cause{{Kind: plan.CauseSensitivity}}
		}
	case c.Action.Replaces():
		causes = append(e.forced(c), e.arguments(c)...)
	}
	return append(causes, e.relocation(c)...)
}

// forced is the cause of a replacement that the provider did not ask for.
func (e *explainer) forced(c *plan.Change) []plan.Cause {
	switch c.Reason {
	case plan.ReplaceTainted:
		return []plan.Cause{{Kind: plan.CauseTainted}}
	case plan.ReplaceRequested:
		if e.replacedByReview()[c.Addr.Instance] {
			return []plan.Cause{{Kind: plan.CauseAdjusted}}
		}
		return []plan.Cause{{Kind: plan.CauseRequested}}
	case plan.ReplaceTriggered:
		at, attribute := e.world.Trigger(c.Addr.Instance, *c.TriggeredBy)
		cause, link := plan.Cause{Kind: plan.CauseTriggered, At: place(at)}, plan.Link{Addr: *c.TriggeredBy, Attribute: attribute}
		if by := e.changes[link.Addr]; by != nil && by.Action != plan.NoOp {
			e.want(by)
			cause.From = []plan.Link{link}
		} else { // an earlier round changed it
			cause.Inputs = []string{link.String()}
		}
		return []plan.Cause{cause}
	}
	return nil
}

func (e *explainer) findAdjusted() map[addr.Instance]bool {
	replaced := map[addr.Instance]bool{}
	for _, a := range e.plan.Adjustments {
		replaced[a.Addr] = replaced[a.Addr] || a.Replace
	}
	return replaced
}

// relocation explains a move or an import, beside whatever else happens.
func (e *explainer) relocation(c *plan.Change) []plan.Cause {
	var causes []plan.Cause
	// A move to an address that is not declared is what deletes the object.
	beside := c.Action != plan.NoOp && c.Reason != plan.DeleteNoMoveTarget
	if c.Moved() {
		causes = append(causes, plan.Cause{
			Kind: plan.CauseMoved, At: place(e.world.MovedBy(c.Addr.Instance)), Inputs: []string{c.Previous.String()}, Incidental: beside,
		})
	}
	if c.Import != nil {
		causes = append(causes, plan.Cause{Kind: plan.CauseImported, At: place(e.world.ImportedBy(c.Addr.Instance)), Incidental: beside})
	}
	return causes
}

func (e *explainer) output(o *plan.OutputChange) plan.Cause {
	x := e.world.Output(o.Name)
	switch {
	case e.plan.Mode == plan.Destroy:
		return plan.Cause{Kind: plan.CauseDestroy}
	case x == nil:
		return plan.Cause{Kind: plan.CauseUndeclared}
	case o.Action == plan.Create:
		return plan.Cause{Kind: plan.CauseDeclared, At: place(x.At)}
	case value.Equal(o.Before, o.After):
		return plan.Cause{Kind: plan.CauseSensitivity, At: place(x.At)}
	}
	cause := plan.Cause{Kind: plan.CauseConfigured, Path: x.Name, At: place(x.At)}
	if !o.BeforeSensitive && !o.AfterSensitive {
		cause.Before, cause.After = brief(o.Before), brief(o.After)
	}
	if e.follow(&cause, x.Origins(), o.After); len(cause.From) > 0 {
		cause.Kind = plan.CauseUpstream
	}
	return cause
}

func place(r *hcl.Range) plan.Place {
	if r == nil {
		return plan.Place{}
	}
	return plan.Place{File: r.Filename, Line: r.Start.Line}
}
