package lang

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/lang/funcs"
)

// Compiler prepares the expressions of one block. It collects their references
// and returns copies in which whatever does not vary is evaluated only once.
// The copies need a context from the Inputs that Finish returns.
type Compiler struct {
	// Scope applies to the expressions compiled next.
	Scope Scope
	// Own is the resource being compiled, whose name means self where that exists.
	Own addr.Resource

	inputs  Inputs
	diags   hcl.Diagnostics
	bound   []binding
	depth   level
	guarded bool
	inSplat bool
	// costly is set by a loop or a call, which instances of a module may share.
	costly bool
}

// level says what an expression varies with: the depth of the outermost loop
// whose variable it reads. The block's own instances are depth 0.
type level int

const (
	perInstance level = 0
	invariant   level = math.MaxInt
)

// binding is the variable of a for expression or dynamic block.
type binding struct {
	name  string
	level level
}

// Finish returns what the compiled expressions need, and their faults.
func (c *Compiler) Finish() (*Inputs, hcl.Diagnostics) {
	inputs := c.inputs
	inputs.Symbols = symbolsOf(inputs.Refs)
	return &inputs, c.diags
}

// Report adds faults to those that Finish returns.
func (c *Compiler) Report(diags hcl.Diagnostics) { c.diags = append(c.diags, diags...) }

// Expr compiles one expression; nil stays nil.
func (c *Compiler) Expr(expr hcl.Expression) hcl.Expression {
	if expr == nil {
		return nil
	}
	c.costly = false
	e, varies := c.rewrite(c.native(expr))
	if varies == invariant && (c.Scope.Count || c.Scope.Each || len(c.bound) > 0 || c.costly && !c.inputs.readsFiles) {
		return c.hoist(e)
	}
	return e
}

// DependsOn notes the entries of a depends_on argument.
func (c *Compiler) DependsOn(traversals []hcl.Traversal) {
	for _, t := range traversals {
		c.reference(t, DependsOn)
	}
}

func (c *Compiler) reference(t hcl.Traversal, use Use) level {
	root := t.RootName()
	if _, bound := c.binding(root); bound {
		return c.levelOf(root)
	}
	builtin, diags := c.Scope.builtin(t)
	if !builtin {
		var ref Ref
		if ref, diags = ParseRef(t); !diags.HasErrors() {
			ref.Use, ref.Guarded = use, c.guarded
			c.inputs.Refs = append(c.inputs.Refs, ref)
		}
	}
	c.Report(diags)
	return c.levelOf(root)
}

// asSelf rewrites a resource's mention of its own single instance.
func (c *Compiler) asSelf(e *hclsyntax.ScopeTraversalExpr) *hclsyntax.ScopeTraversalExpr {
	if _, bound := c.binding(e.Traversal.RootName()); bound || c.Scope != (Scope{Self: true}) {
		return e
	}
	ref, diags := ParseRef(e.Traversal)
	if diags.HasErrors() || ref.Name != (Name{Kind: Resource, Resource: c.Own}) {
		return e
	}
	self := hcl.Traversal{hcl.TraverseRoot{Name: "self", SrcRange: e.Traversal[0].SourceRange()}}
	return &hclsyntax.ScopeTraversalExpr{Traversal: append(self, ref.Rest...), SrcRange: e.SrcRange}
}

func (c *Compiler) binding(name string) (binding, bool) {
	for _, b := range slices.Backward(c.bound) {
		if b.name == name {
			return b, true
		}
	}
	return binding{}, false
}

// levelOf says what the references that start with a name vary with.
func (c *Compiler) levelOf(root string) level {
	if b, bound := c.binding(root); bound {
		return b.level
	}
	if root == "count" || root == "each" || root == "self" {
		return perInstance
	}
	return invariant
}

type slot = *hclsyntax.Expression

func (c *Compiler) rewrite(expr hclsyntax.Expression) (hclsyntax.Expression, level) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		e = c.asSelf(e)
		return e, c.reference(e.Traversal, Read)
	case *hclsyntax.AnonSymbolExpr:
		return e, c.depth
	case *hclsyntax.ParenthesesExpr:
		return c.rewrite(e.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		n := *e
		return &n, c.operands(&n.Source)
	case *hclsyntax.IndexExpr:
		n := *e
		return &n, c.operands(&n.Collection, &n.Key)
	case *hclsyntax.UnaryOpExpr:
		n := *e
		return &n, c.operands(&n.Val)
	case *hclsyntax.BinaryOpExpr:
		defer c.guard(e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr)()
		n := *e
		return &n, c.operands(&n.LHS, &n.RHS)
	case *hclsyntax.ConditionalExpr:
		defer c.guard(true)()
		n := *e
		varies := c.operands(&n.Condition, &n.TrueResult, &n.FalseResult)
		return c.choose(&n, varies), varies
	case *hclsyntax.TupleConsExpr:
		n := *e
		return &n, c.operands(detach(&n.Exprs)...)
	case *hclsyntax.ObjectConsExpr:
		return c.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		return c.objectKey(e)
	case *hclsyntax.TemplateExpr:
		return c.template(e)
	case *hclsyntax.TemplateJoinExpr:
		n := *e
		return &n, c.operands(&n.Tuple)
	case *hclsyntax.TemplateWrapExpr:
		n := *e
		return &n, c.operands(&n.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		return c.call(e)
	case *hclsyntax.ForExpr:
		n := *e
		return &n, c.loop(&n.CollExpr, []string{n.KeyVar, n.ValVar}, &n.KeyExpr, &n.ValExpr, &n.CondExpr)
	case *hclsyntax.SplatExpr:
		return c.splat(e)
	default:
		return expr, invariant
	}
}

// operands rewrites the parts of one expression. If some vary, it hoists the rest.
func (c *Compiler) operands(parts ...slot) level {
	varies := invariant
	fixed := make([]slot, 0, 4)
	for _, part := range parts {
		var l level
		if *part, l = c.rewrite(*part); l == invariant {
			fixed = append(fixed, part)
		}
		varies = min(varies, l)
	}
	if varies != invariant {
		for _, part := range fixed {
			*part = c.hoist(*part)
		}
	}
	return varies
}

// loop rewrites a source and a body that is evaluated for each of its elements.
func (c *Compiler) loop(source slot, names []string, body ...slot) level {
	var outer level
	*source, outer = c.rewrite(*source)
	defer c.guard(true)()
	c.costly = true
	c.depth++
	for _, name := range names {
		c.bound = append(c.bound, binding{name, c.depth})
	}
	varies := outer
	for _, part := range body {
		if *part == nil {
			continue
		}
		var l level
		if *part, l = c.rewrite(*part); l == invariant {
			*part = c.hoist(*part)
		} else if l < c.depth {
			varies = min(varies, l)
		}
	}
	c.bound = c.bound[:len(c.bound)-len(names)]
	c.depth--
	if outer == invariant && varies != invariant {
		*source = c.hoist(*source)
	}
	return varies
}

func (c *Compiler) call(e *hclsyntax.FunctionCallExpr) (hclsyntax.Expression, level) {
	n := *e
	name := strings.TrimPrefix(n.Name, "core::")
	c.costly = true
	c.inputs.readsFiles = c.inputs.readsFiles || funcs.ReadsFiles(name)
	if strings.HasPrefix(name, "provider::") {
		c.inputs.ProviderCalls = append(c.inputs.ProviderCalls, name)
	}
	if advice := funcs.Rewrite(name); advice != "" && !c.guarded {
		c.Report(diag.Error(e.Range().Ptr(), "Function no longer exists", "%s", advice))
	}
	defer c.guard(name == "try" || name == "can")()
	args := detach(&n.Args)
	if name == "convert" && len(args) == 2 {
		args = args[:1] // the second is a type, whose words are not references
	}
	varies := c.operands(args...)
	switch {
	case funcs.Impure(name):
		return &n, perInstance
	case varies == invariant:
		return &n, invariant
	}
	return c.index(name, &n), varies
}

func (c *Compiler) object(e *hclsyntax.ObjectConsExpr) (hclsyntax.Expression, level) {
	n := *e
	n.Items = slices.Clone(n.Items)
	parts := make([]slot, 0, 2*len(n.Items))
	for i := range n.Items {
		parts = append(parts, &n.Items[i].KeyExpr, &n.Items[i].ValueExpr)
	}
	return &n, c.operands(parts...)
}

func (c *Compiler) objectKey(e *hclsyntax.ObjectConsKeyExpr) (hclsyntax.Expression, level) {
	if !e.ForceNonLiteral {
		if word := hcl.ExprAsKeyword(e.Wrapped); word != "" {
			return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(word), SrcRange: e.Range()}, invariant
		}
		if _, dotted := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); dotted {
			return e, invariant // evaluating it explains the ambiguity
		}
	}
	return c.rewrite(e.Wrapped)
}

// guard marks the references that follow as guarded, until restore is called.
func (c *Compiler) guard(on bool) (restore func()) {
	was := c.guarded
	c.guarded = was || on
	return func() { c.guarded = was }
}

// detach gives a copied node a list of its own, and returns the list's slots.
func detach(list *[]hclsyntax.Expression) []slot {
	*list = slices.Clone(*list)
	slots := make([]slot, len(*list))
	for i := range *list {
		slots[i] = &(*list)[i]
	}
	return slots
}
