package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// request is one provider to be had.
type request struct {
	provider addr.Provider
	need     *Need
	lock     lockFile
	pin      *lockEntry // nil if it is not locked
	host     string     // the spelling to prefer
}

func (r request) String() string { return r.provider.Short() }

// outcome is what became of a request. Its entry is nil after an error.
type outcome struct {
	entry *lockEntry
	diags hcl.Diagnostics
}

// requests also returns the lock file that they start from.
func (in *Installer) requests(ctx context.Context, old lockFile, needs Needs, leave func(addr.Provider) bool) ([]request, lockFile) {
	lock := maps.Clone(old)
	var requests []request
	for _, p := range slices.DeleteFunc(needs.Providers(), leave) {
		r := request{provider: p, need: needs[p], lock: lock, host: needs[p].host}
		if r.host == "" && p.Host == addr.TerraformHost {
			if r.host = in.defaultHost(ctx); in.Registry != "" {
				lock.move(p, r.host)
			}
		}
		if r.pin = lock.pin(p); r.pin != nil {
			r.host = r.pin.name.host
		}
		requests = append(requests, r)
	}
	return requests, lock
}

// Providers installs the providers that are needed and records them in the lock
// file. If any cannot be had, it changes nothing.
func (in *Installer) Providers(ctx context.Context, needs Needs) hcl.Diagnostics {
	old, diags := in.lock()
	if diags.HasErrors() {
		return diags
	}
	requests, lock := in.requests(ctx, old, needs, func(p addr.Provider) bool { return in.supplied(p) || in.overridden(p) })
	diags = append(in.overrideWarnings(needs), lock.record(inParallel(ctx, in, requests, in.provider))...)
	maps.DeleteFunc(lock, func(n name, _ *lockEntry) bool { return needs[n.provider] == nil })
	if diags = interrupted(ctx, diags); in.ReadOnly && !diags.HasErrors() {
		diags = append(diags, checkReadOnly(old, lock)...)
	}
	if diags.HasErrors() {
		return diags
	}
	err := in.stage.commit()
	if err == nil {
		err = in.rememberPluginDirs()
	}
	if err == nil && !in.ReadOnly {
		err = in.saveLock(old, lock)
	}
	return append(diags, diag.FromErr("Cannot install providers", err)...)
}

// provider selects and stages one provider.
func (in *Installer) provider(ctx context.Context, j *job, r request) outcome {
	if in.holds(r) {
		if diags := r.need.check(r.pin); diags.HasErrors() {
			return outcome{diags: diags}
		}
		if o := in.reuse(j, r); o.entry != nil {
			return o
		}
	}
	offers, diags := in.choose(ctx, r, Platform)
	if diags.HasErrors() {
		return outcome{diags: diags}
	}
	var o outcome
	if in.Upgrade && r.pin != nil && r.pin.version == offers[0].version {
		o = in.reuse(j, r)
	}
	if o.entry == nil {
		o = in.install(ctx, j, r, offers)
	}
	o.diags = append(diags, o.diags...)
	return o
}

// holds reports whether r must keep its locked version.
func (in *Installer) holds(r request) bool { return r.pin != nil && !in.Upgrade }

// reuse takes the pinned version from where it is in place already, or from the
// plugin cache. It asks no server.
func (in *Installer) reuse(j *job, r request) outcome {
	pin, trusted := r.pin, r.lock.hashes(r.provider, r.pin.version)
	if pin.moved {
		return outcome{}
	}
	if pkg, diags := in.installed(pin, trusted); !diags.HasErrors() {
		j.say("- Using previously-installed %s v%s", r, pin.version)
		return outcome{entry: r.entry(pin.name, pin.version, pkg.Hash)}
	}
	dir, hash := in.cached(pin.name, pin.version, Platform, trusted)
	if hash == "" {
		return outcome{}
	}
	slot, err := in.stage.slot()
	if err == nil {
		err = link(dir, slot)
	}
	if err != nil {
		return outcome{diags: diag.FromErr("Cannot install providers", err)}
	}
	in.stage.place(slot, in.packageDir(pin.name, pin.version))
	j.say("- Using %s v%s from the plugin cache", r, pin.version)
	return outcome{entry: r.entry(pin.name, pin.version, hash)}
}

// install stages the first of one version's offers that the lock file accepts.
// The two registries' builds of a version may differ, and a mirror hold both.
func (in *Installer) install(ctx context.Context, j *job, r request, offers []offer) outcome {
	var refused []string
	for _, o := range offers {
		n := r.nameFor(o)
		j.say("- Installing %s v%s from %s", r, o.version, o.location)
		got, err := in.obtain(ctx, o, r.lock.hashes(r.provider, o.version))
		if errors.Is(err, errUntrusted) {
			refused = append(refused, fmt.Sprintf("  - %s: %s", o.location, err))
			continue
		} else if err != nil {
			return outcome{diags: o.failed(err)}
		}
		if got.Signer != "" {
			j.say("- Installed %s v%s (signed by key %s)", r, o.version, got.Signer)
		}
		in.stage.place(got.dir, in.packageDir(n, o.version))
		return outcome{r.entry(n, o.version, got.hash, got.Release...), o.doubts(got)}
	}
	return outcome{diags: r.mismatch(offers[0].version, refused)}
}

func (r request) mismatch(v versions.Version, refused []string) hcl.Diagnostics {
	return diag.Error(nil, "Provider package does not match the lock file",
		"%s %s was found, but is not the package that was locked:\n\n%s\n\n"+
			"It may have been altered, or %s may have been made on another platform or from the other "+
			"default registry's build. If you trust the package, \"plumb providers lock\" adds its checksum.",
		r, v, strings.Join(refused, "\n"), lockFileName)
}

// nameFor is the name under which an offer is locked. A new entry names the host
// that the package came from, so that its checksum is never held against the
// other registry's build.
func (r request) nameFor(o offer) name {
	if r.pin != nil && r.pin.version == o.version {
		return r.pin.name
	}
	return o.name
}

// entry keeps the checksums that are known for the version.
func (r request) entry(n name, version versions.Version, hash string, more ...string) *lockEntry {
	e := &lockEntry{name: n, version: version, constraints: r.need.constraint.String()}
	if old := r.lock[n]; old != nil && old.version == version {
		e.hashes = old.hashes
	}
	if !slices.Contains(r.lock.hashes(n.provider, version), hash) || len(e.hashes) == 0 {
		e.hashes = e.hashes.with(hash)
	}
	e.hashes = e.hashes.with(more...)
	return e
}

// checkReadOnly refuses a change of providers or versions. As in the peers, a
// checksum that cannot be recorded is only a warning.
func checkReadOnly(old, lock lockFile) hcl.Diagnostics {
	var changes []string
	for n := range lock {
		if old[n] == nil {
			changes = append(changes, "add "+n.provider.Short())
		}
	}
	for n := range old {
		if lock[n] == nil {
			changes = append(changes, "remove "+n.provider.Short())
		}
	}
	slices.Sort(changes)
	switch {
	case len(changes) > 0:
		return diag.Error(nil, "Lock file is out of date",
			"init would %s in %s. Run it without -lockfile=readonly, and commit the file.",
			strings.Join(slices.Compact(changes), ", "), lockFileName)
	case !lock.same(old):
		return diag.Warning(nil, "Lock file not updated",
			"%s lacks checksums that other commands may need. Run init without -lockfile=readonly to record them.", lockFileName)
	default:
		return nil
	}
}

func (in *Installer) saveLock(old, lock lockFile) error {
	if lock.same(old) {
		return nil
	}
	if err := writeFile(in.lockPath, lock.String()); err != nil {
		return err
	}
	if !in.Unshared {
		in.say("")
		in.say("The selected versions are recorded in %s. Keep it in version control.", lockFileName)
	}
	return nil
}
