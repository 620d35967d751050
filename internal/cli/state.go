package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/render"
	"plumb/internal/state"
)

func (a *app) stateCommand() *cobra.Command {
	list := &cobra.Command{
		Use:     "list [options] [ADDRESS...]",
		Short:   "List the instances in the state, or those at some addresses",
		Example: "plumb state list\nplumb state list module.network\nplumb state list -id=vpc-0a1b2c3d",
	}
	id := list.Flags().String("id", "", "List only the instances whose id is `ID`")
	list.Run = a.runs(0, anyNumber, func(addresses []string) { a.stateList(addresses, *id) })
	show := &cobra.Command{
		Use:     "show [options] ADDRESS",
		Short:   "Show the attributes of one instance",
		Example: "plumb state show 'aws_instance.web[0]'",
		Run:     a.runs(1, 1, a.stateShow),
	}
	a.flags.addShowSensitive(show.Flags())
	pull := &cobra.Command{
		Use:     "pull [options]",
		Short:   "Print the state file",
		Example: "plumb state pull > copy.tfstate",
		Run:     a.runs(0, 0, a.statePull),
	}
	cmd := &cobra.Command{
		Use:     "state COMMAND [options]",
		Short:   "Read the state",
		Example: "plumb state list\nplumb state show aws_vpc.main",
		Run:     a.usage,
	}
	for _, sub := range []*cobra.Command{list, show, pull} {
		a.flags.addState(sub.Flags())
		a.flags.addVariables(sub.Flags())
		cmd.AddCommand(sub)
	}
	return cmd
}

const notInState = "Not in the state"

func missingFromState(s *state.State, address string) hcl.Diagnostics {
	known := func(yield func(string) bool) {
		for a := range s.Objects {
			if !yield(a.Instance.String()) {
				return
			}
		}
	}
	return diag.Error(nil, notInState, "The state has nothing at %s.%s \"plumb state list\" shows what it has.", address, diag.Suggest(address, known))
}

// storedState is peekState for a command that is pointless without a state.
func (a *app) storedState() (*state.State, bool) {
	a.dataOnly = true
	s, ok := a.peekState()
	return s, ok && (exists(s) || a.ok(diag.Error(nil, "No state",
		"Nothing has been applied in the workspace %q here. Choose another place with -chdir=DIR or -state=FILE.", a.workdir.workspace)))
}

func (a *app) stateList(addresses []string, id string) {
	var r addressReader
	targets := r.targets("the arguments", addresses)
	if !a.ok(r.diags) {
		return
	}
	s, ok := a.storedState()
	if !ok {
		return
	}
	instances := make([]addr.Instance, 0, len(s.Objects))
	for _, object := range s.Addresses() {
		instances = append(instances, object.Instance)
	}
	instances = slices.Compact(instances) // deposed objects share their instance's line
	for _, t := range targets {
		if !slices.ContainsFunc(instances, t.Contains) {
			a.ok(missingFromState(s, t.String()))
			return
		}
	}
	w := bufio.NewWriter(a.stdout)
	for _, i := range instances {
		selected := len(targets) == 0 || slices.ContainsFunc(targets, func(t addr.Target) bool { return t.Contains(i) })
		if selected && (id == "" || idOf(s.Objects[i.Current()]) == id) {
			fmt.Fprintln(w, render.Clean(i.String()))
		}
	}
	a.printed(w.Flush())
}

// idOf is empty for an object that is nil or has no string for an id.
func idOf(object *state.Object) string {
	if object == nil {
		return ""
	}
	attributes := struct{ ID string }{object.Flat["id"]}
	_ = json.Unmarshal(object.Attributes, &attributes)
	return attributes.ID
}

func (a *app) stateShow(operands []string) {
	i, ok := a.instance(operands[0])
	if !ok {
		return
	}
	s, ok := a.storedState()
	if !ok {
		return
	}
	only := state.New()
	for at, object := range s.Objects {
		if at.Instance == i {
			only.Objects[at] = object
		}
	}
	if len(only.Objects) == 0 {
		a.ok(missingFromState(s, i.String()))
	} else if schemas, ok := a.schemasOf(only); ok {
		a.printed(render.Objects(a.stdout, only, only.Addresses(), schemas, a.style))
	}
}

func (a *app) statePull([]string) {
	a.dataOnly = true
	if s, ok := a.peekState(); ok && exists(s) {
		text, err := state.Encode(s)
		if a.ok(diag.FromErr("Cannot encode the state", err)) {
			_, _ = a.stdout.Write(text)
		}
	}
}
