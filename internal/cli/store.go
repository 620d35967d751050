package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"plumb/internal/backend"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/render"
	"plumb/internal/state"
)

func (a *app) localStore() (*backend.Local, bool) {
	f := &a.flags
	store, err := backend.NewLocal(backend.LocalPaths{Workspace: a.workdir.workspace, State: f.state, StateOut: f.stateOut, Backup: f.backup})
	return store, a.ok(diag.FromErr("Invalid place for the state", err))
}

// openState locks and reads the state, and says what an earlier run left.
func (a *app) openState(operation string) bool {
	store, ok := a.localStore()
	if !ok {
		return false
	}
	session, err := backend.Open(a.ctx, store, backend.Options{
		Lock: a.flags.lock, LockTimeout: a.flags.lockTimeout, Operation: operation, Version: config.LanguageVersion,
		Waiting: func(*backend.LockedError) {
			fmt.Fprintf(a.stdout, "Another run holds the state's lock. Waiting up to %s for it...\n", a.flags.lockTimeout)
		},
	})
	if !a.ok(backend.Diagnostics(err)) {
		return false
	}
	a.mu.Lock()
	a.session, a.statePath = session, store.Place().Source
	a.mu.Unlock()
	return a.ok(session.Recovery().Diagnostics())
}

// peekState reads the state without its lock, for a command that changes nothing.
func (a *app) peekState() (*state.State, bool) {
	if a.flags.state == "" {
		if _, ok := a.localRoot(); !ok {
			return nil, false
		}
	}
	store, ok := a.localStore()
	if !ok {
		return nil, false
	}
	s, err := readStore(a.ctx, store)
	return s, a.ok(backend.Diagnostics(err))
}

func readStore(ctx context.Context, store backend.Store) (*state.State, error) {
	session, err := backend.Open(ctx, store, backend.Options{})
	if err != nil {
		return nil, err
	}
	return session.State(), session.Close()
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
func (a *app) closeState() hcl.Diagnostics {
	if a.session == nil {
		return nil
	}
	return a.storeFailure(a.session.Abort())
}

func (a *app) isStateFile(path string) bool {
	given, err := os.Stat(path)
	stored, errStored := os.Stat(a.statePath)
	return err == nil && errStored == nil && os.SameFile(given, stored)
}

// ReadRemoteState serves terraform_remote_state.
func ReadRemoteState(ctx context.Context, kind string, settings cty.Value, workspace string) (*state.State, error) {
	if kind != "local" {
		return nil, fmt.Errorf("the %q backend is not supported yet; only \"local\" is", kind)
	}
	paths := backend.LocalPaths{Workspace: workspace}
	for name, v := range settings.Elements() {
		text, err := convert.Convert(v, cty.String)
		switch {
		case v.IsNull():
		case name.AsString() != "path":
			return nil, fmt.Errorf("the local backend's argument %q is not supported; only path is", name.AsString())
		case err != nil:
			return nil, errors.New("path must be a string")
		case workspace == backend.DefaultWorkspace: // As in the peers, other workspaces keep their usual place.
			paths.State = text.AsString()
		}
	}
	store, err := backend.NewLocal(paths)
	if err != nil {
		return nil, err
	}
	return readStore(ctx, store)
}
