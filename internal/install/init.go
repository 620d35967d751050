package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// InitOptions is init's flags.
type InitOptions struct {
	Upgrade  bool // ignore the locked versions
	ReadOnly bool // -lockfile=readonly
	// PluginDirs replace every other source, and later runs remember them. A
	// single empty string forgets them.
	PluginDirs []string
	Progress   io.Writer // gets a line for each provider; may be nil
}

// installer is one run of Init.
type installer struct {
	*Dir
	InitOptions
	methods  []method
	old, new lockFile
	stage    stage
}

// Init installs the providers that are needed and records them in the lock
// file. If any cannot be had, it changes nothing.
func (d *Dir) Init(ctx context.Context, needs Needs, opts InitOptions) hcl.Diagnostics {
	if opts.Upgrade && opts.ReadOnly {
		return diag.Error(nil, "Conflicting options", "-upgrade changes the lock file, which -lockfile=readonly forbids. Drop one of them.")
	}
	defer d.forget()
	old, diags := d.lock()
	if diags.HasErrors() {
		return diags
	}
	in := &installer{Dir: d, InitOptions: opts, old: old, new: maps.Clone(old), stage: stage{data: d.data, hashes: d.settings.hashes}}
	defer in.stage.discard()
	maps.DeleteFunc(in.new, func(n name, _ *lockEntry) bool { return needs[n.provider] == nil })
	if in.methods, diags = in.chooseMethods(); diags.HasErrors() {
		return diags
	}
	diags = d.overrideWarnings(needs)
	for _, p := range needs.providers() {
		if ctx.Err() == nil && !d.supplied(p) && !d.overridden(p) {
			diags = append(diags, in.provider(ctx, p, needs[p])...)
		}
	}
	if ctx.Err() != nil {
		return append(diags, diag.Error(nil, "Interrupted", "No provider was installed.")...)
	}
	if opts.ReadOnly && !diags.HasErrors() {
		diags = append(diags, in.checkReadOnly()...)
	}
	if diags.HasErrors() {
		return diags
	}
	return append(diags, diag.FromErr("Cannot install providers", in.commit())...)
}

func (in *installer) say(format string, args ...any) {
	if in.Progress != nil {
		_, _ = fmt.Fprintf(in.Progress, format+"\n", args...)
	}
}

// provider selects and stages one provider, and updates its lock entry.
func (in *installer) provider(ctx context.Context, p addr.Provider, need *Need) hcl.Diagnostics {
	pin := in.old.pin(p)
	host, wanted, description := cmp.Or(need.host, in.old.defaultHost()), need.constraint.allows, need.describe()
	if pin != nil {
		host = pin.name.host
	}
	locked := pin != nil && !in.Upgrade
	if locked {
		if diags := need.check(pin); diags.HasErrors() || in.reuse(pin, need) {
			return diags
		}
		wanted = func(v versions.Version) bool { return v == pin.version }
		description = fmt.Sprintf(" %s, which %s selects (-upgrade selects anew),", pin.version, lockFileName)
	}
	found, diags := searchFor(ctx, in.methods, p, host)
	if diags.HasErrors() {
		return diags
	}
	offers := found.newest(wanted)
	if len(offers) == 0 {
		return found.notFound(need.at, description)
	}
	if !locked {
		diags = found.warnSkipped(offers[0].version)
		if pin != nil && pin.version == offers[0].version && in.reuse(pin, need) {
			return diags
		}
	}
	return append(diags, in.install(ctx, offers, pin, need)...)
}

// reuse reports whether the pinned version is in place already.
func (in *installer) reuse(pin *lockEntry, need *Need) bool {
	pkg, diags := in.installed(pin, in.old.hashes(pin.name.provider, pin.version))
	if diags.HasErrors() {
		return false
	}
	in.record(pin.name, pin.version, pkg.Hash, need)
	in.say("- Using previously-installed %s v%s", pkg.Provider.Short(), pin.version)
	return true
}

// install stages the first of one version's offers that the lock file accepts.
// The two registries' builds of a version may differ, and a mirror hold both.
func (in *installer) install(ctx context.Context, offers []offer, pin *lockEntry, need *Need) hcl.Diagnostics {
	p, version := offers[0].name.provider, offers[0].version
	var refused []string
	for _, o := range offers {
		// A new entry names the host that the package came from, so that its
		// checksum is never held against the other registry's build.
		n := o.name
		if pin != nil && pin.version == version {
			n = pin.name
		}
		hash, err := in.stage.add(ctx, o, in.old.hashes(p, version), in.packageDir(n, version))
		if errors.Is(err, errUntrusted) {
			refused = append(refused, fmt.Sprintf("  - %s: %s", o.location, err))
			continue
		} else if err != nil {
			return diag.Error(nil, "Invalid provider package", "Cannot install %s %s from %s: %s.", p.Short(), version, o.location, err)
		}
		in.record(n, version, hash, need)
		in.say("- Installing %s v%s from %s", p.Short(), version, o.location)
		return nil
	}
	return diag.Error(nil, "Provider package does not match the lock file",
		"%s %s was found, but is not the package that was locked:\n\n%s\n\n"+
			"It may have been altered, or %s may have been made on another platform or from the other "+
			"default registry's build. If you trust the package, add its checksum to the provider's hashes there.",
		p.Short(), version, strings.Join(refused, "\n"), lockFileName)
}

// record makes a version the pinned one, keeping the checksums known for it.
func (in *installer) record(n name, version versions.Version, hash string, need *Need) {
	e := &lockEntry{name: n, version: version, constraints: need.constraint.String()}
	if old := in.old[n]; old != nil && old.version == version {
		e.hashes = old.hashes
	}
	if !slices.Contains(in.old.hashes(n.provider, version), hash) || len(e.hashes) == 0 {
		e.hashes = e.hashes.with(hash)
	}
	in.new[n] = e
	if pin := in.new.pin(n.provider); pin != e {
		delete(in.new, pin.name) // It would hide the new selection.
	}
}

// checkReadOnly refuses a change of providers or versions. As in the peers, a
// checksum that cannot be recorded is only a warning.
func (in *installer) checkReadOnly() hcl.Diagnostics {
	var changes []string
	for n := range in.new {
		if in.old[n] == nil {
			changes = append(changes, "add "+n.provider.Short())
		}
	}
	for n := range in.old {
		if in.new[n] == nil {
			changes = append(changes, "remove "+n.provider.Short())
		}
	}
	slices.Sort(changes)
	switch {
	case len(changes) > 0:
		return diag.Error(nil, "Lock file is out of date",
			"init would %s in %s. Run it without -lockfile=readonly, and commit the file.",
			strings.Join(slices.Compact(changes), ", "), lockFileName)
	case !in.new.same(in.old):
		return diag.Warning(nil, "Lock file not updated",
			"%s lacks checksums that other commands may need. Run init without -lockfile=readonly to record them.", lockFileName)
	default:
		return nil
	}
}

func (in *installer) commit() error {
	if err := in.stage.commit(); err != nil {
		return err
	}
	if err := in.rememberPluginDirs(); err != nil {
		return err
	}
	if in.ReadOnly || in.new.same(in.old) {
		return nil
	}
	if err := writeFile(in.lockPath, in.new.String()); err != nil {
		return err
	}
	in.say("\nThe selected versions are recorded in %s. Keep it in version control.", lockFileName)
	return nil
}

// pluginPath is the file in which the peers too remember -plugin-dir.
func (in *installer) pluginPath() string { return filepath.Join(in.data, "plugin_path") }

func (in *installer) forgetsPluginDirs() bool { return slices.Equal(in.PluginDirs, []string{""}) }

func (in *installer) chooseMethods() ([]method, hcl.Diagnostics) {
	dirs := in.PluginDirs
	if len(dirs) == 0 {
		text, err := os.ReadFile(in.pluginPath())
		if err == nil {
			err = json.Unmarshal(text, &dirs)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, diag.Error(nil, "Unreadable plugin path", "%s: %s. Delete it, or give -plugin-dir again.", in.pluginPath(), err)
		}
	}
	if len(dirs) == 0 || in.forgetsPluginDirs() {
		return in.settings.methods, nil
	}
	return mirrors(dirs), nil
}

func (in *installer) rememberPluginDirs() error {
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
