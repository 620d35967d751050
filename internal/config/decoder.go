package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"plumb/internal/diag"
)

// decoder reads the blocks of one file. Its methods set only what a block
// spells out, so an override block is decoded onto the value of its base.
type decoder struct {
	diags    hcl.Diagnostics
	override bool
}

func (d *decoder) add(diags hcl.Diagnostics) bool {
	d.diags = append(d.diags, diags...)
	return !diags.HasErrors()
}

func (d *decoder) fail(at hcl.Range, summary, detail string, args ...any) {
	d.add(diag.Error(&at, summary, detail, args...))
}

func (d *decoder) warn(at hcl.Range, summary, detail string) {
	d.add(diag.Warning(&at, summary, "%s", detail))
}

// shape lists the arguments and blocks that the language defines in a body.
type shape struct {
	hcl.BodySchema
	open bool // the rest is for a provider's schema or a module's variables
}

// closed makes a shape from argument names and from block headers such as
// "resource TYPE NAME".
func closed(arguments string, blocks ...string) *shape {
	s := &shape{}
	for name := range strings.FieldsSeq(arguments) {
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: name})
	}
	for _, header := range blocks {
		words := strings.Fields(header)
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: words[0], LabelNames: words[1:]})
	}
	return s
}

func open(arguments string, blocks ...string) *shape {
	s := closed(arguments, blocks...)
	s.open = true
	return s
}

func (s *shape) hasArgument(name string) bool {
	return slices.Contains(s.Attributes, hcl.AttributeSchema{Name: name})
}

func (s *shape) block(name string) *hcl.BlockHeaderSchema {
	for i := range s.Blocks {
		if s.Blocks[i].Type == name {
			return &s.Blocks[i]
		}
	}
	return nil
}

func (s *shape) names(yield func(string) bool) {
	for _, a := range s.Attributes {
		if !yield(a.Name) {
			return
		}
	}
	for _, b := range s.Blocks {
		if !yield(b.Type) {
			return
		}
	}
}

func header(b *hcl.BlockHeaderSchema) string {
	text := b.Type
	for _, label := range b.LabelNames {
		text += ` "` + label + `"`
	}
	return text + " { ... }"
}

// content is a body split by a shape.
type content struct {
	args   hcl.Attributes
	blocks hcl.Blocks
	rest   hcl.Body // of an open shape
}

func (c content) expr(name string) hcl.Expression {
	if arg := c.args[name]; arg != nil {
		return arg.Expr
	}
	return nil
}

// set stores the argument's expression, if it was written.
func (c content) set(name string, to *hcl.Expression) {
	if expr := c.expr(name); expr != nil {
		*to = expr
	}
}

func (d *decoder) split(body hcl.Body, s *shape) content {
	if native, ok := body.(*hclsyntax.Body); ok {
		return d.splitNative(native, s)
	}
	if s.open {
		found, rest, diags := body.PartialContent(&s.BodySchema)
		d.add(diags)
		return content{found.Attributes, found.Blocks, rest}
	}
	found, diags := body.Content(&s.BodySchema)
	d.add(diags)
	return content{args: found.Attributes, blocks: found.Blocks}
}

// splitNative allocates nothing for a body without meta-arguments, where HCL's
// PartialContent makes four maps, and leaves a rest that hides nothing.
func (d *decoder) splitNative(body *hclsyntax.Body, s *shape) content {
	c := content{rest: body}
	for name, attr := range body.Attributes {
		switch {
		case s.hasArgument(name):
			if c.args == nil {
				c.args = hcl.Attributes{}
			}
			c.args[name] = attr.AsHCLAttribute()
		case s.open && name != "lifecycle":
		case s.block(name) != nil:
			d.fail(attr.NameRange, "Argument where a block belongs", "Write this without the equals sign: %s", header(s.block(name)))
		case !s.open:
			d.fail(attr.NameRange, "Unsupported argument", "There is no argument named %q here.%s", name, diag.Suggest(name, s.names))
		}
	}
	for _, block := range body.Blocks {
		want := s.block(block.Type)
		switch {
		case want != nil && len(want.LabelNames) == len(block.Labels):
			c.blocks = append(c.blocks, block.AsHCLBlock())
		case want != nil:
			d.fail(block.DefRange(), "Wrong number of block labels", "Write this block as: %s", header(want))
		case s.open:
		case s.hasArgument(block.Type):
			d.fail(block.TypeRange, "Block where an argument belongs", "Write this with an equals sign: %s = { ... }", block.Type)
		default:
			d.fail(block.TypeRange, "Unsupported block type", "There is no block type named %q here.%s", block.Type, diag.Suggest(block.Type, s.names))
		}
	}
	if s.open && len(c.args)+len(c.blocks) > 0 {
		c.rest = without(body, s)
	}
	return c
}

func without(body *hclsyntax.Body, s *shape) *hclsyntax.Body {
	rest := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: body.SrcRange, EndRange: body.EndRange}
	for name, attr := range body.Attributes {
		if !s.hasArgument(name) {
			rest.Attributes[name] = attr
		}
	}
	for _, block := range body.Blocks {
		if s.block(block.Type) == nil {
			rest.Blocks = append(rest.Blocks, block)
		}
	}
	return rest
}

// require reports the arguments that block lacks. An override may leave any out.
func (d *decoder) require(block *hcl.Block, c content, names ...string) bool {
	ok := true
	for _, name := range names {
		if c.args[name] == nil && !d.override {
			d.fail(block.DefRange, "Missing required argument", "This %s block needs the argument %q.", block.Type, name)
			ok = false
		}
	}
	return ok
}

// single returns the block of that type, of which there may be one at most.
func (d *decoder) single(c content, blockType string) *hcl.Block {
	var first *hcl.Block
	for _, block := range c.blocks {
		switch {
		case block.Type != blockType:
		case first == nil:
			first = block
		default:
			d.fail(block.DefRange, "Duplicate block", "Only one %q block is allowed here, and there is one at %s. Merge the two.", blockType, first.DefRange)
		}
	}
	return first
}

// escaped is c's rest together with its "_" block, in which names that the
// language reserves stand for a provider's or a module's own arguments.
func (d *decoder) escaped(c content) hcl.Body {
	if block := d.single(c, "_"); block != nil {
		return hcl.MergeBodies([]hcl.Body{c.rest, block.Body})
	}
	return c.rest
}

func (d *decoder) reserved(c content, names ...string) {
	const detail = "The language reserves the name %q here. If the provider defines it, write it inside a block named _."
	for _, name := range names {
		if arg := c.args[name]; arg != nil {
			d.fail(arg.NameRange, "Reserved name", detail, name)
		}
		if block := d.single(c, name); block != nil {
			d.fail(block.TypeRange, "Reserved name", detail, name)
		}
	}
}

// constant evaluates an expression that may refer to nothing, as a primitive type.
func (d *decoder) constant(expr hcl.Expression, name string, want cty.Type) (cty.Value, bool) {
	if expr == nil {
		return cty.NilVal, false
	}
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		d.fail(expr.Range(), "Constant required", "The value of %s is read before anything is evaluated. Write a literal %s, without references or function calls.", name, want.FriendlyName())
		return cty.NilVal, false
	}
	v, err := convert.Convert(v, want)
	if err != nil || v.IsNull() || !v.IsKnown() {
		d.fail(expr.Range(), "Wrong type of value", "The value of %s must be a %s.", name, want.FriendlyName())
		return cty.NilVal, false
	}
	return v, true
}

func (d *decoder) text(c content, name string, to *string) {
	if v, ok := d.constant(c.expr(name), name, cty.String); ok {
		*to = v.AsString()
	}
}

func (d *decoder) flag(c content, name string, to *bool) {
	if v, ok := d.constant(c.expr(name), name, cty.Bool); ok {
		*to = v.True()
	}
}

func (d *decoder) checkLabels(block *hcl.Block) {
	for i, label := range block.Labels {
		if !isIdentifier(label) {
			d.failName(label, block.LabelRanges[i])
		}
	}
}

func (d *decoder) failName(name string, at hcl.Range) {
	d.fail(at, "Invalid name", "%q cannot be referred to. A name starts with a letter or underscore, and goes on with letters, digits, underscores and dashes.", name)
}

// isIdentifier spares ASCII names the cost of HCL's scanner.
func isIdentifier(s string) bool {
	for i := range len(s) {
		if b := s[i]; b|0x20-'a' >= 26 && b != '_' && (i == 0 || b-'0' >= 10 && b != '-') {
			return hclsyntax.ValidIdentifier(s)
		}
	}
	return s != ""
}
