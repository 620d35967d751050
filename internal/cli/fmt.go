package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"plumb/internal/diag"
	"plumb/internal/format"
	"plumb/internal/render"
	"plumb/internal/render/diff"
	"plumb/internal/syntax"
)

// The exit codes of fmt, which are Terraform's.
const (
	exitUnreadable  = 2
	exitUnformatted = 3
)

type fmtFlags struct{ list, write, diff, check, recursive bool }

func (a *app) fmtCommand() *cobra.Command {
	var f fmtFlags
	cmd := &cobra.Command{
		Use:   "fmt [options] [TARGET...]",
		Short: "Rewrite files in the canonical style",
		Long: "Rewrite configuration, variable, test and query files in Terraform's style. JSON is left alone.\n" +
			"A target is a file or a directory, by default the current one. With -, format the standard input.",
		Example: "plumb fmt -recursive\nplumb fmt -check -diff modules/network\nplumb fmt - < main.tf",
		Run:     a.runs(0, anyNumber, func(targets []string) { a.format(f, targets) }),
	}
	set := cmd.Flags()
	set.BoolVar(&f.list, "list", true, "Do not list the files whose style differs")
	set.BoolVar(&f.write, "write", true, "Change no file")
	set.BoolVar(&f.diff, "diff", false, "Show the differences")
	set.BoolVar(&f.check, "check", false, "Change no file, and exit with 3 if the style of any differs")
	set.BoolVar(&f.recursive, "recursive", false, "Go into subdirectories too")
	return cmd
}

func (a *app) format(f fmtFlags, targets []string) {
	if a.dataOnly = true; len(targets) == 0 {
		targets = []string{"."}
	}
	var files []*format.File
	if targets[0] == "-" {
		f.list, f.write, files = false, false, []*format.File{format.Read(os.Stdin, "<stdin>")}
	} else {
		paths, diags := format.Find(targets, f.recursive)
		a.ok(diags)
		files = format.Files(a.ctx, paths, f.printsText())
	}
	sources := map[string]*hcl.File{}
	a.files = func() map[string]*hcl.File { return sources }
	for _, file := range files {
		// Variable files hold secrets, and the standard input may be one.
		if !a.ok(file.Diags) && targets[0] != "-" && !strings.HasSuffix(file.Path, ".tfvars") {
			sources[file.Path], _ = syntax.ParseFile(file.Old, file.Path)
		}
	}
	// As in the peers, a check is silent unless it lists and has no error.
	silent := f.check && (a.failed || !f.list)
	for _, file := range files {
		if f.check && file.Changed() {
			a.code = exitUnformatted
		}
		if file.Diags == nil && !silent && !a.interrupted() {
			a.formatted(f, file)
		}
	}
	if a.interrupted() || a.failed {
		a.code = exitUnreadable
	}
}

// printsText reports that nothing else is asked for, so the result is printed.
func (f fmtFlags) printsText() bool { return !f.list && !f.write && !f.diff && !f.check }

func (a *app) formatted(f fmtFlags, file *format.File) {
	if f.printsText() {
		a.printSource(string(file.New))
	}
	if !file.Changed() {
		return
	}
	if f.list {
		fmt.Fprintln(a.stdout, render.Clean(file.Path))
	}
	if f.write && !f.check {
		a.ok(diag.FromErr("Cannot write a file", file.Write()))
	}
	if f.diff {
		a.printSource(diff.Unified("old/"+file.Path, "new/"+file.Path, string(file.Old), string(file.New)))
	}
}

// printSource gives a program the exact bytes, ended by a newline as in the peers.
func (a *app) printSource(text string) {
	if a.terminal {
		text = render.CleanLines(text)
	}
	fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n"))
}
