package lang

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
	"plumb/internal/schema"
)

// Body is a block's content, matched to its schema once for all instances.
type Body struct {
	layout *layout
	attrs  []attribute
	groups []*group
	at     hcl.Range
}

type attribute struct {
	name string
	expr hcl.Expression
	at   hcl.Range
}

// group is the nested blocks of one type.
type group struct {
	name   string
	nested *schema.Nested
	items  []item
}

// item is one nested block as written.
type item struct {
	body  *Body
	label hcl.Expression // the key in a map of blocks
	// forEach and iterator are set for a dynamic block.
	forEach  hcl.Expression
	iterator string
}

// Body compiles a block's content; at is the block's header.
func (c *Compiler) Body(body hcl.Body, s *schema.Block, at hcl.Range) *Body {
	b, sound := c.content(body, s, at)
	if sound {
		c.Report(b.Missing())
	}
	return b
}

// PartialBody is Body, but leaves missing arguments to Body.Missing. An empty
// provider block, for one, is valid until something uses it.
func (c *Compiler) PartialBody(body hcl.Body, s *schema.Block, at hcl.Range) *Body {
	b, _ := c.content(body, s, at)
	return b
}

// Missing reports the required arguments that are not written.
func (b *Body) Missing() hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, name := range b.layout.required {
		if !b.Has(name) {
			diags = append(diags, diag.Error(&b.at, "Missing required argument", "This block needs the argument %q. Add it.", name)...)
		}
	}
	return diags
}

func (c *Compiler) content(body hcl.Body, s *schema.Block, at hcl.Range) (b *Body, sound bool) {
	l := layoutOf(s)
	content, diags := body.Content(l.syntax)
	if diags.HasErrors() {
		diags = l.explain(body, diags)
	}
	c.Report(diags)
	b = &Body{layout: l, at: at, attrs: make([]attribute, 0, len(content.Attributes))}
	for name, a := range content.Attributes {
		b.attrs = append(b.attrs, attribute{name, a.Expr, a.Range})
	}
	slices.SortFunc(b.attrs, func(x, y attribute) int { return strings.Compare(x.name, y.name) })
	for i := range b.attrs {
		b.attrs[i].expr = c.Expr(b.attrs[i].expr)
	}
	for _, block := range content.Blocks {
		c.nestedBlock(b, block)
	}
	return b, !diags.HasErrors()
}

func (c *Compiler) nestedBlock(b *Body, block *hcl.Block) {
	name := block.Type
	if name == "dynamic" {
		name = block.Labels[0]
	}
	nested := b.layout.nested[name]
	if nested == nil {
		c.Report(b.layout.notABlock(name, block.LabelRanges[0]))
		return
	}
	if b.attribute(name) != nil {
		c.Report(diag.Error(&block.DefRange, "Argument also written as a block", "%q is set both with = and as a block. Keep one form.", name))
		return
	}
	g := b.group(name)
	if g == nil {
		g = &group{name: name, nested: nested}
		b.groups = append(b.groups, g)
	}
	if block.Type == "dynamic" {
		c.dynamicBlock(g, block)
		return
	}
	it := item{body: c.Body(block.Body, nested.Block, block.DefRange)}
	if nested.Nesting == schema.Map {
		it.label = hcl.StaticExpr(cty.StringVal(block.Labels[0]), block.LabelRanges[0])
	}
	g.items = append(g.items, it)
}

var dynamicSyntax = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "for_each", Required: true}, {Name: "iterator"}, {Name: "labels"}},
	Blocks:     []hcl.BlockHeaderSchema{{Type: "content"}},
}

func (c *Compiler) dynamicBlock(g *group, block *hcl.Block) {
	content, diags := block.Body.Content(dynamicSyntax)
	if c.Report(diags); diags.HasErrors() {
		return
	}
	if len(content.Blocks) != 1 {
		c.Report(diag.Error(&block.DefRange, "Invalid dynamic block", "A dynamic block needs exactly one content block, which holds what each %s block is to contain.", g.name))
		return
	}
	it := item{forEach: c.Expr(content.Attributes["for_each"].Expr), iterator: g.name}
	if a := content.Attributes["iterator"]; a != nil {
		if it.iterator = hcl.ExprAsKeyword(a.Expr); it.iterator == "" {
			c.Report(diag.Error(a.Expr.Range().Ptr(), "Invalid dynamic block", "iterator is a single name without quotes, as in iterator = rule."))
			return
		}
	}
	var labels []hcl.Expression
	if a := content.Attributes["labels"]; a != nil {
		labels, diags = hcl.ExprList(a.Expr)
		c.Report(diags)
	}
	if want := len(labelsOf(g.nested)); len(labels) != want {
		c.Report(diag.Error(&block.DefRange, "Invalid dynamic block", "%s blocks take %d labels, and the labels argument must list as many.", g.name, want))
		return
	}
	c.bound = append(c.bound, binding{it.iterator, perInstance})
	defer c.guard(true)()
	if len(labels) > 0 {
		it.label = c.Expr(labels[0])
	}
	it.body = c.Body(content.Blocks[0].Body, g.nested.Block, block.DefRange)
	c.bound = c.bound[:len(c.bound)-1]
	g.items = append(g.items, it)
}

func (b *Body) attribute(name string) *attribute {
	i, found := slices.BinarySearchFunc(b.attrs, name, func(a attribute, name string) int { return strings.Compare(a.name, name) })
	if !found {
		return nil
	}
	return &b.attrs[i]
}

func (b *Body) group(name string) *group {
	for _, g := range b.groups {
		if g.name == name {
			return g
		}
	}
	return nil
}

// IsEmpty reports whether nothing is written in the block.
func (b *Body) IsEmpty() bool { return len(b.attrs) == 0 && len(b.groups) == 0 }

// Has reports whether the argument, or a block of that type, is written.
func (b *Body) Has(name string) bool { return b.attribute(name) != nil || b.group(name) != nil }

// Locate finds the argument that sets the value at path, or else the header of
// the innermost block on the way there.
func (b *Body) Locate(path cty.Path) *hcl.Range {
	if len(path) == 0 {
		return &b.at
	}
	step, _ := path[0].(cty.GetAttrStep)
	if a := b.attribute(step.Name); a != nil {
		return a.expr.Range().Ptr()
	}
	g := b.group(step.Name)
	if g == nil || len(g.items) == 0 {
		return &b.at
	}
	rest, i := path[1:], 0
	if len(rest) > 0 {
		if index, ok := rest[0].(cty.IndexStep); ok {
			rest, i = rest[1:], g.itemAt(index.Key)
		}
	}
	if i < 0 {
		return &g.items[0].body.at
	}
	return g.items[i].body.Locate(rest)
}

// itemAt tells which written block made an element, or -1 if that is not plain.
func (g *group) itemAt(key cty.Value) int {
	if len(g.items) == 1 {
		return 0
	}
	if key.Type() != cty.Number || key.IsMarked() || !present(key) || g.nested.Nesting != schema.List {
		return -1
	}
	i, _ := key.AsBigFloat().Int64()
	if i < 0 || i >= int64(len(g.items)) || slices.ContainsFunc(g.items[:i], func(it item) bool { return it.forEach != nil }) {
		return -1
	}
	return int(i)
}
