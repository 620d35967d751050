package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/syntax"
)

// Options are a Loader's surroundings.
type Options struct {
	DataDir   string // holds modules/modules.json
	Workspace string // terraform.workspace in module sources; "default" if empty
}

// Loader reads each directory once, and remembers what it read. Its methods
// must not be called concurrently.
type Loader struct {
	// Install, if set, is asked for remote modules in place of the manifest.
	Install Installer
	// Ask, if set, is asked for a required root variable that has no value, once
	// loading needs it. It gives cty.NilVal if it has none either.
	Ask func(*Variable) cty.Value
	// QueryDir, if set, is the directory whose query files are part of its module.
	QueryDir string

	options  Options
	frozen   *Snapshot // if set, stands in for the disk
	dirs     map[string]*directory
	settings directory // what Settings read
	inputs   directory // and Inputs
	origins  map[addr.Module]Origin
	tests    map[string]*hcl.File
	manifest func() (map[string]ManifestEntry, error)
}

// Snapshot is all that a Loader needs to build the same tree again.
type Snapshot struct {
	// Dirs holds the configuration files of each directory, by name.
	Dirs map[string]map[string][]byte
	// Calls tells where the manifest, variables and symbolic links led each call.
	Calls map[addr.Module]Origin
}

// directory is the outcome of reading one module.
type directory struct {
	sources  map[string][]byte
	files    []*file
	module   *Module
	err      error           // of reading it
	versions hcl.Diagnostics // unmet required_version, which explains any other error
	diags    hcl.Diagnostics
}

// NewLoader returns a loader that reads from disk.
func NewLoader(options Options) *Loader {
	return &Loader{
		options: options, dirs: map[string]*directory{}, origins: map[addr.Module]Origin{}, tests: map[string]*hcl.File{},
		manifest: sync.OnceValues(func() (map[string]ManifestEntry, error) { return ReadManifest(options.DataDir) }),
	}
}

// LoaderFromSnapshot returns a loader that reads nothing from disk.
func LoaderFromSnapshot(s *Snapshot) *Loader {
	l := NewLoader(Options{})
	l.frozen = s
	return l
}

// Snapshot returns what has been loaded so far.
func (l *Loader) Snapshot() *Snapshot {
	s := &Snapshot{Dirs: map[string]map[string][]byte{}, Calls: maps.Clone(l.origins)}
	for name, dir := range l.dirs {
		if dir.err == nil {
			s.Dirs[name] = dir.sources
		}
	}
	return s
}

// Files returns the files read so far, by the names that diagnostics use.
func (l *Loader) Files() map[string]*hcl.File {
	files := maps.Clone(l.tests)
	for _, dir := range slices.AppendSeq([]*directory{&l.inputs, &l.settings}, maps.Values(l.dirs)) {
		for _, f := range dir.files {
			files[f.path] = f.parsed
		}
	}
	return files
}

// Module reads one directory, without the modules that it calls. The module is
// never nil, but incomplete after errors. Load repeats the diagnostics.
func (l *Loader) Module(dir string) (*Module, hcl.Diagnostics) {
	dir = cleanDir(dir)
	l.read([]string{dir})
	d := l.dirs[dir]
	if d.versions != nil {
		return d.module, slices.Clone(d.versions)
	}
	return d.module, slices.Concat(diag.FromErr("Cannot read the configuration", d.err), d.diags)
}

// Settings is Module for a command that needs only the terraform blocks, such as
// the backend's: it may leave out any other block.
func (l *Loader) Settings(dir string) (*Module, hcl.Diagnostics) {
	return l.part(dir, &l.settings, "terraform")
}

// Inputs is Settings for the variables and locals, which Static needs.
func (l *Loader) Inputs(dir string) (*Module, hcl.Diagnostics) {
	return l.part(dir, &l.inputs, "variable", "locals")
}

func (l *Loader) part(dir string, kept *directory, types ...string) (*Module, hcl.Diagnostics) {
	if dir = cleanDir(dir); l.dirs[dir] != nil {
		return l.Module(dir)
	}
	if kept.module == nil {
		sources, err := l.sources(dir)
		var files []*file
		for _, base := range slices.Sorted(maps.Keys(sources)) {
			path := filepath.Join(dir, base)
			parsed, diags := syntax.ParseBlocks(sources[base], path, types...)
			files = append(files, decodeFile(path, parsed, diags))
		}
		var d decoder
		module := d.join(files)
		// The fault may be only that something is left out, such as the base of an override.
		if err != nil || d.diags.HasErrors() || checkVersions(files) != nil {
			return l.Module(dir)
		}
		*kept = directory{files: files, module: module}
	}
	return kept.module, nil
}

func cleanDir(dir string) string { return filepath.ToSlash(filepath.Clean(dir)) }

// read loads those of dirs that are new, parsing all their files side by side.
func (l *Loader) read(dirs []string) {
	var fresh []*directory
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, name := range dirs {
		if l.dirs[name] != nil {
			continue
		}
		dir := &directory{}
		l.dirs[name], fresh = dir, append(fresh, dir)
		dir.sources, dir.err = l.sources(name)
		dir.files = make([]*file, len(dir.sources))
		for i, base := range slices.Sorted(maps.Keys(dir.sources)) {
			group.Go(func() error {
				dir.files[i] = parseFile(dir.sources[base], filepath.Join(name, base))
				return nil
			})
		}
	}
	_ = group.Wait() // problems are diagnostics
	for _, dir := range fresh {
		var d decoder
		dir.module = d.join(dir.files)
		dir.diags, dir.versions = diag.Sort(d.diags), checkVersions(dir.files)
	}
}

func (l *Loader) sources(dir string) (map[string][]byte, error) {
	if l.frozen == nil {
		return readSources(dir, func(name string) bool {
			_, ext := splitName(name)
			return ext != "" || dir == l.QueryDir && isQueryFile(name)
		})
	}
	sources, ok := l.frozen.Dirs[dir]
	if !ok {
		return nil, fmt.Errorf("the saved configuration has no directory %q", dir)
	}
	return sources, nil
}

func readSources(dir string, wanted func(name string) bool) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, entry := range entries {
		// Editors' other leftovers, such as main.tf~ and #main.tf#, have no known extension.
		if wanted(entry.Name()) && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names[entry.Name()] = true
		}
	}
	sources := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if stem, ext := splitName(name); strings.HasPrefix(ext, ".tf") && names[stem+".tofu"+ext[len(".tf"):]] {
			continue
		}
		if sources[name], err = syntax.ReadFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// splitName gives no extension for a file that is not configuration.
func splitName(name string) (stem, ext string) {
	return cutExtension(name, ".tf", ".tf.json", ".tofu", ".tofu.json")
}

func cutExtension(name string, known ...string) (stem, ext string) {
	for _, ext := range known {
		if stem, ok := strings.CutSuffix(name, ext); ok {
			return stem, ext
		}
	}
	return name, ""
}

func isOverride(filename string) bool {
	stem, _ := splitName(filepath.Base(filename))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}
