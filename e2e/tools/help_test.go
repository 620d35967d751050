package tools

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"plumb/internal/testenv"
)

var (
	commandList = regexp.MustCompile(`(?m)^(?:Main commands|All other commands|Subcommands|Commands):\n(?:  .*\n?)+`)
	listedName  = regexp.MustCompile(`(?m)^ +([a-z][a-z-]*)  `)
	// An option begins a line, or is an alias, or is one of the legacy three that share a line.
	listedFlag = regexp.MustCompile(`(?m)(?:^ {1,4}-|aliases: -|, and -)([a-z][a-z-]*)|, (state-out),`)
	twoNames   = regexp.MustCompile(`\AUsage: .*\(([a-z]+)\|([a-z]+)\)`)
	example    = regexp.MustCompile(`(?:^ *|[|&] )plumb ([^|&<>]*)`)
)

func submatches(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, slices.DeleteFunc(match[1:], func(s string) bool { return s == "" })...)
	}
	return found
}

// walkHelp visits the help of a command, and of each that it lists.
func walkHelp(t *testing.T, tool testenv.Tool, path []string, visit func(path []string, help string) (descend bool)) {
	t.Helper()
	// Terraform hands stacks to a plugin, which it would download.
	help := ""
	if !slices.Contains(path, "stacks") {
		result := tool.Try(t, append(slices.Clone(path), "-help")...)
		help = result.Stdout + result.Stderr
	}
	if visit(path, help) {
		for _, name := range submatches(listedName, strings.Join(commandList.FindAllString(help, -1), "\n")) {
			walkHelp(t, tool, append(slices.Clone(path), name), visit)
		}
	}
}

func TestEveryCommandAndFlagOfThePeers(t *testing.T) {
	t.Parallel()
	plumb := testenv.NewTool(t, testenv.Plumb(t), t.TempDir())
	// In the peers' releases these do nothing with any backend that Plumb has, so its help leaves them out.
	idle := []string{"ignore-remote-version", "enable-pluggable-state-storage-experiment", "create-default-workspace"}
	var refused []string
	takes := func(name string, args ...string) (help string, ok bool) {
		result := plumb.Try(t, append(args, "-help")...)
		if strings.Contains(result.Stderr, `Plumb does not have "`+name+`"`) {
			refused = append(refused, name)
		} else if result.Code != 0 {
			t.Errorf("%s: %s", name, result.Stderr)
		}
		return result.Stdout, result.Code == 0
	}
	flags := 0
	takesFlags := func(path []string, theirs, ours string) {
		for _, flag := range submatches(listedFlag, theirs) {
			name := strings.Join(append(slices.Clone(path), "-"+flag), " ")
			// The help is written from the flags that the parser has. Both peers reject the flag that is skipped.
			if flags++; slices.Contains(submatches(listedFlag, ours), flag) || name == "state replace-provider -state-out" {
				continue
			}
			if _, ok := takes(name, append(slices.Clone(path), "-"+flag+"=x")...); ok && !slices.Contains(idle, flag) {
				t.Errorf("%s is taken, but is not in the help", name)
			}
		}
	}
	for _, peer := range []string{testenv.Terraform, testenv.Tofu} {
		walkHelp(t, testenv.NewTool(t, peer, t.TempDir()), nil, func(path []string, theirs string) bool {
			ours, ok := takes(strings.Join(path, " "), slices.Clone(path)...)
			if !ok {
				return false
			}
			takesFlags(path, theirs, ours)
			for _, alias := range submatches(twoNames, theirs) {
				takes(alias, append(slices.Clone(path[:len(path)-1]), alias)...)
			}
			// The help of apply refers to that of plan for these.
			if _, rest, ok := strings.Cut(theirs, "Plan Customization Options:"); ok {
				shared, _, _ := strings.Cut(rest, "Other Options:")
				takesFlags([]string{"apply"}, shared, plumb.Run(t, "apply", "-help"))
			}
			return true
		})
	}
	for _, early := range []string{"-version", "-v", "-h", "--help", "-chdir=. version"} {
		plumb.Run(t, strings.Fields(early)...)
	}
	equal(t, "refused", []string{"login", "logout", "stacks", "test -cloud-run"}, slices.Compact(slices.Sorted(slices.Values(refused))))
	if flags < 300 {
		t.Errorf("only %d flags were found in the peers' help", flags)
	}
}

// An example is sound if all that stops it is a directory that does not exist:
// -chdir is tried after the flags and operands have been read.
func TestEveryCommandHasSoundExamples(t *testing.T) {
	t.Parallel()
	plumb := testenv.NewTool(t, testenv.Plumb(t), t.TempDir())
	commands := 0
	walkHelp(t, plumb, nil, func(path []string, help string) bool {
		_, examples, _ := strings.Cut(help, "\nExamples:\n")
		if commands++; !strings.Contains(examples, strings.Join(path, " ")) || examples == "" {
			t.Errorf("%v has no example of itself", path)
		}
		for line := range strings.Lines(examples) {
			calls := submatches(example, strings.TrimSpace(line))
			if len(calls) == 0 {
				t.Errorf("%q does not run plumb", line)
			}
			for _, call := range calls {
				args, err := shellquote.Split(call)
				check(t, err)
				result := plumb.Try(t, append([]string{"-chdir=absent"}, args...)...)
				if !strings.Contains(result.Stderr, "Cannot change to the directory") && !strings.HasPrefix(result.Stdout, "Usage:") {
					t.Errorf("plumb %s: %s", call, result.Stdout+result.Stderr)
				}
			}
		}
		return true
	})
	if commands < 40 {
		t.Errorf("only %d commands were found in the help", commands)
	}
}
