package addr_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"plumb/internal/addr"
)

func target(t *testing.T, text string) addr.Target {
	t.Helper()
	parsed, err := addr.ParseTarget(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

var targets = []struct{ text, printed, block string }{
	{"t.a", "", "t.a"},
	{"resource.t.a[0]", "t.a[0]", "t.a"},
	{`data.t.a["k"]`, "", "data.t.a"},
	{"ephemeral.t.a", "", "ephemeral.t.a"},
	{"action.t.a[1]", "", "action.t.a"},
	{`module.m["a.b"].module.n[2].data.t.a`, "", "module.m.module.n.data.t.a"},
	{"module.module.t.module", "", "module.module.t.module"},
	{`t.größe["\"\n$${x}é"]`, "", "t.größe"},
	{"module.m[0]", "", ""},
}

func TestParseTarget(t *testing.T) {
	for _, tt := range targets {
		got := target(t, tt.text)
		if got.String() != cmp.Or(tt.printed, tt.text) || got.IsModule() != (tt.block == "") {
			t.Errorf("%s reads as %s", tt.text, got)
		}
		if block := got.Instance().Block(); !got.IsModule() && (string(block) != tt.block || block.Module() != got.Module.Module()) {
			t.Errorf("%s is in block %s of %q", tt.text, block, block.Module())
		}
	}
	for _, text := range []string{
		"", "t", "data.t", "module", "module[0]", "module.m.t", "t.a.id", "t[0].a", "t.a[0][1]", "t.a[-1]", "t.a[1.5]",
		"t.a[2147483648]", "t.a[k]", "t.a[*]", "t.a b", "t.a" + strings.Repeat("[", 100_000),
	} {
		if got, err := addr.ParseTarget(text); err == nil {
			t.Errorf("%.20q reads as %s", text, got)
		}
	}
	if _, err := addr.ParseInstance("module.m"); err == nil {
		t.Error("a module reads as an instance")
	}
	if _, err := addr.ParseModuleInstance("t.a"); err == nil {
		t.Error("a resource reads as a module")
	}
}

func TestParseProviderConfig(t *testing.T) {
	const aws = `provider["registry.terraform.io/hashicorp/aws"]`
	for text, want := range map[string]string{
		aws:                              aws,
		"module.m." + aws + `.west["k"]`: "module.m." + aws + `.west["k"]`,
		`provider["registry.opentofu.org/hashicorp/aws"]`: aws,
		`provider["aws"]`:       aws,
		`provider["terraform"]`: `provider["terraform.io/builtin/terraform"]`,
		`provider[0]`:           "",
		`provider["a/b/c/d"]`:   "",
		aws + ".a.b":            "",
	} {
		if got, err := addr.ParseProviderConfig(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%s reads as %s, %v", text, got, err)
		}
	}
}

func TestTargetContains(t *testing.T) {
	tests := []struct {
		target, instance string
		want             bool
	}{
		{"t.a", "t.a[1]", true},
		{"t.a[0]", "t.a[1]", false},
		{"t.a", "data.t.a", false},
		{"t.a", "module.m.t.a", false},
		{"module.m", "module.m[1].module.n.t.a", true},
		{"module.m", "module.mm.t.a", false},
		{"module.m", "t.a", false},
		{"module.m[0]", "module.m[1].t.a", false},
		{"module.m.module.n", "module.m.t.a", false},
		{"module.m.t.a", "module.m[0].t.a", false},
	}
	for _, tt := range tests {
		if got := target(t, tt.target).Contains(target(t, tt.instance).Instance()); got != tt.want {
			t.Errorf("%s contains %s: %t", tt.target, tt.instance, got)
		}
	}
}

func TestInstanceOrder(t *testing.T) {
	sorted := []string{
		"data.t.z", "t.a", "t.a[2]", "t.a[10]", `t.a["1"]`, "t.b",
		"module.m[2].t.a", "module.m[10].t.a", "module.z.t.a", "module.a.module.a.t.a",
	}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := target(t, a).Instance().Compare(target(t, b).Instance()); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s is %d", a, b, got)
			}
		}
	}
}

func TestModulePaths(t *testing.T) {
	m := target(t, "module.a[0]").Module.Join(target(t, `module.b["k"].module.c`).Module)
	if m.String() != `module.a[0].module.b["k"].module.c` || !slices.Equal(m.Module().Names(), []string{"a", "b", "c"}) {
		t.Errorf("joined path is %s", m)
	}
	if a := addr.Module("module.a"); !a.Contains(m.Module()) || a.Contains("module.ab") || a.Contains("") {
		t.Error("module.a contains the wrong modules")
	}
}

// FuzzParse wants whatever is accepted to print as text that reads the same.
func FuzzParse(f *testing.F) {
	for _, tt := range targets {
		f.Add(tt.text)
	}
	f.Add(`module.m.provider["example.com/a/b"].c["k"]`)
	f.Add("\x85")
	f.Fuzz(func(t *testing.T, text string) {
		roundTrip(t, text, addr.ParseTarget)
		roundTrip(t, text, addr.ParseProviderConfig)
		roundTrip(t, text, addr.ParseProvider)
	})
}

func roundTrip[T interface {
	comparable
	String() string
}](t *testing.T, text string, parse func(string) (T, error)) {
	first, err := parse(text)
	if err != nil {
		return
	}
	if again, err := parse(first.String()); err != nil || again != first {
		t.Errorf("%q prints as %q, which reads as %q, %v", text, first, again, err)
	}
}
