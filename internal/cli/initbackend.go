package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"plumb/internal/addr"
	"plumb/internal/backend"
	"plumb/internal/backend/setup"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/render"
	"plumb/internal/state"
)

// backendFlags are init's options about the backend.
type backendFlags struct {
	enabled                         bool
	settings                        []string
	reconfigure, migrate, forceCopy bool
}

func (f *backendFlags) add(set *pflag.FlagSet) {
	set.BoolVar(&f.enabled, "backend", true, "Leave the backend and the state alone, as when only validating")
	set.BoolVar(&f.enabled, "cloud", true, "The same as -backend=false")
	set.StringArrayVar(&f.settings, "backend-config", nil, "Add to the backend block a `SETTING`, as NAME=VALUE, or a file of them; repeatable")
	set.BoolVar(&f.reconfigure, "reconfigure", false, "Use the backend as it is, and forget the one in use so far")
	set.BoolVar(&f.migrate, "migrate-state", false, "Copy every workspace from the backend in use so far")
	set.BoolVar(&f.forceCopy, "force-copy", false, "Like -migrate-state, and answer yes to every question, even to overwriting a state")
	addIgnoreRemoteVersion(set)
}

// initBackend sets the directory up for its backend, and returns the selected
// workspace's state. The record changes only once the states are in place.
func (a *app) initBackend(root *config.Module, f backendFlags) (*state.State, bool) {
	if a.sandbox != nil {
		return a.peekState()
	}
	if f.reconfigure && f.migrate {
		return nil, a.ok(diag.Error(nil, "Conflicting options", "-reconfigure leaves the state where it is, and -migrate-state copies it. Give one of them."))
	}
	declared, ok := a.declaredBackend(root)
	if !ok {
		return nil, false
	}
	var record *setup.Record
	if !f.reconfigure {
		recorded, diags := setup.ReadRecord(a.workdir.data)
		if record = recorded; !a.ok(diags) {
			return nil, false
		}
	}
	wanted, ok := a.wantedBackend(declared, record, f.settings)
	if !ok {
		return nil, false
	}
	if declared != nil || !wanted.Equal(record.InUse()) {
		a.stage("initializing_backend_message", "Initializing the backend...")
	}
	if a.chosen, ok = a.connectAsking(wanted, blockRange(root)); !ok {
		return nil, false
	}
	moving := !a.chosen.settings.Equal(record.InUse())
	if moving && record != nil && !f.migrate && !f.forceCopy {
		return nil, a.ok(record.Refusal(declared, blockRange(root)))
	}
	save := func() bool {
		a.chosen.recordedFor = declared
		return a.recordBackend(root)
	}
	switch {
	case moving:
		if ok = a.migrate(record, f.forceCopy, save); ok {
			fmt.Fprintf(a.stdout, "Successfully configured the backend %q!\n\n", wanted.Kind())
		}
	case f.reconfigure || !record.IsFor(declared):
		ok = save()
	}
	if !ok || declared != nil && !a.checkSelected() {
		return nil, false
	}
	return a.peekState()
}

// recordBackend writes the record for the peer that can use the directory as it is.
func (a *app) recordBackend(root *config.Module) bool {
	peer := setup.Terraform
	locked, _ := a.workdir.installed.Locked() // whose faults the installer reports
	for p := range locked {
		if strings.HasPrefix(a.workdir.installed.Spell(p), addr.OpenTofuHost+"/") {
			peer = setup.OpenTofu
		}
	}
	if at := blockRange(root); at != nil && filepath.Ext(strings.TrimSuffix(at.Filename, ".json")) == ".tofu" {
		peer = setup.OpenTofu
	}
	return a.ok(diag.FromErr("Cannot record the backend", setup.WriteRecord(a.workdir.data, a.chosen.recordedFor, a.chosen.settings, peer)))
}

// recordBackendAgain follows the installation of providers, which in a new
// directory decides between the peers.
func (a *app) recordBackendAgain(root *config.Module) bool {
	return a.chosen == nil || a.chosen.recordedFor == nil || a.recordBackend(root)
}

// wantedBackend keeps what -backend-config gave an earlier init, as the peers
// do, unless it is given again or the block has changed.
func (a *app) wantedBackend(declared *setup.Settings, record *setup.Record, options []string) (setup.Settings, bool) {
	switch {
	case declared == nil && len(options) > 0:
		a.ok(diag.Warning(nil, "No backend block", "-backend-config adds to a backend block, and the root module has none. The state is kept in the default local files."))
		fallthrough
	case declared == nil:
		return setup.Default(), true
	case len(options) == 0 && record.IsFor(declared):
		return record.Settings, true
	}
	wanted, diags := declared.With(options, a.evaluator(backendSubject))
	return wanted, a.ok(diags)
}

// checkSelected makes sure of the selected workspace. As in the peers, one that
// TF_WORKSPACE names is created.
func (a *app) checkSelected() bool {
	name := a.workdir.workspace
	if name == backend.DefaultWorkspace {
		return true
	}
	switch names, ok := a.workspaces(); {
	case !ok || slices.Contains(names, name):
		return ok
	case os.Getenv("TF_WORKSPACE") == "":
		return a.ok(noSuchWorkspace(name, names))
	case !a.createWorkspace(name, state.New()):
		return false
	}
	fmt.Fprintf(a.stdout, "Created the workspace %q, which TF_WORKSPACE names.\n\n", name)
	return true
}

// migrate brings the states to the chosen backend, and then calls save.
func (a *app) migrate(record *setup.Record, force bool, save func() bool) bool {
	old, ok := a.connect(record.InUse(), nil)
	if !ok {
		return false
	}
	m := setup.Migration{From: old.Backend, To: a.chosen.Backend, Open: func(store backend.Store, locked bool) (*backend.Session, error) {
		if locked {
			return a.open(store, "migration")
		}
		return a.open(store, "")
	}}
	if record == nil {
		// A new directory has nothing to bring, but its settings must work.
		if found, err := m.AnyState(a.ctx); !found {
			return a.ok(backend.Diagnostics(err)) && a.reachable() && save()
		}
	}
	transfers, diags := m.Survey(a.ctx)
	if ok = a.ok(diags); ok && !force {
		transfers, ok = a.approvedTransfers(transfers)
	}
	if !ok || !a.copyStates(m, transfers) || !save() {
		return false
	}
	for _, t := range transfers {
		if record == nil && !a.ok(backend.Diagnostics(m.Retire(t))) {
			return false
		}
	}
	return true
}

func (a *app) reachable() bool {
	store, ok := a.storeOf(a.chosen, backend.DefaultWorkspace)
	if !ok {
		return false
	}
	_, err := stateOf(a.open(store, ""))
	return a.ok(backend.Diagnostics(err))
}

func (a *app) copyStates(m setup.Migration, transfers []setup.Transfer) bool {
	for _, t := range transfers {
		if a.interrupted() {
			return false
		}
		backup, err := m.Copy(t)
		if !a.ok(a.storeFailure(err)) {
			a.say("The migration stopped at the workspace %q. This directory still uses the old backend, which has every state.", t.Workspace)
			return false
		}
		if t.Outcome != setup.Present {
			fmt.Fprintln(a.stdout, render.Clean(fmt.Sprintf("- Copied the workspace %q to %s", t.Workspace, t.To.Name)))
		}
		if backup != "" {
			fmt.Fprintln(a.stdout, render.Clean("  The state that was there is kept in "+backup))
		}
	}
	return true
}

// approvedTransfers asks once about all that overwrite nothing, and about each that does.
func (a *app) approvedTransfers(transfers []setup.Transfer) (approved []setup.Transfer, ok bool) {
	var filling []string
	for _, t := range transfers {
		if t.Outcome == setup.Fills {
			filling = append(filling, fmt.Sprintf("- %s: %d objects, to %s", t.Workspace, t.From.Objects, t.To.Name))
		}
	}
	fill := true
	if len(filling) > 0 {
		if fill, ok = a.yesOrNo("Do you want to copy existing state to the new backend?",
			"The new backend has nothing in these workspaces:\n"+strings.Join(filling, "\n")+
				"\nAnswer 'yes' to copy them, or 'no' to start there with empty states."); !ok {
			return nil, false
		}
	}
	for _, t := range transfers {
		yes := t.Outcome == setup.Present || fill
		if t.Outcome == setup.Overwrites {
			if yes, ok = a.yesOrNo(fmt.Sprintf("Do you want to overwrite the state of the workspace %q in the new backend?", t.Workspace),
				fmt.Sprintf("Old: %s\nNew: %s\nAnswer 'yes' to replace the new backend's state with the old one, or 'no' to keep it.", t.From, t.To)); !ok {
				return nil, false
			}
		}
		if yes {
			approved = append(approved, t)
		}
	}
	return approved, true
}

func (a *app) yesOrNo(question, explanation string) (yes, ok bool) {
	text, ok := a.askApproval(render.Clean(question), render.CleanLines(explanation),
		fmt.Sprintf("The question was: %s\n\n%s\n\nNothing was copied. -force-copy answers yes to every question.", question, explanation))
	if ok && text != "yes" && text != "no" {
		ok = a.ok(diag.Error(nil, "Cancelled", "The answer was neither yes nor no, so nothing was changed."))
	}
	return text == "yes", !a.interrupted() && ok
}
