package suite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
)

// passed lists the file's provider blocks that a run takes: those that it names,
// or else all that its module can use.
func (r *run) passed() []config.PassedProvider {
	if r.Providers != nil {
		return r.Providers
	}
	var passed []config.PassedProvider
	needs := r.Tree.ProviderRequirements()
	for _, name := range slices.SortedFunc(maps.Keys(r.file.Providers), func(a, b config.ProviderName) int { return cmp.Compare(a.String(), b.String()) }) {
		if needs[r.Tree.ProviderOf(name.Local)] != nil && (name.Alias == "" || r.Tree.Module.Mentions(name)) {
			passed = append(passed, config.PassedProvider{InChild: name, InParent: config.ProviderRef{ProviderName: name}})
		}
	}
	return passed
}

// placeProviders makes the run's tree, with the file's provider blocks in its root.
func (r *run) placeProviders() (diags hcl.Diagnostics) {
	var blocks []*config.Provider
	needs := r.Tree.ProviderRequirements()
	for _, p := range r.passed() {
		from, name := r.file.Providers[p.InParent.ProviderName], r.Tree.ProviderOf(p.InChild.Local)
		if from.ForEach != nil {
			diags = append(diags, diag.Error(from.ForEach.Range().Ptr(), "Repeated provider in a test file", "Plumb does not have for_each on a test file's providers. Write a block for each.")...)
		}
		if needs[name] == nil {
			continue
		}
		if from.Mock != nil {
			diags = append(diags, r.doubles.mock(addr.ProviderConfig{Provider: name, Alias: p.InChild.Alias}, from.Mock)...)
		}
		blocks = append(blocks, &config.Provider{Name: p.InChild, Body: evaluated{from.Body, r.scope}, Range: from.Range})
		r.awaitMentioned(from.Body)
	}
	r.tree = r.Tree.WithProviders(blocks)
	return append(diags, r.refuseNamesakes(blocks)...)
}

// refuseNamesakes stops a run whose provider only a called module declares. The file's
// block would go to hashicorp/NAME, and the provider that is meant would act without it.
func (r *run) refuseNamesakes(placed []*config.Provider) (diags hcl.Diagnostics) {
	needs := r.Tree.ProviderRequirements()
	for name, block := range r.file.Providers {
		if needs[r.Tree.ProviderOf(name.Local)] != nil || name.Alias != "" {
			continue
		}
		for needed := range needs {
			if needed.Type == name.Local && !slices.ContainsFunc(placed, func(p *config.Provider) bool { return r.Tree.ProviderOf(p.Name.Local) == needed }) {
				diags = append(diags, diag.Error(&block.Range, "Block is for another provider",
					"In run %q this block stands for %s, so the real %s would run without it. Add that to the required_providers of the module under test, as %q.",
					r.Name, r.Tree.ProviderOf(name.Local).Short(), needed.Short(), name.Local)...)
			}
		}
	}
	return diags
}

// awaitMentioned waits for the runs that a provider block may read, so that the
// engine, which evaluates it, never does. JSON hides them, so there it takes all.
func (r *run) awaitMentioned(body hcl.Body) {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		if _, diags := body.Content(&hcl.BodySchema{}); diags.HasErrors() {
			for _, earlier := range r.file.runs[:r.index] {
				r.await(earlier)
			}
		}
		return
	}
	for _, attr := range native.Attributes {
		_, _ = r.scope.eval(attr.Expr) // The engine reports its faults.
	}
	for _, block := range native.Blocks {
		r.awaitMentioned(block.Body)
	}
}

// evaluated is a body of a test file as the module under test is to see it: with
// values in place of its expressions, which read the file's variables and runs.
type evaluated struct {
	hcl.Body
	scope *scope
}

func (b evaluated) Content(s *hcl.BodySchema) (*hcl.BodyContent, hcl.Diagnostics) {
	content, diags := b.Body.Content(s)
	for name, attr := range content.Attributes {
		v, more := b.scope.eval(attr.Expr)
		if diags = append(diags, more...); more.HasErrors() {
			v = cty.DynamicVal
		}
		literal := *attr
		literal.Expr = &hclsyntax.LiteralValueExpr{Val: v, SrcRange: attr.Expr.Range()}
		content.Attributes[name] = &literal
	}
	for i, block := range content.Blocks {
		inner := *block
		inner.Body, content.Blocks[i] = evaluated{block.Body, b.scope}, &inner
	}
	return content, diags
}
