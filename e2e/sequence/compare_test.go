package sequence

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type object = map[string]any

// stateJSON is what the comparison reads of a state file.
type stateJSON struct {
	Outputs   object
	Resources []struct {
		Module, Mode, Type, Name, Provider string
		Instances                          []json.RawMessage
	}
}

const (
	theCalls     = "the set of calls"
	outputChange = "change of output "
	outputValue  = "value of output "
	stateOf      = "state of "
)

// mismatch is the first way in which two outcomes differ.
type mismatch struct {
	name, text string
	want, got  object // the two entries, if they are objects
}

// onlyIn reports whether the entries differ in that field and no other.
func (m mismatch) onlyIn(field string) bool {
	want, got := maps.Clone(m.want), maps.Clone(m.got)
	delete(want, field)
	delete(got, field)
	return m.want != nil && cmp.Equal(want, got)
}

func differs(want, got any, field string) bool {
	a, _ := want.(object)
	b, _ := got.(object)
	return !cmp.Equal(a[field], b[field])
}

// difference has an empty text if the outcomes agree.
func difference(t *testing.T, s step, want, got outcome) mismatch {
	if want.Planned != got.Planned {
		return success("plan", want.Planned, want, got)
	}
	wanted, planned := planEntries(t, want.Plan), planEntries(t, got.Plan)
	evenOut(s, wanted, planned)
	if d := firstDifference(wanted, planned); d.text != "" {
		return d
	}
	if want.Applied != got.Applied {
		return success("apply", want.Applied, want, got)
	}
	if d := firstDifference(cloudEntries(want), cloudEntries(got)); d.text != "" {
		return d
	}
	wantedState, state := stateEntries(t, want.State), stateEntries(t, got.State)
	evenOutState(s, wantedState, state)
	return firstDifference(wantedState, state)
}

func success(command string, wanted bool, want, got outcome) mismatch {
	if wanted {
		return mismatch{text: fmt.Sprintf("%s fails, but not in Terraform:\n%s", command, got.Errors)}
	}
	return mismatch{text: fmt.Sprintf("%s succeeds, but not in Terraform:\n%s", command, want.Errors)}
}

func firstDifference(want, got object) mismatch {
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if d := cmp.Diff(want[name], got[name]); d != "" {
			m := mismatch{name: name, text: fmt.Sprintf("%s differs (-terraform +plumb):\n%s", name, d)}
			m.want, _ = want[name].(object)
			m.got, _ = got[name].(object)
			return m
		}
	}
	return mismatch{}
}

func planEntries(t *testing.T, plan planJSON) object {
	entries := object{}
	for _, raw := range plan.Resources {
		entry := decode[object](t, raw)
		change, _ := entry["change"].(object)
		sortPaths(change["replace_paths"])
		entries[fmt.Sprintf("change of %s%s", entry["address"], deposedName(entry, change["before"]))] = entry
	}
	for name, raw := range plan.Outputs {
		entries[outputChange+name] = decode[object](t, raw)
	}
	return entries
}

func stateEntries(t *testing.T, data []byte) object {
	entries, state := object{}, decode[stateJSON](t, data)
	for _, r := range state.Resources {
		for _, raw := range r.Instances {
			entry := decode[object](t, raw)
			entry["provider"] = r.Provider
			delete(entry, "plumb_arguments")
			sortPaths(entry["sensitive_attributes"])
			address := strings.TrimPrefix(fmt.Sprintf("%s.%s.%s.%s", r.Module, r.Mode, r.Type, r.Name), ".")
			if key, ok := entry["index_key"]; ok {
				address += fmt.Sprintf("[%s]", encode(t, key))
			}
			entries[stateOf+address+deposedName(entry, entry["attributes"])] = entry
		}
	}
	for name, value := range state.Outputs {
		// A refresh stores null for an output that it cannot know, of whatever type it can tell.
		if value.(object)["value"] == nil {
			delete(value.(object), "type")
		}
		entries[outputValue+name] = value
	}
	return entries
}

func cloudEntries(o outcome) object {
	var calls []string
	for _, c := range o.Calls {
		if c.Phase != "start" {
			calls = append(calls, c.String())
		}
	}
	slices.Sort(calls)
	return object{theCalls: strings.Join(calls, "\n"), "the set of objects": strings.Join(o.Objects, "\n")}
}

// deposedName takes the random key out of a deposed entry, and names it by its id.
func deposedName(entry object, attributes any) string {
	if entry["deposed"] == nil {
		return ""
	}
	entry["deposed"] = true
	values, _ := attributes.(object)
	return fmt.Sprintf(" (deposed %s)", values["id"])
}

// sortPaths orders a list of paths, whose order means nothing.
func sortPaths(paths any) {
	list, _ := paths.([]any)
	slices.SortFunc(list, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}
