// Package repl is the console: it gathers lines into expressions, evaluates and
// prints them, and completes names.
package repl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
	"plumb/internal/render"
)

// inputName is the file that diagnostics place an entry in, as in the peers.
const inputName = "<console-input>"

const help = `Type an expression to see its value, as in:

  upper("a")     a function's result
  var.region     a variable, a local value, a resource or a module's output
  type(local.x)  the type of a value

An expression goes on over several lines while a bracket or heredoc is open.
Tab completes a name, and the arrow keys bring back earlier lines.
Ctrl-C drops what you have typed. "exit" or Ctrl-D leaves.`

// Scope is the module that expressions look at.
type Scope interface {
	Eval(hcl.Expression) (cty.Value, hcl.Diagnostics)
	Names() (references, functions []string)
}

// Session is one run of the console.
type Session struct {
	Scope Scope
	// Report prints an entry's diagnostics.
	Report func(hcl.Diagnostics)
}

// answer is safe for a terminal. If there is none, the errors have been reported.
func (s *Session) answer(e *entry) (string, bool) {
	switch e.command() {
	case "":
		return "", true
	case "help":
		return help, true
	}
	text, diags := s.evaluate(e)
	s.Report(diags)
	return text, !diags.HasErrors()
}

func (s *Session) evaluate(e *entry) (string, hcl.Diagnostics) {
	expr, diags := e.parse()
	if diags.HasErrors() {
		return "", diags
	}
	show := render.Value
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "type" && len(call.Args) == 1 && !call.ExpandFinal {
		expr, show = call.Args[0], render.Type
	}
	if diags = hclsyntax.VisitAll(expr, refuseType); diags.HasErrors() {
		return "", diags
	}
	v, diags := s.Scope.Eval(expr)
	if diags.HasErrors() {
		return "", diags
	}
	return show(v), diags
}

func refuseType(node hclsyntax.Node) hcl.Diagnostics {
	if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "type" {
		return diag.Error(call.Range().Ptr(), "Misplaced call of type", "type takes one value, and must be the whole expression, as in type(var.x).")
	}
	return nil
}
