package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plumb/internal/backend"
	"plumb/internal/render"
)

// offer is what may stand in the word that is being typed.
type offer struct {
	// typed is that word, or what follows the = of a flag in it.
	typed string
	words []cobra.Completion
	// paths is cobra.ShellCompDirectiveDefault for files, FilterDirs for directories, or NoFileComp.
	paths cobra.ShellCompDirective
}

// answerShell completes a command line, if that is what a shell is asking for.
// cobra's own completion would spell flags with two dashes.
func (a *app) answerShell(root *cobra.Command, args []string) bool {
	if len(args) > 1 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd) {
		o := a.complete(root, args[1:])
		for _, word := range o.words {
			if args[0] == cobra.ShellCompNoDescRequestCmd {
				word = withoutDescription(word)
			}
			fmt.Fprintln(a.stdout, word)
		}
		fmt.Fprintf(a.stdout, ":%d\n", o.paths)
		return true
	}
	// This is bash's complete -C, which the peers use.
	line := os.Getenv("COMP_LINE")
	if line == "" {
		return false
	}
	o := a.complete(root, wordsBefore(line, os.Getenv("COMP_POINT")))
	for _, word := range append(o.words, o.matchingPaths()...) {
		fmt.Fprintln(a.stdout, withoutDescription(word))
	}
	return true
}

func withoutDescription(word cobra.Completion) string {
	word, _, _ = strings.Cut(word, "\t")
	return word
}

// wordsBefore has the arguments up to the cursor. The last, which may be empty, is being typed.
func wordsBefore(line, point string) []string {
	if n, err := strconv.Atoi(point); err == nil && n >= 0 && n < len([]rune(line)) {
		line = string([]rune(line)[:n])
	}
	const cursor = "\x00"
	words, err := shellquote.Split(line + cursor)
	if err != nil { // a quotation is still open
		words = strings.Fields(line + cursor)
	}
	words[len(words)-1] = strings.TrimSuffix(words[len(words)-1], cursor)
	return words[min(1, len(words)-1):]
}

// matchingPaths does what cobra's scripts leave to the shell.
func (o offer) matchingPaths() (paths []string) {
	if o.paths == cobra.ShellCompDirectiveNoFileComp {
		return nil
	}
	dir, base := filepath.Split(o.typed)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	var lastDir string
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, base) || base == "" && name[0] == '.' || render.Clean(name) != name {
			continue
		}
		// The shell inserts this text as it is.
		if quoted := shellquote.Join(dir + name); entry.IsDir() {
			paths, lastDir = append(paths, quoted+"/"), dir+name+"/"
		} else if o.paths == cobra.ShellCompDirectiveDefault {
			paths = append(paths, quoted)
		}
	}
	// After a sole match bash adds a space, which would end the path.
	if len(paths) == 1 && lastDir != "" && base != "" {
		o.typed = lastDir
		return append(paths, o.matchingPaths()...)
	}
	return paths
}

// position is how far a command line has got.
type position struct {
	cmd      *cobra.Command
	operands int
	// awaited is the flag whose value comes next.
	awaited string
	given   map[string]string
}

func positionAfter(root *cobra.Command, words []string) position {
	p := position{cmd: root, given: map[string]string{}}
	for _, word := range words {
		name, value, hasValue, isFlag := splitFlag(word)
		switch {
		case p.awaited != "":
			p.given[p.awaited], p.awaited = word, ""
		case isFlag:
			if p.given[name] = value; !hasValue && p.placeholder(name) != "" {
				p.awaited = name
			}
		case p.cmd == root && name == "help":
		default:
			if sub, _ := subcommand(p.cmd, name); sub != nil && p.operands == 0 {
				p.cmd = sub
			} else {
				p.operands++
			}
		}
	}
	return p
}

// placeholder is what help calls a flag's value; empty if it takes none.
func (p position) placeholder(flag string) string {
	if flag == "chdir" {
		return "DIR"
	}
	if f := p.cmd.Flag(flag); f != nil && f.NoOptDefVal == "" {
		name, _ := pflag.UnquoteUsage(f)
		return name
	}
	return ""
}

// operand is what the command's usage calls its next operand, if it takes one.
func (p position) operand() string {
	names := slices.DeleteFunc(strings.Fields(p.cmd.Use), func(word string) bool { return word != strings.ToUpper(word) })
	switch {
	case p.operands < len(names):
		return strings.Trim(names[p.operands], "[.]")
	case len(names) > 0 && strings.Contains(names[len(names)-1], "..."):
		return strings.Trim(names[len(names)-1], "[.]")
	}
	return ""
}

func (a *app) complete(root *cobra.Command, words []string) offer {
	p, o := positionAfter(root, words[:len(words)-1]), offer{typed: words[len(words)-1]}
	var wanted string
	switch flag, value, hasValue, _ := splitFlag(o.typed); {
	case p.awaited != "":
		wanted = p.placeholder(p.awaited)
	case hasValue:
		if o.typed, wanted = value, p.placeholder(flag); wanted == "" && p.cmd.Flag(flag) != nil {
			o.words = []cobra.Completion{"false", "true"}
		}
	case strings.HasPrefix(o.typed, "-"):
		o.words = flagChoices(p.cmd)
	default:
		wanted = p.operand()
	}
	o.paths = cobra.ShellCompDirectiveNoFileComp
	switch command := commandName(p.cmd); wanted {
	case "FILE", "PLAN", "TARGET", "SETTING":
		o.paths = cobra.ShellCompDirectiveDefault
	case "DIR":
		o.paths = cobra.ShellCompDirectiveFilterDirs
	case "COMMAND":
		for _, sub := range listedCommands(p.cmd) {
			o.words = append(o.words, cobra.CompletionWithDesc(sub.Name(), sub.Short))
		}
	case "LIST":
		o.words = builtinNames(a.Builtins)
	case "NAME":
		if command == "workspace select" || command == "workspace delete" {
			o.words = a.workspaceChoices(p)
		}
	}
	o.words = slices.DeleteFunc(o.words, func(word string) bool { return !strings.HasPrefix(word, o.typed) })
	return o
}

func flagChoices(cmd *cobra.Command) (words []cobra.Completion) {
	if !cmd.HasParent() {
		for i, name := range earlyFlagNames() {
			words = append(words, cobra.CompletionWithDesc(name, unquoted(earlyFlags[i].usage)))
		}
	} else if !onlyGroups(cmd) {
		visitFlags(cmd, func(f *pflag.Flag) {
			word := "-" + f.Name
			if f.NoOptDefVal != "" {
				word = flagSynopsis(f)
			}
			if isListed(f) {
				words = append(words, cobra.CompletionWithDesc(word, unquoted(f.Usage)))
			}
		})
	}
	return words
}

// workspaceChoices asks the backend, and keeps quiet about any failure.
func (a *app) workspaceChoices(p position) []string {
	// Entering the sandbox would make its directory.
	if _, sandboxed := p.given["sandbox"]; sandboxed {
		return nil
	}
	defer func() { a.pending, a.failed = nil, false }()
	if a.flags.chdir, a.flags.input = p.given["chdir"], false; !a.enter(p.cmd.Flags()) {
		return nil
	}
	names, _ := a.workspaces()
	return slices.DeleteFunc(names, func(name string) bool { return backend.CheckWorkspace(name) != nil })
}
