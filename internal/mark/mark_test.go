package mark_test

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
)

func TestAtMarksWhatCtyWould(t *testing.T) {
	a, one := cty.StringVal("a"), cty.NumberIntVal(1)
	v := cty.ObjectVal(map[string]cty.Value{
		"list": cty.ListVal([]cty.Value{a, a}), "map": cty.MapVal(map[string]cty.Value{"1": a}), "set": cty.SetVal([]cty.Value{a}),
		"object": cty.ObjectVal(map[string]cty.Value{"a": a}), "unknown": cty.UnknownVal(cty.List(cty.String)), "null": cty.NullVal(cty.String),
	})
	paths := []cty.Path{nil, cty.GetAttrPath("missing")}
	for name := range v.Type().AttributeTypes() {
		at := cty.GetAttrPath(name)
		paths = append(paths, at, at.Index(one), at.IndexString("1"), at.Index(a), at.GetAttr("a"))
	}
	for _, path := range paths {
		got := mark.Sensitive.At(v, []cty.Path{path})
		want := v.MarkWithPaths([]cty.PathValueMarks{{Path: path, Marks: cty.NewValueMarks(mark.Sensitive)}})
		if !got.RawEquals(want) || mark.Sensitive.In(got) != want.ContainsMarked() || mark.Any(got) != want.ContainsMarked() || mark.Ephemeral.In(got) {
			t.Errorf("at %#v: got %#v, want %#v", path, got, want)
		}
	}
}

func TestAtGrowsLinearly(t *testing.T) {
	work := func(n int) float64 {
		// Comparing two numbers allocates, so a search through the paths would show.
		values, paths := make([]cty.Value, n), make([]cty.Path, n)
		for i := range n {
			values[i], paths[i] = cty.StringVal(fmt.Sprint(i)), cty.IndexIntPath(i)
		}
		return testing.AllocsPerRun(1, func() { mark.Sensitive.At(cty.ListVal(values), paths) })
	}
	if ratio := work(800) / work(200); ratio > 4.5 {
		t.Errorf("four times the paths take %.1f times the allocations", ratio)
	}
}
