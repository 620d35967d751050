package report

import (
	"github.com/hashicorp/hcl/v2"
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
	return d.Detail
}

// seesSecret looks at all that is in scope, since a for expression takes the
// marks off the collection that its symbols come from.
func seesSecret(d *hcl.Diagnostic) bool {
	for ctx := d.EvalContext; ctx != nil; ctx = ctx.Parent() {
		for name, v := range ctx.Variables {
			// terraform.applying is ephemeral, and always in scope.
			if name != "terraform" && name != "tofu" && v.ContainsMarked() {
				return true
			}
		}
	}
	return false
}
