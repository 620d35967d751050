package sequence

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"plumb/internal/testprovider"
)

// knownDifference is one row of docs/compatibility.md after which the two
// engines' states differ, so that a sequence cannot go on.
type knownDifference struct {
	name string
	// explains is given the first difference, and must not match any other kind.
	explains func(t *testing.T, s step, want, got outcome, d mismatch) bool
}

var knownDifferences = []knownDifference{
	{"Terraform finds a cycle that Plumb can order", func(_ *testing.T, _ step, want, got outcome, _ mismatch) bool {
		return !want.Planned && got.Planned && strings.Contains(want.Errors, "Error: Cycle")
	}},
	{"with -target, Terraform skips a planned change", func(_ *testing.T, s step, want, got outcome, d mismatch) bool {
		return s.targets() && d.name == theCalls && len(callsOnlyIn(want, got)) == 0
	}},
	{"with -target, Terraform deletes more", func(_ *testing.T, s step, _, _ outcome, d mismatch) bool {
		return s.targets() && d.got == nil && actionsOf(d.want) == "[delete]"
	}},
	{"a change of marks alone triggers no replacement", func(t *testing.T, _ step, want, got outcome, _ mismatch) bool {
		wanted, planned := planEntries(t, want.Plan), planEntries(t, got.Plan)
		marksOnly, triggered := false, false
		for name, entry := range wanted {
			change, _ := entry.(object)["change"].(object)
			marksOnly = marksOnly || actionsOf(entry.(object)) == "[update]" && reflect.DeepEqual(change["before"], change["after"])
			triggered = triggered || entry.(object)["action_reason"] == "replace_by_triggers" && differs(entry, planned[name], "action_reason")
		}
		return marksOnly && triggered
	}},
	{"a saved plan with nothing to do can be applied", func(_ *testing.T, _ step, want, got outcome, d mismatch) bool {
		return d.name == "" && got.Applied && strings.Contains(want.Errors, "Cannot apply non-applyable plan")
	}},
	{"a failed delete keeps sensitive marks", func(_ *testing.T, _ step, want, _ outcome, d mismatch) bool {
		attributes, _ := d.want["attributes"].(object)
		return (failedDelete(want, attributes["id"]) || !want.Applied && replacesSecret(want)) &&
			d.onlyIn("sensitive_attributes") && length(d.want["sensitive_attributes"]) < length(d.got["sensitive_attributes"])
	}},
	{"a move between types keeps sensitive marks", func(t *testing.T, _ step, want, got outcome, _ mismatch) bool {
		wanted := planEntries(t, want.Plan)
		for name, entry := range planEntries(t, got.Plan) {
			previous, _ := entry.(object)["previous_address"].(string)
			other, _ := wanted[name].(object)
			if previous != "" && !strings.Contains(previous, fmt.Sprint(entry.(object)["type"], ".")) && differs(other["change"], entry.(object)["change"], "before_sensitive") {
				return true
			}
		}
		return false
	}},
	{"a destroy does not fail on what a normal plan would do", func(_ *testing.T, s step, want, got outcome, _ mismatch) bool {
		return s.destroys() && !want.Planned && got.Planned &&
			(strings.Contains(want.Errors, "Invalid index") || strings.Contains(want.Errors, "Output refers to sensitive") || s.targets() && strings.Contains(want.Errors, "Instance cannot be destroyed"))
	}},
	{"a destroy leaves the objects that it does not delete as they are stored", func(_ *testing.T, s step, want, _ outcome, d mismatch) bool {
		return s.destroys() && (s.targets() || !want.Applied) && (strings.HasPrefix(d.name, stateOf) && d.got != nil ||
			strings.HasPrefix(d.name, outputValue) || strings.Contains(d.name, ".fake_lookup."))
	}},
	{"a replacement keeps the schema's sensitive marks", func(_ *testing.T, _ step, want, got outcome, d mismatch) bool {
		return replacesSecret(want) && (differs(d.want["change"], d.got["change"], "after_sensitive") ||
			differs(d.want, d.got, "after_sensitive") || strings.Contains(got.Errors, "Output holds a sensitive value"))
	}},
	{"a destroy forgets what a removed block keeps", func(_ *testing.T, s step, _, _ outcome, d mismatch) bool {
		return s.destroys() && actionsOf(d.got) == "[forget]"
	}},
	{"a targeted destroy refreshes what depends on the target", func(_ *testing.T, s step, _, _ outcome, d mismatch) bool {
		return s.destroys() && s.targets() && actionsOf(d.want) == actionsOf(d.got) && differs(d.want["change"], d.got["change"], "before")
	}},
	{"an imported object is ordered by its configuration", func(_ *testing.T, s step, want, got outcome, d mismatch) bool {
		return len(s.Objects) > 0 && !want.Applied && len(callsOnlyIn(got, want)) == 0 && (d.name == theCalls || d.onlyIn("sensitive_attributes"))
	}},
	{"a destroy also keeps the order that the state has", func(_ *testing.T, s step, want, got outcome, d mismatch) bool {
		return s.destroys() && !want.Applied && d.name == theCalls && len(callsOnlyIn(got, want)) == 0
	}},
	{"with -target, a block without instances has a known value", func(_ *testing.T, s step, _, _ outcome, d mismatch) bool {
		return s.targets() && strings.HasPrefix(d.name, outputChange) && d.want["after_unknown"] == true && d.got["after"] == ""
	}},
	{"forgetting waits for nothing", func(t *testing.T, _ step, want, got outcome, d mismatch) bool {
		forgets := slices.ContainsFunc(slices.Collect(maps.Values(planEntries(t, got.Plan))), func(entry any) bool {
			return actionsOf(entry.(object)) == "[forget]" && withoutKeys(fmt.Sprint(entry.(object)["address"])) == blockOf(d.name)
		})
		return !want.Applied && d.got == nil && forgets
	}},
	{"a failed apply stores only the outputs that it reached", func(_ *testing.T, _ step, want, _ outcome, d mismatch) bool {
		return want.Planned && !want.Applied && strings.HasPrefix(d.name, outputValue)
	}},
	{"a dependency that is turned round is stored when it is applied", func(t *testing.T, s step, _, got outcome, d mismatch) bool {
		reordered := slices.ContainsFunc(s.Edits, func(edit string) bool { return strings.HasPrefix(edit, "reorder") })
		return d.onlyIn("dependencies") && slices.ContainsFunc(missing(d.want, d.got), func(block string) bool {
			return reordered && !got.Applied || slices.Contains(dependenciesOf(stateEntries(t, got.State), block), blockOf(d.name))
		})
	}},
}

// blockOf is the address that dependencies use for the state entry with a name.
func blockOf(name string) string {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, stateOf), " ")
	return withoutKeys(strings.Replace(name, "managed.", "", 1))
}

func dependencies(entry object) (list []string) {
	stored, _ := entry["dependencies"].([]any)
	for _, block := range stored {
		list = append(list, block.(string))
	}
	return list
}

func dependenciesOf(entries object, block string) (list []string) {
	for name, entry := range entries {
		if blockOf(name) == block {
			list = append(list, dependencies(entry.(object))...)
		}
	}
	return list
}

// missing lists the dependencies of want that got lacks.
func missing(want, got object) []string {
	return slices.DeleteFunc(dependencies(want), func(block string) bool { return slices.Contains(dependencies(got), block) })
}

// evenOutState removes differences in what the engines note for later
// deletes. Terraform stores create_before_destroy for only some instances of a
// block, and drops it after a failed delete. It also stores, as a dependency,
// a block that has been taken out of a module that an object depends on, and
// without a refresh misses some new dependencies.
func evenOutState(s step, want, got object) {
	const flag = "create_before_destroy"
	for name := range want {
		w, _ := want[name].(object)
		g, _ := got[name].(object)
		if g[flag] == true {
			w[flag] = true
		}
		if g != nil && slices.Contains(s.Flags, "-refresh=false") && len(missing(w, g)) == 0 && len(missing(g, w)) > 0 {
			w["dependencies"] = g["dependencies"]
		}
		if extra := missing(w, g); len(extra) > 0 && len(missing(g, w)) == 0 && !slices.ContainsFunc(extra, s.declares) {
			if w["dependencies"] = g["dependencies"]; g["dependencies"] == nil {
				delete(w, "dependencies")
			}
		}
	}
}

func failedDelete(o outcome, id any) bool {
	return slices.ContainsFunc(o.Calls, func(c testprovider.Call) bool { return c.Phase == "fail" && c.Operation == "delete" && c.ID == id })
}

// declares relies on the generator never using a name twice.
func (s step) declares(block string) bool {
	header := `"` + block[strings.LastIndex(block, ".")+1:] + `" {`
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Files)), func(text string) bool { return strings.Contains(text, header) })
}

func replacesSecret(o outcome) bool {
	return slices.ContainsFunc(o.Plan.Resources, func(change json.RawMessage) bool {
		return bytes.Contains(change, []byte(`"type":"fake_secret"`)) && bytes.Contains(change, []byte(`"action_reason":"replace_`))
	})
}

func (s step) destroys() bool { return slices.Contains(s.Flags, "-destroy") }

func (s step) targets() bool {
	return slices.ContainsFunc(s.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-target=") })
}

func actionsOf(entry object) string {
	change, _ := entry["change"].(object)
	return fmt.Sprint(change["actions"])
}

func callsOnlyIn(one, other outcome) []testprovider.Call {
	return slices.DeleteFunc(slices.Clone(one.Calls), func(c testprovider.Call) bool { return slices.Contains(other.Calls, c) })
}

func length(list any) int {
	elements, _ := list.([]any)
	return len(elements)
}

// evenOut removes what the engines only show differently. In a destroy
// Plumb gives the address that an object moved from, and takes the outputs that
// it deletes from the state, where Terraform evaluates them again.
// Terraform also gives a reason for replacing an object that it only creates.
func evenOut(s step, want, got object) {
	for _, entry := range want {
		if change, _ := entry.(object)["change"].(object); change != nil && change["before"] == nil && entry.(object)["action_reason"] == "replace_by_triggers" {
			delete(entry.(object), "action_reason")
		}
	}
	for name, entry := range want {
		other, _ := got[name].(object)
		wanted, _ := entry.(object)["change"].(object)
		planned, _ := other["change"].(object)
		// Terraform drops some marks from a replacement, and in a destroy.
		for side, dropped := range map[string]bool{"after_sensitive": strings.Contains(actionsOf(other), " "), "before_sensitive": s.destroys()} {
			if dropped && wanted != nil && planned != nil && marksAll(planned[side], wanted[side]) {
				wanted[side] = planned[side]
			}
		}
	}
	if !s.destroys() {
		return
	}
	for name, entry := range got {
		delete(entry.(object), "previous_address")
		if _, both := want[name]; both && strings.HasPrefix(name, outputChange) {
			want[name], got[name] = want[name].(object)["actions"], entry.(object)["actions"]
		}
	}
	for name := range want {
		if _, stored := got[name]; !stored && strings.HasPrefix(name, outputChange) && !s.targets() {
			delete(want, name)
		}
	}
}

// marksAll reports whether one tree of sensitive flags hides all that another does.
func marksAll(more, fewer any) bool {
	if more == true {
		return true
	}
	switch tree := fewer.(type) {
	case object:
		other, _ := more.(object)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(tree)), func(key string) bool { return !marksAll(other[key], tree[key]) })
	case []any:
		other, _ := more.([]any)
		return slices.EqualFunc(other, tree, marksAll)
	}
	return fewer != true
}
