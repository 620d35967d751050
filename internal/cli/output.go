package cli

import (
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"plumb/internal/diag"
	"plumb/internal/render"
	"plumb/internal/render/jsonview"
	"plumb/internal/state"
)

func (a *app) outputCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "output [options] [NAME]",
		Short:   "Show the root module's outputs",
		Long:    "Show the outputs in the state. A sensitive one is printed if it is named, and with -json.",
		Example: "plumb output\nplumb output -json\nplumb output -raw url",
	}
	set := cmd.Flags()
	raw := set.Bool("raw", false, "Print a string, number or bool exactly, with no quotes or newline")
	a.flags.addJSON(set)
	a.flags.addState(set)
	a.flags.addShowSensitive(set)
	a.flags.addVariables(set)
	cmd.Run = a.runs(0, 1, func(operands []string) { a.output(operands, *raw) })
	return cmd
}

func (a *app) output(names []string, raw bool) {
	a.dataOnly = true
	if raw && (a.flags.json || len(names) == 0) {
		a.ok(diag.Error(nil, "Invalid option", "-raw needs the name of one output, and cannot be used with -json."))
		return
	}
	s, ok := a.peekListing()
	switch {
	case !ok:
	case len(names) > 0:
		a.oneOutput(s.Outputs, names[0], raw)
	case a.flags.json:
		a.printed(jsonview.Outputs(a.stdout, s.Outputs))
	case len(s.Outputs) == 0:
		a.ok(diag.Warning(nil, "No outputs found", "The state has none. An output block's value is stored by the next apply."))
	default:
		a.printed(render.Outputs(a.stdout, s.Outputs, a.style))
	}
}

func (a *app) oneOutput(outputs map[string]state.Output, name string, raw bool) {
	output, found := outputs[name]
	switch {
	case !found:
		a.ok(diag.Error(nil, "Output not found", "The state has no output %q.%s A new output is stored by the next apply, and a null one never.",
			name, diag.Suggest(name, maps.Keys(outputs))))
	case a.flags.json:
		a.printed(jsonview.Output(a.stdout, output))
	case !raw:
		fmt.Fprintln(a.stdout, render.Value(output.Value))
	default:
		text, err := render.Raw(output.Value)
		if err != nil {
			a.ok(diag.Error(nil, "Output has no raw form", "%q cannot be printed with -raw: %s. Use -json.", name, err))
			return
		}
		if a.terminal {
			text = render.CleanLines(text)
		}
		fmt.Fprint(a.stdout, text)
	}
}
