package render_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/render"
	"plumb/internal/schema"
)

var (
	provider = addr.ProviderConfig{Provider: addr.ImpliedProvider("x")}
	thing    = &schema.Block{Attributes: map[string]*schema.Attribute{
		"id":       {Type: cty.String},
		"input":    {Type: cty.DynamicPseudoType},
		"note":     {Type: cty.String},
		"members":  {Type: cty.Set(cty.String)},
		"password": {Type: cty.String, Sensitive: true},
	}}
	keyed   = &schema.Block{Attributes: map[string]*schema.Attribute{"key": {Type: cty.String, WriteOnly: true}}}
	schemas = plan.Schemas{
		{Provider: provider.Provider, Type: "x_thing"}:                    {Block: thing, Version: 1},
		{Provider: provider.Provider, Type: "x_keyed"}:                    {Block: keyed},
		{Provider: provider.Provider, Type: "x_thing", Mode: addr.Data}:   {Block: thing},
		{Provider: provider.Provider, Type: "x_thing", Mode: addr.Action}: {Block: thing},
	}
	none = cty.NullVal(thing.Type())
)

func instance(text string) addr.Instance {
	i, err := addr.ParseInstance(text)
	if err != nil {
		panic(err)
	}
	return i
}

// object evaluates the attributes of a thing. They may use secret and unknown.
func object(attributes string) cty.Value {
	expr, diags := hclsyntax.ParseExpression([]byte("{"+attributes+"}"), "", hcl.InitialPos)
	given, more := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{
		"secret":  cty.StringVal("hunter2").Mark(mark.Sensitive),
		"unknown": cty.UnknownVal(cty.String),
	}})
	if diags = append(diags, more...); diags.HasErrors() {
		panic(diags)
	}
	return with(given.AsValueMap())
}

func with(given map[string]cty.Value) cty.Value {
	values := thing.Empty().AsValueMap()
	for name, v := range given {
		var err error
		if values[name], err = convert.Convert(v, thing.Attributes[name].Type); err != nil {
			panic(err)
		}
	}
	return cty.ObjectVal(values)
}

func change(address string, action plan.Action, before, after cty.Value) *plan.Change {
	i := instance(address)
	return &plan.Change{Addr: i.Current(), Previous: i, Provider: provider, Action: action, Before: before, After: after}
}

func printed(t testing.TB, p plan.Plan, o render.Options) string {
	t.Helper()
	var out strings.Builder
	p.Schemas = schemas
	if err := render.Plan(&out, &p, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// expect checks that text has each fragment, or lacks it if it begins with "!".
func expect(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if wanted, negated := strings.CutPrefix(fragment, "!"); strings.Contains(text, wanted) == negated {
			t.Errorf("want %q in:\n%s", fragment, text[:min(len(text), 4000)])
		}
	}
}
