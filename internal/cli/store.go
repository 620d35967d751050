package cli

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/backend"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/encryption"
	"plumb/internal/render"
	"plumb/internal/state"
)

// open is where every session begins. Without an operation it only reads, and
// the caller closes it; otherwise it is locked as the flags say, until the run ends.
func (a *app) open(store backend.Store, operation string) (*backend.Session, error) {
	session, err := a.openSealed(store, backend.Options{
		Lock: operation != "" && a.flags.lock, LockTimeout: a.flags.lockTimeout, Operation: operation,
		Version: config.LanguageVersion, DataDir: a.workdir.data, RescueDir: a.own(""),
		Waiting: func(*backend.LockedError) {
			fmt.Fprintf(a.stdout, "Another run holds the state's lock. Waiting up to %s for it...\n", a.flags.lockTimeout)
		},
	})
	if err != nil || operation == "" {
		return session, err
	}
	a.mu.Lock()
	a.sessions = append(a.sessions, session)
	a.mu.Unlock()
	a.ok(session.Recovery().Diagnostics())
	return session, nil
}

// lock is open for a command that stops if it fails.
func (a *app) lock(store backend.Store, operation string) (*backend.Session, bool) {
	session, err := a.open(store, operation)
	return session, a.ok(backend.Diagnostics(err))
}

// storeOf finds a workspace's store.
func (a *app) storeOf(b backend.Backend, workspace string) (backend.Store, bool) {
	store, err := b.Store(workspace)
	if errors.Is(err, backend.ErrNoWorkspaces) && workspace == a.workdir.workspace {
		err = fmt.Errorf(`%w, and %q is selected. Unset TF_WORKSPACE, or run "plumb workspace select default"`, err, workspace)
	}
	return store, a.ok(diag.FromErr("Invalid place for the state", err))
}

// selectedStore is the selected workspace's, as -state, -state-out and -backup change it.
func (a *app) selectedStore(b backend.Backend) (backend.Store, bool) {
	f := &a.flags
	if local, ok := b.(backend.Directory); ok {
		local.State, local.StateOut, local.Backup = f.state, f.stateOut, f.backup
		return a.storeOf(local, a.workdir.workspace)
	}
	if f.state != "" || f.stateOut != "" {
		return nil, a.ok(diag.Error(nil, "Conflicting options",
			"-state and -state-out name local files, and this directory keeps its state in the %q backend. Leave them out.", a.chosen.settings.Kind()))
	}
	store, ok := a.storeOf(b, a.workdir.workspace)
	if ok && f.backup != "" && f.backup != backend.NoBackup {
		store = backend.BackedUp(store, f.backup)
	}
	return store, ok
}

// openState locks and reads the selected workspace's state.
func (a *app) openState(operation string) bool {
	b, ok := a.backend()
	if !ok {
		return false
	}
	store, ok := a.selectedStore(b)
	if !ok {
		return false
	}
	a.statePath = store.Place().Source
	a.session, ok = a.lock(store, operation)
	return ok
}

// backendOrFile lets -state stand in for the backend, and for the configuration.
func (a *app) backendOrFile() (backend.Backend, bool) {
	if a.flags.state != "" {
		return backend.Directory{State: a.flags.state}, true
	}
	return a.backend()
}

func (a *app) storeOrFile() (backend.Store, bool) {
	b, ok := a.backendOrFile()
	if !ok {
		return nil, false
	}
	return a.storeOf(b, a.workdir.workspace)
}

// peekListing is peekState for the addresses and outputs alone.
func (a *app) peekListing() (state.Listing, bool) {
	store, ok := a.storeOrFile()
	if !ok {
		return state.Listing{}, false
	}
	options := backend.Options{DataDir: a.workdir.data}
	if sealer, diags := a.sealer((*encryption.Config).State); diags.HasErrors() {
		return state.Listing{}, a.ok(diags)
	} else if sealer != nil {
		options.Sealer = sealer
	}
	listing, err := backend.List(a.ctx, store, options)
	return listing, a.ok(backend.Diagnostics(err))
}

// peekState reads the state without its lock, for a command that changes nothing.
func (a *app) peekState() (*state.State, bool) {
	store, ok := a.storeOrFile()
	if !ok {
		return nil, false
	}
	s, err := stateOf(a.open(store, ""))
	return s, a.ok(backend.Diagnostics(err))
}

func stateOf(session *backend.Session, err error) (*state.State, error) {
	if err != nil {
		return nil, err
	}
	return session.State(), session.Close()
}

// decodeState reads a state file that the user names, which is in no store.
func (a *app) decodeState(name string, data []byte) (*state.State, bool) {
	data, diags := a.unsealState(name, data)
	if !a.ok(diags) {
		return nil, false
	}
	s, err := state.Decode(data)
	if fault, ok := errors.AsType[*state.Error](err); ok {
		return nil, a.ok(fault.Diagnostics(name))
	}
	return s, true
}

func (a *app) saveState(s *state.State) bool { return a.ok(a.storeFailure(a.session.Commit(s))) }

// storeFailure words err. A state that no file would take is printed, secrets
// and all, since it is the only record of its objects.
func (a *app) storeFailure(err error) hcl.Diagnostics {
	if unsaved, ok := errors.AsType[*backend.UnsavedError](err); ok && unsaved.State != nil {
		fmt.Fprintf(a.stderr, "\n%s\n", render.CleanLines(string(unsaved.State)))
	}
	return backend.Diagnostics(err)
}

// closeState unlocks. An apply that has not been committed is stored as far as it got.
func (a *app) closeState() (diags hcl.Diagnostics) {
	for _, session := range a.sessions {
		diags = append(diags, a.storeFailure(session.Abort())...)
	}
	return diags
}

func (a *app) isStateFile(path string) bool { return backend.SameFile(path, a.statePath) }
