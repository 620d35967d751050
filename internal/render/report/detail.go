package report

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/internal/mark"
)

// discreet has, for each of HCL's diagnostics whose detail quotes a key, one that does not.
var discreet = map[string]string{
	"Duplicate object key": "Two items give the same key, which is not shown because it may be secret. " +
		"To gather the values of equal keys, write ... after the value.",
	"Inconsistent conditional result types": "The two results must have the same type. " +
		"How they differ is not shown, because their keys may be secret.",
}

func detail(d *hcl.Diagnostic) string {
	if text, quotes := discreet[d.Summary]; quotes && seesSecret(d) {
		return text
	}
	call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d)
	if ok && call.FunctionCallError() != nil && (inLoop(d.EvalContext) || holdsLoop(d.Expression)) && seesSecret(d) {
		return fmt.Sprintf("The call of %s failed. The reason is withheld, since a for expression here "+
			"may be going through a sensitive or ephemeral value.", call.CalledFunctionName())
	}
	return d.Detail
}

// inLoop reports whether a function may have been given a secret without its mark.
func inLoop(ctx *hcl.EvalContext) bool {
	for c := ctx; c != nil; c = c.Parent() {
		for name := range c.Variables {
			if isIterator(name, ctx) {
				return true
			}
		}
	}
	return false
}

// holdsLoop is for try, whose error repeats those of its arguments.
func holdsLoop(expr hcl.Expression) (found bool) {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && strings.TrimPrefix(call.Name, "core::") == "try" {
		_ = hclsyntax.VisitAll(call, func(n hclsyntax.Node) hcl.Diagnostics {
			_, loop := n.(*hclsyntax.ForExpr)
			found = found || loop
			return nil
		})
	}
	return found
}

// seesSecret looks at all that is in scope, since a for expression takes the
// marks off the collection that its symbols come from.
func seesSecret(d *hcl.Diagnostic) bool {
	for ctx := d.EvalContext; ctx != nil; ctx = ctx.Parent() {
		for name, v := range ctx.Variables {
			// terraform.applying is ephemeral, and always in scope.
			if name != "terraform" && name != "tofu" && mark.Any(v) {
				return true
			}
		}
	}
	return false
}
