package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// writeHelp stands in for cobra's, which spells flags with two dashes.
func writeHelp(out io.Writer, cmd *cobra.Command) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Usage: %s\n\n%s\n\n", synopsis(cmd), cmp.Or(cmd.Long, cmd.Short+"."))
	if cmd.HasSubCommands() {
		fmt.Fprintln(w, "Commands:")
		for _, sub := range listedCommands(cmd) {
			fmt.Fprintf(w, "  %s\t%s\n", sub.Name(), sub.Short)
		}
	}
	if !cmd.HasParent() {
		fmt.Fprintln(w, "\nOptions before the command:")
		for _, f := range earlyFlags {
			fmt.Fprintf(w, "  %s\t%s\n", f.synopsis, unquoted(f.usage))
		}
	}
	if !onlyGroups(cmd) {
		if cmd.HasSubCommands() {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, "Options:")
		visitFlags(cmd, func(f *pflag.Flag) {
			if isListed(f) {
				fmt.Fprintf(w, "  %s\t%s\n", flagSynopsis(f), unquoted(f.Usage))
			}
		})
	}
	fmt.Fprintf(w, "\nExamples:\n  %s\n", strings.ReplaceAll(cmd.Example, "\n", "\n  "))
	_ = w.Flush() // the output stream keeps the error
}

func listedCommands(parent *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(cmd *cobra.Command) bool { return cmd.Hidden })
}

func isListed(f *pflag.Flag) bool { return !f.Hidden && !isHelp(f.Name) }

func unquoted(usage string) string { return strings.ReplaceAll(usage, "`", "") }

func synopsis(cmd *cobra.Command) string {
	return "plumb [-chdir=DIR] " + strings.TrimSpace(commandName(cmd)+strings.TrimPrefix(cmd.Use, cmd.Name()))
}

// flagSynopsis shows a switch in the form that changes something.
func flagSynopsis(f *pflag.Flag) string {
	placeholder, _ := pflag.UnquoteUsage(f)
	switch {
	case placeholder != "":
		return "-" + f.Name + "=" + placeholder
	case f.DefValue == "true":
		return "-" + f.Name + "=false"
	}
	return "-" + f.Name
}
