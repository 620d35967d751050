package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/value"
)

// choice is a conditional whose results may be long tuples or objects. HCL
// takes quadratic time to find the type that those share, so it is handed
// results that have that type already.
type choice struct{ *hclsyntax.ConditionalExpr }

func (c *Compiler) choose(e *hclsyntax.ConditionalExpr, varies level) hclsyntax.Expression {
	for _, result := range []hclsyntax.Expression{e.TrueResult, e.FalseResult} {
		switch result.(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr:
			return e
		}
	}
	if varies == invariant || !c.fixed(e.TrueResult) || !c.fixed(e.FalseResult) {
		return choice{e}
	}
	outcome := func(test cty.Value) *hoisted {
		decided := *e
		decided.Condition = &hclsyntax.LiteralValueExpr{Val: test, SrcRange: e.Condition.Range()}
		return c.memoize(choice{&decided})
	}
	return &fork{choice{e}, outcome(cty.True), outcome(cty.False)}
}

// fork is a choice of which only the condition varies, so each outcome is worked out once.
type fork struct {
	choice
	yes, no *hoisted
}

func (f *fork) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition := evaluate(f.Condition, ctx)
	if test, _ := condition.value.Unmark(); test.Type() == cty.Bool && present(test) {
		outcome := f.no
		if test.True() {
			outcome = f.yes
		}
		if v, diags := outcome.Value(ctx); len(diags) == 0 {
			return v.WithSameMarks(condition.value), condition.diags
		}
	}
	return f.decide(condition, ctx)
}

// evaluated is an expression whose value has been found. The parentheses
// let a diagnostic find the expression's references, if it is one itself.
type evaluated struct {
	hclsyntax.ParenthesesExpr
	value cty.Value
	diags hcl.Diagnostics
}

func (e *evaluated) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return e.value, e.diags }

func evaluate(e hclsyntax.Expression, ctx *hcl.EvalContext) *evaluated {
	v, diags := e.Value(ctx)
	return &evaluated{hclsyntax.ParenthesesExpr{Expression: e, SrcRange: e.Range()}, v, diags}
}

func (c choice) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return c.decide(evaluate(c.Condition, ctx), ctx)
}

func (c choice) decide(condition *evaluated, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	yes, no := evaluate(c.TrueResult, ctx), evaluate(c.FalseResult, ctx)
	if a, b := yes.value.Type(), no.value.Type(); a != cty.DynamicPseudoType && b != cty.DynamicPseudoType && (value.HoldsLong(a) || value.HoldsLong(b)) {
		ty := value.Unify([]cty.Type{a, b})
		switch test, _ := condition.value.Unmark(); {
		case ty == cty.NilType:
		case !test.IsKnown():
			return either(ty, yes.value, no.value).WithSameMarks(yes.value, no.value, condition.value), condition.diags
		case test.RawEquals(cty.True):
			settle(ty, yes, no)
		case test.RawEquals(cty.False):
			settle(ty, no, yes)
		}
	}
	return (&hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: c.SrcRange}).Value(ctx)
}

// settle gives both results one type. It leaves a failure for HCL to find and describe.
func settle(ty cty.Type, chosen, other *evaluated) {
	if own := chosen.value.Type(); other.value.Type().IsCollectionType() && !own.IsCollectionType() {
		empty := cty.EmptyTuple
		if own.IsObjectType() {
			empty = cty.EmptyObject
		}
		if alone := value.Unify([]cty.Type{own, empty}); alone == cty.NilType || !alone.Equals(ty) {
			return // cty then converts in two steps, and not always as Convert would
		}
	}
	if v, err := value.Convert(chosen.value, ty); err == nil {
		chosen.value, other.value = v, cty.NullVal(v.Type()).WithSameMarks(other.value)
	}
}

// either is all that is known of a value that will be a or b.
func either(ty cty.Type, a, b cty.Value) cty.Value {
	a, _ = a.Unmark()
	b, _ = b.Unmark()
	switch {
	case a.IsNull() && b.IsNull():
		return cty.NullVal(ty)
	case a.Range().DefinitelyNotNull() && b.Range().DefinitelyNotNull():
		return cty.UnknownVal(ty).RefineNotNull()
	}
	return cty.UnknownVal(ty)
}
