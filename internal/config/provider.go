package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
)

var providerShape = open("alias version for_each count depends_on source", "lifecycle", "locals", "_")

func (d *decoder) provider(block *hcl.Block) *Provider {
	c := d.split(block.Body, providerShape)
	d.reserved(c, "count", "depends_on", "source", "lifecycle", "locals")
	p := &Provider{Name: ProviderName{Local: block.Labels[0]}, Body: d.escaped(c), ForEach: c.expr("for_each"), Range: block.DefRange}
	d.checkLocalName(p.Name.Local, block.LabelRanges[0])
	d.text(c, "alias", &p.Name.Alias)
	if p.Name.Alias != "" && !isIdentifier(p.Name.Alias) {
		d.failName(p.Name.Alias, c.expr("alias").Range())
	}
	if p.ForEach != nil && p.Name.Alias == "" {
		d.fail(p.ForEach.Range(), "Repeated provider needs an alias", "A provider's default configuration has exactly one instance. Add an alias to this block.")
	}
	if expr := c.expr("version"); expr != nil {
		p.Version = d.constraint(expr)
		d.warn(expr.Range(), "Version in a provider block", "This form is deprecated. Move the constraint to required_providers, in the terraform block.")
	}
	return p
}

// isProxy reports whether p is empty, which is how a module used to say that
// its caller may pass it this configuration.
func (p *Provider) isProxy() bool {
	_, diags := p.Body.Content(&hcl.BodySchema{})
	return !diags.HasErrors() && p.ForEach == nil && p.Version == ""
}

// providerSlot identifies a configuration within a module. Local names do not:
// two may stand for one provider, and a caller may use yet another.
type providerSlot struct {
	provider addr.Provider
	alias    string
}

func (m *Module) providerOf(local string) addr.Provider {
	if r := m.Requirements[local]; r != nil {
		return r.Provider
	}
	return addr.ImpliedProvider(local)
}

func (m *Module) slot(name ProviderName) providerSlot {
	return providerSlot{m.providerOf(name.Local), name.Alias}
}

func (m *Module) sortedProviders() []*Provider {
	return slices.SortedFunc(maps.Values(m.Providers), func(a, b *Provider) int {
		return cmp.Compare(a.Name.String(), b.Name.String())
	})
}

func (d *decoder) indexProviders(m *Module) {
	m.configs = map[providerSlot]*Provider{}
	for _, p := range m.sortedProviders() {
		slot := m.slot(p.Name)
		first := m.configs[slot]
		if first == nil || first.isProxy() {
			m.configs[slot] = p
		} else if !p.isProxy() {
			d.fail(p.Range, "Provider configured twice", "%s and %s (at %s) both configure %s. Use one local name for the provider, and give one of the blocks its own alias.",
				p.Name, first.Name, first.Range, slot.provider.Short())
		}
	}
}

// ProviderOf is the provider that a local name stands for in t's module.
func (t *Tree) ProviderOf(localName string) addr.Provider { return t.Module.providerOf(localName) }

// Need is what a whole tree asks of one provider.
type Need struct {
	Constraints []string  // distinct and sorted; each may hold several, joined by commas
	Host        string    // as some source spells it; empty if none names one
	Range       hcl.Range // the first requirement, or else the first use
}

// ProviderRequirements lists every provider that the tree names or implies,
// addr.Builtin included, and those of other trees.
func (t *Tree) ProviderRequirements(others ...*Tree) map[addr.Provider]*Need {
	needs := map[addr.Provider]*Need{}
	seen := map[*Module]bool{}
	nodes := slices.Collect(t.All())
	for _, other := range others {
		nodes = slices.AppendSeq(nodes, other.All())
	}
	for _, node := range nodes {
		m := node.Module
		if seen[m] {
			continue
		}
		seen[m] = true
		need := func(local, constraint string, at hcl.Range) *Need {
			provider := m.providerOf(local)
			n := cmp.Or(needs[provider], &Need{Range: at})
			needs[provider] = n
			if i, found := slices.BinarySearch(n.Constraints, constraint); !found && constraint != "" {
				n.Constraints = slices.Insert(n.Constraints, i, constraint)
			}
			return n
		}
		for _, local := range slices.Sorted(maps.Keys(m.Requirements)) {
			r := m.Requirements[local]
			n := need(local, r.Version, r.Range)
			n.Host = cmp.Or(n.Host, r.Host)
		}
		for _, p := range m.sortedProviders() {
			need(p.Name.Local, p.Version, p.Range)
		}
		uses := m.firstUses()
		for _, local := range slices.Sorted(maps.Keys(uses)) {
			need(local, "", uses[local])
		}
	}
	return needs
}

// firstUses tells where each local provider name is first referred to.
func (m *Module) firstUses() map[string]hcl.Range {
	uses := map[string]hcl.Range{}
	use := func(ref ProviderRef) {
		first, ok := uses[ref.Local]
		if !ok || cmp.Or(cmp.Compare(ref.Range.Filename, first.Filename), ref.Range.Start.Byte-first.Start.Byte) < 0 {
			uses[ref.Local] = ref.Range
		}
	}
	for _, r := range m.Resources {
		use(r.Provider)
	}
	for _, call := range m.Calls {
		for _, p := range call.Providers {
			use(p.InParent)
		}
	}
	for _, imp := range m.Imports {
		if imp.Module == "" && m.Resources[imp.Resource] == nil {
			use(imp.ProviderRef())
		}
	}
	return uses
}

// ProviderRef is the provider that imports an object whose resource is not
// declared yet: the one written, or the one that its type implies.
func (i *Import) ProviderRef() ProviderRef {
	if i.Provider != nil {
		return *i.Provider
	}
	return impliedRef(i.Resource.Type, i.Range)
}
