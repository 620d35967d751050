package config

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/syntax"
)

// DefaultTestDirectory is where test files are looked for, besides the root module's.
const DefaultTestDirectory = "tests"

// LoadTests reads the test files in root's directory and in dir, sorted by path,
// and the modules that their runs name.
func (l *Loader) LoadTests(root *Tree, dir string) ([]*TestFile, hcl.Diagnostics) {
	var d decoder
	var files []*TestFile
	for _, path := range d.findTests(dir) {
		body := l.parseTestFile(&d, path)
		if body == nil {
			continue
		}
		f := d.testFile(path, body)
		for _, p := range f.Providers {
			if p.Mock != nil && p.Mock.source != "" {
				l.readMocks(&d, p.Mock)
			}
		}
		for _, r := range f.Runs {
			if r.Tree = root; r.Call != nil {
				r.Tree = l.loadHelper(&d, f.Name()+"."+r.Name, r.Call)
			}
			if r.Call != nil && r.Tree != nil && !r.keyGiven {
				r.StateKey = r.Tree.Source
			}
		}
		files = append(files, f)
	}
	return files, diag.Sort(d.diags)
}

// Name is what the peers call the file in the manifest of modules.
func (f *TestFile) Name() string {
	stem, _ := splitTestName(f.Path)
	return "test." + strings.ReplaceAll(stem, "/", ".")
}

// splitTestName gives no extension for a file that holds no tests.
func splitTestName(name string) (stem, ext string) {
	return cutExtension(name, ".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json")
}

// findTests leaves out a .tftest file beside a .tofutest file of its name, as OpenTofu does.
func (d *decoder) findTests(testDir string) []string {
	if !filepath.IsLocal(testDir) {
		d.add(diag.Error(nil, "Invalid test directory", "The test directory must be a relative path that stays inside the root module, and %q is not.", testDir))
		return nil
	}
	found := map[string]bool{}
	for _, dir := range []string{".", cleanDir(testDir)} {
		if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			if dir != DefaultTestDirectory {
				d.add(diag.Warning(nil, "No such test directory", "There is no directory %q, so only the test files beside the root module are read.", dir))
			}
			continue
		}
		entries, err := os.ReadDir(dir)
		d.add(diag.FromErr("Cannot look for test files", err))
		for _, entry := range entries {
			if _, ext := splitTestName(entry.Name()); ext != "" && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				found[cleanDir(filepath.Join(dir, entry.Name()))] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(path string) bool {
		stem, ext := splitTestName(path)
		format, ok := strings.CutPrefix(ext, ".tftest")
		return ok && found[stem+".tofutest"+format]
	})
}

// parseTestFile returns nil after an error.
func (l *Loader) parseTestFile(d *decoder, path string) hcl.Body {
	src, err := syntax.ReadFile(path)
	if !d.add(diag.FromErr("Cannot read a test file", err)) {
		return nil
	}
	parsed, diags := syntax.ParseFile(src, path)
	if l.tests[path] = parsed; !d.add(diags) {
		return nil
	}
	return parsed.Body
}

// loadHelper finds a run's module as a call's is found, and loads it as a root.
func (l *Loader) loadHelper(d *decoder, key string, call *Call) *Tree {
	b := l.newBuilder(nil)
	caller := &Tree{Module: &Module{}, Origin: Origin{Dir: "."}}
	t := &Tree{Path: addr.Module("").Child(call.Name), Parent: caller, Call: call, key: key}
	if b.locate(t, &scope{tree: caller, builder: b}) {
		b.install([]*scope{{tree: t}})
	}
	if !d.add(b.diags) || t.Dir == "" {
		return nil
	}
	tree, diags := l.load(&Tree{Origin: t.Origin, key: key}, nil)
	d.add(diags)
	return tree
}

// WithProviders returns a copy of a root's tree in which these blocks take the
// place of the root module's for the same configurations.
func (t *Tree) WithProviders(blocks []*Provider) *Tree {
	m := *t.Module
	m.Providers, m.configs = maps.Clone(m.Providers), maps.Clone(m.configs)
	for _, p := range blocks {
		slot := m.slot(p.Name)
		maps.DeleteFunc(m.Providers, func(name ProviderName, _ *Provider) bool { return m.slot(name) == slot })
		m.Providers[p.Name], m.configs[slot] = p, p
	}
	root := t.clone(nil)
	root.Module = &m
	return root
}

func (t *Tree) clone(parent *Tree) *Tree {
	c := *t
	c.Parent, c.Children = parent, make(map[string]*Tree, len(t.Children))
	for name, child := range t.Children {
		c.Children[name] = child.clone(&c)
	}
	return &c
}

// Mentions reports whether the module declares or uses a configuration with an alias.
func (m *Module) Mentions(name ProviderName) bool {
	if r := m.Requirements[name.Local]; m.Providers[name] != nil || r != nil && slices.Contains(r.Aliases, name.Alias) {
		return true
	}
	for _, r := range m.Resources {
		if r.Provider.ProviderName == name {
			return true
		}
	}
	for _, call := range m.Calls {
		if slices.ContainsFunc(call.Providers, func(p PassedProvider) bool { return p.InParent.ProviderName == name }) {
			return true
		}
	}
	return false
}

// Helpers lists the modules that the runs of some files name, one for each such run.
func Helpers(files []*TestFile) []*Tree {
	var trees []*Tree
	for _, f := range files {
		for _, r := range f.Runs {
			if r.Call != nil {
				trees = append(trees, r.Tree)
			}
		}
	}
	return trees
}
