package funcs

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
)

// tryFunc is HCL's try. That evaluates its arguments twice, for the type and for the value,
// which doubles with each level of nesting, so it is given expressions that remember their result.
var tryFunc = builtin{
	variadic: tryfunc.TryFunc.VarParam(),
	call: func(args []cty.Value) (cty.Value, error) {
		for _, arg := range args {
			closure := customdecode.ExpressionClosureFromVal(arg)
			closure.Expression = &remembered{Expression: closure.Expression}
		}
		return tryfunc.TryFunc.Call(args)
	},
}

type remembered struct {
	hcl.Expression
	done  bool
	value cty.Value
	diags hcl.Diagnostics
}

func (r *remembered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if !r.done {
		r.value, r.diags = r.Expression.Value(ctx)
		r.done = true
	}
	return r.value, r.diags
}
