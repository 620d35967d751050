package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plumb/internal/diag"
)

// invocation is a command line in the spelling that cobra reads.
type invocation struct {
	chdir       string
	args        []string
	versionFlag bool // -version stood for the command
}

// translate turns the peers' command line into cobra's. It finds the command,
// adds the arguments that the environment gives it, doubles the dash of each
// flag, and refuses the names that Plumb lacks.
func translate(root *cobra.Command, args []string) (invocation, hcl.Diagnostics) {
	var inv invocation
	var early []string
	cmd, help := root, false
	for ; len(args) > 0 && cmd.HasSubCommands(); args = args[1:] {
		name, value, hasValue, isFlag := splitFlag(args[0])
		if isFlag && !onlyGroups(cmd) {
			break
		}
		switch {
		case !isFlag && name == "help" && cmd == root, isFlag && isHelp(name):
			help = true
			continue
		case isFlag && cmd == root && (name == "v" || name == "version"):
			name, inv.versionFlag = "version", true
		case isFlag && cmd == root && name == "chdir":
			if !hasValue && len(args) > 1 {
				args = args[1:]
				value = args[0]
			}
			if inv.chdir = value; value == "" {
				return inv, diag.Error(nil, "Invalid option", "-chdir needs a directory, as in -chdir=envs/prod.")
			}
			continue
		case isFlag && (name == "sandbox" || name == "builtin"):
			if early = append(early, args[0]); name == "builtin" && !hasValue && len(args) > 1 {
				args = args[1:]
				early = append(early, args[0])
			}
			continue
		case isFlag && cmd == root && (name == "install-autocomplete" || name == "uninstall-autocomplete"):
			cmd, _ = subcommand(root, "completion")
			inv.args, name = append(inv.args, cmd.Name()), strings.TrimSuffix(name, "-autocomplete")
		case isFlag:
			return inv, misplacedFlag(name)
		}
		next, diags := subcommand(cmd, name)
		if diags.HasErrors() {
			return inv, diags
		}
		cmd, inv.args = next, append(inv.args, name)
	}
	if help {
		inv.args = append(inv.args, "--help")
	}
	if help || onlyGroups(cmd) {
		return inv, nil
	}
	extra, diags := environmentArgs(inv.args)
	if diags.HasErrors() {
		return inv, diags
	}
	rest, diags := translateFlags(cmd, slices.Concat(extra, early, args))
	inv.args = append(inv.args, rest...)
	return inv, diags
}

// earlyFlags are the options that go before a command, as help shows them.
var earlyFlags = [...]struct{ synopsis, usage string }{
	{"-chdir=DIR", "Work in `DIR`"},
	{"-builtin=LIST", builtinUsage},
	{"-sandbox", sandboxUsage},
	{"-help", "Show the help of the command that follows"},
	{"-version", "Like the command version"},
	{"-install-autocomplete", "The same as the command completion install"},
	{"-uninstall-autocomplete", "The same as the command completion uninstall"},
}

func earlyFlagNames() (names []string) {
	for _, f := range earlyFlags {
		name, _, _ := strings.Cut(f.synopsis, "=")
		names = append(names, name)
	}
	return names
}

func misplacedFlag(name string) hcl.Diagnostics {
	return diag.Error(nil, "Misplaced option", "Write -%s after the command that it belongs to. Only -chdir, -builtin and -sandbox go before it.%s",
		name, diag.Suggest("-"+name, slices.Values(earlyFlagNames())))
}

// onlyGroups reports whether cmd does nothing without one of its subcommands.
func onlyGroups(cmd *cobra.Command) bool {
	return cmd.HasSubCommands() && !strings.Contains(cmd.Use, "[COMMAND]")
}

func isHelp(flag string) bool { return flag == "h" || flag == "help" }

// splitFlag reads -name, --name and -name=value. Any other word is all name.
func splitFlag(arg string) (name, value string, hasValue, isFlag bool) {
	if len(arg) < 2 || arg[0] != '-' {
		return arg, "", false, false
	}
	name, value, hasValue = strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	return name, value, hasValue, true
}

// commandName is cmd's path without the program, such as "state list".
func commandName(cmd *cobra.Command) string {
	_, name, _ := strings.Cut(cmd.CommandPath(), " ")
	return name
}

func subcommand(parent *cobra.Command, name string) (*cobra.Command, hcl.Diagnostics) {
	var known []string
	if !parent.HasParent() {
		if diags := refuseCommand(name); diags != nil {
			return nil, diags
		}
	}
	for _, cmd := range parent.Commands() {
		if cmd.Name() == name || cmd.HasAlias(name) {
			return cmd, nil
		}
		known = append(known, cmd.Name())
	}
	return nil, diag.Error(nil, "Unknown command", `%s has no command %q.%s "%s -help" lists them.`,
		parent.CommandPath(), name, diag.Suggest(name, slices.Values(known)), parent.CommandPath())
}

// environmentArgs are the words of TF_CLI_ARGS_command and then TF_CLI_ARGS,
// Terraform's order. They go before the typed ones, which therefore win.
func environmentArgs(path []string) ([]string, hcl.Diagnostics) {
	var args []string
	for _, name := range []string{"TF_CLI_ARGS_" + strings.ReplaceAll(strings.Join(path, "_"), "-", "_"), "TF_CLI_ARGS"} {
		words, err := shellquote.Split(os.Getenv(name))
		if err != nil {
			return nil, diag.Error(nil, "Invalid arguments in the environment", "%s is split into words as a shell would, which failed: %s.", name, err)
		}
		args = append(args, words...)
	}
	return args, nil
}

// translateFlags writes each flag as --name or --name=value, and the operands
// last. After an operand, a word that is no flag is an operand, dash or not:
// an import ID may start with one.
func translateFlags(cmd *cobra.Command, args []string) ([]string, hcl.Diagnostics) {
	var flags, operands []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		name, value, hasValue, isFlag := splitFlag(args[i])
		flag := cmd.Flag(name)
		switch {
		case !isFlag:
			operands = append(operands, args[i])
		case isHelp(name):
			return []string{"--help"}, nil
		case flag == nil && len(operands) > 0 && !isMissingFlag(cmd, name):
			operands = append(operands, args[i])
		case flag == nil:
			return nil, refuseFlag(cmd, name)
		case hasValue:
			flags = append(flags, "--"+name+"="+value)
		case flag.NoOptDefVal != "":
			flags = append(flags, "--"+name)
		case i+1 == len(args):
			return nil, diag.Error(nil, "Invalid option", "-%s needs a value.", name)
		default:
			i++
			flags = append(flags, "--"+name+"="+args[i])
		}
	}
	return slices.Concat(flags, []string{"--"}, operands), nil
}

func refuseFlag(cmd *cobra.Command, name string) hcl.Diagnostics {
	switch {
	case isMissingFlag(cmd, name):
		return diag.Error(nil, "Unsupported option", `Plumb does not have "%s -%s", which needs HCP Terraform, so nothing was done.`, commandName(cmd), name)
	case name == "chdir":
		return diag.Error(nil, "Misplaced option", "-chdir goes before the command: plumb -chdir=DIR %s", commandName(cmd))
	}
	var known []string
	visitFlags(cmd, func(f *pflag.Flag) { known = append(known, "-"+f.Name) })
	return diag.Error(nil, "Unknown option", `%s has no option %q.%s "%s -help" lists them.`,
		cmd.CommandPath(), "-"+name, diag.Suggest("-"+name, slices.Values(known)), cmd.CommandPath())
}

func visitFlags(cmd *cobra.Command, visit func(*pflag.Flag)) {
	cmd.LocalFlags().VisitAll(visit)
	cmd.InheritedFlags().VisitAll(visit)
}
