// Package format lays out files in native syntax as Terraform's fmt does.
package format

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/syntax"
)

// Source returns src in the canonical style, or its syntax errors. It rewrites
// tokens, since hclwrite's syntax tree takes twice as long to build.
func Source(src []byte, filename string) ([]byte, hcl.Diagnostics) {
	tokens, diags := syntax.Tokens(src, filename)
	if diags.HasErrors() {
		return nil, diags
	}
	f := rewriter{tokens: tokens, out: make(hclwrite.Tokens, 0, len(tokens))}
	f.body(place{top: true})
	file := hclwrite.NewEmptyFile()
	file.Body().AppendUnstructuredTokens(f.out)
	return file.Bytes(), nil
}

// rewriter makes the changes that are not a matter of spacing.
type rewriter struct {
	tokens []hclwrite.Token
	at     int
	out    hclwrite.Tokens
}

// place is what a rewrite needs to know of the body that it is in.
type place struct{ top, variable, oneLine bool }

func (f *rewriter) keep(tokens []hclwrite.Token) {
	for i := range tokens {
		f.out = append(f.out, &tokens[i])
	}
}

// keepTo passes on the tokens before end as they are.
func (f *rewriter) keepTo(end int) {
	f.keep(f.tokens[f.at:end])
	f.at = end
}

func (f *rewriter) add(t hclsyntax.TokenType, text []byte) {
	f.out = append(f.out, &hclwrite.Token{Type: t, Bytes: text})
}

// pastComments finds the first token from i on that is not a comment within a line.
func (f *rewriter) pastComments(i int) int {
	for f.tokens[i].Type == hclsyntax.TokenComment && !endsLine(&f.tokens[i]) {
		i++
	}
	return i
}

func (f *rewriter) body(in place) {
	for {
		t := &f.tokens[f.at]
		f.keepTo(f.at + 1)
		switch {
		case t.Type == hclsyntax.TokenEOF, t.Type == hclsyntax.TokenCBrace:
			return
		case t.Type != hclsyntax.TokenIdent:
		case f.tokens[f.pastComments(f.at)].Type == hclsyntax.TokenEqual:
			f.argument(in, string(t.Bytes) == "type")
		default:
			f.header()
			oneLine := f.tokens[f.pastComments(f.at)].Type == hclsyntax.TokenIdent
			f.body(place{variable: in.top && string(t.Bytes) == "variable", oneLine: oneLine})
		}
	}
}

// header quotes a block's labels. As in Terraform, a comment before a label is dropped.
func (f *rewriter) header() {
	for {
		start := f.pastComments(f.at)
		switch t := f.tokens[start]; t.Type {
		case hclsyntax.TokenOBrace:
			f.keepTo(start + 1)
			return
		case hclsyntax.TokenIdent:
			f.label(string(t.Bytes))
			f.at = start + 1
		default:
			f.at = start
			f.quotedLabel()
		}
	}
}

func (f *rewriter) label(text string) {
	f.out = append(f.out, hclwrite.TokensForValue(cty.StringVal(text))...)
}

// quotedLabel respells escapes. Terraform drops a label that mixes $ or % with
// other characters; here it stays as it is.
func (f *rewriter) quotedLabel() {
	parts := f.tokens[f.at+1:]
	parts = parts[:slices.IndexFunc(parts, func(t hclwrite.Token) bool { return t.Type == hclsyntax.TokenCQuote })]
	end := f.at + len(parts) + 2
	if len(parts) != 1 || !bytes.ContainsFunc(parts[0].Bytes, func(r rune) bool { return r == '\\' || r < ' ' || r > '~' }) {
		f.keepTo(end)
		return
	}
	text, _ := hclsyntax.ParseStringLiteralToken(hclsyntax.Token{Type: parts[0].Type, Bytes: parts[0].Bytes})
	f.label(text)
	f.at = end
}

// expressionLength leaves out the comments after an expression.
func expressionLength(tokens []hclwrite.Token) (length int) {
	for i, depth := 0, 0; i < len(tokens); i++ {
		t := &tokens[i]
		if depth += syntax.Nesting(t.Type); depth < 0 || depth == 0 && (endsLine(t) || t.Type == hclsyntax.TokenEOF) {
			break
		}
		if t.Type != hclsyntax.TokenComment {
			length = i + 1
		}
	}
	return length
}

func (f *rewriter) argument(in place, isType bool) {
	f.keepTo(f.pastComments(f.pastComments(f.at) + 1))
	end := f.at + expressionLength(f.tokens[f.at:])
	expr := f.tokens[f.at:end]
	if f.at = end; in.variable && isType {
		f.constraint(expr)
	} else {
		f.value(expr, in)
	}
}

// constraint brings the types of Terraform 0.11 up to date.
func (f *rewriter) constraint(expr []hclwrite.Token) {
	var bare, quoted, element string
	name := expr[len(expr)/2]
	if len(expr) == 1 {
		bare = string(name.Bytes)
	} else if len(expr) == 3 && name.Type == hclsyntax.TokenQuotedLit {
		quoted = string(name.Bytes)
	}
	switch {
	case bare == "list", bare == "map", bare == "set":
		element = "any"
	case quoted == "list", quoted == "map":
		element = "string"
	case quoted != "string":
		f.keep(expr)
		return
	}
	if f.add(hclsyntax.TokenIdent, name.Bytes); element != "" {
		f.parenthesize([]hclwrite.Token{{Type: hclsyntax.TokenIdent, Bytes: []byte(element)}})
	}
}

func (f *rewriter) parenthesize(expr []hclwrite.Token) {
	f.add(hclsyntax.TokenOParen, []byte("("))
	f.keep(expr)
	f.add(hclsyntax.TokenCParen, []byte(")"))
}

// value turns "${x}" into x. Where Terraform's result would no longer parse, the quotes stay.
func (f *rewriter) value(expr []hclwrite.Token, in place) {
	inner := interpolated(expr)
	if inner == nil {
		f.keep(expr)
		return
	}
	first, last := inner[0].Type, inner[len(inner)-1].Type
	wrap := slices.ContainsFunc(inner, isNewline) && (first != hclsyntax.TokenOParen || last != hclsyntax.TokenCParen)
	switch {
	case last == hclsyntax.TokenCHeredoc && (wrap || !isNewline(f.tokens[f.at])), !wrap && breaksEarly(inner, in):
		f.keep(expr)
	case wrap:
		f.parenthesize(inner)
	default:
		f.keep(inner)
	}
}

func isNewline(t hclwrite.Token) bool { return t.Type == hclsyntax.TokenNewline }

// endsLine reports whether t is a line's end, or a comment that includes one.
func endsLine(t *hclwrite.Token) bool {
	return isNewline(*t) || t.Type == hclsyntax.TokenComment && bytes.HasSuffix(t.Bytes, []byte("\n"))
}

// breaksEarly reports whether a line's end outside brackets would cut expr, or its block, short.
func breaksEarly(expr []hclwrite.Token, in place) bool {
	return slices.ContainsFunc(expr[expressionLength(expr):], func(t hclwrite.Token) bool {
		return t.Type != hclsyntax.TokenComment || in.oneLine && endsLine(&t)
	})
}

// interpolated is what a string holds that is one interpolation and no more, or nil.
func interpolated(expr []hclwrite.Token) []hclwrite.Token {
	n := len(expr)
	if n < 5 || expr[0].Type != hclsyntax.TokenOQuote || expr[1].Type != hclsyntax.TokenTemplateInterp ||
		expr[n-2].Type != hclsyntax.TokenTemplateSeqEnd || expr[n-1].Type != hclsyntax.TokenCQuote {
		return nil
	}
	inner, quotes := expr[2:n-2], 0
	for _, t := range inner {
		switch {
		case t.Type == hclsyntax.TokenOQuote:
			quotes++
		case t.Type == hclsyntax.TokenCQuote:
			quotes--
		case t.Type == hclsyntax.TokenTemplateSeqEnd && quotes == 0:
			return nil
		}
	}
	for isNewline(inner[0]) {
		inner = inner[1:]
	}
	for isNewline(inner[len(inner)-1]) {
		inner = inner[:len(inner)-1]
	}
	return inner
}
