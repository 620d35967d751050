package owners

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/schema"
)

// change is an object of a constructed plan. Its sides are the insides of HCL
// objects, in which unknown and secret("text") may stand.
type change struct {
	addr          string
	action        plan.Action
	before, after string
	// config is after, unless given.
	config             string
	unplanned, ignores bool
	alias              string
}

func created(at, v string) change { return change{addr: at, action: plan.Create, after: v} }
func deleted(at, v string) change { return change{addr: at, action: plan.Delete, before: v} }
func same(at, v string) change    { return change{addr: at, before: v, after: v} }
func updated(at, before, after string) change {
	return change{addr: at, action: plan.Update, before: before, after: after}
}

var scopeOfTests = &hcl.EvalContext{
	Variables: map[string]cty.Value{"unknown": cty.UnknownVal(cty.String)},
	Functions: map[string]function.Function{"secret": function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}}, Type: function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return args[0].Mark(mark.Sensitive), nil },
	})},
}

func parse(t *testing.T, text string) cty.Value {
	if text == "" {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	expr, diags := hclsyntax.ParseExpression([]byte("{"+text+"}"), "", hcl.InitialPos)
	v, more := expr.Value(scopeOfTests)
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatal(text, diags)
	}
	return collections(v)
}

// collections gives literals the kinds of type that the schemas have.
func collections(v cty.Value) cty.Value {
	switch {
	case v.Type().IsObjectType():
		values := v.AsValueMap()
		for name, field := range values {
			if values[name] = collections(field); name == "tags" {
				values[name], _ = convert.Convert(field, cty.Map(cty.String))
			}
		}
		return cty.ObjectVal(values)
	case v.Type().IsTupleType() && v.LengthInt() > 0:
		elements := v.AsValueSlice()
		for i := range elements {
			elements[i] = collections(elements[i])
		}
		return cty.ListVal(elements)
	}
	return v
}

type world struct{ objects []*review.Object }

func view(t *testing.T, changes ...change) *review.View {
	w := &world{}
	for _, c := range changes {
		target, err := addr.ParseTarget(c.addr)
		if err != nil {
			t.Fatal(err)
		}
		o := &review.Object{
			Change: &plan.Change{
				Addr: target.Instance().Current(), Action: c.action, Before: parse(t, c.before), After: parse(t, c.after),
				Provider: addr.ProviderConfig{Alias: c.alias},
			},
			Schema: &schema.Block{Attributes: map[string]*schema.Attribute{"tags_all": {}}}, Unplanned: c.unplanned,
		}
		if c.config != "" {
			o.Source = source{config: parse(t, c.config), ignores: c.ignores}
		} else if c.after != "" {
			o.Source = source{config: o.After, ignores: c.ignores}
		}
		w.objects = append(w.objects, o)
	}
	return review.NewView(w)
}

func (w *world) Object(at addr.Instance) *review.Object {
	return w.objects[slices.IndexFunc(w.objects, func(o *review.Object) bool { return o.Addr.Instance == at })]
}

func (w *world) OfType(typeName string) []*review.Object {
	return slices.DeleteFunc(slices.Clone(w.objects), func(o *review.Object) bool { return typeName != "" && o.Addr.Resource.Type != typeName })
}

func (*world) ProviderConfig(p addr.ProviderConfig) cty.Value {
	defaults := cty.ObjectVal(map[string]cty.Value{"tags": cty.MapVal(map[string]cty.Value{"default": cty.StringVal("v")})})
	return cty.ObjectVal(map[string]cty.Value{"profile": cty.StringVal(p.Alias), "default_tags": cty.ListVal([]cty.Value{defaults})})
}

func (*world) ReadData(addr.ProviderConfig, string, map[string]cty.Value) (cty.Value, error) {
	return cty.NilVal, errors.New("access denied")
}

type source struct {
	review.Source
	config  cty.Value
	ignores bool
}

func (source) Locate(cty.Path) *hcl.Range       { return nil }
func (source) Origins(cty.Path) []review.Origin { return nil }
func (s source) Config() cty.Value              { return s.config }
func (s source) Ignores(cty.Path) bool          { return s.ignores }

// outcome sums up the adjustments by the names of their objects.
func outcome(v *review.View) string {
	adjustments, _ := adjust(v)
	var parts []string
	for _, a := range adjustments {
		part := a.Addr.Resource.Name
		say := func(applies bool, format string, args ...any) {
			if applies {
				part += " " + fmt.Sprintf(format, args...)
			}
		}
		for _, argument := range slices.Sorted(maps.Keys(a.Keep)) {
			say(true, "keeps %d", a.Keep[argument].LengthInt())
		}
		say(len(a.Regrouped) > 0, "regrouped")
		say(a.Replace, "replaced")
		say(a.Forget, "forgotten")
		say(a.ImportID != "", "imports %s", a.ImportID)
		say(a.Existing != nil, "has %d", len(a.Existing["cidr_blocks"]))
		say(a.Spared != nil, "spares %d", len(a.Spared["cidr_blocks"]))
		for _, at := range a.From {
			say(true, "from %s", at.Resource.Name)
		}
		for _, at := range a.To {
			say(true, "to %s", at.Resource.Name)
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

func claims(v *review.View) []plan.Finding {
	session := review.Reviewer{Rules: Rules()}.Begin(nil)
	var findings []plan.Finding
	for _, o := range v.OfType("") {
		if !o.Unplanned && !o.After.IsNull() {
			findings = append(findings, session.Check(v, o)...)
		}
	}
	return findings
}
