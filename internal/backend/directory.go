package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

// LocalKind keeps state in files. Its backend is a Directory.
func LocalKind() Kind {
	return Kind{
		Name:   "local",
		Schema: func() *schema.Block { return Arguments(Argument{cty.String, "path workspace_dir"}) },
		Open: func(_ context.Context, v cty.Value) (Backend, error) {
			settings := NewSettings(v)
			return Directory{Path: settings.String("path"), WorkspaceDir: settings.String("workspace_dir")}, nil
		},
	}
}

// Directory is the local backend. All its fields may be empty.
type Directory struct {
	// Path is the default workspace's file, and WorkspaceDir holds the others.
	Path, WorkspaceDir string
	// State, StateOut and Backup are the flags -state, -state-out and -backup.
	State, StateOut, Backup string
}

func (d Directory) others() string { return cmp.Or(d.WorkspaceDir, workspacesDir) }

// Workspaces implements Backend. As in the peers, a directory is a workspace.
func (d Directory) Workspaces(context.Context) ([]string, error) {
	entries, err := os.ReadDir(d.others())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return WithDefault(names), nil
}

// Store implements Backend.
func (d Directory) Store(workspace string) (Store, error) {
	own := cmp.Or(d.Path, stateFile)
	if workspace != DefaultWorkspace {
		if err := checkPlain(workspace); err != nil {
			return nil, err
		}
		own = filepath.Join(d.others(), workspace, stateFile)
	}
	l := &Local{fs: disk{}, in: filepath.Clean(cmp.Or(d.State, own))}
	l.out = filepath.Clean(cmp.Or(d.StateOut, l.in))
	if sameFile(l.in, l.out) {
		l.in = l.out
	}
	if d.Backup != NoBackup {
		l.backup = filepath.Clean(cmp.Or(d.Backup, l.out+backupSuffix))
	}
	if sameFile(l.backup, l.out) {
		return nil, fmt.Errorf("%s cannot be both the state and its backup: give -backup another path, or - for none", l.out)
	}
	return l, nil
}

// Delete implements Backend.
func (d Directory) Delete(_ context.Context, workspace string) error {
	if err := checkPlain(workspace); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(d.others(), workspace))
}

// ForceUnlock implements Backend.
func (Directory) ForceUnlock(context.Context, string, string) error {
	return errors.New("the lock on a local state ends with the process that holds it, and cannot be ended from outside: stop that process")
}

func checkPlain(workspace string) error {
	if workspace == "." || !filepath.IsLocal(workspace) || filepath.Base(workspace) != workspace {
		return fmt.Errorf("%q cannot name a workspace, because it is a path: choose a plain name", workspace)
	}
	return nil
}

// SameFile reports whether two paths, which need not exist yet, name one file.
func SameFile(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return a == b || errX == nil && errY == nil && os.SameFile(x, y)
}
