package lang

import (
	"fmt"
	"maps"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
	"plumb/internal/schema"
)

// layout is how the blocks of one schema are written.
type layout struct {
	schema *schema.Block
	syntax *hcl.BodySchema
	// nested has the block types, and the attributes that may be written as blocks.
	nested   map[string]*schema.Nested
	required []string
	// types are what arguments are converted to.
	types map[string]cty.Type
	empty map[string]cty.Value
}

var layouts sync.Map // *schema.Block -> *layout

func layoutOf(s *schema.Block) *layout {
	if l, ok := layouts.Load(s); ok {
		return l.(*layout)
	}
	l := &layout{
		schema: s,
		syntax: &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "dynamic", LabelNames: []string{"type"}}}},
		nested: map[string]*schema.Nested{},
		types:  map[string]cty.Type{},
		empty:  map[string]cty.Value{},
	}
	maps.Copy(l.nested, s.Blocks)
	maps.Copy(l.empty, s.Empty().AsValueMap())
	legacy := fitsOldSDK(s)
	for _, name := range s.AttributeNames() {
		a := s.Attributes[name]
		l.syntax.Attributes = append(l.syntax.Attributes, hcl.AttributeSchema{Name: name})
		l.types[name] = writtenType(a)
		if a.Required {
			l.required = append(l.required, name)
		}
		if legacy && holdsObjects(a.Type) {
			l.nested[name] = blocksFor(a.Type)
		}
	}
	for name, n := range l.nested {
		l.syntax.Blocks = append(l.syntax.Blocks, hcl.BlockHeaderSchema{Type: name, LabelNames: labelsOf(n)})
	}
	stored, _ := layouts.LoadOrStore(s, l)
	return stored.(*layout)
}

func labelsOf(n *schema.Nested) []string {
	if n.Nesting == schema.Map {
		return []string{"key"}
	}
	return nil
}

// writtenType is an attribute's type, in which nested attributes that are not
// required may be left out.
func writtenType(a *schema.Attribute) cty.Type {
	if a.Nested == nil {
		return a.Type
	}
	return a.Nested.Nesting.Of(WrittenType(a.Nested.Block))
}

// WrittenType is the type of an object in which only the required attributes
// of a block must be given.
func WrittenType(b *schema.Block) cty.Type {
	types := map[string]cty.Type{}
	var optional []string
	for name, inner := range b.Attributes {
		types[name] = writtenType(inner)
		if !inner.Required {
			optional = append(optional, name)
		}
	}
	return cty.ObjectWithOptionalAttrs(types, optional)
}

func holdsObjects(ty cty.Type) bool {
	return (ty.IsListType() || ty.IsSetType()) && ty.ElementType().IsObjectType()
}

// fitsOldSDK reports whether the old SDK could have made the schema. Only its
// attributes may be written as blocks.
func fitsOldSDK(s *schema.Block) bool {
	for _, a := range s.Attributes {
		ty := a.Type
		if a.Nested != nil || ty.IsObjectType() || ty.IsTupleType() {
			return false
		}
		if !ty.IsCollectionType() {
			continue
		}
		element := ty.ElementType()
		if ty.IsMapType() && element.IsObjectType() || element.IsCollectionType() && !element.ElementType().IsPrimitiveType() {
			return false
		}
	}
	for _, n := range s.Blocks {
		if !fitsOldSDK(n.Block) {
			return false
		}
	}
	return true
}

// blocksFor describes a list or set of objects as nested blocks.
func blocksFor(ty cty.Type) *schema.Nested {
	n := &schema.Nested{Nesting: schema.List, Block: &schema.Block{Attributes: map[string]*schema.Attribute{}}}
	if ty.IsSetType() {
		n.Nesting = schema.Set
	}
	for name, inner := range ty.ElementType().AttributeTypes() {
		n.Block.Attributes[name] = &schema.Attribute{Type: inner, Optional: true}
	}
	return n
}

// explain replaces HCL's complaints about an argument written as a block, or
// the reverse, with ones that show the corrected line.
func (l *layout) explain(body hcl.Body, diags hcl.Diagnostics) hcl.Diagnostics {
	swapped := &hcl.BodySchema{}
	for _, name := range l.schema.BlockNames() {
		swapped.Attributes = append(swapped.Attributes, hcl.AttributeSchema{Name: name})
	}
	for _, name := range l.schema.AttributeNames() {
		swapped.Blocks = append(swapped.Blocks, hcl.BlockHeaderSchema{Type: name})
	}
	content, _, _ := body.PartialContent(swapped)
	better := map[hcl.Range]hcl.Diagnostics{}
	for _, a := range content.Attributes {
		better[a.NameRange] = l.notAnArgument(a)
	}
	for _, block := range content.Blocks {
		better[block.TypeRange] = l.notABlock(block.Type, block.TypeRange)
	}
	for i, d := range diags {
		if d.Subject != nil && better[*d.Subject] != nil {
			diags[i] = better[*d.Subject][0]
		}
	}
	return diags
}

func (l *layout) notAnArgument(a *hcl.Attribute) hcl.Diagnostics {
	header := a.Name
	if l.nested[a.Name].Nesting == schema.Map {
		header += ` "KEY"`
	}
	advice := fmt.Sprintf("To make blocks from a value, write:\n\n  dynamic %q {", a.Name)
	switch a.Expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		advice = fmt.Sprintf("Leave out the equals sign:\n\n  %s {", header)
	case *hclsyntax.TupleConsExpr:
		advice = fmt.Sprintf("Write one block for each element, without the equals sign and the brackets:\n\n  %s {", header)
	}
	return diag.Error(&a.NameRange, "Block written as an argument", "%q is a block, not an argument. %s", a.Name, advice)
}

func (l *layout) notABlock(name string, at hcl.Range) hcl.Diagnostics {
	a := l.schema.Attributes[name]
	if a == nil {
		return diag.Error(&at, "Unsupported block type", "There are no %q blocks here.%s", name, diag.Suggest(name, maps.Keys(l.nested)))
	}
	value := "VALUE"
	switch ty := a.ImpliedType(); {
	case holdsObjects(ty):
		value = "[{"
	case ty.IsListType() || ty.IsSetType() || ty.IsTupleType():
		value = "["
	case !ty.IsPrimitiveType():
		value = "{"
	}
	return diag.Error(&at, "Argument written as a block", "%q is an argument, not a block. Write it with an equals sign:\n\n  %s = %s", name, name, value)
}
