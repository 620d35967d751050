package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/diag"
	"plumb/internal/lang"
	"plumb/internal/plan"
	"plumb/internal/state"
)

// checks collects the verdicts of a walk's conditions.
type checks struct {
	mu       sync.Mutex
	verdicts map[*node]map[string][]lang.Verdict
}

// check evaluates conditions of one object, all of them even if some fail.
func (w *walk) check(n *node, object fmt.Stringer, conditions []lang.Condition, ctx *hcl.EvalContext, summary string) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, condition := range conditions {
		verdict, more := condition.Check(ctx, summary)
		w.checks.add(n, object.String(), verdict)
		diags = append(diags, more...)
	}
	if w.validating {
		return diags
	}
	return diag.About(object, diags)
}

func (c *checks) add(n *node, object string, v lang.Verdict) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.verdicts == nil {
		c.verdicts = map[*node]map[string][]lang.Verdict{}
	}
	if c.verdicts[n] == nil {
		c.verdicts[n] = map[string][]lang.Verdict{}
	}
	c.verdicts[n][object] = append(c.verdicts[n][object], v)
}

// assert runs a check block. Its failures never stop a run.
func (w *walk) assert(sc *scope, n *node) hcl.Diagnostics {
	if w.mode == plan.Destroy {
		return nil
	}
	if w.validating {
		return lang.Faults(w.enter(sc, n), n.conditions)
	}
	return asWarnings(w.check(n, within(sc.addr, n.name), n.conditions, w.enter(sc, n), "Check block assertion failed"))
}

func asWarnings(diags hcl.Diagnostics) hcl.Diagnostics {
	warnings := make(hcl.Diagnostics, len(diags))
	for i, d := range diags {
		warnings[i] = new(*d)
		warnings[i].Severity = hcl.DiagWarning
	}
	return warnings
}

var checkKinds = map[kind]state.CheckKind{
	kindResource: state.CheckResource, kindOutput: state.CheckOutput, kindCheck: state.CheckBlock, kindValidation: state.CheckVariable,
}

// checkResults sums up every block that has conditions. done has the nodes
// that ran to their end.
func (w *walk) checkResults(done func(*node) bool) []state.CheckResult {
	var results []state.CheckResult
	for _, n := range w.program.nodes {
		if !n.hasConditions() {
			continue
		}
		result := state.CheckResult{Kind: checkKinds[n.kind], Address: n.String(), Status: state.CheckPass}
		objects := w.checks.verdicts[n]
		if len(objects) == 0 && !done(n) {
			result.Status = state.CheckUnknown
		}
		for _, address := range slices.Sorted(maps.Keys(objects)) {
			object := checkedObject(n, address, objects[address])
			result.Status, result.Objects = worse(result.Status, object.Status), append(result.Objects, object)
		}
		results = append(results, result)
	}
	slices.SortFunc(results, func(a, b state.CheckResult) int { return strings.Compare(a.Address, b.Address) })
	return results
}

func checkedObject(n *node, address string, verdicts []lang.Verdict) state.CheckedObject {
	object, expected := state.CheckedObject{Address: address, Status: state.CheckPass}, len(n.conditions)
	if n.kind == kindResource {
		expected += len(n.resource.postconditions)
	}
	if len(verdicts) < expected {
		object.Status = state.CheckUnknown
	}
	for _, v := range verdicts {
		if object.Status = worse(object.Status, v.Status); v.Status == state.CheckFail {
			object.Messages = append(object.Messages, v.Message)
		}
	}
	return object
}

func worse(a, b state.CheckStatus) state.CheckStatus {
	order := []state.CheckStatus{state.CheckPass, state.CheckUnknown, state.CheckFail, state.CheckError}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
