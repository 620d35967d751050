package cli

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"plumb/internal/addr"
	"plumb/internal/backend"
	"plumb/internal/diag"
	"plumb/internal/render"
	"plumb/internal/state"
)

func (a *app) workspaceCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list [options]", Short: "List the workspaces, with a star at the selected one",
		Example: "plumb workspace list", Run: a.runs(0, 0, a.workspaceList),
	}
	show := &cobra.Command{
		Use: "show [options]", Short: "Print the selected workspace's name", Example: "plumb workspace show",
		Run: a.runs(0, 0, func([]string) { fmt.Fprintln(a.stdout, a.workdir.workspace) }),
	}
	create := &cobra.Command{
		Use: "new [options] NAME", Short: "Create a workspace, and select it",
		Example: "plumb workspace new staging\nplumb workspace new -state=old.tfstate legacy",
	}
	seed := create.Flags().String("state", "", "Start with a copy of the state in `FILE`")
	create.Run = a.runs(1, 1, func(names []string) { a.workspaceNew(names[0], *seed) })
	choose := &cobra.Command{
		Use: "select [options] NAME", Short: "Select a workspace",
		Example: "plumb workspace select default\nplumb workspace select -or-create staging",
	}
	orCreate := choose.Flags().Bool("or-create", false, "Create the workspace if it does not exist")
	choose.Run = a.runs(1, 1, func(names []string) { a.workspaceSelect(names[0], *orCreate) })
	remove := &cobra.Command{Use: "delete [options] NAME", Short: "Delete a workspace and its state", Example: "plumb workspace delete staging"}
	force := remove.Flags().Bool("force", false, "Delete it even if it has objects, which then go unmanaged")
	remove.Run = a.runs(1, 1, func(names []string) { a.workspaceDelete(names[0], *force) })
	cmd := &cobra.Command{
		Use: "workspace COMMAND [options]", Aliases: []string{"env"}, Short: "Keep several states for one configuration",
		Example: "plumb workspace new staging\nplumb workspace list", Run: a.usage,
	}
	for _, sub := range []*cobra.Command{create, choose, remove} {
		a.flags.addLock(sub.Flags())
	}
	for _, sub := range []*cobra.Command{list, show, create, choose, remove} {
		a.flags.addVariables(sub.Flags())
		cmd.AddCommand(sub)
	}
	return cmd
}

func (a *app) workspaces() ([]string, bool) {
	b, ok := a.backend()
	if !ok {
		return nil, false
	}
	names, err := b.Workspaces(a.ctx)
	return names, a.ok(diag.FromErr("Cannot list the workspaces", err))
}

func noSuchWorkspace(name string, names []string) hcl.Diagnostics {
	return diag.Error(nil, "No such workspace", "The backend has no workspace %q.%s \"plumb workspace list\" shows those that it has, and \"plumb workspace new\" creates one.",
		name, diag.Suggest(name, slices.Values(names)))
}

func (a *app) workspaceList([]string) {
	a.dataOnly = true
	names, ok := a.workspaces()
	if !ok {
		return
	}
	for _, name := range names {
		star := " "
		if name == a.workdir.workspace {
			star = "*"
		}
		fmt.Fprintln(a.stdout, star, render.Clean(name))
	}
	fmt.Fprintln(a.stdout)
}

// maySelect refuses a choice that TF_WORKSPACE would override.
func (a *app) maySelect(name string) bool {
	forced := os.Getenv("TF_WORKSPACE")
	return a.ok(diag.FromErr("Invalid workspace name", backend.CheckWorkspace(name))) &&
		(forced == "" || forced == name || a.ok(diag.Error(nil, "Workspace is set by the environment", "TF_WORKSPACE selects %q. Unset it to choose another.", forced)))
}

func (a *app) saveSelection(name string) bool {
	err := os.MkdirAll(a.workdir.data, 0o755)
	if err == nil {
		err = maybe.WriteFile(selectionPath(a.workdir.data), []byte(name), 0o644)
	}
	return a.ok(diag.FromErr("Cannot record the selected workspace", err))
}

func (a *app) workspaceSelect(name string, orCreate bool) {
	if !a.maySelect(name) {
		return
	}
	switch names, ok := a.workspaces(); {
	case !ok:
	case slices.Contains(names, name):
		if a.saveSelection(name) {
			fmt.Fprintf(a.stdout, "Switched to workspace %q.\n", name)
		}
	case orCreate:
		a.createAndSelect(name, state.New())
	default:
		a.ok(noSuchWorkspace(name, names))
	}
}

func workspaceExists(name string) hcl.Diagnostics {
	return diag.Error(nil, "Workspace already exists", "There is a workspace %q. \"plumb workspace select -or-create\" takes one whether or not it exists.", name)
}

func (a *app) workspaceNew(name, seed string) {
	first, ok := state.New(), a.maySelect(name)
	if ok && seed != "" {
		first, ok = a.readStateFile(seed)
	}
	if !ok {
		return
	}
	switch names, ok := a.workspaces(); {
	case !ok:
	case slices.Contains(names, name):
		a.ok(workspaceExists(name))
	default:
		a.createAndSelect(name, first)
	}
}

func (a *app) lockWorkspace(name, operation string) (*backend.Session, bool) {
	store, ok := a.storeOf(a.chosen, name)
	if !ok {
		return nil, false
	}
	return a.lock(store, operation)
}

func (a *app) createWorkspace(name string, first *state.State) bool {
	session, ok := a.lockWorkspace(name, "workspace-new")
	switch {
	case !ok:
		return false
	case session.State().Exists(): // another run has just made it
		ok = first.Empty() || a.ok(workspaceExists(name))
	default:
		first.Lineage = "" // as in the peers, a copy starts a lineage of its own
		ok = a.ok(backend.Diagnostics(session.Adopt(first)))
	}
	return a.ok(backend.Diagnostics(session.Close())) && ok
}

func (a *app) createAndSelect(name string, first *state.State) {
	if a.createWorkspace(name, first) && a.saveSelection(name) {
		fmt.Fprintf(a.stdout, "Created and switched to workspace %q!\n", name)
	}
}

func (a *app) workspaceDelete(name string, force bool) {
	const refused = "Cannot delete the workspace"
	switch names, ok := a.workspaces(); {
	case !ok:
		return
	case !slices.Contains(names, name):
		a.ok(noSuchWorkspace(name, names))
		return
	case name == backend.DefaultWorkspace:
		a.ok(diag.Error(nil, refused, "The default workspace always exists."))
		return
	case name == a.workdir.workspace:
		a.ok(diag.Error(nil, refused, "%q is selected. Select another first.", name))
		return
	}
	session, ok := a.lockWorkspace(name, "workspace-delete")
	if !ok {
		return
	}
	tracked := trackedBy(session)
	if len(tracked) > 0 && !force {
		a.ok(diag.Error(nil, "Workspace is not empty", "%q tracks %d object(s), such as %s. Destroy them first, or leave them unmanaged with -force.", name, len(tracked), tracked[0]))
		return
	}
	if runtime.GOOS == "windows" && !a.ok(backend.Diagnostics(session.Close())) { // which removes no open file
		return
	}
	if a.interrupted() || !a.ok(diag.FromErr(refused, a.chosen.Delete(a.ctx, name))) {
		return
	}
	fmt.Fprintf(a.stdout, "Deleted workspace %q!\n", name)
	if len(tracked) > 0 {
		a.ok(diag.Warning(nil, "Workspace was not empty", "%d object(s), such as %s, may still exist, and are in no state now.", len(tracked), tracked[0]))
	}
}

// trackedBy lists the real objects of which a state or its journal knows.
func trackedBy(session *backend.Session) []addr.Object {
	objects := slices.DeleteFunc(session.State().Addresses(), func(at addr.Object) bool { return at.Resource.Mode != addr.Managed })
	recovery := session.Recovery()
	for _, put := range recovery.Unclaimed {
		objects = append(objects, put.Addr)
	}
	for _, instance := range recovery.InFlight {
		objects = append(objects, instance.Current())
	}
	return objects
}
