package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/backend"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/install"
	"plumb/internal/syntax"
)

// workdir is the working directory as init, Plumb's or a peer's, left it.
type workdir struct {
	data      string
	workspace string
	installed *install.Dir
}

// enter carries out -chdir, and finds the data directory and the workspace.
func (a *app) enter() bool {
	var err error
	if a.startDir, err = os.Getwd(); !a.ok(diag.FromErr("Cannot find the working directory", err)) {
		return false
	}
	settings, diags := install.LoadSettings()
	if !a.ok(diags) {
		return false
	}
	if a.flags.chdir != "" && !a.ok(diag.FromErr("Cannot change to the directory that -chdir names", os.Chdir(a.flags.chdir))) {
		return false
	}
	w := &a.workdir
	w.data = cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	w.installed = install.Open(settings, ".", w.data)
	w.workspace, diags = selectedWorkspace(w.data)
	a.useLoader(config.NewLoader(config.Options{DataDir: w.data, Workspace: w.workspace}))
	return a.ok(diags)
}

func (a *app) useLoader(l *config.Loader) { a.loader, a.files = l, l.Files }

func selectedWorkspace(data string) (string, hcl.Diagnostics) {
	origin, name := "TF_WORKSPACE", os.Getenv("TF_WORKSPACE")
	if name == "" {
		origin = filepath.Join(data, "environment")
		text, err := syntax.ReadFile(origin)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", diag.FromErr("Cannot tell which workspace is selected", err)
		}
		name = cmp.Or(strings.TrimSpace(string(text)), backend.DefaultWorkspace)
	}
	if name != url.PathEscape(name) {
		return "", diag.Error(nil, "Invalid workspace name", "%s selects %q. A name must be usable, unescaped, as one part of a URL's path.", origin, name)
	}
	return name, nil
}

const (
	unsupportedBackend = "Unsupported backend"
	onlyLocal          = "Plumb keeps state only in the default local files so far"
)

// checkBackend refuses a directory whose state is kept anywhere but in the
// default files. Going on would take that state for empty, and create all anew.
func (w *workdir) checkBackend(root *config.Module) hcl.Diagnostics {
	if b := root.Backend; b != nil {
		return diag.Error(&b.Range, unsupportedBackend,
			"%s, and does not have the %q backend block. Nothing was done. Use Terraform or OpenTofu here.", onlyLocal, b.Type)
	}
	path := filepath.Join(w.data, "terraform.tfstate")
	text, err := syntax.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return nil
	}
	var recorded struct {
		Backend struct {
			Type   string
			Config struct {
				Path         any
				WorkspaceDir any `json:"workspace_dir"`
			}
		}
		Store struct{ Type string } `json:"state_store"`
	}
	if err != nil || json.Unmarshal(text, &recorded) != nil {
		return diag.Error(nil, "Cannot tell where the state is kept",
			"%s, in which Terraform or OpenTofu records the backend, cannot be read. Run their init again, or delete it if the state is local.", path)
	}
	b := recorded.Backend
	kind := cmp.Or(recorded.Store.Type, b.Type)
	if kind == "" || kind == "local" && b.Config.Path == nil && b.Config.WorkspaceDir == nil {
		return nil
	}
	return diag.Error(nil, unsupportedBackend,
		"%s records that this directory uses the %q backend. %s, so nothing was done. "+
			"\"terraform init -migrate-state\" or OpenTofu's equivalent brings the state here.", path, kind, onlyLocal)
}

// noteBackend names a backend block to a command that never touches state.
func noteBackend(root *config.Module) hcl.Diagnostics {
	if root.Backend == nil {
		return nil
	}
	return diag.Warning(&root.Backend.Range, unsupportedBackend,
		"%s. This %q block was not checked, and every command that needs the state refuses it.", onlyLocal, root.Backend.Type)
}
