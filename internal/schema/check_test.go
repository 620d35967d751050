package schema

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestConforms(t *testing.T) {
	if err := thing.Conforms(thingOf(t, `any=1, tuple=[{any="x"}]`)); err != nil {
		t.Error(err)
	}
	fields := thing.Empty().AsValueMap()
	fields["a"] = cty.ListVal([]cty.Value{cty.StringVal("secret")})
	wantFault(t, []error{thing.Conforms(cty.ObjectVal(fields))}, "a does not fit the schema")
	wantFault(t, []error{thing.Conforms(cty.EmptyObjectVal)}, "the object does not fit the schema")
}

func TestCheckPlan(t *testing.T) {
	for _, tt := range []struct{ name, prior, config, planned, want string }{
		{"as configured", `null`, `a=1, list=[{a=1}]`, `a=1, list=[{a=1}]`, ""},
		{"the prior value", `a="A"`, `a="a"`, `a="A"`, ""},
		{"a third value", `a=1`, `a=2`, `a="secret"`, "a was planned with a value that is neither"},
		{"the prior value of a removed argument", `a=1`, ``, `a=1`, "a was planned with a value although"},
		{"a null prior value", ``, `a=1`, ``, "a was planned with a value that is neither"},
		{"computed", `null`, ``, `c=1, oc=unknown, object=unknown`, ""},
		{"computed but configured", `null`, `oc=1`, `oc=unknown`, "oc was planned"},
		{"write-only is null", `null`, `wo={k=1}, login=[{wo=1}]`, `login=[{}]`, ""},
		{"write-only is kept", `null`, `login=[{wo="secret"}]`, `login=[{wo="secret"}]`, "login[0].wo is write-only"},
		{"refinements are ignored", `null`, `a=prefixed, tags={k=prefixed}`, `a=unknown, tags={k=unknown}`, ""},
		{"map keys are not named", `null`, `tags={secret=1}`, `tags={secret=2}`, "tags was planned"},
		{"nor those of a sensitive attribute", `null`, `hidden={secret={a=1}}`, `hidden={secret={a=2}}`, "hidden was planned"},
		{"no object", `null`, ``, `null`, "the object is configured but missing"},
		{"inside a list", `null`, `list=[{}, {a=1}]`, `list=[{c=1}, {a=2}]`, "list[1].a was planned"},
		{"the prior inside a list", `list=[{a=2}]`, `list=[{a=1}]`, `list=[{a=2}]`, ""},
		{"inside a nested attribute", `null`, `objects=[{a=1}]`, `objects=[{a=2}]`, "objects[0].a was planned"},
		{"list length", `null`, `list=[{}]`, `list=[{}, {}]`, "list was planned with other elements"},
		{"map keys", `null`, `map={x={}}`, `map={y={}}`, "map was planned with other elements"},
		{"a block from nowhere", `null`, ``, `single={}`, "single was planned although"},
		{"null blocks", `null`, ``, `list=null`, "list was planned as null"},
		{"unknown blocks", `null`, `list=[{}]`, `list=unknown`, "list is known in the configuration"},
		{"unknown blocks as configured", `null`, `set=unknown`, `set=unknown`, ""},
		{"set elements are not compared", `null`, `set=[{a=1}]`, `set=[{a=2}, {a=3}]`, ""},
		{"an unknown set element", `null`, `set=[{a=1}]`, `set=[unknown]`, "set was planned with an element"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			wantFault(t, thing.CheckPlan(thingOf(t, tt.prior), thingOf(t, tt.config), thingOf(t, tt.planned)), tt.want)
		})
	}
}

func TestCheckResult(t *testing.T) {
	for _, tt := range []struct{ name, planned, actual, want string }{
		{"kept", `a=1, tags={k=1}, any=[1]`, `a=1, tags={k=1}, any=[1]`, ""},
		{"changed", `a=1`, `a="secret"`, "a differs"},
		{"changed type", `any=[1]`, `any={k=1}`, "any differs"},
		{"changed key", `tags={k=1}`, `tags={secret=1}`, "tags differs"},
		{"appeared", ``, `a=1`, "a was planned as null"},
		{"vanished", `single={}`, ``, "single was planned with a value"},
		{"the object vanished", ``, `null`, "the object was planned with a value"},
		{"became unknown", `a=1`, `a=unknown`, "a was known"},
		{"unknowns become anything", `a=unknown, c=unknown, oc=unknown, any=unknown, list=unknown, tags={k=unknown}`, `a=1, oc=unknown, any=[1], list=[{}], tags={k=1}`, ""},
		{"within refinements", `a=prefixed`, `a="pq"`, ""},
		{"outside refinements", `a=prefixed`, `a="secret"`, "a is outside"},
		{"null against refinements", `a=prefixed`, ``, "a is outside"},
		{"inside a map", `map={k={a=1}}`, `map={k={a=2}}`, `map["k"].a differs`},
		{"inside a sensitive map", `hidden={secret={a=1}}`, `hidden={secret={a=2}}`, "hidden differs"},
		{"list length", `list=[{}]`, `list=[]`, "list has other elements"},
		{"null blocks pass for empty", `list=[]`, `list=null`, ""},
		{"sets fill in", `set=[{a=1, c=unknown}, {a=unknown, c=2}]`, `set=[{a=1, c=1}, {a=2, c=2}]`, ""},
		{"sets shrink", `names=["x", unknown]`, `names=["x"]`, ""},
		{"sets do not grow", `names=[unknown]`, `names=["x", "y"]`, "names differs"},
		{"a planned element is missing", `set=[{a=1}, {a=unknown}]`, `set=[{a=2}, {a=3}]`, "set has other elements"},
		{"an element was not planned", `set=[{a=1, c=unknown}, {a=1, oc=unknown}]`, `set=[{a=1}, {a=2}]`, "set has other elements"},
		{"sets inside sets", `deep=[{set=[{a=1, c=unknown}]}]`, `deep=[{set=[{a=1, c=1}]}]`, ""},
		{"changed sets inside sets", `deep=[{set=[{a=1, c=unknown}]}]`, `deep=[{set=[{a=2, c=1}]}]`, "deep has other elements"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			wantFault(t, thing.CheckResult(thingOf(t, tt.planned), thingOf(t, tt.actual)), tt.want)
		})
	}
}

func TestCheckPath(t *testing.T) {
	for path, want := range map[string]string{
		`a`: "", `set`: "", `tags["k"]`: "", `any.x[0]`: "", `single.a`: "", `list[0].a`: "", `map["k"].a`: "", `map.k.a`: "", `objects[1].c`: "",
		`tgas`:        `Did you mean "tags"?`,
		`list[0].occ`: `Did you mean "oc"?`,
		`list.a`:      "as in list[0].a",
		`list["x"].a`: "number",
		`set.a`:       "set is a set",
		`set[0]`:      "set is a set",
		`single[0].a`: "Remove the index",
		`a.b`:         "primitive",
	} {
		diags := thing.CheckPath(traversal(t, path))
		if diags.HasErrors() != (want != "") || want != "" && (diags[0].Subject == nil || !strings.Contains(diags[0].Detail, want)) {
			t.Errorf("%s: got %v, want %q", path, diags, want)
		}
	}
}
