package config

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/syntax"
)

var fileShape = closed("",
	"terraform", "provider NAME", "variable NAME", "locals", "output NAME", "module NAME",
	"resource TYPE NAME", "data TYPE NAME", "ephemeral TYPE NAME", "action TYPE NAME",
	"check NAME", "moved", "removed", "import")

// file is what one file declares. Files are decoded side by side, and then
// joined in the order of their names.
type file struct {
	decoder
	path      string
	parsed    *hcl.File
	broken    bool // by a syntax error, so nothing was decoded
	versions  []hcl.Expression
	deferred  hcl.Blocks // terraform blocks, or every block of an override file
	variables []*Variable
	values    []*Local
	outputs   []*Output
	resources []*Resource
	calls     []*Call
	checks    []*Check
	providers []*Provider
	moves     []*Moved
	removals  []*Removed
	imports   []*Import
}

func parseFile(src []byte, path string) *file {
	parsed, diags := syntax.ParseFile(src, path)
	return decodeFile(path, parsed, diags)
}

func decodeFile(path string, parsed *hcl.File, diags hcl.Diagnostics) *file {
	f := &file{decoder: decoder{override: isOverride(path), diags: diags}, path: path, parsed: parsed}
	f.versions = requiredVersions(f.parsed.Body)
	if f.broken = f.diags.HasErrors(); f.broken {
		return f
	}
	s := fileShape
	if isQueryFile(path) {
		s = queryShape
	}
	for _, block := range f.split(f.parsed.Body, s).blocks {
		if f.override || block.Type == "terraform" {
			f.deferred = append(f.deferred, block)
		} else {
			f.declare(block)
		}
	}
	return f
}

func (f *file) declare(block *hcl.Block) {
	f.checkLabels(block)
	switch block.Type {
	case "resource", "data", "ephemeral", "action", "list":
		r := newResource(block)
		f.resource(r, block)
		f.resources = append(f.resources, r)
	case "variable":
		f.variables = append(f.variables, f.newVariable(block))
	case "output":
		o := &Output{Name: block.Labels[0], Type: cty.DynamicPseudoType, Range: block.DefRange}
		f.output(o, block)
		f.outputs = append(f.outputs, o)
	case "module":
		call := &Call{Name: block.Labels[0], Arguments: hcl.Attributes{}, Range: block.DefRange}
		f.call(call, block)
		f.calls = append(f.calls, call)
	case "check":
		check := f.check(block)
		f.checks = append(f.checks, check)
		f.resources = appendSome(f.resources, check.Data)
	case "locals":
		f.values = append(f.values, f.locals(block)...)
	case "provider":
		f.providers = append(f.providers, f.provider(block))
	case "moved":
		f.moves = appendSome(f.moves, f.moved(block))
	case "removed":
		f.removals = appendSome(f.removals, f.removed(block))
	case "import":
		f.imports = appendSome(f.imports, f.importBlock(block))
	}
}

func appendSome[T any](list []*T, item *T) []*T {
	if item == nil {
		return list
	}
	return append(list, item)
}

// join makes one module of a directory's files.
func (d *decoder) join(files []*file) *Module {
	resources := 0
	for _, f := range files {
		resources += len(f.resources)
	}
	m := &Module{
		Variables: map[string]*Variable{}, Locals: map[string]*Local{}, Outputs: map[string]*Output{},
		Resources: make(map[addr.Resource]*Resource, resources), Calls: map[string]*Call{}, Checks: map[string]*Check{},
		Providers: map[ProviderName]*Provider{}, Requirements: map[string]*Requirement{}, ProviderMetas: map[string]hcl.Body{},
		FileCount: len(files),
	}
	var settings hcl.Blocks
	broken := false
	for _, f := range files {
		d.add(f.diags)
		broken = broken || f.broken
		if !f.override {
			settings = append(settings, f.deferred...)
			d.include(m, f)
		}
	}
	d.settings(m, settings)
	for _, f := range files {
		if f.override && !broken { // or the base of an override might seem to be missing
			over := decoder{override: true}
			over.applyOverrides(m, f.deferred)
			d.add(over.diags)
		}
	}
	d.indexProviders(m)
	return m
}

func (d *decoder) include(m *Module, f *file) {
	index(d, m.Variables, f.variables, "variable", func(v *Variable) (string, hcl.Range) { return v.Name, v.Range })
	index(d, m.Locals, f.values, "local value", func(l *Local) (string, hcl.Range) { return l.Name, l.Range })
	index(d, m.Outputs, f.outputs, "output", func(o *Output) (string, hcl.Range) { return o.Name, o.Range })
	index(d, m.Resources, f.resources, "block", func(r *Resource) (addr.Resource, hcl.Range) { return r.Addr, r.Range })
	index(d, m.Calls, f.calls, "module call", func(c *Call) (string, hcl.Range) { return c.Name, c.Range })
	index(d, m.Checks, f.checks, "check", func(c *Check) (string, hcl.Range) { return c.Name, c.Range })
	index(d, m.Providers, f.providers, "provider configuration", func(p *Provider) (ProviderName, hcl.Range) { return p.Name, p.Range })
	m.Moved = append(m.Moved, f.moves...)
	m.Removed = append(m.Removed, f.removals...)
	m.Imports = append(m.Imports, f.imports...)
}

func index[K comparable, T any](d *decoder, byName map[K]*T, items []*T, kind string, identify func(*T) (K, hcl.Range)) {
	for _, item := range items {
		name, at := identify(item)
		if first := byName[name]; first != nil {
			_, firstAt := identify(first)
			d.duplicate(fmt.Sprintf("%s %q", kind, fmt.Sprint(name)), at, firstAt)
			continue
		}
		byName[name] = item
	}
}

func (d *decoder) duplicate(what string, at, first hcl.Range) {
	d.fail(at, "Duplicate declaration", "The %s is already declared at %s. Rename or remove one of the two.", what, first)
}

// checkVersions applies the constraints of the last override file that has
// any, and otherwise those of all the files.
func checkVersions(files []*file) hcl.Diagnostics {
	var ordinary, overriding []hcl.Expression
	for _, f := range files {
		if !f.override {
			ordinary = append(ordinary, f.versions...)
		} else if f.versions != nil {
			overriding = f.versions
		}
	}
	if overriding != nil {
		ordinary = overriding
	}
	var d decoder
	for _, expr := range ordinary {
		d.checkRequiredVersion(expr)
	}
	return d.diags
}
