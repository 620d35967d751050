package schema

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"plumb/internal/addr"
)

type attributes = map[string]*Attribute

var (
	optional  = &Attribute{Type: cty.String, Optional: true}
	computed  = &Attribute{Type: cty.String, Computed: true}
	defaulted = &Attribute{Type: cty.String, Optional: true, Computed: true}

	leaf  = &Block{Attributes: attributes{"a": optional, "c": computed, "oc": defaulted}}
	outer = &Block{Attributes: attributes{"a": optional, "c": computed}, Blocks: map[string]*Nested{
		"list": {Nesting: List, Block: leaf},
		"set":  {Nesting: Set, Block: leaf},
	}}
	secrets = &Block{Attributes: attributes{
		"a":  optional,
		"s":  {Type: cty.String, Optional: true, Sensitive: true},
		"wo": {Type: cty.String, Optional: true, WriteOnly: true},
	}}

	// thing has every kind of attribute and nesting.
	thing = &Block{
		Attributes: attributes{
			"a": optional, "c": computed, "oc": defaulted,
			"tags":    {Type: cty.Map(cty.String), Optional: true},
			"names":   {Type: cty.Set(cty.String), Optional: true},
			"any":     {Type: cty.DynamicPseudoType, Optional: true},
			"wo":      {Type: cty.Map(cty.String), Optional: true, WriteOnly: true},
			"object":  {Nested: &Nested{Nesting: Single, Block: leaf}, Optional: true, Computed: true},
			"objects": {Nested: &Nested{Nesting: List, Block: leaf}, Optional: true},
			"hidden":  {Nested: &Nested{Nesting: Map, Block: leaf}, Optional: true, Sensitive: true},
		},
		Blocks: map[string]*Nested{
			"single": {Nesting: Single, Block: leaf},
			"group":  {Nesting: Group, Block: leaf},
			"list":   {Nesting: List, Block: leaf},
			"set":    {Nesting: Set, Block: leaf},
			"map":    {Nesting: Map, Block: leaf},
			"deep":   {Nesting: Set, Block: outer},
			"login":  {Nesting: List, Block: secrets},
			"logins": {Nesting: Set, Block: secrets},
			"tuple": {Nesting: List, Block: &Block{Attributes: attributes{
				"any": {Type: cty.DynamicPseudoType, Optional: true}, "c": computed,
			}}},
		},
	}
)

// thingOf reads a thing from the inside of an HCL object, or from "null". What is
// left out is empty; unknown is unknown, and prefixed an unknown that starts with "p".
func thingOf(t *testing.T, text string) cty.Value {
	t.Helper()
	if text == "null" {
		return cty.NullVal(thing.Type())
	}
	expr, diags := hclsyntax.ParseExpression([]byte("{"+text+"}"), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	v, diags := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{
		"unknown":  cty.DynamicVal,
		"prefixed": cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("p").NewValue(),
	}})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return complete(t, thing, v)
}

func complete(t *testing.T, b *Block, v cty.Value) cty.Value {
	if !present(v) {
		return as(t, v, b.Type())
	}
	fields := b.Empty().AsValueMap()
	for name, v := range v.AsValueMap() {
		switch n := b.nested(name); {
		case n == nil || !present(v):
		case n.single():
			v = complete(t, n.Block, v)
		default:
			v, _ = editElements(v, func(_, v cty.Value) (cty.Value, bool) { return complete(t, n.Block, v), true })
		}
		fields[name] = as(t, v, b.Type().AttributeType(name))
	}
	return cty.ObjectVal(fields)
}

func as(t *testing.T, v cty.Value, ty cty.Type) cty.Value {
	v, err := convert.Convert(v, ty)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func wantValue(t *testing.T, got cty.Value, want string) {
	t.Helper()
	for name, want := range thingOf(t, want).AsValueMap() {
		if got := got.GetAttr(name); !got.RawEquals(want) {
			t.Errorf("%s is\n%#v, want\n%#v", name, got, want)
		}
	}
}

func traversal(t *testing.T, text string) hcl.Traversal {
	t.Helper()
	steps, diags := hclsyntax.ParseTraversalAbs([]byte("x."+text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return steps[1:]
}

// paths reads paths that spaces separate.
func paths(t *testing.T, text string) []cty.Path {
	var all []cty.Path
	for word := range strings.FieldsSeq(text) {
		var path cty.Path
		for _, step := range traversal(t, word) {
			if index, ok := step.(hcl.TraverseIndex); ok {
				path = path.Index(index.Key)
			} else {
				path = path.GetAttr(addr.StepName(step))
			}
		}
		all = append(all, path)
	}
	return all
}

func wantPaths(t *testing.T, got []cty.Path, want string) {
	t.Helper()
	var words []string
	for _, path := range got {
		words = append(words, addr.FormatPath(path))
	}
	if got := strings.Join(words, " "); got != want {
		t.Errorf("got the paths %q, want %q", got, want)
	}
}

// wantFault expects one error that starts so, or none if want is empty.
func wantFault(t *testing.T, errs []error, want string) {
	t.Helper()
	if want == "" && errs == nil {
		return
	}
	if want == "" || len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), want) || strings.Contains(errs[0].Error(), "secret") {
		t.Errorf("got %q, want %q", errs, want)
	}
}
