package lang

import (
	"errors"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/mark"
	"plumb/internal/schema"
	"plumb/internal/value"
)

// Eval gives the block's value, of its schema's type, for one instance.
func (b *Body) Eval(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	values := maps.Clone(b.layout.empty)
	for i := range b.attrs {
		a := &b.attrs[i]
		v, more := Convert(a.expr, ctx, b.layout.types[a.name], a.name)
		values[a.name], diags = v, append(diags, more...)
	}
	for _, g := range b.groups {
		v, more := g.eval(ctx)
		diags = append(diags, more...)
		// An attribute that no block was made for is not set.
		if b.layout.schema.Blocks[g.name] != nil || !g.madeNone(v) {
			values[g.name] = v
		}
	}
	for _, name := range b.layout.schema.BlockNames() {
		if n := b.layout.nested[name]; n.MinItems > 0 && b.group(name) == nil {
			diags = append(diags, tooFew(name, n, &b.at)...)
		}
	}
	return cty.ObjectVal(values), diags
}

// Convert evaluates an expression as a value of a type. On failure the value
// is unknown.
func Convert(expr hcl.Expression, ctx *hcl.EvalContext, ty cty.Type, name string) (cty.Value, hcl.Diagnostics) {
	given, diags := expr.Value(ctx)
	if diags.HasErrors() {
		return cty.UnknownVal(ty.WithoutOptionalAttributesDeep()), diags
	}
	v, err := value.Convert(given, ty)
	if err != nil {
		wrong := diag.Error(expr.Range().Ptr(), "Wrong type of value", "%s cannot take this value: %s.", name, ConversionProblem(given, ty, err))
		return cty.UnknownVal(ty.WithoutOptionalAttributesDeep()), append(diags, In(expr, ctx, wrong)...)
	}
	return v, diags
}

// ConversionProblem says why a value does not convert. cty's reasons quote map
// keys, so a value with marks gets only the types' names.
func ConversionProblem(v cty.Value, want cty.Type, err error) string {
	if mark.Any(v) {
		return "a " + v.Type().FriendlyName() + " that holds secrets does not convert to " + want.FriendlyNameForConstraint()
	}
	if at, ok := errors.AsType[cty.PathError](err); ok && len(at.Path) > 0 {
		return addr.FormatPath(at.Path) + ": " + err.Error()
	}
	return err.Error()
}

// In lets diagnostics show the values that an expression read.
func In(expr hcl.Expression, ctx *hcl.EvalContext, diags hcl.Diagnostics) hcl.Diagnostics {
	for _, d := range diags {
		d.Expression, d.EvalContext = expr, ctx
	}
	return diags
}

// made collects the blocks of one group as they are evaluated.
type made struct {
	values  []cty.Value
	labels  []string
	unknown bool
	diags   hcl.Diagnostics
}

func (g *group) eval(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var m made
	for i := range g.items {
		m.item(&g.items[i], ctx)
	}
	if m.unknown || m.diags.HasErrors() {
		return cty.UnknownVal(g.nested.ImpliedType()), m.diags
	}
	v, diags := g.collect(&m)
	if diags.HasErrors() {
		v = cty.UnknownVal(g.nested.ImpliedType())
	}
	return v, append(m.diags, diags...)
}

func (g *group) madeNone(v cty.Value) bool {
	v, _ = v.Unmark()
	return v.IsKnown() && v.LengthInt() == 0
}

func (m *made) item(it *item, ctx *hcl.EvalContext) {
	if it.forEach == nil {
		m.add(it, ctx, nil)
	} else {
		m.expand(it, ctx)
	}
}

func (m *made) add(it *item, ctx *hcl.EvalContext, marks cty.ValueMarks) {
	v, diags := it.body.Eval(ctx)
	m.values, m.diags = append(m.values, it.body.mark(v, marks)), append(m.diags, diags...)
	if it.label == nil {
		return
	}
	label, diags := Convert(it.label, ctx, cty.String, "A label")
	m.diags = append(m.diags, diags...)
	switch {
	case label.IsMarked() || label.IsNull():
		m.diags = append(m.diags, diag.Error(it.label.Range().Ptr(), "Invalid dynamic block", "A label can be neither null nor secret, since it is shown as a key.")...)
	case !label.IsKnown():
		m.unknown = true
	default:
		m.labels = append(m.labels, label.AsString())
	}
}

// mark puts the marks of a dynamic block's for_each on each argument of a block
// that it made.
func (b *Body) mark(v cty.Value, marks cty.ValueMarks) cty.Value {
	if len(marks) == 0 {
		return v
	}
	values := v.AsValueMap()
	for _, a := range b.attrs {
		values[a.name] = values[a.name].WithMarks(marks)
	}
	return cty.ObjectVal(values)
}

func (m *made) expand(it *item, ctx *hcl.EvalContext) {
	source, diags := it.forEach.Value(ctx)
	if m.diags = append(m.diags, diags...); diags.HasErrors() {
		return
	}
	source, marks := source.Unmark()
	if source.IsNull() || !source.CanIterateElements() && source.Type() != cty.DynamicPseudoType {
		m.diags = append(m.diags, In(it.forEach, ctx, diag.Error(it.forEach.Range().Ptr(), "Invalid dynamic for_each value",
			"for_each needs a list, set or map, and this is %s. For no blocks, give [].", describe(source)))...)
		return
	}
	if !source.IsKnown() {
		m.unknown = true
		return
	}
	for key, value := range source.Elements() {
		element := cty.ObjectVal(map[string]cty.Value{"key": key.WithMarks(marks), "value": value.WithMarks(marks)})
		m.add(it, With(ctx, it.iterator, element), marks)
	}
}

func (g *group) collect(m *made) (cty.Value, hcl.Diagnostics) {
	n, at := g.nested, &g.items[len(g.items)-1].body.at
	limit := n.MaxItems
	if n.Nesting == schema.Single || n.Nesting == schema.Group {
		limit = 1
	}
	switch count := len(m.values); {
	case count < n.MinItems:
		return cty.NilVal, tooFew(g.name, n, at)
	case limit > 0 && count > limit:
		return cty.NilVal, diag.Error(at, "Too many blocks", "There are %d %q blocks here, and at most %d are allowed.", count, g.name, limit)
	case count == 0:
		return n.Empty(), nil
	}
	switch n.Nesting {
	case schema.List:
		if n.Dynamic() {
			return cty.TupleVal(m.values), nil
		}
		return cty.ListVal(m.values), nil
	case schema.Set:
		if !cty.CanSetVal(m.values) {
			return cty.NilVal, diag.Error(at, "Blocks of different types", "The arguments of all %q blocks must have the same types.", g.name)
		}
		return cty.SetVal(m.values), nil
	case schema.Map:
		return g.collectMap(m, at)
	default:
		return m.values[0], nil
	}
}

func (g *group) collectMap(m *made, at *hcl.Range) (cty.Value, hcl.Diagnostics) {
	byLabel := make(map[string]cty.Value, len(m.values))
	for i, label := range m.labels {
		if _, taken := byLabel[label]; taken {
			return cty.NilVal, diag.Error(at, "Duplicate block", "Two %s blocks have the label %q. Give each its own.", g.name, label)
		}
		byLabel[label] = m.values[i]
	}
	if g.nested.Dynamic() {
		return cty.ObjectVal(byLabel), nil
	}
	return cty.MapVal(byLabel), nil
}

func tooFew(name string, n *schema.Nested, at *hcl.Range) hcl.Diagnostics {
	return diag.Error(at, "Missing required block", "At least %d %q blocks are needed here.", n.MinItems, name)
}

// describe names a value's kind for a diagnostic, without its content.
func describe(v cty.Value) string {
	if v.IsNull() {
		return "null"
	}
	return "of type " + v.Type().FriendlyName()
}
