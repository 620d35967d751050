package suite

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/provider"
	"plumb/internal/schema"
	"plumb/internal/state"
	"plumb/internal/suite/mock"
)

// doubles is a run's mocks and overrides, as the engine asks for them.
type doubles struct {
	run   *run
	mocks map[addr.ProviderConfig]*mocked
	// overrides is by block, or by module for the overrides of one. Later ones win.
	overrides  map[string][]override
	destroying bool
}

// mocked is one mock provider's defaults, by type.
type mocked struct{ types map[addr.Resource]mock.Given }

type override struct {
	mock.Given
	target addr.Target
	// within is the mock provider whose block holds the override, if one does.
	within *mocked
}

func newDoubles(r *run) *doubles {
	return &doubles{run: r, mocks: map[addr.ProviderConfig]*mocked{}, overrides: map[string][]override{}}
}

func (d *doubles) given(o *config.Override) (mock.Given, hcl.Diagnostics) {
	g := mock.Given{Values: cty.EmptyObjectVal, DuringPlan: o.DuringPlan, Source: o.Range}
	if o.Values == nil {
		return g, nil
	}
	var diags hcl.Diagnostics
	g.Values, diags = d.run.scope.eval(o.Values)
	if ty := g.Values.Type(); !diags.HasErrors() && !ty.IsObjectType() && !ty.IsMapType() {
		diags = diag.Error(o.Values.Range().Ptr(), "Wrong type of value", "This must be an object, as in { id = \"a\" }.")
	}
	return g, diags
}

func (d *doubles) mock(at addr.ProviderConfig, block *config.Mock) (diags hcl.Diagnostics) {
	m := &mocked{types: map[addr.Resource]mock.Given{}}
	d.mocks[at] = m
	for name, o := range block.Defaults {
		g, more := d.given(o)
		m.types[name], diags = g, append(diags, more...)
	}
	return append(diags, d.override(block.Overrides, m)...)
}

// override adds one level of overrides, in which one with keys beats one without.
func (d *doubles) override(blocks []*config.Override, within *mocked) (diags hcl.Diagnostics) {
	for _, o := range slices.SortedStableFunc(slices.Values(blocks), func(a, b *config.Override) int { return len(a.Target.String()) - len(b.Target.String()) }) {
		if !declares(d.run.Tree, o.Target) {
			continue
		}
		key := string(o.Target.Module.Module())
		if !o.Target.IsModule() {
			key = string(o.Target.Instance().Block())
		}
		g, more := d.given(o)
		d.overrides[key], diags = append(d.overrides[key], override{g, o.Target, within}), append(diags, more...)
	}
	return diags
}

// covers takes a last step without a key for all of its instances. In Terraform
// too, the steps before it must match exactly.
func covers(pattern, key addr.Key) bool { return pattern == addr.NoKey || pattern == key }

func (d *doubles) Outputs(at addr.ModuleInstance) (cty.Value, bool) {
	for _, o := range slices.Backward(d.overrides[string(at.Module())]) {
		if o.target.Module.Parent() == at.Parent() && covers(o.target.Module.Key(), at.Key()) {
			return o.Values, true
		}
	}
	return cty.NilVal, false
}

// of is what this run puts in the place of an instance's provider, if anything.
func (d *doubles) of(at addr.Instance, p addr.ProviderConfig) (given mock.Given, overridden, mocked bool) {
	m := d.mocks[p]
	for _, o := range slices.Backward(d.overrides[string(at.Block())]) {
		if (o.within == nil || o.within == m) && o.target.Module == at.Module && covers(o.target.Key, at.Key) {
			return o.Given, true, m != nil
		}
	}
	if m != nil {
		given = m.types[addr.Resource{Mode: at.Resource.Mode, Type: at.Resource.Type}]
	}
	return given, false, m != nil
}

// serves reports whether a double takes the place of an object's provider. In the clean-up
// each object goes the way that it came, whatever the last run overrides.
func (d *doubles) serves(at addr.Instance, p addr.ProviderConfig, stored *state.Object) bool {
	_, overridden, mocked := d.of(at, p)
	if d.destroying && at.Resource.Mode == addr.Managed {
		return mocked || mock.Made(stored)
	}
	return mocked || overridden
}

// visible is the state without what doubles have done to the objects that this run leaves to a
// real provider, which would change or delete whatever has an id or a name that was made up.
func (d *doubles) visible() *state.State {
	store := d.run.store
	visible := store.state.Clone()
	for at, o := range store.state.Objects {
		if original := store.originals[string(o.Private)]; (original != nil || mock.Made(o)) && !d.serves(at.Instance, o.Provider, o) {
			visible.Edit(state.Put{Addr: at, Object: original})
		}
	}
	return visible
}

func (d *doubles) Object(at addr.Object, p addr.ProviderConfig, s *schema.Resource) func(provider.Provider) provider.Provider {
	stored := d.run.store.object(at)
	// A made-up object may have come here by a move.
	if !d.serves(at.Instance, p, stored) && !mock.Made(stored) {
		return nil
	}
	double := &mock.Double{Addr: at.Instance, Schema: s, Seed: d.run.Name}
	double.Given, double.Imports, _ = d.of(at.Instance, p)
	if stored != nil && !mock.Made(stored) {
		double.Keep = func() []byte { return d.run.store.keep(stored) }
	}
	return func(unconfigured provider.Provider) provider.Provider {
		double.Real = unconfigured
		return double
	}
}
