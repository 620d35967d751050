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

	"plumb/internal/diag"
	"plumb/internal/install/registry"
)

// Mirror downloads archives from their registries into dir, which then serves
// as a filesystem mirror and, behind a web server, as a network mirror.
func (in *Installer) Mirror(ctx context.Context, needs Needs, dir string, platforms []string, useLock bool) hcl.Diagnostics {
	old, diags := lockFile{}, diag.FromErr("Invalid option", checkPlatforms(platforms))
	if useLock && !diags.HasErrors() {
		old, diags = in.lock()
	}
	if diags.HasErrors() {
		return diags
	}
	in.methods = []method{{source: remote{}}}
	requests, lock := in.requests(ctx, old, needs, in.supplied)
	return interrupted(ctx, lock.record(inParallel(ctx, in, requests, func(ctx context.Context, j *job, r request) outcome {
		return in.eachPlatform(ctx, j, r, platforms, func(ctx context.Context, o offer, locked hashSet) (obtained, error) {
			return in.addToMirror(ctx, dir, o, locked)
		})
	})))
}

// addToMirror writes the archive before the indexes that name it.
func (in *Installer) addToMirror(ctx context.Context, root string, o offer, locked hashSet) (obtained, error) {
	aside := &stage{parent: root}
	defer aside.discard()
	// Without zh checksums, a lock file says nothing about other platforms.
	if o.platform != Platform && !slices.ContainsFunc(locked, isArchiveHash) {
		locked = nil
	}
	got, err := in.unpack(ctx, o, aside, locked)
	if err != nil {
		return got, err
	}
	dir, version := filepath.Join(root, o.name.String()), o.version.String()
	file := fmt.Sprintf("%s%s_%s_%s.zip", executablePrefix, o.name.provider.Type, version, o.platform)
	aside.place(got.archive, filepath.Join(dir, file))
	if err := aside.commit(); err != nil {
		return got, err
	}
	release := registry.MirrorRelease{Archives: map[string]registry.MirrorArchive{}}
	if err := amend(filepath.Join(dir, version+".json"), &release, func() {
		release.Archives[o.platform] = registry.MirrorArchive{URL: file, Hashes: []string{got.hash, got.zh}}
	}); err != nil {
		return got, err
	}
	index := registry.MirrorIndex{Versions: map[string]struct{}{}}
	return got, amend(filepath.Join(dir, "index.json"), &index, func() { index.Versions[version] = struct{}{} })
}

// amend reads a JSON file, if there is one, into document, and writes it back changed.
func amend(path string, document any, change func()) error {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, document)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		// A null in the file leaves no map to change.
		text, err = guard(func() ([]byte, error) { change(); return json.MarshalIndent(document, "", "  ") })
	}
	if err != nil {
		return fmt.Errorf("%s is damaged; delete it (%w)", path, err)
	}
	return writeFile(path, string(text))
}
