package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/gofrs/flock"
	"golang.org/x/mod/sumdb/dirhash"

	"plumb/internal/install/registry"
)

// obtained is a verified package.
type obtained struct {
	registry.Package        // if it was downloaded
	dir              string // in a stage
	hash             string // h1
	archive, zh      string // if it came as one
}

var (
	// errUntrusted means that a package is whole, but is not the one that is locked.
	errUntrusted = errors.New("the lock file does not list its checksum")
	errAltered   = errors.New("the downloaded archive does not have the checksum that was published for it, and may have been tampered with")
)

// unpack fetches an offer into a stage, and verifies it.
func (in *Installer) unpack(ctx context.Context, o offer, into *stage, trusted hashSet) (got obtained, err error) {
	if got.dir, err = into.slot(); err != nil {
		return got, err
	}
	switch got.archive = o.archive; {
	case o.download != nil:
		got.archive = got.dir + ".zip"
		got.Package, err = o.download(ctx, o.platform, got.archive)
	case o.archive == "":
		err = link(o.location, got.dir)
	}
	if err == nil && got.archive != "" {
		err = got.unzip()
	}
	if err != nil {
		return got, err
	}
	if _, err := executable(got.dir, o.name.provider); err != nil {
		return got, err
	}
	if got.hash, err = in.settings.hashes.of(got.dir); err != nil {
		return got, err
	}
	if !got.matches(got.Expected) {
		return got, errAltered
	} else if !got.matches(trusted) {
		return got, fmt.Errorf("%w, %s", errUntrusted, got.hash)
	}
	return got, nil
}

// unzip does not even open an archive that its zh checksum can condemn.
func (got *obtained) unzip() (err error) {
	if got.zh, err = archiveHash(got.archive); err != nil {
		return err
	}
	ofContent := func(hash string) bool { return strings.HasPrefix(hash, "h1:") }
	if !hashSet(got.Expected).accepts(got.zh) && !slices.ContainsFunc(got.Expected, ofContent) {
		return errAltered
	}
	return unzip(got.archive, got.dir)
}

func (got *obtained) matches(hashes hashSet) bool {
	if hashes.accepts(got.hash) || hashes.accepts(got.zh) {
		return true
	}
	// The peers' h1 of an archive counts its entries for directories.
	hash, err := dirhash.HashZip(got.archive, dirhash.Hash1)
	return err == nil && hashes.accepts(hash)
}

// pluginCache is a directory of unpacked packages that working directories
// link to. A package appears in it by a rename, and so is whole or absent.
type pluginCache struct {
	dir      string // empty if there is none
	unlocked bool   // use a package for which the lock file has no checksum
}

func (c pluginCache) path(n name, v versions.Version, platform string) string {
	return filepath.Join(c.dir, n.String(), v.String(), platform)
}

// cached returns no hash unless the cache has a package that may be used.
func (in *Installer) cached(n name, v versions.Version, platform string, trusted hashSet) (dir, hash string) {
	if in.cache.dir == "" || len(trusted) == 0 && !in.cache.unlocked {
		return "", ""
	}
	dir = in.cache.path(n, v, platform)
	if _, err := executable(dir, n.provider); err != nil {
		return "", ""
	}
	if hash, err := in.settings.hashes.of(dir); err == nil && trusted.accepts(hash) {
		return dir, hash
	}
	return "", ""
}

// obtain stages an offer, by way of the cache if it has to be downloaded. Runs
// that want the same package take turns, so that the later ones find it there.
func (in *Installer) obtain(ctx context.Context, o offer, trusted hashSet) (got obtained, err error) {
	if in.cache.dir == "" || o.download == nil {
		return in.unpack(ctx, o, in.stage, trusted)
	}
	entry := in.cache.path(o.name, o.version, o.platform)
	if err := os.MkdirAll(filepath.Dir(entry), 0o755); err != nil {
		return got, err
	}
	turn := flock.New(entry+".lock", flock.SetPermissions(0o666))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return got, err
	}
	if _, got.hash = in.cached(o.name, o.version, o.platform, trusted); got.hash == "" {
		if got, err = in.fillCache(ctx, o, trusted); err != nil {
			return got, err
		}
	}
	if got.dir, err = in.stage.slot(); err != nil {
		return got, err
	}
	return got, link(entry, got.dir)
}

// fillCache leaves a package that is right as it is: a plugin may be running from it.
func (in *Installer) fillCache(ctx context.Context, o offer, trusted hashSet) (obtained, error) {
	aside := &stage{parent: in.cache.dir}
	defer aside.discard()
	got, err := in.unpack(ctx, o, aside, trusted)
	if err != nil {
		return got, err
	}
	entry := in.cache.path(o.name, o.version, o.platform)
	if hash, _ := in.settings.hashes.of(entry); hash != got.hash {
		aside.place(got.dir, entry)
	}
	return got, aside.commit()
}
