package sequence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plumb/internal/testprovider"
)

// operation is one planned call that changes the cloud. The ordering rules are
// checked on every pair of them, naively, with nothing borrowed from the engine.
type operation struct {
	verb     string // create, update or delete
	address  string
	module   string   // with keys
	block    string   // without
	declared []string // dependencies in the configuration, where known
	stored   []string // dependencies in the prior state, or declared if there is none
	deposed  bool
	late     bool // a delete under create_before_destroy
	unsure   bool // a delete of which the plan does not say whether it is late

	start, end int // places in the log, from 1; end only if it succeeded
}

func (o *operation) String() string { return o.verb + " " + o.address }

func (o *operation) deletes() bool { return o.verb == "delete" }

// rule gives the number of the rule by which first precedes second, or 0.
func rule(first, second *operation) int {
	switch {
	case first.address == second.address:
		if first.deletes() == second.deletes() || first.deposed || second.deposed {
			return 0
		}
		return when(5, precedes(first, second))
	case first.module != second.module && withoutKeys(first.module) == withoutKeys(second.module):
		return 0
	case !first.deletes() && !second.deletes():
		return when(1, slices.Contains(second.declared, first.block))
	case first.deletes() && second.deletes():
		return when(2, slices.Contains(first.stored, second.block))
	}
	destroy, apply := first, second
	if second.deletes() {
		destroy, apply = second, first
	}
	if slices.Contains(apply.stored, destroy.block) {
		return when(3, precedes(first, second))
	}
	return when(4, slices.Contains(destroy.stored, apply.block) && precedes(first, second))
}

// precedes orders a delete and an apply that are related.
func precedes(first, second *operation) bool {
	return !first.unsure && !second.unsure && (first.deletes() && !first.late || second.deletes() && second.late)
}

func when(rule int, holds bool) int {
	if holds {
		return rule
	}
	return 0
}

// misordered describes the first pair of calls that breaks a rule, or is empty.
func misordered(operations []*operation) string {
	for _, second := range operations {
		for _, first := range operations {
			// An update makes no call if only marks change, or if it turns out empty.
			skipped := first.verb == "update" && first.start == 0
			waited := first.end != 0 && first.end < second.start
			if n := rule(first, second); n != 0 && second.start != 0 && !waited && !skipped {
				return fmt.Sprintf("%s did not wait for %s to succeed (ordering rule %d)", second, first, n)
			}
		}
	}
	return ""
}

var keys = regexp.MustCompile(`\[[^]]*\]`)

func withoutKeys(address string) string { return keys.ReplaceAllString(address, "") }

type values struct{ ID, Name string }

type storedObject struct {
	Attributes   values
	Dependencies []string
	Deposed      string
	CreatesFirst bool `json:"create_before_destroy"`
}

// storedObjects indexes the managed objects of a state by id.
func storedObjects(t *testing.T, state []byte) map[string]storedObject {
	objects := map[string]storedObject{}
	for _, r := range decode[stateJSON](t, state).Resources {
		for _, raw := range r.Instances {
			if o := decode[storedObject](t, raw); r.Mode == "managed" {
				objects[o.Attributes.ID] = o
			}
		}
	}
	return objects
}

type changeJSON struct {
	Address, Deposed string
	Module           string `json:"module_address"`
	Change           struct {
		Actions       []string
		Before, After values
	}
}

// operations joins a step's plan, its calls and the states around it.
func operations(t *testing.T, s step, priorState []byte, o outcome) []*operation {
	before, after := storedObjects(t, priorState), storedObjects(t, o.State)
	var all []*operation
	for _, raw := range o.Plan.Resources {
		c := decode[changeJSON](t, raw)
		prior := before[c.Change.Before.ID]
		for i, verb := range c.Change.Actions {
			if !slices.Contains([]string{"create", "update", "delete"}, verb) {
				continue
			}
			op := &operation{verb: verb, address: c.Address, module: c.Module, block: withoutKeys(c.Address), stored: prior.Dependencies}
			if id := op.locate(o.Calls, c); op.end != 0 && !op.deletes() {
				op.declared = after[id].Dependencies
			}
			if c.Change.Before.ID == "" {
				op.stored = op.declared
			}
			op.deposed = c.Deposed != ""
			op.late = op.deletes() && (op.deposed || i == 1)
			if op.deletes() && !op.deposed && len(c.Change.Actions) == 1 {
				op.late, op.unsure = plainDelete(op.block, prior, s, before)
			}
			all = append(all, op)
		}
	}
	return all
}

// locate finds the operation in the log, and returns its object's id.
func (o *operation) locate(calls []testprovider.Call, c changeJSON) (id string) {
	for i, call := range calls {
		ours := call.ID == c.Change.Before.ID
		if o.verb == "create" {
			ours = call.Name == c.Change.After.Name
		}
		switch {
		case !ours || call.Operation != o.verb:
		case call.Phase == "start":
			o.start = i + 1
		case call.Phase == "end":
			o.end, id = i+1, call.ID
		}
	}
	return id
}

// plainDelete tells whether a delete without a create is late. The stored flag
// decides, unless the configuration or a stored dependent may have a say.
func plainDelete(block string, prior storedObject, s step, before map[string]storedObject) (late, unsure bool) {
	name := fmt.Sprintf("%q {", block[strings.LastIndex(block, ".")+1:])
	for _, text := range s.Files {
		if prior.CreatesFirst {
			unsure = unsure || strings.Contains(text, name)
		} else {
			unsure = unsure || strings.Contains(text, "create_before_destroy")
		}
	}
	for _, other := range before {
		spreads := other.CreatesFirst || other.Deposed != ""
		unsure = unsure || !prior.CreatesFirst && spreads && slices.Contains(other.Dependencies, block)
	}
	return prior.CreatesFirst, unsure
}

func TestMisordered(t *testing.T) {
	const a, b = "x.a", "x.b"
	op := func(verb, address string, late bool) operation {
		o := operation{verb: verb, address: address, block: address, late: late}
		if address == b {
			o.declared, o.stored = []string{a}, []string{a}
		}
		return o
	}
	for _, tt := range []struct {
		rule          int
		first, second operation
	}{
		{1, op("create", a, false), op("update", b, false)},
		{2, op("delete", b, true), op("delete", a, false)},
		{3, op("delete", a, false), op("update", b, false)},
		{3, op("update", b, false), op("delete", a, true)},
		{4, op("delete", b, false), op("update", a, false)},
		{4, op("update", a, false), op("delete", b, true)},
		{5, op("delete", a, false), op("create", a, false)},
		{5, op("create", a, false), op("delete", a, true)},
	} {
		pair := []*operation{&tt.first, &tt.second}
		tt.first.start, tt.first.end, tt.second.start, tt.second.end = 1, 2, 3, 4
		if got := misordered(pair); got != "" {
			t.Errorf("%v in order: %s", pair, got)
		}
		for _, end := range []int{0, 5} { // failed, and overlapping
			tt.first.end = end
			if got := misordered(pair); !strings.Contains(got, fmt.Sprint("rule ", tt.rule)) {
				t.Errorf("%v with the first ending at %d: got %q, want rule %d", pair, end, got, tt.rule)
			}
		}
	}
}
