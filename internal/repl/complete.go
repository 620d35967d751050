package repl

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/internal/render"
	"plumb/internal/syntax"
)

// maxListed keeps a large configuration from flooding the screen.
const maxListed = 60

type completer struct {
	scope Scope
	names []string
	// list takes the choices, when a tab can add nothing.
	list io.Writer
}

func newCompleter(scope Scope, list io.Writer) *completer {
	names, functions := scope.Names()
	for _, name := range append(functions, "type") {
		names = append(names, name+"(")
	}
	return &completer{scope, names, list}
}

// press is the editor's callback for every key.
func (c *completer) press(line string, at int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	word := lastWord(line[:at])
	choices := c.choices(word)
	if len(choices) == 0 {
		return "", 0, false
	}
	added := commonPrefix(choices[0], choices[len(choices)-1])[len(word):]
	if added == "" && len(choices) > 1 {
		text := strings.Join(choices[:min(len(choices), maxListed)], "  ")
		if len(choices) > maxListed {
			text += fmt.Sprintf("  and %d more", len(choices)-maxListed)
		}
		fmt.Fprintln(c.list, render.Options{}.Wrap(render.Clean(text)))
	}
	return line[:at] + added + line[at:], at + len(added), true
}

func commonPrefix(a, b string) string {
	for !strings.HasPrefix(b, a) {
		_, size := utf8.DecodeLastRuneInString(a)
		a = a[:len(a)-size]
	}
	return a
}

// lastWord is the reference or function name that text ends in, with its indexes.
func lastWord(text string) string {
	start := len(text)
	for depth := 0; start > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		switch {
		case r == ']':
			depth++
		case r == '[' && depth > 0:
			depth--
		case strings.HasSuffix(text[:start], "::"):
			size = len("::")
		case depth == 0 && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r):
			return text[start:]
		}
		start -= size
	}
	return text
}

// choices are sorted, begin with word, and go no further than the next separator.
func (c *completer) choices(word string) (choices []string) {
	if word == "" {
		return nil
	}
	for _, name := range slices.Concat(c.names, c.members(word)) {
		rest, ok := strings.CutPrefix(name, word)
		if !ok {
			continue
		}
		if i := strings.IndexByte(rest, '.'); i >= 0 {
			name = name[:len(word)+i+1]
		} else if i := strings.Index(rest, "::"); i >= 0 {
			name = name[:len(word)+i+2]
		}
		choices = append(choices, name)
	}
	slices.Sort(choices)
	return slices.Compact(choices)
}

// members lists the attributes or keys of what comes before word's last dot.
// A secret value has none, since its keys are secret too.
func (c *completer) members(word string) (names []string) {
	parent := word[:max(strings.LastIndexByte(word, '.'), 0)]
	expr, diags := syntax.ParseExpression([]byte(parent), inputName)
	if _, isReference := expr.(*hclsyntax.ScopeTraversalExpr); diags.HasErrors() || !isReference {
		return nil
	}
	v, diags := c.scope.Eval(expr)
	add := func(name string) {
		if hclsyntax.ValidIdentifier(name) {
			names = append(names, parent+"."+name)
		}
	}
	switch ty := v.Type(); {
	case diags.HasErrors() || v.IsMarked():
	case ty.IsObjectType():
		for name := range ty.AttributeTypes() {
			add(name)
		}
	case ty.IsMapType() && v.IsKnown() && !v.IsNull():
		for key := range v.Elements() {
			add(key.AsString())
		}
	}
	return names
}
