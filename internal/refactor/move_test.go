package refactor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/refactor"
	"plumb/internal/state"
	"plumb/internal/testenv"
)

func moved(from, to string) string {
	return fmt.Sprintf("moved {\n  from = %s\n  to = %s\n}\n", from, to)
}

func removed(from string, destroy bool) string {
	return fmt.Sprintf("removed {\n  from = %s\n  lifecycle { destroy = %t }\n}\n", from, destroy)
}

func call(arguments string) string {
	return "module \"m\" {\n  source = \"./m\"\n" + arguments + "\n}\n"
}

func load(t testing.TB, root, child string) *config.Tree {
	t.Helper()
	tree, diags := config.NewLoader(config.Options{}).Load(testenv.Dir(t, map[string]string{"main.tf": root, "m/main.tf": child}), nil)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return tree
}

func instance(t testing.TB, text string) addr.Instance {
	t.Helper()
	i, err := addr.ParseInstance(text)
	if err != nil {
		t.Fatal(err)
	}
	return i
}

// stateOf stores each object's first address as its private data.
func stateOf(t testing.TB, instances ...string) *state.State {
	t.Helper()
	s := state.New()
	for _, text := range instances {
		s.Objects[instance(t, text).Current()] = &state.Object{Private: []byte(text)}
	}
	return s
}

func pairs(m *refactor.Moves) []string {
	var all []string
	for from, to := range m.All() {
		all = append(all, from.String()+" -> "+to.String())
	}
	slices.Sort(all)
	return all
}

func summaries(diags hcl.Diagnostics) string {
	var all []string
	for _, d := range diags {
		all = append(all, d.Summary)
	}
	return strings.Join(all, "; ")
}

func TestMove(t *testing.T) {
	const plain, counted = `resource "t" "a" {}` + "\n", `resource "t" "a" { count = 1 }` + "\n"
	tests := []struct {
		name, root, child string
		objects           string // FROM>TO, or the address of one that stays
		diags             string
	}{
		{"whole resource", moved("t.a", "t.b"), "", `t.a[0]>t.b[0] t.a["k"]>t.b["k"] t.c`, ""},
		{"one instance", moved("t.a", "t.a[1]"), "", "t.a>t.a[1] t.a[0]", ""},
		{"across types", moved("t.a", "u.a"), "", "t.a>u.a", ""},
		{"chain written backwards", moved("t.b", "t.c") + moved("t.a", "t.b"), "", "t.a>t.c", ""},
		{"chain with its middle taken", moved("t.a", "t.b") + moved("t.b", "t.c"), "", "t.a t.b>t.c", "Move blocked"},
		{"any instance blocks a whole resource", moved("t.a", "t.b"), "", "t.a[0] t.b[1]", "Move blocked"},
		{"instance leaves before its resource", moved("t.a", "t.b") + moved("t.a[0]", "t.c"), "", "t.a[0]>t.c t.a[1]>t.b[1]", ""},
		{"instance moves after its resource", moved("t.b[0]", "t.b[5]") + moved("t.a", "t.b"), "", "t.a[0]>t.b[5]", ""},
		{"call keeps keys", moved("module.x", "module.y"), "", "module.x[1].module.z.t.a>module.y[1].module.z.t.a", ""},
		{"call goes inside another", moved("module.x", "module.x.module.y"), "", "module.x.t.a>module.x.module.y.t.a module.x.module.y.t.b>module.x.module.y.module.y.t.b", ""},
		{"module instances are blocked one by one", moved("module.x", "module.y"), "", "module.x.t.a module.y.t.b module.x.module.z.t.a>module.y.module.z.t.a", "Move blocked"},
		{"in each instance", call("count = 2"), moved("t.a", "t.b"), "module.m[0].t.a>module.m[0].t.b module.m[7].t.a>module.m[7].t.b t.a", ""},
		{"outer then inner", call("") + moved("module.x", "module.m"), moved("t.a", "t.b"), "module.x.t.a>module.m.t.b", ""},
		{"new key and inner", call("for_each = {}") + moved("module.m", `module.m["k"]`), moved("t.a", "t.b"), `module.m.t.a>module.m["k"].t.b`, ""},

		{"count added", counted, "", "t.a>t.a[0]", ""},
		{"count removed", plain, "", "t.a[0]>t.a t.a[1]", ""},
		{"count becomes enabled", "resource \"t\" \"a\" {\nlifecycle { enabled = true }\n}", "", "t.a[0]>t.a", ""},
		{"for_each implies nothing", `resource "t" "a" { for_each = {} }`, "", "t.a t.a[0]", ""},
		{"implied move blocked", counted, "", "t.a t.a[0]", "Move blocked"},
		{"explicit move replaces the implied", counted + moved("t.a[3]", "t.z"), "", "t.a", ""},
		{"count added to a call", call("count = 1"), counted, "module.m.t.a>module.m[0].t.a[0]", ""},
		{"count removed from a call", call(""), moved("t.a", "t.b"), "module.m[0].t.a>module.m.t.b module.m[1].t.c", ""},
		{"explicit key for a call", call("count = 2") + moved("module.m", "module.m[1]"), "", "module.m.t.a>module.m[1].t.a", ""},
		{"count added to a call, moved by hand", call("count = 1") + moved("module.m.t.a", "module.m[0].t.b"), "", "module.m.t.a>module.m[0].t.b", ""},
		{"count added to a call that takes an object in", call("count = 1") + moved("t.z", "module.m[0].t.z"), "", "module.m.t.a>module.m[0].t.a t.z>module.m[0].t.z", ""},

		{"cycle", moved("t.a", "t.b") + moved("t.b", "t.a"), "", "t.a", "Cycle of moves"},
		{"to itself", moved("t.a", "t.a"), "", "t.a", "Move goes nowhere"},
		{"two targets", moved("t.a", "t.b") + moved("t.a", "t.c"), "", "t.a", "Ambiguous move"},
		{"two sources", moved("t.a", "t.c") + moved("t.b", "t.c"), "", "t.a", "Ambiguous move"},
		{"said twice", moved("t.a", "t.b") + moved("t.a", "t.b"), "", "t.a>t.b", ""},
		{"removed but declared", call("") + removed("module.m.t.a", false), plain, "module.m.t.a", "Removed object is still declared"},
		{"removed call but declared", call("") + removed("module.m", true), "", "", "Removed object is still declared"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var stored []string
			want := map[addr.Instance]string{}
			for object := range strings.FieldsSeq(tt.objects) {
				ends := strings.Split(object, ">")
				stored, want[instance(t, ends[len(ends)-1])] = append(stored, ends[0]), ends[0]
			}
			s := stateOf(t, stored...)
			moves, diags := refactor.Move(load(t, tt.root, tt.child), s)
			if got := summaries(diags); got != tt.diags {
				t.Errorf("diagnostics %q, want %q", got, tt.diags)
			}
			if len(s.Objects) != len(want) {
				t.Errorf("%d objects, want %d", len(s.Objects), len(want))
			}
			for now, before := range want {
				if o := s.Objects[now.Current()]; o == nil || string(o.Private) != before || moves.Previous(now).String() != before {
					t.Errorf("%s is not at %s; moves: %q", before, now, pairs(moves))
				}
			}
		})
	}
}

func TestDeposedObjectsTravel(t *testing.T) {
	s, old := state.New(), &state.Object{}
	s.Objects[addr.Object{Instance: instance(t, "t.a"), Deposed: "0000abcd"}] = old
	moves, _ := refactor.Move(load(t, moved("t.a", "module.x.t.b"), ""), s)
	if len(s.Objects) != 1 || s.Objects[addr.Object{Instance: instance(t, "module.x.t.b"), Deposed: "0000abcd"}] != old {
		t.Errorf("objects are at %v", s.Addresses())
	}
	if got := moves.Renamed("t.a"); !slices.Equal(got, []addr.Block{"module.x.t.b"}) {
		t.Errorf("t.a is renamed to %q", got)
	}
}

func TestCheckDeclared(t *testing.T) {
	const none = `resource "t" "a" { count = 0 }` + "\n"
	tests := []struct{ name, root, child, want string }{
		{"whole block without instances", none + moved("t.a", "t.b"), "", "Moved object is still declared"},
		{"instance that is gone", none + moved("t.a[0]", "t.b"), "", ""},
		{"module instance", call("count = 1") + moved("module.m[0]", "module.x"), "", "Moved object is still declared"},
		{"block in a module instance that is gone", call("count = 1") + moved("module.m[1].t.a", "t.a"), none, ""},
		{"block in a child", call("count = 1"), none + moved("t.a", "t.b"), "Moved object is still declared"},
		{"two modules disagree", call("count = 1") + moved("module.m[0].t.a", "t.a"), moved("t.a", "t.b"), "Ambiguous move"},
	}
	only := addr.Root.Child("m", addr.IntKey(0))
	declared := func(t addr.Target) bool { return t == addr.Target{Module: only} }
	instances := func(m addr.Module) []addr.ModuleInstance { return []addr.ModuleInstance{only.Ancestor(len(m.Names()))} }
	for _, tt := range tests {
		moves, diags := refactor.Move(load(t, tt.root, tt.child), state.New())
		if got := summaries(append(diags, moves.CheckDeclared(declared, instances)...)); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestRemovals(t *testing.T) {
	removals := refactor.IndexRemoved(load(t,
		call("")+removed("t.a", true)+removed("module.x", false)+removed("module.x.t.a", true)+removed("module.y", true)+removed("module.y.t.a", true),
		removed("t.b", false)))
	for object, want := range map[string]string{
		"t.a[3]":                   "t.a in ",
		"t.b":                      "",
		"module.m[1].t.b":          "t.b in module.m",
		"module.x[0].module.z.t.c": "module.x in ",
		"module.x.t.a":             "module.x in ", // forgetting wins
		"module.y.t.a":             "module.y.t.a in ",
		"module.x.data.t.a":        "",
	} {
		got := ""
		if block, in := removals.For(instance(t, object)); block != nil {
			got = fmt.Sprintf("%s in %s", block.From, in.Path)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", object, got, want)
		}
	}
}

// BenchmarkMove has one moved block for every twentieth object.
func BenchmarkMove(b *testing.B) {
	for _, objects := range []int{25_000, 100_000} {
		var root strings.Builder
		s := state.New()
		for i := range objects {
			at := addr.Instance{Resource: addr.Resource{Type: "t", Name: fmt.Sprint("r", i/20)}, Key: addr.IntKey(i % 20)}
			s.Objects[at.Current()] = &state.Object{}
			if i%20 == 0 {
				root.WriteString(moved(at.Resource.String(), at.Resource.String()+"x"))
			}
		}
		for name, tree := range map[string]*config.Tree{"all": load(b, root.String(), ""), "none": load(b, "", "")} {
			b.Run(fmt.Sprint(name, "/", objects), func(b *testing.B) {
				for b.Loop() {
					if _, diags := refactor.Move(tree, s.Clone()); diags != nil {
						b.Fatal(diags)
					}
				}
			})
		}
	}
}
