package schema

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestPropose(t *testing.T) {
	for _, tt := range []struct{ name, prior, config, want string }{
		{"create leaves computed null", `null`, `a=1, list=[{a=1}]`, `a=1, list=[{a=1}]`},
		{"computed takes the prior", `a=1, c=2, oc=3`, ``, `c=2, oc=3`},
		{"configuration wins", `a=1, oc=3`, `a=2, oc=4`, `a=2, oc=4`},
		{"unknown stays", `oc=1, list=[{c=1}], set=[{c=1}], single={c=1}`, `oc=unknown, list=unknown, set=unknown, single=unknown`, `oc=unknown, list=unknown, set=unknown, single=unknown`},
		{"nested attribute that the provider set", `object={c=1, oc=2}`, ``, `object={c=1, oc=2}`},
		{"nested attribute that the user removed", `object={a=1, c=1}`, ``, ``},
		{"nested attributes recurse", `object={a=1, c=1}, objects=[{c=2}]`, `object={a=2}, objects=[{}]`, `object={a=2, c=1}, objects=[{c=2}]`},
		{"single and group recurse", `single={c=1}, group={c=2}`, `single={a=1}`, `single={a=1, c=1}, group={c=2}`},
		{"null single stays null", `single={c=1}`, ``, ``},
		{"lists pair by index", `list=[{a=1, c=1}]`, `list=[{a=2}, {a=1}]`, `list=[{a=2, c=1}, {a=1}]`},
		{"maps pair by key", `map={x={c=1}, y={c=2}}`, `map={y={}, z={}}`, `map={y={c=2}, z={}}`},
		{"tuples pair by index", `tuple=[{any=1, c=1}]`, `tuple=[{any="x"}, {any=true}]`, `tuple=[{any="x", c=1}, {any=true}]`},
		{"sets pair by what is configured", `set=[{a=1, c=1}, {a=2, c=2}]`, `set=[{a=2}, {a=3}]`, `set=[{a=2, c=2}, {a=3}]`},
		{"a configured computed attribute must agree", `set=[{a=1, oc=1, c=1}]`, `set=[{a=1, oc=2}]`, `set=[{a=1, oc=2}]`},
		{"a prior element is used once", `set=[{oc=1, c=1}]`, `set=[{oc=1}, {}]`, `set=[{oc=1, c=1}, {}]`},
		{"an unknown element pairs with none", `set=[{a=1, c=1}]`, `set=[{a=unknown}]`, `set=[{a=unknown}]`},
		{"lists inside sets recurse", `deep=[{c=1, list=[{a=1, c=2}]}]`, `deep=[{list=[{a=1}]}]`, `deep=[{c=1, list=[{a=1, c=2}]}]`},
		{"equal sets inside sets", `deep=[{c=1, set=[{a=1}]}]`, `deep=[{set=[{a=1}]}]`, `deep=[{c=1, set=[{a=1}]}]`},
		{"unequal sets inside sets", `deep=[{c=1, set=[{a=1, c=2}]}]`, `deep=[{set=[{a=1}]}]`, `deep=[{set=[{a=1}]}]`},
	} {
		t.Run(tt.name, func(t *testing.T) { wantValue(t, thing.Propose(thingOf(t, tt.prior), thingOf(t, tt.config)), tt.want) })
	}
}

func TestDeferredRead(t *testing.T) {
	const unset = `c=unknown, oc=unknown`
	wantValue(t, thing.DeferredRead(thingOf(t, `oc=1, list=[{a=1}], map={k={}}, set=[{a=1}], single=unknown`)),
		`c=unknown, oc=1, object=unknown, group={`+unset+`}, list=[{a=1, `+unset+`}], map={k={`+unset+`}}, set=[{a=1}], single=unknown`)
}

func TestEmpty(t *testing.T) {
	for name, want := range map[string]cty.Value{
		"single": cty.NullVal(leaf.Type()), "group": leaf.Empty(), "tuple": cty.EmptyTupleVal,
		"list": cty.ListValEmpty(leaf.Type()), "set": cty.SetValEmpty(leaf.Type()), "map": cty.MapValEmpty(leaf.Type()),
	} {
		if got := thing.Empty().GetAttr(name); !got.RawEquals(want) {
			t.Errorf("%s is %#v, want %#v", name, got, want)
		}
	}
}

func TestNormalize(t *testing.T) {
	const blank = `{a=unknown, c=unknown, oc=unknown}`
	for _, tt := range []struct{ name, given, want string }{
		{"null blocks", `list=null, set=null, group=null, single=null`, ``},
		{"at depth", `deep=[{list=null}]`, `deep=[{}]`},
		{"unknown blocks", `list=unknown, single=unknown`, `list=[` + blank + `], single=` + blank},
		{"unknown at depth", `deep=unknown`, `deep=[{a=unknown, c=unknown, list=[` + blank + `], set=[` + blank + `]}]`},
		{"left alone", `map=null, tuple=null, objects=unknown`, `map=null, tuple=null, objects=unknown`},
	} {
		t.Run(tt.name, func(t *testing.T) { wantValue(t, thing.Normalize(thingOf(t, tt.given)), tt.want) })
	}
	if !thing.Normalize(thingOf(t, `null`)).IsNull() {
		t.Error("an object that is gone came back")
	}
}

// Allocations stand for work: pairing all with all would take 16 times as many.
func TestSetsScale(t *testing.T) {
	work := func(n int) float64 {
		set := func(c cty.Value) cty.Value {
			elements := make([]cty.Value, n)
			for i := range elements {
				elements[i] = cty.ObjectVal(map[string]cty.Value{"a": cty.NullVal(cty.String), "oc": cty.StringVal(fmt.Sprint(i)), "c": c})
			}
			fields := thing.Empty().AsValueMap()
			fields["set"] = cty.SetVal(elements)
			return cty.ObjectVal(fields)
		}
		prior, config, planned := set(cty.StringVal("c")), set(cty.NullVal(cty.String)), set(cty.UnknownVal(cty.String))
		return testing.AllocsPerRun(1, func() {
			if !thing.Propose(prior, config).RawEquals(prior) || thing.CheckPlan(prior, config, planned) != nil || thing.CheckResult(planned, prior) != nil {
				t.Error("the elements were not paired")
			}
		})
	}
	if small, large := work(100), work(400); large > 7*small {
		t.Errorf("four times the elements took %.1f times the work", large/small)
	}
}
