package rules

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/schema"
	"plumb/internal/state"
)

// world is a plan written as an HCL object: from address to these fields.
//
//	action          create unless given
//	before, after   "both" sets the two
//	config          after unless given
//	from            origins, by top-level argument
//	provider        its configuration
//	order, needs    OrderFrom and a stored dependency
//	retire          the stored create_before_destroy
type world struct {
	objects   []*review.Object
	byAddr    map[addr.Instance]*review.Object
	providers map[addr.ProviderConfig]cty.Value
	visits    int
}

var actions = map[string]plan.Action{
	"": plan.Create, "keep": plan.NoOp, "unplanned": plan.NoOp, "update": plan.Update, "delete": plan.Delete, "forget": plan.Forget,
	"-/+": plan.DeleteThenCreate, "+/-": plan.CreateThenDelete, "+/.": plan.CreateThenForget,
}

func instance(text string) addr.Instance {
	target, err := addr.ParseTarget(text)
	if err != nil {
		panic(err)
	}
	return target.Instance()
}

// build makes every argument sensitive if secret is set.
func build(t *testing.T, text string, secret bool) *world {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte("{\n"+text+"\n}"), "world", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags, text)
	}
	all, diags := expr.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"unknown": cty.DynamicVal},
		Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc},
	})
	if diags.HasErrors() {
		t.Fatal(diags, text)
	}
	w := &world{byAddr: map[addr.Instance]*review.Object{}, providers: map[addr.ProviderConfig]cty.Value{}}
	for key, spec := range all.Elements() {
		at, action := instance(key.AsString()), review.String(spec, "action")
		side := func(names ...string) cty.Value { return first(spec, secret, names) }
		o := &review.Object{
			Change: &plan.Change{
				Addr: at.Current(), Previous: at, Provider: addr.ProviderConfig{Alias: key.AsString()},
				Action: actions[action], Before: side("before", "both"), After: side("after", "both"),
			},
			Schema:    &schema.Block{Attributes: map[string]*schema.Attribute{"name_prefix": {}}},
			Stored:    &state.Object{Dependencies: []addr.Block{addr.Block(review.String(spec, "needs"))}, CreateBeforeDestroy: review.True(spec, "retire")},
			Unplanned: action == "unplanned",
			Source:    source{spec, side("config", "after", "both")},
		}
		w.objects, w.byAddr[at], w.providers[o.Provider] = append(w.objects, o), o, cty.EmptyObjectVal
		if config := review.Get(spec, "provider"); !config.IsNull() {
			w.providers[o.Provider] = config
		}
	}
	return w
}

func first(spec cty.Value, secret bool, names []string) cty.Value {
	for _, name := range names {
		if v := review.Get(spec, name); !v.IsNull() && secret && v.LengthInt() > 0 {
			values := v.AsValueMap()
			for key, value := range values {
				values[key] = value.Mark(mark.Sensitive)
			}
			return cty.ObjectVal(values)
		} else if !v.IsNull() {
			return v
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (w *world) Object(at addr.Instance) *review.Object {
	w.visits++
	return w.byAddr[at]
}

func (w *world) OfType(typeName string) []*review.Object {
	w.visits += len(w.objects)
	return slices.DeleteFunc(slices.Clone(w.objects), func(o *review.Object) bool { return o.Addr.Resource.Type != typeName })
}

func (w *world) ProviderConfig(at addr.ProviderConfig) cty.Value { return w.providers[at] }

func (*world) ReadData(addr.ProviderConfig, string, map[string]cty.Value) (cty.Value, error) {
	return cty.NilVal, errors.ErrUnsupported
}

// review gives the findings of one rule, or of all for "".
func (w *world) review(rule string) []plan.Finding {
	session, view := Reviewer(&Options{}).Begin(nil), review.NewView(w)
	var all []plan.Finding
	for _, o := range w.objects {
		if !o.After.IsNull() {
			all = append(all, session.Check(view, o)...)
		}
	}
	return slices.DeleteFunc(all, func(f plan.Finding) bool { return rule != "" && f.Rule != rule })
}

type source struct{ spec, config cty.Value }

// Locate puts the path where a file's name would be.
func (source) Locate(path cty.Path) *hcl.Range           { return &hcl.Range{Filename: addr.FormatPath(path)} }
func (s source) Config() cty.Value                       { return s.config }
func (source) Ignores(cty.Path) bool                     { return false }
func (source) Repetition() (*hcl.Range, []review.Origin) { return nil, nil }
func (s source) OrderFrom() addr.Block                   { return addr.Block(review.String(s.spec, "order")) }

func (s source) Origins(path cty.Path) (origins []review.Origin) {
	for _, text := range strings.Fields(review.String(s.spec, "from", path[0].(cty.GetAttrStep).Name)) {
		i := strings.LastIndex(text, ".")
		if text[:i] == "var" {
			origins = append(origins, review.Origin{Variable: text[i+1:]})
		} else {
			origins = append(origins, review.Origin{Instance: instance(text[:i]), Attribute: text[i+1:]})
		}
	}
	return origins
}
