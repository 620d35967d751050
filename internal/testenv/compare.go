package testenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"plumb/internal/addr"
)

// object is a JSON object of a shape that only its provider knows.
type object = map[string]any

// SamePlan compares the resource and output changes of two plans, as printed
// by show -json, up to generated ids. The error describes the differences.
func SamePlan(want, got string) error { return same(planEntries, want, got) }

// SameState compares the objects and outputs of two states, as printed by
// show -json, up to generated ids. The error describes the differences.
func SameState(want, got string) error { return same(stateEntries, want, got) }

func same(read func(string) (object, error), want, got string) error {
	a, errA := read(want)
	b, errB := read(got)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	// OpenTofu keeps no resource identities.
	if tofu := `"provider_name":"` + addr.OpenTofuHost; strings.Contains(want, tofu) || strings.Contains(got, tofu) {
		dropIdentities(a)
		dropIdentities(b)
	}
	const shown = 5
	all := maps.Clone(a)
	maps.Copy(all, b)
	var report strings.Builder
	count := 0
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if cmp.Equal(a[name], b[name]) {
			continue
		}
		if count++; count <= shown {
			fmt.Fprintf(&report, "%s:\n%s", name, cmp.Diff(a[name], b[name]))
		}
	}
	if count > 0 {
		return fmt.Errorf("%d of %d entries differ (-want +got):\n%s", count, len(all), &report)
	}
	return nil
}

func dropIdentities(entries object) {
	for _, entry := range entries {
		resource, _ := entry.(object)
		change, _ := resource["change"].(object)
		delete(resource, "identity")
		delete(resource, "identity_schema_version")
		delete(change, "before_identity")
		delete(change, "after_identity")
	}
}

func planEntries(text string) (object, error) {
	var plan struct {
		Resources []object `json:"resource_changes"`
		Outputs   object   `json:"output_changes"`
	}
	if err := decode(text, &plan); err != nil {
		return nil, err
	}
	ids := generated{}
	for _, r := range plan.Resources {
		change, _ := r["change"].(object)
		ids.learn(r, change["before"])
	}
	return ids.entries(plan.Resources, plan.Outputs), nil
}

type stateModule struct {
	Resources []object      `json:"resources"`
	Children  []stateModule `json:"child_modules"`
}

func (m stateModule) all() []object {
	for _, child := range m.Children {
		m.Resources = append(m.Resources, child.all()...)
	}
	return m.Resources
}

func stateEntries(text string) (object, error) {
	var state struct {
		Values struct {
			Outputs object      `json:"outputs"`
			Root    stateModule `json:"root_module"`
		} `json:"values"`
	}
	if err := decode(text, &state); err != nil {
		return nil, err
	}
	resources, ids := state.Values.Root.all(), generated{}
	for _, r := range resources {
		ids.learn(r, r["values"])
	}
	return ids.entries(resources, state.Values.Outputs), nil
}

// decode refuses other JSON, such as a state file, which would otherwise
// compare as empty.
func decode(text string, into any) error {
	var head struct {
		Version string `json:"format_version"`
	}
	if err := json.Unmarshal([]byte(text), &head); err != nil || head.Version == "" {
		return fmt.Errorf("not the output of show -json: %.80q", text)
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	return d.Decode(into)
}
