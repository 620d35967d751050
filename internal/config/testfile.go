package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
)

// TestFile is a .tftest.hcl file, or one of its other spellings.
type TestFile struct {
	Path      string               // with slashes
	Declared  map[string]*Variable // by its variable blocks
	Variables hcl.Attributes
	Providers map[ProviderName]*TestProvider
	Overrides []*Override
	Runs      []*Run
}

// TestProvider is a provider or mock_provider block of a test file.
type TestProvider struct {
	*Provider
	Mock *Mock // nil for a real one
}

// Run is a run block.
type Run struct {
	Name      string
	PlanOnly  bool
	Parallel  bool
	Variables hcl.Attributes
	Providers []PassedProvider // nil for all of the file's
	Overrides []*Override
	Asserts   []*Condition
	Failures  []ExpectedFailure

	RefreshOnly, SkipRefresh bool
	Targets                  []addr.Target
	Replace                  []addr.Instance

	// Call is the module block, and nil for a run of the root module.
	Call *Call
	// Tree is the module that the run works on, once LoadTests has found it.
	Tree *Tree
	// StateKey is the same for the runs of a file that share a state.
	StateKey string
	Range    hcl.Range

	keyGiven bool
}

// ExpectedFailure is one entry of expect_failures.
type ExpectedFailure struct {
	Address string // such as var.x, check.x or aws_vpc.main[0]
	Range   hcl.Range
}

func (d *decoder) testFile(path string, body hcl.Body) *TestFile {
	c := d.split(body, closed("", "test", "run NAME", "variables", "variable NAME", "provider NAME", "mock_provider NAME",
		"override_resource", "override_data", "override_module"))
	f := &TestFile{
		Path: path, Declared: map[string]*Variable{}, Providers: map[ProviderName]*TestProvider{},
		Variables: d.testVariables(c), Overrides: d.overrides(c, false),
	}
	var parallel bool
	if block := d.single(c, "test"); block != nil {
		d.flag(d.split(block.Body, closed("parallel")), "parallel", &parallel)
	}
	var variables []*Variable
	var providers []*TestProvider
	for _, block := range c.blocks {
		d.checkLabels(block)
		switch block.Type {
		case "run":
			f.Runs = append(f.Runs, d.run(block, parallel))
		case "variable":
			variables = append(variables, d.newVariable(block))
		case "provider":
			providers = append(providers, &TestProvider{Provider: d.provider(block)})
		case "mock_provider":
			providers = append(providers, d.mockProvider(block))
		}
	}
	index(d, f.Declared, variables, "variable", func(v *Variable) (string, hcl.Range) { return v.Name, v.Range })
	index(d, f.Providers, providers, "provider configuration", func(p *TestProvider) (ProviderName, hcl.Range) { return p.Name, p.Range })
	index(d, map[string]*Run{}, f.Runs, "run", func(r *Run) (string, hcl.Range) { return r.Name, r.Range })
	for _, r := range f.Runs {
		for _, p := range r.Providers {
			if f.Providers[p.InParent.ProviderName] == nil {
				d.fail(p.InParent.Range, "Unknown provider configuration", "This file has no provider or mock_provider block for %s. Add one, or remove this entry.", p.InParent.ProviderName)
			}
		}
	}
	return f
}

func (d *decoder) testVariables(c content) hcl.Attributes {
	block := d.single(c, "variables")
	if block == nil {
		return nil
	}
	args, diags := block.Body.JustAttributes()
	d.add(diags)
	return args
}

func (d *decoder) run(block *hcl.Block, parallel bool) *Run {
	c := d.split(block.Body, closed("command providers expect_failures state_key parallel",
		"plan_options", "variables", "module", "assert", "override_resource", "override_data", "override_module"))
	r := &Run{
		Name: block.Labels[0], Range: block.DefRange, Parallel: parallel, PlanOnly: d.keyword(c.expr("command"), "apply", "plan") == "plan",
		Variables: d.testVariables(c), Overrides: d.overrides(c, false), Asserts: d.conditions(c, "assert"), keyGiven: c.expr("state_key") != nil,
	}
	d.flag(c, "parallel", &r.Parallel)
	d.text(c, "state_key", &r.StateKey)
	if expr := c.expr("providers"); expr != nil {
		r.Providers = d.passedProviders(expr)
	}
	for _, expr := range d.list(c.expr("expect_failures"), d.unquoted) {
		if address := d.checkable(expr); address != "" {
			r.Failures = append(r.Failures, ExpectedFailure{address, expr.Range()})
		}
	}
	if options := d.single(c, "plan_options"); options != nil {
		d.planOptions(r, options)
	}
	if module := d.single(c, "module"); module != nil {
		if inner := d.split(module.Body, closed("source version")); d.require(module, inner, "source") {
			r.Call = &Call{Name: r.Name, Source: inner.expr("source"), Version: inner.expr("version"), Range: module.DefRange}
		}
	}
	return r
}

// checkable reads the address of a block of the root module that can have conditions.
func (d *decoder) checkable(expr hcl.Expression) string {
	t := d.traversal(expr)
	if t == nil {
		return ""
	}
	switch root := t.RootName(); {
	case slices.Contains([]string{"var", "output", "check"}, root):
		if len(t) == 2 {
			return head(t)
		}
	case root != "local":
		if target, err := addr.TargetOf(t); err == nil && target.Module == addr.Root {
			return target.String()
		}
	}
	d.fail(expr.Range(), "Invalid expect_failures entry", "Name a variable, output, check, resource or data source of the module under test, as in var.size or aws_vpc.main.")
	return ""
}

func (d *decoder) planOptions(r *Run, block *hcl.Block) {
	c, refresh := d.split(block.Body, closed("mode refresh replace target")), true
	d.flag(c, "refresh", &refresh)
	r.SkipRefresh, r.RefreshOnly = !refresh, d.keyword(c.expr("mode"), "normal", "refresh-only") == "refresh-only"
	for _, expr := range d.list(c.expr("target"), d.unquoted) {
		if t, ok := d.target(expr); ok {
			r.Targets = append(r.Targets, t)
		}
	}
	for _, expr := range d.list(c.expr("replace"), d.unquoted) {
		if t, ok := d.target(expr); ok && (t.IsModule() || t.Resource.Mode != addr.Managed) {
			d.fail(expr.Range(), "Invalid address", "replace takes instances of resource blocks, and %s is none.", t)
		} else if ok {
			r.Replace = append(r.Replace, t.Instance())
		}
	}
	if r.RefreshOnly && (r.SkipRefresh || r.Replace != nil) {
		d.fail(block.DefRange, "Conflicting options", "mode = refresh-only cannot be used with replace or with refresh = false. Drop one of them.")
	}
}
