package funcs

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// wholeCollections are calls on n elements, and loops of n calls.
var wholeCollections = []string{
	`distinct(names)`, `distinct(objects)`, `matchkeys(objects, names, names)`, `tolist(objects)`, `toset(names)`,
	`toset(objects)`, `tomap(byName)`, `setunion(names, names)`, `setsubtract(names, names)`, `merge(singles...)`,
	`flatten([for n in names : [n]])`, `concat(names, objects)`, `concat([for n in names : tolist([n])]...)`, `join(",", names)`,
	`sort(names)`, `compact(names)`, `zipmap(names, objects)`, `setproduct(names, ["a"])`, `coalesce(names...)`,
	`setunion([for n in names : [n]]...)`, `transpose({for n in names : n => [n]})`,
	`[for n in names : lookup(byName, n, null)]`, `[for n in names : length(objects)]`,
	`[for i, n in names : slice(names, i, i + 1)]`,
}

func (s scope) withCollections(n int) scope {
	var names, objects, singles []cty.Value
	byName := map[string]cty.Value{}
	for i := range n {
		name := fmt.Sprint("name", i)
		byName[name] = cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "size": cty.NumberIntVal(int64(i))})
		names, objects = append(names, cty.StringVal(name)), append(objects, byName[name])
		singles = append(singles, cty.ObjectVal(map[string]cty.Value{name: cty.True}))
	}
	s.ctx = s.ctx.NewChild()
	s.ctx.Variables = map[string]cty.Value{
		"names": cty.TupleVal(names), "objects": cty.TupleVal(objects), "singles": cty.TupleVal(singles), "byName": cty.ObjectVal(byName),
	}
	return s
}

// Allocations stand for work here, since they do not depend on the machine's load.
func TestWorkGrowsLinearly(t *testing.T) {
	s := newScope(t, Env{})
	small, large := s.withCollections(200), s.withCollections(800)
	for _, src := range wholeCollections {
		work := func(s scope) float64 {
			return testing.AllocsPerRun(1, func() {
				if _, diags := s.eval(t, src); diags.HasErrors() {
					t.Fatal(diags)
				}
			})
		}
		if ratio := work(large) / work(small); ratio > 6 {
			t.Errorf("%s does %.1f times the work on 4 times the elements", src, ratio)
		}
	}
}

func BenchmarkWholeCollections(b *testing.B) {
	s := newScope(b, Env{}).withCollections(10_000)
	for _, src := range wholeCollections {
		b.Run(src, func(b *testing.B) {
			for b.Loop() {
				if _, diags := s.eval(b, src); diags.HasErrors() {
					b.Fatal(diags)
				}
			}
		})
	}
}

func BenchmarkTable(b *testing.B) {
	for b.Loop() {
		Table(Env{})
	}
}
