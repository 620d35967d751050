package backend

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/kballard/go-shellquote"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/state"
)

// explained is an error that knows its diagnostic.
type explained interface {
	error
	diagnostics() hcl.Diagnostics
}

// Diagnostics words an error of this package; nil gives none. A diagnostic's
// place may be in the state file, whose lines must not be printed.
func Diagnostics(err error) hcl.Diagnostics {
	if e, ok := errors.AsType[explained](err); ok {
		return e.diagnostics()
	}
	return diag.FromErr("Cannot use the state", err)
}

type plainError struct{ summary, detail string }

func failure(summary, detail string, args ...any) error {
	return &plainError{summary, fmt.Sprintf(detail, args...)}
}

// explain keeps the words of an error that has its own.
func explain(summary string, err error) error {
	if e, ok := errors.AsType[explained](err); ok {
		return e
	}
	return failure(summary, "%s.", err)
}

// Explained is for a store's error that needs its own summary, and more than a sentence.
func Explained(summary, detail string) error { return &plainError{summary, detail} }

// Diagnosed carries diagnostics to Diagnostics, through callers that pass errors.
type Diagnosed hcl.Diagnostics

func (d Diagnosed) Error() string                { return hcl.Diagnostics(d).Error() }
func (d Diagnosed) diagnostics() hcl.Diagnostics { return hcl.Diagnostics(d) }

func (e *plainError) Error() string { return e.summary + ": " + e.detail }

func (e *plainError) diagnostics() hcl.Diagnostics { return diag.Error(nil, e.summary, "%s", e.detail) }

// LockedError says that another run holds the lock.
type LockedError struct {
	Path string
	// Holder is zero if that run did not say who it is.
	Holder LockInfo
	// Workspace is set if the lock can outlive its run, and be ended by force.
	Workspace string
}

func (e *LockedError) Error() string {
	h, text := e.Holder, e.Path+" is locked by another run"
	if h.ID == "" {
		return text
	}
	if h.Who != "" {
		text = fmt.Sprintf("%s is locked by %q", e.Path, h.Who)
	}
	if !h.Created.IsZero() {
		text += " since " + h.Created.UTC().Format(time.RFC3339)
	}
	if h.Operation == "" {
		return fmt.Sprintf("%s (lock ID %q)", text, h.ID)
	}
	return fmt.Sprintf("%s, for %q (version %q, lock ID %q)", text, h.Operation, h.Version, h.ID)
}

func (e *LockedError) diagnostics() hcl.Diagnostics {
	force := ""
	if e.Workspace != "" && e.Holder.ID != "" {
		force = " If you are sure that it is no longer running, " + ForceUnlockHint(e.Workspace, e.Holder.ID)
	}
	return diag.Error(nil, "State is locked", "%s.\n\nThe lock ends when that run does. "+
		"Try again then, or wait for it with -lock-timeout=5m.%s", e, force)
}

// ForceUnlockHint ends a sentence with the command that ends a lock.
func ForceUnlockHint(workspace, id string) string {
	command := []string{"plumb", "force-unlock", id}
	if strings.HasPrefix(id, "-") {
		command = slices.Insert(command, 2, "--")
	}
	return fmt.Sprintf("end the lock with this, in the workspace %q:\n\n  %s", workspace, shellquote.Join(command...))
}

func lockFailure(err error) error {
	if _, ok := errors.AsType[*LockedError](err); ok {
		return err
	}
	return failure("Cannot lock the state", "%s. If no other run can be using the state, -lock=false does without the lock.", err)
}

// UnreadableError says that the store holds no usable state.
type UnreadableError struct {
	Name  string
	Cause *state.Error
}

func (e *UnreadableError) Error() string { return e.Name + ": " + e.Cause.Error() }

func (e *UnreadableError) diagnostics() hcl.Diagnostics { return e.Cause.Diagnostics(e.Name) }

// UnsavedError says that the final state could not be stored.
type UnsavedError struct {
	Destination string
	Cause       error
	// Copy names the file that has the state instead, if one could be written.
	Copy string
	// State is set if none could. The caller prints it, as the last resort.
	State []byte

	remote bool
}

func (e *UnsavedError) Error() string {
	return fmt.Sprintf("%s could not be written: %s", e.Destination, e.Cause)
}

func (e *UnsavedError) Unwrap() error { return e.Cause }

func (e *UnsavedError) diagnostics() hcl.Diagnostics {
	next := "The journal has the changes that were reported as complete. Correct this, then apply again."
	switch {
	case e.remote && e.Copy != "":
		next = fmt.Sprintf("The whole state is in %s. Correct this, then store it before any other run, or objects may be "+
			"created twice. If another run has written the state meanwhile, compare the two first.\n\n  plumb state push %[1]s", e.Copy)
	case e.remote && e.State != nil:
		next = "No copy could be written either, so the whole state is printed, secrets included. Save it in a file, " +
			"correct this, and store it with `plumb state push FILE` before any other run, or objects may be created twice."
	case e.Copy != "":
		next = fmt.Sprintf("The whole state is in %s. Correct this, then copy that file over %s before any other run, "+
			"or objects may be created twice.", e.Copy, e.Destination)
	case e.State != nil:
		next = fmt.Sprintf("No copy could be written either, so the whole state is printed, secrets included. "+
			"Correct this, then save it as %s before any other run, or objects may be created twice.", e.Destination)
	}
	return diag.Error(nil, "Cannot save the state", "%s.\n\n%s", e, next)
}

// Diagnostics warns of the recovered changes and of the creates in flight. It is
// for commands that lock: others may be looking at an apply that still runs.
// Unclaimed objects are left to Session.Check.
func (r Recovery) Diagnostics() (diags hcl.Diagnostics) {
	if r.Folded > 0 {
		diags = diag.Warning(nil, "Recovered an interrupted apply",
			"%s has changes to %d object(s) that the state file lacks. Plumb uses them, and the next apply stores them. "+
				"Until then Terraform and OpenTofu do not see them.", r.Journal, r.Folded)
	}
	if len(r.InFlight) == 0 {
		return diags
	}
	var list strings.Builder
	for _, instance := range r.InFlight {
		fmt.Fprintf(&list, "\n  %s", instance)
	}
	ending := "This warning ends when an apply creates or imports them."
	if r.Folded == 0 && len(r.Unclaimed) == 0 {
		ending += fmt.Sprintf(" To end it sooner, delete %s, which holds nothing else.", r.Journal)
	}
	return append(diags, diag.Warning(nil, "Creates were interrupted",
		"An earlier apply began to create these, and no outcome is on record:\n%s\n\n"+
			"They may exist without being in the state. Look for them, and import or delete any that you find. %s", &list, ending)...)
}

// importBlocks offers each object its own address, or a new one if that is taken.
func importBlocks(missing []state.Put, s *state.State) string {
	var text strings.Builder
	taken, spare := maps.Clone(s.Objects), 0
	for _, p := range missing {
		fmt.Fprintf(&text, "\n  # %s\n", p.Addr)
		if p.Object.Tainted {
			text.WriteString("  # Its create failed part of the way: replace it after the import.\n")
		}
		to := p.Addr
		for to.Deposed != "" || taken[to] != nil {
			spare++
			to = addr.Instance{Resource: addr.Resource{Type: to.Resource.Type, Name: fmt.Sprint("recovered_", spare)}}.Current()
		}
		if taken[to] = p.Object; to != p.Addr {
			text.WriteString("  # That address is taken: declare the new one, or use -generate-config-out.\n")
			if c := p.Object.Provider; c != (addr.ProviderConfig{Provider: c.Provider}) {
				fmt.Fprintf(&text, "  # It needs the settings of %s.\n", c)
			}
		}
		id := addr.Quote(showableID(p.Object))
		if id == `""` {
			id += " # missing or sensitive: see the journal"
		}
		fmt.Fprintf(&text, "  import {\n    to = %s\n    id = %s\n  }\n", to, id)
	}
	return text.String()
}

func unclaimedFailure(journal string, remote bool, missing []state.Put, s *state.State) error {
	cause := "An apply was interrupted, and the state was changed by something else before Plumb ran again."
	if remote {
		cause = "An apply ended before it could upload its last changes. If it left an errored.tfstate, " +
			"`plumb state push errored.tfstate` is all that is needed."
	}
	return failure("The journal holds objects that the state does not",
		"%s These objects are recorded only in %s. To adopt them, add these blocks to the configuration and apply:\n%s\n"+
			"For any that you would rather delete by hand or leave unmanaged, do so, then move the journal out of the directory.",
		cause, journal, importBlocks(missing, s))
}
