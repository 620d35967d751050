package suite

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/engine"
	"plumb/internal/lang"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/state"
)

// run is one run block while its file runs.
type run struct {
	RunResult
	file  *file
	index int
	store *store
	// done is closed once the result and the outputs are final.
	done    chan struct{}
	blocked bool // by the error of a run that it waits for

	scope   *scope
	tree    *config.Tree // with the file's providers
	inputs  map[string]engine.Input
	doubles *doubles
	asserts []lang.Condition
	reads   *lang.Inputs // of the assertions
	outputs cty.Value
}

// note keeps diags, and reports whether they hold no error.
func (r *run) note(diags hcl.Diagnostics) bool {
	if r.Diags = append(r.Diags, diags...); diags.HasErrors() {
		r.Status = Error
	}
	return !diags.HasErrors()
}

// prepare evaluates all that the test file says about the run.
func (r *run) prepare() hcl.Diagnostics {
	r.scope = newScope(r)
	diags := r.scope.gather()
	r.doubles = newDoubles(r)
	return slices.Concat(diags, r.compileAsserts(), r.placeProviders(), r.doubles.override(r.file.Overrides, nil), r.doubles.override(r.Overrides, nil), CheckRun(r.Run))
}

// compileAsserts also waits for the runs that they read, before this one takes a slot.
func (r *run) compileAsserts() (diags hcl.Diagnostics) {
	var lc lang.Compiler
	r.asserts = lc.Conditions(r.Asserts)
	r.reads, diags = lc.Finish()
	for i := range r.reads.Refs {
		if ref := &r.reads.Refs[i]; r.Variables[ref.Label] == nil {
			_, _ = r.scope.lookUp(ref) // Its faults are reported with the assertion's.
		}
	}
	return diags
}

func (r *run) newEngine() *engine.Engine {
	options := r.file.Engine
	options.Config, options.Doubles = r.tree, r.doubles
	if len(r.doubles.mocks)+len(r.doubles.overrides) > 0 {
		// The rules would judge values that are made up.
		options.Reviewer = review.Reviewer{}
	}
	return engine.New(options)
}

func (r *run) execute(ctx context.Context) {
	e, expected := r.newEngine(), newExpectations(r.Failures)
	defer e.Close()
	options := engine.PlanOptions{
		Variables: r.inputs, SkipRefresh: r.SkipRefresh, Targets: r.Targets, Replace: r.Replace, Skips: r.file.Skips, Defer: true,
	}
	if r.RefreshOnly {
		options.Mode = plan.RefreshOnly
	}
	var ok bool
	var diags hcl.Diagnostics
	if r.PlanOnly {
		r.Plan, diags = e.Plan(ctx, r.doubles.visible(), options)
		ok = r.note(expected.sift(diags)) && r.Plan != nil
	} else {
		ok = r.converge(ctx, e, options, expected)
	}
	if ctx.Err() != nil && r.Status != Error {
		r.note(diag.Error(nil, "Interrupted", "This run was stopped before its assertions were checked."))
	}
	if !ok || ctx.Err() != nil {
		return
	}
	// As in Terraform, this stops the file after a plan, but not after an apply.
	if missing := expected.missing(); r.PlanOnly && !r.note(missing) {
		return
	} else if missing != nil {
		r.Status, r.Diags = Fail, append(r.Diags, missing...)
	}
	r.outputs = r.rootOutputs(e)
	r.assert(e)
}

// converge plans and applies, in as many rounds as that takes.
func (r *run) converge(ctx context.Context, e *engine.Engine, options engine.PlanOptions, expected *expectations) bool {
	for admit := r.file.Rounds(); ; options.Earlier = append(options.Earlier, r.Plan) {
		var diags hcl.Diagnostics
		if r.Plan, diags = e.Plan(ctx, r.doubles.visible(), options); !r.note(expected.beforeApply(diags)) || ctx.Err() != nil {
			return false
		}
		last, diags := admit(r.Plan)
		if !r.note(diags) {
			return false
		}
		if r.store.applied = r; len(r.doubles.mocks) == 0 {
			r.store.unmocked = r
		}
		diags = r.apply(ctx, e, r.Plan, r.reads.Symbols)
		if r.State = r.store.state; !r.note(expected.sift(diags)) || last || diags.HasErrors() {
			return r.Status != Error
		}
	}
}

func (r *run) apply(ctx context.Context, e *engine.Engine, planned *plan.Plan, reads []lang.Symbol) hcl.Diagnostics {
	// A plan stores its variables without marks, and a test may pass sensitive
	// values to variables that are not declared so.
	marked := *planned
	marked.Variables = maps.Clone(planned.Variables)
	for name, input := range r.inputs {
		if _, stored := marked.Variables[name]; stored {
			marked.Variables[name] = input.Value
		}
	}
	r.store.set(planned.Prior.Clone())
	result, diags := e.Apply(ctx, &marked, engine.ApplyOptions{Ephemeral: r.inputs, Journal: r.store, Reads: reads})
	r.store.set(result)
	return diags
}

// rootOutputs has every declared output: as evaluated, or else as stored, or null.
func (r *run) rootOutputs(e *engine.Engine) cty.Value {
	outputs, stored := e.Outputs(), r.store.state.Outputs
	for name := range r.tree.Module.Outputs {
		_, evaluated := outputs[name]
		switch o, ok := stored[name]; {
		case evaluated:
		case !ok:
			outputs[name] = cty.NullVal(cty.DynamicPseudoType)
		case o.Sensitive:
			outputs[name] = o.Value.Mark(mark.Sensitive)
		default:
			outputs[name] = o.Value
		}
	}
	return cty.ObjectVal(outputs)
}

func (r *run) assert(e *engine.Engine) {
	ctx, diags := e.Read(r.reads, r.scope.forAssertion)
	if !r.note(diags) {
		return
	}
	for i, condition := range r.asserts {
		verdict, diags := condition.Check(ctx, "Test assertion failed")
		switch test := r.Asserts[i].Test; verdict.Status {
		case state.CheckFail:
			r.Status, r.Diags = max(r.Status, Fail), append(r.Diags, diags...)
		case state.CheckUnknown:
			r.note(lang.In(test, ctx, diag.Error(test.Range().Ptr(), "Assertion is not known",
				"This condition reads a value that only an apply can tell. Use command = apply, or give the value in an override with override_during = plan.")))
		default:
			r.note(diags)
		}
	}
}
