package repl

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/internal/syntax"
)

// entry gathers the lines of one expression. Only the lines of an open template
// are read more than once, so a long expression costs what its length does.
type entry struct {
	text []byte
	// settled is the length of the lines that end outside any template, and depth their open brackets.
	settled, depth int
	// marker ends the heredoc in whose text the last line ended.
	marker string
	// parsed is set if the first line is a whole expression, which then is read only once.
	parsed hclsyntax.Expression
}

// add reports whether the entry is complete, or so broken that no line could complete it.
func (e *entry) add(line string) bool {
	e.text = append(append(e.text, line...), '\n')
	if e.marker != "" && strings.TrimSpace(line) != e.marker || len(e.text) > syntax.MaxBytes {
		return len(e.text) > syntax.MaxBytes
	}
	if len(e.text) == len(line)+1 {
		if expr, diags := syntax.ParseExpression(e.text, inputName); len(diags) == 0 {
			e.parsed = expr
			return true
		}
	}
	tokens, _ := hclsyntax.LexExpression(e.text[e.settled:], inputName, hcl.InitialPos)
	depth := e.depth
	var templates []string // the marker of each that is open; none for a quoted one
	for _, t := range tokens {
		switch depth += syntax.Nesting(t.Type); t.Type {
		case hclsyntax.TokenOQuote:
			templates = append(templates, "")
		case hclsyntax.TokenOHeredoc:
			templates = append(templates, string(bytes.Trim(bytes.TrimPrefix(t.Bytes, []byte("<<-")), "<\r\n")))
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			templates = templates[:len(templates)-1]
		case hclsyntax.TokenQuotedNewline:
			return true
		default:
		}
	}
	if e.marker = ""; len(templates) > 0 {
		e.marker = templates[len(templates)-1]
		return false
	}
	e.settled, e.depth = len(e.text), depth
	return depth <= 0
}

// command is the text, as it is compared with the console's own words.
func (e *entry) command() string { return string(bytes.TrimSpace(e.text)) }

func (e *entry) parse() (hclsyntax.Expression, hcl.Diagnostics) {
	if e.parsed != nil {
		return e.parsed, nil
	}
	return syntax.ParseExpression(e.text, inputName)
}
