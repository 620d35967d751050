package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/diag"
)

// LockOptions is the arguments of "providers lock".
type LockOptions struct {
	Platforms []string // this one if empty
	Only      []string // sources of providers; all if empty
	// The packages come from one of these, or else from their registries.
	FilesystemMirror, NetworkMirror string
	UseCache                        bool
}

// Lock adds the checksums of each platform's packages to the lock file, and
// installs nothing.
func (in *Installer) Lock(ctx context.Context, needs Needs, opts LockOptions) hcl.Diagnostics {
	old, diags := in.lock()
	source, err := opts.source()
	needs, unknown := needs.only(opts.Only)
	if diags = append(diags, diag.FromErr("Invalid option", errors.Join(err, unknown, checkPlatforms(opts.Platforms)))...); diags.HasErrors() {
		return diags
	}
	if in.methods = []method{{source: source}}; !opts.UseCache {
		in.cache = pluginCache{}
	}
	requests, lock := in.requests(ctx, old, needs, in.supplied)
	diags = interrupted(ctx, lock.record(inParallel(ctx, in, requests, func(ctx context.Context, j *job, r request) outcome {
		return in.eachPlatform(ctx, j, r, opts.Platforms, in.checksums)
	})))
	if diags.HasErrors() {
		return diags
	}
	return append(diags, diag.FromErr("Cannot write the lock file", in.saveLock(old, lock))...)
}

func (opts LockOptions) source() (source, error) {
	switch {
	case opts.FilesystemMirror != "" && opts.NetworkMirror != "":
		return nil, errors.New("give -fs-mirror or -net-mirror, not both")
	case opts.FilesystemMirror != "":
		return mirror(absolute(opts.FilesystemMirror)), nil
	case opts.NetworkMirror != "":
		return networkMirror(opts.NetworkMirror)
	default:
		return remote{}, nil
	}
}

func checkPlatforms(platforms []string) error {
	syntax := regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)
	if i := slices.IndexFunc(platforms, func(p string) bool { return !syntax.MatchString(p) }); i >= 0 {
		return fmt.Errorf("%q is not a platform, which is OS_ARCH, as in %s", platforms[i], Platform)
	}
	return nil
}

// checksums holds a package against its source only: the lock file is not
// expected to know it yet.
func (in *Installer) checksums(ctx context.Context, o offer, locked hashSet) (obtained, error) {
	if _, hash := in.cached(o.name, o.version, o.platform, locked); hash != "" {
		return obtained{hash: hash}, nil
	}
	got, err := in.obtain(ctx, o, nil)
	_ = os.RemoveAll(got.dir) // One may take a gigabyte.
	return got, err
}

// eachPlatform gets one version of a provider for every platform.
func (in *Installer) eachPlatform(ctx context.Context, j *job, r request, platforms []string, get func(context.Context, offer, hashSet) (obtained, error)) (result outcome) {
	if r.pin != nil {
		if diags := r.need.check(r.pin); diags.HasErrors() {
			return outcome{diags: diags}
		}
	}
	if len(platforms) == 0 {
		platforms = []string{Platform}
	}
	var hashes hashSet
	for _, platform := range slices.Compact(slices.Sorted(slices.Values(platforms))) {
		offers, diags := in.choose(ctx, r, platform)
		if diags.HasErrors() {
			return outcome{diags: diags}
		}
		o := offers[0]
		j.say("- Fetching %s v%s for %s from %s", r, o.version, platform, o.location)
		got, err := get(ctx, o, r.lock.hashes(r.provider, o.version))
		if errors.Is(err, errUntrusted) {
			return outcome{diags: r.mismatch(o.version, []string{fmt.Sprintf("  - %s: %s", o.location, err)})}
		} else if err != nil {
			return outcome{diags: o.failed(err)}
		}
		hashes = hashes.with(got.hash).with(got.Release...)
		result = outcome{r.entry(r.nameFor(o), o.version, got.hash, hashes...), append(diags, o.doubts(got)...)}
		r.pin = result.entry
	}
	return result
}
