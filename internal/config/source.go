package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/syntax"
)

// ManifestEntry is one entry of the peers' modules.json.
type ManifestEntry struct {
	Key, Source string
	Version     string `json:",omitempty"`
	Dir         string
}

// ManifestPath is where modules.json is.
func ManifestPath(dataDir string) string { return filepath.Join(dataDir, "modules", "modules.json") }

// ManifestKey is the Key of t's entry in modules.json.
func (t *Tree) ManifestKey() string {
	if t.key != "" || t.Parent == nil {
		return t.key
	}
	return strings.TrimPrefix(t.Parent.ManifestKey()+"."+t.Call.Name, ".")
}

// IsLocal reports whether t's source is a path, which needs no installing.
func (t *Tree) IsLocal() bool { return IsLocalSource(t.Source) }

// ReadManifest returns the entries of modules.json by Key, and none if it is missing.
func ReadManifest(dataDir string) (map[string]ManifestEntry, error) {
	name := ManifestPath(dataDir)
	src, err := syntax.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0 {
		return map[string]ManifestEntry{}, nil
	}
	if err != nil {
		return nil, err
	}
	var manifest struct{ Modules []ManifestEntry }
	if err := json.Unmarshal(src, &manifest); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	byKey := map[string]ManifestEntry{}
	for _, entry := range manifest.Modules {
		byKey[entry.Key] = entry
	}
	return byKey, nil
}

// Installer fetches the remote modules of one level of a tree. It sets the Dir
// of each call that it has the module for, and reports the others.
type Installer func(calls []*Tree) hcl.Diagnostics

// locate sets t.Origin, but for the Dir that an Installer is to set. The source
// is evaluated in the caller's scope.
func (b *builder) locate(t *Tree, caller *scope) (ok bool) {
	if b.frozen != nil {
		if t.Origin, ok = b.frozen.Calls[t.Path]; !ok {
			b.fail(t.Call.Range, "Incomplete saved configuration", "The saved plan lacks %s. Make the plan again.", t.Path)
		}
		return ok
	}
	if t.Source, ok = caller.text(t.Call.Source, "source"); !ok {
		return false
	}
	if t.Source == "" {
		b.fail(t.Call.Source.Range(), "Invalid module source", `The source is empty. Give a path such as "./network", a registry address or a URL.`)
		return false
	}
	if t.Call.Version != nil && !b.constrain(t, caller) {
		return false
	}
	if IsLocalSource(t.Source) {
		return b.locateLocal(t)
	}
	return b.Install != nil || b.locateInstalled(t)
}

func (b *builder) constrain(t *Tree, caller *scope) (ok bool) {
	if t.Version, ok = caller.text(t.Call.Version, "version"); !ok || t.Version == "" {
		return ok
	}
	if _, err := tfaddr.ParseModuleSource(t.Source); err != nil {
		b.fail(t.Call.Version.Range(), "Version without a registry", "Only modules from a registry have versions. Remove this argument; a Git source takes ?ref=TAG instead.")
		return false
	}
	return b.checkConstraint(t.Version, t.Call.Version.Range())
}

// IsLocalSource reports whether a source is a relative path.
func IsLocalSource(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".."
}

// locateLocal resolves symbolic links as the peers do, so that path.module and
// a source such as "../x" start from where the module really is.
func (b *builder) locateLocal(t *Tree) bool {
	dir := path.Join(t.Parent.Dir, strings.ReplaceAll(t.Source, `\`, "/"))
	if b.links[dir] == "" {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			b.failUnreadable(t, err)
			return false
		}
		b.links[dir] = cleanDir(resolved)
	}
	t.Dir = b.links[dir]
	return true
}

func (b *builder) failUnreadable(t *Tree, err error) {
	advice := "A local source is relative to the directory of the calling module."
	if !IsLocalSource(t.Source) {
		advice = installAdvice
	}
	b.add(diag.Error(t.SourceRange(), "Cannot read the module", "%s. %s", err, advice))
}

const installAdvice = `Run "plumb init".`

// SourceRange is where t's source is written. It is nil if that may hold a
// credential, since a diagnostic quotes the line.
func (t *Tree) SourceRange() *hcl.Range {
	if diag.HideCredentials(t.Source) != t.Source {
		return nil
	}
	return t.Call.Source.Range().Ptr()
}

// Serves reports whether the entry has t's source, and a version that t allows.
func (e ManifestEntry) Serves(t *Tree) bool {
	return canonicalSource(e.Source) == canonicalSource(t.Source) && (t.Version == "" || meets(e.Version, t.Version))
}

func (b *builder) locateInstalled(t *Tree) bool {
	manifest, err := b.manifest()
	if err != nil {
		b.failUnreadable(t, err)
		return false
	}
	entry, ok := manifest[t.ManifestKey()]
	switch at := t.SourceRange(); {
	case !ok:
		b.add(diag.Error(at, "Module not installed", "%s has not been installed. %s A local source must start with ./ or ../.", t.Path, installAdvice))
	case canonicalSource(entry.Source) != canonicalSource(t.Source):
		b.add(diag.Error(at, "Module source has changed", "%s was installed from another source. %s", t.Path, installAdvice))
	case !entry.Serves(t):
		b.fail(t.Call.Version.Range(), "Module version has changed", "%s is installed at version %q, which does not meet %q. %s", t.Path, entry.Version, t.Version, installAdvice)
	default:
		t.Dir = cleanDir(entry.Dir)
		return true
	}
	return false
}

func meets(installed, constraint string) bool {
	have, err := version.NewVersion(installed)
	return err == nil && version.MustConstraints(version.NewConstraint(constraint)).Check(have)
}

var (
	sourcePrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Za-z0-9]+::)?([a-z0-9+]+://)?`) })
	scpHost      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/:@]+@[^/:]+):/?`) })
	bucketHost   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/.]+)\.(s3[^/]*\.amazonaws\.com)/`) })
)

// canonicalSource is equal for a source and for the expanded form of it that
// the peers put in the manifest, such as git::https://github.com/a/b.git//c
// for github.com/a/b/c. It is for comparing only.
func canonicalSource(source string) string {
	if m, err := tfaddr.ParseModuleSource(source); err == nil {
		if m.Package.Host == addr.OpenTofuHost {
			m.Package.Host = addr.TerraformHost
		}
		return m.String()
	}
	place, query, _ := strings.Cut(sourcePrefix().ReplaceAllString(filepath.ToSlash(source), ""), "?")
	place = bucketHost().ReplaceAllString(scpHost().ReplaceAllString(place, "$1/"), "$2/$1/")
	place = strings.ReplaceAll(path.Clean("/"+place)+"/", ".git/", "/")
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	return place + "?" + query
}
