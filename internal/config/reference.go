package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/syntax"
)

// native turns a JSON string into the expression that it spells. It returns
// nil after an error.
func (d *decoder) native(expr hcl.Expression) hcl.Expression {
	if _, ok := expr.(hclsyntax.Expression); ok {
		return expr
	}
	return d.reparse(expr)
}

// unquoted is native, but also takes off the quotes that Terraform 0.11 wanted
// around references and keywords.
func (d *decoder) unquoted(expr hcl.Expression) hcl.Expression {
	if !isQuoted(expr) {
		return d.native(expr)
	}
	d.warn(expr.Range(), "Needless quotes", "References and keywords have not needed quotes since Terraform 0.12. Remove them.")
	return d.reparse(expr)
}

func isQuoted(expr hcl.Expression) bool {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	return ok && template.IsStringLiteral()
}

func (d *decoder) reparse(expr hcl.Expression) hcl.Expression {
	v, ok := d.constant(expr, "a reference, keyword or type", cty.String)
	if !ok {
		return nil
	}
	at := expr.Range()
	at.Start.Byte++ // the opening quote
	at.Start.Column++
	parsed, diags := syntax.ParseExpressionAt([]byte(v.AsString()), at.Filename, at.Start)
	if !d.add(diags) {
		return nil
	}
	return parsed
}

// list returns the elements of a list written out in brackets, each passed
// through read, without those for which it gives nil.
func (d *decoder) list(expr hcl.Expression, read func(hcl.Expression) hcl.Expression) []hcl.Expression {
	if expr == nil {
		return nil
	}
	items, diags := hcl.ExprList(expr)
	if diags.HasErrors() {
		d.fail(expr.Range(), "Literal list required", "This list is read before anything is evaluated. Write its elements out in square brackets.")
	}
	var out []hcl.Expression
	for _, item := range items {
		if item = read(item); item != nil {
			out = append(out, item)
		}
	}
	return out
}

// keyword returns which of the choices expr is, or "" if it is absent or wrong.
func (d *decoder) keyword(expr hcl.Expression, choices ...string) string {
	if expr == nil {
		return ""
	}
	if expr = d.unquoted(expr); expr == nil {
		return ""
	}
	word := hcl.ExprAsKeyword(expr)
	if !slices.Contains(choices, word) {
		d.fail(expr.Range(), "Invalid keyword", "Write one of: %s.", strings.Join(choices, ", "))
		return ""
	}
	return word
}

func (d *decoder) traversal(expr hcl.Expression) hcl.Traversal {
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		d.fail(expr.Range(), "Plain reference required", "Only names joined by dots, and literal keys in brackets, may stand here: nothing is evaluated.")
	}
	return traversal
}

func (d *decoder) dependsOn(c content, to *[]hcl.Traversal) {
	for _, expr := range d.list(c.expr("depends_on"), d.unquoted) {
		if d.override {
			d.refuseOverride(expr.Range(), "depends_on")
		} else if traversal := d.traversal(expr); traversal != nil {
			*to = append(*to, traversal)
		}
	}
}

// keyed reads a reference whose keys may be expressions. Those are returned
// apart, and stand as [0] in the traversal. It is nil if expr is no reference.
func keyed(expr hcl.Expression) (hcl.Traversal, []hcl.Expression) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return slices.Clone(e.Traversal), nil
	case *hclsyntax.RelativeTraversalExpr:
		if steps, keys := keyed(e.Source); steps != nil {
			return append(steps, e.Traversal...), keys
		}
	case *hclsyntax.IndexExpr:
		if steps, keys := keyed(e.Collection); steps != nil {
			return append(steps, hcl.TraverseIndex{Key: cty.Zero, SrcRange: e.BracketRange}), append(keys, e.Key)
		}
	}
	return nil, nil
}

// head is the first two names of a reference, such as "each.key".
func head(t hcl.Traversal) string {
	if len(t) < 2 {
		return t.RootName()
	}
	return t.RootName() + "." + addr.StepName(t[1])
}

func isInstanceKey(t hcl.Traversal) bool { return head(t) == "count.index" || head(t) == "each.key" }

// checkKeys allows only count.index and each.key in the keys of a reference.
func (d *decoder) checkKeys(keys []hcl.Expression, argument string) {
	for _, key := range keys {
		for _, t := range key.Variables() {
			if !isInstanceKey(t) {
				d.fail(t.SourceRange(), "Invalid reference in a key", "A key in %s may refer only to count.index or each.key.", argument)
			}
		}
	}
}

// providerRef reads NAME, NAME.ALIAS or NAME.ALIAS[KEY].
func (d *decoder) providerRef(expr hcl.Expression) (ProviderRef, bool) {
	ref := ProviderRef{Range: expr.Range()}
	if expr = d.unquoted(expr); expr == nil {
		return ref, false
	}
	steps, keys := keyed(expr)
	if len(steps) == 3 {
		if index, ok := steps[2].(hcl.TraverseIndex); ok {
			keys = append(keys, &hclsyntax.LiteralValueExpr{Val: index.Key, SrcRange: index.SrcRange})
			steps, ref.Key = steps[:2], keys[0]
		}
	}
	if len(steps) == 2 {
		ref.Alias = addr.StepName(steps[1])
	}
	if len(steps) != 1 && ref.Alias == "" {
		d.fail(ref.Range, "Invalid provider reference", "Name a provider configuration as NAME, NAME.ALIAS or, if it has for_each, NAME.ALIAS[KEY].")
		return ref, false
	}
	ref.Local = steps.RootName()
	return ref, d.checkLocalName(ref.Local, ref.Range)
}

// providerName is providerRef where no key may follow.
func (d *decoder) providerName(expr hcl.Expression) (ProviderName, bool) {
	ref, ok := d.providerRef(expr)
	if ok && ref.Key != nil {
		d.fail(ref.Range, "Invalid provider reference", "This declares a name, so no key may follow. Write %s.", ref.ProviderName)
		ok = false
	}
	return ref.ProviderName, ok
}
