package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Reference is the help of every command, as one Markdown page.
func Reference(options Options) string {
	root := (&app{Options: options, flags: flags{settings: options.Settings}}).rootCommand()
	var page reference
	page.WriteString("# Commands\n\n<!-- Written by \"go generate ./cmd/plumb\". Edit the commands in internal/cli. -->\n\n" +
		"`plumb COMMAND -help` prints the same. [cli.md](cli.md) has the rules that the commands share.\n")
	page.commands(root)
	page.WriteString("\n## Options before the command\n" + optionsHeading)
	for _, f := range earlyFlags {
		page.option(f.synopsis, f.usage)
	}
	page.WriteString("\n## Options of every command\n")
	page.options(root.PersistentFlags())
	for _, cmd := range listedCommands(root) {
		page.section(cmd, "##")
	}
	return page.String()
}

type reference struct{ strings.Builder }

const optionsHeading = "\n| Option | Effect |\n|---|---|\n"

func (r *reference) section(cmd *cobra.Command, level string) {
	fmt.Fprintf(r, "\n%s %s\n\n`%s`\n\n%s\n", level, commandName(cmd), synopsis(cmd), cmp.Or(cmd.Long, cmd.Short+"."))
	for _, alias := range cmd.Aliases {
		fmt.Fprintf(r, "It is also called `%s`.\n", alias)
	}
	r.options(cmd.LocalFlags())
	if onlyGroups(cmd) {
		r.commands(cmd)
	} else {
		fmt.Fprintf(r, "\n```sh\n%s\n```\n", cmd.Example)
	}
	for _, sub := range listedCommands(cmd) {
		r.section(sub, level+"#")
	}
}

func (r *reference) commands(parent *cobra.Command) {
	r.WriteString("\n| Command | What it does |\n|---|---|\n")
	for _, cmd := range listedCommands(parent) {
		name := commandName(cmd)
		fmt.Fprintf(r, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cmd.Short)
	}
}

func (r *reference) options(set *pflag.FlagSet) {
	heading := optionsHeading
	set.VisitAll(func(f *pflag.Flag) {
		if isListed(f) {
			r.WriteString(heading)
			r.option(flagSynopsis(f), f.Usage)
			heading = ""
		}
	})
}

func (r *reference) option(synopsis, usage string) {
	fmt.Fprintf(r, "| `%s` | %s |\n", synopsis, usage)
}
