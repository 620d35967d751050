// Package install is what init does to a working directory: it selects and
// installs provider plugins and modules, and keeps the lock file and the module manifest.
// Other commands ask it for the plugins that init chose.
package install

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// Platform names this system as packages do.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Dir is a working directory. Its methods may be called at once.
type Dir struct {
	// Supplied are providers that need no package, such as reattached ones.
	// Their entries in the lock file are left alone.
	Supplied map[addr.Provider]bool

	settings *Settings
	lockPath string
	data     string
	lock     func() (lockFile, hcl.Diagnostics)
	packages sync.Map // addr.Provider -> func() (Package, hcl.Diagnostics)
}

// Package is a plugin that is ready to run.
type Package struct {
	Provider   addr.Provider
	Host       string // the spelling of the provider's host in the lock file
	Version    string
	Executable string // absolute
	// Hash is the verified h1 hash. It and Version are empty for a development
	// override, about which nothing may be cached.
	Hash string
}

// Open describes the working directory root, whose data directory (.terraform,
// or TF_DATA_DIR) is data. It reads nothing yet.
func Open(settings *Settings, root, data string) *Dir {
	d := &Dir{settings: settings, lockPath: filepath.Join(root, lockFileName), data: data}
	d.forget()
	return d
}

func (d *Dir) forget() {
	d.lock = sync.OnceValues(func() (lockFile, hcl.Diagnostics) { return readLockFile(d.lockPath) })
	d.packages.Clear()
}

// Locked maps the providers in the lock file to their versions. It needs no
// configuration, so their plugins can be started while that loads.
func (d *Dir) Locked() (map[addr.Provider]string, hcl.Diagnostics) {
	lock, diags := d.lock()
	locked := map[addr.Provider]string{}
	for n := range lock {
		locked[n.provider] = lock.pin(n.provider).version.String()
	}
	return locked, diags
}

// Spell is a provider's full address, with the host that the lock file gives it.
func (d *Dir) Spell(p addr.Provider) string {
	lock, _ := d.lock()
	if pin := lock.pin(p); pin != nil {
		return pin.name.String()
	}
	return p.String()
}

// Package finds and verifies one provider's plugin, once for each Dir.
func (d *Dir) Package(p addr.Provider) (Package, hcl.Diagnostics) {
	find, _ := d.packages.LoadOrStore(p, sync.OnceValues(func() (Package, hcl.Diagnostics) { return d.find(p) }))
	return find.(func() (Package, hcl.Diagnostics))()
}

// Allowed is Package, unless the need rules the locked version out. It also finds
// the plugin of a provider that is Supplied only in part.
func (d *Dir) Allowed(p addr.Provider, need *Need) (Package, hcl.Diagnostics) {
	lock, _ := d.lock()
	if pin := lock.pin(p); pin != nil && !d.overridden(p) {
		if stale := need.check(pin); stale.HasErrors() {
			return Package{}, stale
		}
	}
	return d.Package(p)
}

// Packages returns the plugin of every required provider that needs one, or
// says to run init.
func (d *Dir) Packages(needs Needs) (map[addr.Provider]Package, hcl.Diagnostics) {
	if _, diags := d.lock(); diags.HasErrors() {
		return nil, diags
	}
	packages := map[addr.Provider]Package{}
	diags := d.overrideWarnings(needs)
	for _, p := range needs.Providers() {
		if d.supplied(p) {
			continue
		}
		pkg, more := d.Allowed(p, needs[p])
		if diags = append(diags, more...); !more.HasErrors() {
			packages[p] = pkg
		}
	}
	return packages, diags
}

func (d *Dir) supplied(p addr.Provider) bool { return p == addr.Builtin || d.Supplied[p] }

func (d *Dir) overridden(p addr.Provider) bool { return d.settings.overrides[p] != "" }

func (d *Dir) overrideWarnings(needs Needs) (diags hcl.Diagnostics) {
	for _, p := range needs.Providers() {
		if d.overridden(p) {
			diags = append(diags, diag.Warning(nil, "Development override in use",
				"dev_overrides in the CLI configuration runs %s from %s, whatever the lock file says. "+
					"A released version may not accept the state that this build writes.",
				p.Short(), d.settings.overrides[p])...)
		}
	}
	return diags
}

func (d *Dir) find(p addr.Provider) (Package, hcl.Diagnostics) {
	if d.overridden(p) {
		exe, err := executable(d.settings.overrides[p], p)
		if err != nil {
			return Package{}, diag.Error(nil, "Development override has no plugin",
				"dev_overrides runs %s from %s: %s. Build the provider there, or remove the override.",
				p.Short(), d.settings.overrides[p], err)
		}
		return Package{Provider: p, Host: p.Host, Executable: exe}, nil
	}
	lock, diags := d.lock()
	if diags.HasErrors() {
		return Package{}, diags
	}
	pin := lock.pin(p)
	if pin == nil {
		return Package{}, diag.Error(nil, "Provider not installed",
			"%s is needed, but %s selects no version of it. Run \"plumb init\".", p.Short(), lockFileName)
	}
	return d.installed(pin, lock.hashes(p, pin.version))
}

// installed finds the pinned version in the data directory, under whichever
// default host the last init put it.
func (d *Dir) installed(pin *lockEntry, trusted hashSet) (Package, hcl.Diagnostics) {
	p := pin.name.provider
	diags := diag.Error(nil, "Provider not installed",
		"%s selects %s %s, which is not in %s for %s. Run \"plumb init\".",
		lockFileName, p.Short(), pin.version, filepath.Join(d.data, "providers"), Platform)
	for _, n := range spellings(p, pin.name.host) {
		dir := d.packageDir(n, pin.version)
		exe, err := executable(dir, p)
		if err != nil {
			continue
		}
		hash, err := d.settings.hashes.of(dir)
		switch {
		case err != nil:
			diags = diag.Error(nil, "Unreadable provider package", "%s. Run \"plumb init\" to install it again.", err)
		case !trusted.accepts(hash):
			diags = diag.Error(nil, "Provider package does not match the lock file",
				"%s has the checksum %s, which %s does not list for %s %s. Run \"plumb init\" to install it again.",
				dir, hash, lockFileName, p.Short(), pin.version)
		default:
			return Package{Provider: p, Host: pin.name.host, Version: pin.version.String(), Executable: exe, Hash: hash}, nil
		}
	}
	return Package{}, diags
}

func (d *Dir) packageDir(n name, v versions.Version) string {
	return filepath.Join(d.data, "providers", n.host, n.provider.Namespace, n.provider.Type, v.String(), Platform)
}

// writeFile replaces a file whole, so that no reader sees a part of it.
func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, []byte(text), 0o644)
}

// guard turns a panic into an error: the parsers of versions and of HCL 1 both
// panic on some bad input.
func guard[T any](parse func() (T, error)) (v T, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a number or an escape in it is out of range")
		}
	}()
	return parse()
}
