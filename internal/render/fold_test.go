package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/render"
)

func edit(address, before, after string) *plan.Change {
	return change(address, plan.Update, object(before), object(after))
}

func folded(t *testing.T, changes ...*plan.Change) string {
	return printed(t, plan.Plan{Changes: changes}, render.Options{Fold: true})
}

func TestFoldNamesEveryInstance(t *testing.T) {
	var changes []*plan.Change
	for _, address := range strings.Fields(`x_thing.a[0] x_thing.a[1] x_thing.a[2] x_thing.a[4] x_thing.a[5] x_thing.b["k"] x_thing.b["l"]
		module.m[0].x_thing.a[0] module.m[0].x_thing.a[1] module.m[1].x_thing.a[1] module.m[2].x_thing.a[1] module.m[3].x_thing.a[1] module.m[4].x_thing.a[2]`) {
		changes = append(changes, change(address, plan.Create, none, object(`note = "same"`)))
	}
	expect(t, folded(t, changes...),
		"# 5 instances of x_thing.a will be created\n  #   x_thing.a[0] through x_thing.a[2]\n  #   x_thing.a[4]\n  #   x_thing.a[5]\n  + resource",
		"# 2 instances of x_thing.b will be created\n  #   x_thing.b[\"k\"]\n  #   x_thing.b[\"l\"]\n  + resource",
		"#   module.m[0].x_thing.a[0]\n  #   module.m[0].x_thing.a[1] through module.m[3].x_thing.a[1]\n  #   module.m[4].x_thing.a[2]\n  + resource",
		"Plan: 13 to add")
}

func TestFoldKeepsDifferentChangesApart(t *testing.T) {
	for name, alter := range map[string]func(c *plan.Change){
		"new value": func(c *plan.Change) { c.After = object(`input = [{name = "p", n = 3}]`) },
		"old value": func(c *plan.Change) { c.Before = object(`input = [{name = "p", n = 0}]`) },
		"which part": func(c *plan.Change) {
			c.Before, c.After = object(`input = [{name = "q", n = 1}]`), object(`input = [{name = "q", n = 2}]`)
		},
		"action":    func(c *plan.Change) { c.Action = plan.CreateThenDelete },
		"reason":    func(c *plan.Change) { c.Reason = plan.ReplaceTainted },
		"forced by": func(c *plan.Change) { c.ReplacePaths = []cty.Path{cty.GetAttrPath("input")} },
		"move":      func(c *plan.Change) { c.Previous = instance("x_thing.old") },
		"import":    func(c *plan.Change) { c.Import = &plan.Import{ID: "i"} },
		"root cause": func(c *plan.Change) {
			c.Root = &plan.Root{Addr: c.Addr.Instance, Cause: plan.Cause{Kind: plan.CauseRequested}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pair []*plan.Change
			for i := range 2 {
				pair = append(pair, edit(fmt.Sprintf("x_thing.a[%d]", i), `input = [{name = "p", n = 1}]`, `input = [{name = "p", n = 2}]`))
				pair[i].Action = plan.DeleteThenCreate
			}
			expect(t, folded(t, pair...), "# 2 instances")
			alter(pair[1])
			if got, want := folded(t, pair...), printed(t, plan.Plan{Changes: pair}, render.Options{}); got != want {
				t.Errorf("folded:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestFoldShowsAnIDOnlyIfAllHaveIt(t *testing.T) {
	of := func(address, id string) *plan.Change {
		return edit(address, `note = "a", id = "`+id+`"`, `note = "b", id = "`+id+`"`)
	}
	expect(t, folded(t, of("x_thing.a[0]", "one"), of("x_thing.a[1]", "one")), "2 instances", `"one"`, "!they differ")
	expect(t, folded(t, of("x_thing.a[0]", "one"), of("x_thing.a[1]", "two")), "2 instances", "!one", "!two", "they differ in attributes that do not change")
}

func TestFoldTellsNothingOfSecrets(t *testing.T) {
	creates := func(passwords ...string) (changes []*plan.Change) {
		for i, password := range passwords {
			after := with(map[string]cty.Value{"password": cty.StringVal(password).Mark(mark.Sensitive)})
			changes = append(changes, change(fmt.Sprintf("x_thing.a[%d]", i), plan.Create, none, after))
		}
		return changes
	}
	equal, different := folded(t, creates("one", "one")...), folded(t, creates("one", "other")...)
	if equal != different {
		t.Errorf("equal secrets give\n%s\nand different ones\n%s", equal, different)
	}
	expect(t, equal, "2 instances", "sensitive values are not compared")
	expect(t, printed(t, plan.Plan{Changes: creates("one", "other")}, render.Options{Fold: true, ShowSensitive: true}), `"one"`, `"other"`, "!2 instances")
}

func TestEndOfAPlanIsBounded(t *testing.T) {
	before := object(`id = "i"`)
	changes := []*plan.Change{change("x_thing.first", plan.CreateThenDelete, before, before)}
	for i := range 3000 {
		c := change(fmt.Sprintf(`x_thing.b%02d["k%d"]`, i/100, i), plan.Delete, before, none)
		c.Causes = []plan.Cause{{Kind: plan.CauseUndeclared}}
		changes = append(changes, c)
	}
	_, end, _ := strings.Cut(printed(t, plan.Plan{Changes: changes}, render.Options{Width: 200}), "\nDestructive changes: ")
	expect(t, end, "3000 deletes and 1 replacement.\n\n  destroy 100 instances of x_thing.b00\n"+
		`    x_thing.b00["k0"], x_thing.b00["k1"], x_thing.b00["k2"] and 97 more`+"\n    cause: the configuration does not declare it\n",
		"... and another 1000 deletes and 1 replacement, shown above.\n")
	if lines := strings.Count(end, "\n"); lines > 70 {
		t.Errorf("the end has %d lines", lines)
	}
}
