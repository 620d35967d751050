package cli

import (
	"github.com/spf13/cobra"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/install"
	"plumb/internal/state"
)

type initFlags struct {
	backend              backendFlags
	get                  bool
	lockfile, fromModule string
	install.Options
	// Terraform's releases take these two only with the values that change nothing.
	pluggable, createDefault bool
}

func (a *app) initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init [options]",
		Short: "Install the modules and providers that the configuration needs",
		Long: "Install the modules and providers that the configuration and the state need, and record the\n" +
			"providers' versions in .terraform.lock.hcl. It is safe to run again.",
		Example: "plumb init\nplumb init -upgrade\nplumb init -plugin-dir=/opt/providers",
		Run:     a.runs(0, 0, func([]string) { a.initialize(f) }),
	}
	set := cmd.Flags()
	f.backend.add(set)
	set.BoolVar(&f.Upgrade, "upgrade", false, "Select the newest allowed versions, not the locked or installed ones")
	set.StringVar(&f.lockfile, "lockfile", "", "With the `MODE` readonly, fail instead of changing the lock file")
	set.StringArrayVar(&f.PluginDirs, "plugin-dir", nil, "Install only from `DIR`, now and in later runs; repeatable")
	set.BoolVar(&f.get, "get", true, "Download no modules, and use those that are installed")
	set.StringVar(&f.fromModule, "from-module", "", "First copy the module at `SOURCE` into this empty directory")
	set.BoolVar(&f.pluggable, "enable-pluggable-state-storage-experiment", false, "")
	set.BoolVar(&f.createDefault, "create-default-workspace", true, "")
	set.Lookup("enable-pluggable-state-storage-experiment").Hidden, set.Lookup("create-default-workspace").Hidden = true, true
	addRegistry(set, &f.Options)
	a.flags.addTestDirectory(set)
	a.flags.addInput(set)
	a.flags.addStream(set)
	a.flags.addVariables(set)
	a.flags.addLock(set)
	return cmd
}

func (a *app) initialize(f initFlags) {
	if f.pluggable || !f.createDefault {
		a.ok(diag.Error(nil, "Experiment not available",
			"-enable-pluggable-state-storage-experiment and -create-default-workspace=false work only in Terraform's experimental builds. Leave them out, and use a backend block."))
		return
	}
	if f.ReadOnly = f.lockfile == "readonly"; !f.ReadOnly && f.lockfile != "" {
		a.ok(diag.Error(nil, "Invalid option", "The only mode of -lockfile is readonly."))
		return
	}
	f.Unshared = a.flags.sandbox
	if f.fromModule != "" && !a.copyModule(f.fromModule, f.Options) {
		return
	}
	a.askWhileLoading()
	root, ok := a.rootModule()
	if !ok || !a.findPlugins() {
		return
	}
	var stored *state.State
	if !f.backend.enabled {
		a.ok(noteBackend(root))
	} else if stored, ok = a.initBackend(root, f.backend); !ok {
		return
	}
	if !a.hasConfiguration() && (stored == nil || len(stored.Objects) == 0) {
		a.initialized("output_init_empty_message", "Plumb initialized in an empty directory!")
		a.say("There is no .tf or .tofu file here, and so nothing to install.")
		return
	}
	in, ok := a.installer(f.Options, root, stored)
	if !ok {
		return
	}
	defer in.Close()
	p, ok := a.getModules(in, root, f.get)
	if !ok {
		return
	}
	needs, diags := needsOf(p.tree, stored, config.Helpers(p.tests)...)
	if !a.ok(diags) {
		return
	}
	a.stage("initializing_provider_plugin_from_config_message", "Initializing provider plugins...")
	if !a.spareBuiltins(p, stored, needs, f.Upgrade) || !a.ok(in.Providers(a.ctx, needs)) {
		return
	}
	if in.Close(); !a.recordBackendAgain(root) { // which reads the new lock file
		return
	}
	a.initialized("output_init_success_message", "Plumb has been successfully initialized!")
	if !automated() && a.events == nil {
		a.say("Run \"plumb plan\" to see what the configuration would change.")
	}
}
