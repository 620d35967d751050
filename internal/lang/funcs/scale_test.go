package funcs

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"plumb/internal/value"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// wholeCollections are calls on n elements, and loops of n calls.
var wholeCollections = []string{
	`distinct(names)`, `distinct(objects)`, `matchkeys(objects, names, names)`, `tolist(objects)`, `toset(names)`,
	`toset(objects)`, `tomap(byName)`, `setunion(names, names)`, `setsubtract(names, names)`, `merge(singles...)`,
	`flatten([for n in names : [n]])`, `concat(names, objects)`, `concat([for n in names : tolist([n])]...)`, `join(",", names)`,
	`sort(names)`, `compact(names)`, `zipmap(names, objects)`, `setproduct(names, ["a"])`, `coalesce(names...)`,
	`setunion([for n in names : [n]]...)`, `transpose({for n in names : n => [n]})`,
	`[for n in names : lookup(byName, n, null)]`, `[for n in names : length(objects)]`,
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
// cty's unification of types allocates nothing: only the benchmark shows that it is avoided.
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

func TestLongCollectionsConvertAsInCty(t *testing.T) {
	s := newScope(t, Env{})
	var elements []cty.Value
	for _, src := range exprs(`"a" | "1" | 1 | true | null | tostring(null) | local.unknown | local.dynamic | sensitive(2) | [] | [1] |
		["a", "b"] | [null] | tolist(["a"]) | toset([1]) | {} | {a = 1} | {a = "x"} | {a = null} | {b = [1]} | tomap({a = 1})`) {
		v, _ := s.eval(t, src)
		elements = append(elements, v)
	}
	elementTypes := []cty.Type{
		cty.DynamicPseudoType, cty.DynamicPseudoType, cty.String, cty.Number, anyList, cty.Map(cty.String),
		cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": cty.String}, []string{"a"}),
		cty.Object(map[string]cty.Type{"a": cty.DynamicPseudoType}),
	}
	outcome := func(f func(cty.Value, cty.Type) (cty.Value, error), v cty.Value, ty cty.Type) (text string) {
		defer func() { _ = recover() }() // cty panics on a few mixtures, which counts as failing
		if result, err := f(v, ty); err == nil {
			text = result.Type().GoString() + describe(result)
		}
		return text
	}
	rng := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		start := rng.IntN(len(elements))
		kinds := []cty.Value{elements[start], elements[(start+rng.IntN(4))%len(elements)], elements[rng.IntN(len(elements))]}[:1+rng.IntN(3)]
		items, attrs := make([]cty.Value, value.FewTypes+1), map[string]cty.Value{}
		for i := range items {
			items[i] = kinds[rng.IntN(len(kinds))]
			attrs[fmt.Sprint(i)] = items[i]
		}
		v, want := cty.TupleVal(items), []func(cty.Type) cty.Type{cty.List, cty.Set, cty.Map}[rng.IntN(3)](elementTypes[rng.IntN(len(elementTypes))])
		if want.IsMapType() {
			v = cty.ObjectVal(attrs)
		}
		if ours, theirs := outcome(value.Convert, v, want), outcome(convert.Convert, v, want); ours != theirs {
			t.Fatalf("%s to %#v\nours: %.300s\n cty: %.300s", describe(cty.TupleVal(kinds)), want, ours, theirs)
		}
	}
}
