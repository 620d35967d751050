package cli

import (
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/install"
	"plumb/internal/render"
	"plumb/internal/state"
)

func (a *app) getCommand() *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:     "get [options]",
		Short:   "Install the modules that the configuration calls",
		Long:    "Install the modules that the configuration calls, as init does, and no providers.",
		Example: "plumb get\nplumb get -update",
		Run: a.runs(0, 0, func([]string) {
			a.withInstaller(opts, func(in *install.Installer, root *config.Module) { a.getModules(in, root, true) })
		}),
	}
	cmd.Flags().BoolVar(&opts.Upgrade, "update", false, "Fetch every remote module again, at its newest allowed version")
	a.flags.addStream(cmd.Flags())
	addRegistry(cmd.Flags(), &opts)
	a.flags.addTestDirectory(cmd.Flags())
	a.flags.addVariables(cmd.Flags())
	return cmd
}

func addRegistry(set *pflag.FlagSet, opts *install.Options) {
	set.StringVar(&opts.Registry, "registry", "", "Take sources without a host from the registry of `NAME`: terraform or opentofu")
}

func (a *app) installer(opts install.Options, root *config.Module, stored *state.State) (*install.Installer, bool) {
	opts.Progress = func(line string) { fmt.Fprintln(a.stdout, render.Clean(line)) }
	in, diags := a.workdir.installed.Installer(opts, root, stored)
	return in, a.ok(diags)
}

// withInstaller serves the commands that may run before init, and so cannot
// count on a backend.
func (a *app) withInstaller(opts install.Options, use func(*install.Installer, *config.Module)) {
	root, ok := a.rootModule()
	if !ok {
		return
	}
	var stored *state.State
	if root.Backend == nil {
		// It only hints at the default registry, so a state that cannot be read is no failure.
		pending := a.pending
		stored, _ = a.peekState()
		a.pending, a.failed = pending, false
	}
	if in, ok := a.installer(opts, root, stored); ok {
		defer in.Close()
		use(in, root)
	}
}

// getModules loads the configuration, and fetches its remote modules on the way if it may.
func (a *app) getModules(in *install.Installer, root *config.Module, download bool) (*project, bool) {
	if download {
		begin := sync.OnceFunc(func() { a.stage("initializing_modules_message", "Initializing modules...") })
		a.loader.Install = func(calls []*config.Tree) hcl.Diagnostics {
			begin()
			return in.Modules(a.ctx, calls)
		}
	}
	p, ok := a.loadTree(root, false)
	if !ok || !a.ok(in.RecordModules(p.tree)) || !a.loadTests(p) {
		return nil, false
	}
	for _, helper := range config.Helpers(p.tests) {
		ok = ok && a.ok(in.RecordModules(helper))
	}
	return p, ok
}

// copyModule carries out -from-module.
func (a *app) copyModule(source string, opts install.Options) bool {
	// The command's own loader would remember the directory as empty.
	if root, _ := config.NewLoader(config.Options{}).Module("."); root.FileCount > 0 {
		return a.ok(diag.Error(nil, "Directory not empty", "-from-module needs a directory with no .tf or .tofu file in it. Nothing was copied."))
	}
	in, ok := a.installer(opts, nil, nil)
	if !ok {
		return false
	}
	defer in.Close()
	a.stage("copying_configuration_message", "Copying the module...")
	return a.ok(in.FromModule(a.ctx, source, "."))
}
