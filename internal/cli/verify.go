package cli

import (
	"fmt"
	"maps"
	"strings"

	"plumb/internal/cause"
	"plumb/internal/diag"
	"plumb/internal/engine"
	"plumb/internal/plan"
	"plumb/internal/render"
)

// verify plans once more, as the plan that has just been applied was made, and
// fails if anything is left to do. It stores nothing.
func (a *app) verify(p *project, applied *plan.Plan) {
	if !a.flags.verify {
		return
	}
	a.say("Verifying: planning again.")
	variables := map[string]engine.Input{}
	maps.Copy(variables, p.variables)
	for name, v := range applied.Variables {
		variables[name] = engine.Input{Value: v}
	}
	quiet := *p
	quiet.progress = nil
	e := a.newEngine(&quiet)
	defer e.Close()
	again, diags := e.Plan(a.ctx, a.session.State(), engine.PlanOptions{
		Mode: applied.Mode, Variables: variables, Targets: applied.Targets, Excludes: applied.Excludes, Skips: applied.Skips,
		Defer: true, Explain: true,
	})
	// The warnings are those that the first plan and the apply have shown.
	if diags.HasErrors() {
		a.ok(append(diags, diag.Error(nil, "Cannot verify the apply", "The apply is complete and stored, but planning again has failed.")...))
	} else if left := unsettled(again); len(left) > 0 {
		a.ok(diag.Error(nil, "Apply did not settle",
			"The apply is complete and stored, but a new plan still has this to do:\n\n%s\n\n"+
				"Write a value as the provider stores it, or list it in ignore_changes if something else owns it. \"plumb why ADDRESS\" gives the whole chain.",
			strings.Join(left, "\n")))
	} else if !a.interrupted() {
		a.announce("Verified: a new plan has nothing to do.")
	}
}

// unsettled has a line for each thing that p would do or cannot do, and one for
// each of its paths.
func unsettled(p *plan.Plan) []string {
	var lines []string
	for _, s := range stepsOf(p) {
		if s.Change != nil && s.Change.Reason == plan.ReadInCheck {
			continue
		}
		lines = append(lines, "  - "+render.Heading(s))
		if s.Waiting != nil {
			lines = append(lines, "      "+s.Waiting.Cause)
		}
		for _, c := range allCauses(s) {
			lines = append(lines, "      "+render.Because(c))
		}
	}
	for _, f := range p.Findings {
		if f.Severity == plan.Unapplied {
			lines = append(lines, fmt.Sprintf("  - %s: %s (check %s)", f.Addr, f.Summary, f.Rule), "      "+strings.ReplaceAll(strings.TrimSpace(f.Detail), "\n", "\n      "))
		}
	}
	return lines
}

// allCauses includes the arguments that a replacement only takes along.
func allCauses(s cause.Step) []plan.Cause {
	if s.Change != nil {
		return s.Change.Causes
	}
	return s.Causes
}
