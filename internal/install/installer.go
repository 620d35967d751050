package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/install/fetch"
	"plumb/internal/install/registry"
	"plumb/internal/install/web"
	"plumb/internal/state"
)

// Options is the flags of a command that installs.
type Options struct {
	Upgrade  bool // ignore the versions that are locked or installed
	ReadOnly bool // -lockfile=readonly
	Unshared bool // the lock file is not the project's, so nobody is told to keep it
	// PluginDirs replace every other source, and later runs remember them. A
	// single empty string forgets them.
	PluginDirs []string
	// Registry is "terraform" or "opentofu", if the user chose one.
	Registry string
	Progress func(line string) // may be nil
}

// Installer is one run of such a command. Its methods must not be called at once.
type Installer struct {
	*Dir
	Options
	root  *config.Module
	state *state.State

	web      *web.Client
	registry *registry.Client
	methods  []method
	cache    pluginCache
	host     string // of the default registry, once it is chosen
	stage    *stage

	manifest map[string]config.ManifestEntry
	packages map[fetch.Package]*modulePackage
}

// Installer begins a run, which the caller closes. The root module and the
// state, which may be nil, help to choose the default registry.
func (d *Dir) Installer(opts Options, root *config.Module, stored *state.State) (*Installer, hcl.Diagnostics) {
	switch {
	case opts.Upgrade && opts.ReadOnly:
		return nil, diag.Error(nil, "Conflicting options", "-upgrade changes the lock file, which -lockfile=readonly forbids. Drop one of them.")
	case opts.Registry != "" && registryNamed(opts.Registry) == "":
		return nil, diag.Error(nil, "Invalid option", "-registry takes terraform or opentofu.")
	}
	in := &Installer{
		Dir: d, Options: opts, root: root, state: stored, web: web.NewClient(),
		stage: &stage{parent: d.data}, packages: map[fetch.Package]*modulePackage{},
	}
	in.registry = registry.NewClient(in.web, d.settings.hosts)
	// A damaged manifest only means that every module is installed again.
	if in.manifest, _ = config.ReadManifest(d.data); in.manifest == nil {
		in.manifest = map[string]config.ManifestEntry{}
	}
	return in, in.chooseMethods()
}

// Close removes what was fetched and not put in place.
func (in *Installer) Close() {
	in.stage.discard()
	in.forget()
}

func (in *Installer) say(format string, args ...any) {
	if in.Progress != nil {
		in.Progress(fmt.Sprintf(format, args...))
	}
}

// interrupted stands in for the errors of the work that an interrupt ended.
func interrupted(ctx context.Context, diags hcl.Diagnostics) hcl.Diagnostics {
	if ctx.Err() == nil {
		return diags
	}
	return diag.Error(nil, "Interrupted", "Nothing is half installed. Run the command again to go on.")
}

// pluginPath is the file in which the peers too remember -plugin-dir.
func (in *Installer) pluginPath() string { return filepath.Join(in.data, "plugin_path") }

func (in *Installer) forgetsPluginDirs() bool { return slices.Equal(in.PluginDirs, []string{""}) }

func (in *Installer) chooseMethods() hcl.Diagnostics {
	dirs := in.PluginDirs
	if len(dirs) == 0 {
		text, err := os.ReadFile(in.pluginPath())
		if err == nil {
			err = json.Unmarshal(text, &dirs)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return diag.Error(nil, "Unreadable plugin path", "%s: %s. Delete it, or give -plugin-dir again.", in.pluginPath(), err)
		}
	}
	if len(dirs) == 0 || in.forgetsPluginDirs() {
		in.methods, in.cache = in.settings.methods, in.settings.cache
	} else {
		in.methods = mirrors(dirs)
	}
	return nil
}

func (in *Installer) rememberPluginDirs() error {
	switch {
	case len(in.PluginDirs) == 0:
		return nil
	case in.forgetsPluginDirs():
		return os.RemoveAll(in.pluginPath())
	}
	text, err := json.Marshal(in.PluginDirs)
	if err != nil {
		return err
	}
	return writeFile(in.pluginPath(), string(text))
}
