package schema

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

func TestIgnore(t *testing.T) {
	for _, tt := range []struct{ name, paths, prior, config, want string }{
		{"an attribute", `a`, `a=1, oc=1`, `a=2, oc=2`, `a=1, oc=2`},
		{"null and unknown", `a oc`, `oc=1`, `a=1, oc=unknown`, `oc=1`},
		{"on create", `a tags["k"]`, `null`, `a=1, tags={k=1}`, `a=1, tags={k=1}`},
		{"whole blocks", `set list`, `set=[{a=1}]`, `list=[{}]`, `set=[{a=1}]`},
		{"inside blocks", `list[1].a single.a map["k"].a`, `list=[{a=1}, {a=1}], single={a=1}, map={k={a=1}}`, `list=[{}, {}], single={}, map={k={}}`, `list=[{}, {a=1}], single={a=1}, map={k={a=1}}`},
		{"missing from the prior", `list[0].a single.a`, ``, `list=[{a=1}], single={a=1}`, `list=[{a=1}], single={a=1}`},
		{"missing from the configuration", `list[0] single.a`, `list=[{a=1}], single={a=1}`, ``, ``},
		{"a key is restored", `tags["x"] tags["y"]`, `tags={x=1, y=1, z=1}`, `tags={x=2, z=2}`, `tags={x=1, y=1, z=2}`},
		{"a key is deleted", `tags["x"]`, ``, `tags={x=1}`, `tags={}`},
		{"a null map gains a key", `tags["x"]`, `tags={x=1, y=1}`, ``, `tags={x=1}`},
		{"a null map stays null", `tags["x"]`, `tags={y=1}`, ``, ``},
		{"an unknown map stays unknown", `tags["x"]`, `tags={x=1}`, `tags=unknown`, `tags=unknown`},
		{"a dotted key has no effect", `tags.x`, `tags={x=1}`, `tags={x=2}`, `tags={x=2}`},
		{"a change of type", `tuple[0].any`, `tuple=[{any=1}]`, `tuple=[{any="x"}]`, `tuple=[{any=1}]`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			wantValue(t, thing.Ignore(thingOf(t, tt.prior), thingOf(t, tt.config), paths(t, tt.paths)), tt.want)
		})
	}
}

func TestIgnoreAll(t *testing.T) {
	wantValue(t, thing.IgnoreAll(thingOf(t, `a=1, c=1, oc=1, set=[{a=1, c=1}], object={c=1, oc=1}`)), `a=1, oc=1, set=[{a=1}], object={oc=1}`)
}

func TestReplacePaths(t *testing.T) {
	for _, tt := range []struct {
		name, requested, prior, planned, want string
		writeOnly, fails                      bool
	}{
		{name: "equal values are dropped", requested: `c a`, prior: `a=1, c=1`, planned: `a=2, c=1`, want: `a`},
		{name: "sorted, once each", requested: `oc a oc`, planned: `a=1, oc=1`, want: `a oc`},
		{name: "unknown is not equal", requested: `c list[0].a`, prior: `list=[{}]`, planned: `c=unknown, list=unknown`, want: `c list[0].a`},
		{name: "missing on one side is null", requested: `list[0].a list[0].c`, planned: `list=[{a=1}]`, want: `list[0].a`},
		{name: "missing on both", requested: `list[0].a`, fails: true},
		{name: "on create", requested: `a list[0].a`, prior: `null`, planned: `a=1`},
		{name: "write-only survives", requested: `wo`, want: `wo`, writeOnly: true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, writeOnly, err := thing.ReplacePaths(paths(t, tt.requested), thingOf(t, tt.prior), thingOf(t, tt.planned))
			if wantPaths(t, got, tt.want); writeOnly != tt.writeOnly || (err != nil) != tt.fails {
				t.Errorf("got write-only %t and error %v", writeOnly, err)
			}
		})
	}
}

func TestSensitivePaths(t *testing.T) {
	for given, want := range map[string]string{
		`null`:              ``,
		``:                  `hidden`,
		`login=unknown`:     `hidden`,
		`login=[{s=1}, {}]`: `hidden login[0].s login[1].s`,
		`logins=[{s=1}]`:    `hidden logins`,
	} {
		wantPaths(t, thing.SensitivePaths(thingOf(t, given)), want)
	}
}

func TestWriteOnly(t *testing.T) {
	config := thingOf(t, `a=1, wo={k=1}, login=[{a=1}, {wo=unknown}]`)
	wantPaths(t, thing.SetWriteOnly(config), `wo login[1].wo`)
	for path, want := range map[string]bool{`wo`: true, `wo["k"]`: true, `login[0].wo`: true, `login[0].a`: false, `login[0]`: false, `login`: false, `nothing`: false} {
		if got := thing.IsWriteOnly(paths(t, path)[0]); got != want {
			t.Errorf("IsWriteOnly(%s) is %t", path, got)
		}
	}
	marked := mark.Sensitive.At(mark.Ephemeral.At(config, paths(t, `wo["k"] login[1].wo`)), paths(t, `wo login`))
	got, marks := thing.NullWriteOnly(marked).UnmarkDeepWithPaths()
	wantValue(t, got, `a=1, login=[{a=1}, {}]`)
	wantPaths(t, mark.Ephemeral.Paths(marks), ``)
	if kept := cty.NewPathSet(mark.Sensitive.Paths(marks)...); !kept.Equal(cty.NewPathSet(paths(t, `wo login`)...)) {
		t.Errorf("sensitive at %#v", kept.List())
	}
}
