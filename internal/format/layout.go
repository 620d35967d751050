package format

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"plumb/internal/syntax"
)

// layOut spaces valid tokens as hclwrite.Format does, which a test holds it to, and
// appends their text. hclwrite allocates 4 KiB to measure each token, and that
// would be three quarters of fmt's time.
func layOut(text []byte, tokens hclwrite.Tokens) []byte {
	var open indents
	var equals, comments column
	for rest := tokens[:len(tokens)-1]; len(rest) > 0; {
		length := slices.IndexFunc(rest, syntax.EndsLine) + 1
		if length == 0 {
			length = len(rest)
		}
		line := rest[:length]
		code := line
		if length > 1 && line[length-1].Type == hclsyntax.TokenComment {
			code = line[:length-1]
		}
		at := alignedEquals(code)
		space(code)
		if code[0].SpacesBefore = 0; code[0].Type != hclsyntax.TokenNewline {
			code[0].SpacesBefore = 2 * open.follow(code[:at])
		}
		equals.add(code, at)
		comments.add(line, len(code))
		rest = rest[length:]
	}
	equals.align() // first, since it moves the comments
	comments.align()
	for _, t := range tokens {
		for range t.SpacesBefore {
			text = append(text, ' ')
		}
		text = append(text, t.Bytes...)
	}
	return text
}

// alignedEquals finds a line's first = if the value ends on that line, and else the line's end.
func alignedEquals(code hclwrite.Tokens) int {
	at := slices.IndexFunc(code, func(t *hclwrite.Token) bool { return t.Type == hclsyntax.TokenEqual })
	if at < 1 || opened(code[at:]) != 0 {
		return len(code)
	}
	return at
}

func opened(tokens hclwrite.Tokens) (n int) {
	for _, t := range tokens {
		n += syntax.Nesting(t.Type)
	}
	return n
}

// indents has an element for each level: the brackets of its line that are still open.
type indents []int

// follow returns the level of a line. However many brackets a line opens, the next is one level deeper.
func (open *indents) follow(code hclwrite.Tokens) int {
	if i := slices.IndexFunc(code, func(t *hclwrite.Token) bool { return t.Type == hclsyntax.TokenOHeredoc }); i >= 0 {
		code = code[:i]
	}
	n := opened(code)
	for ; n < 0 && len(*open) > 0; n++ {
		last := len(*open) - 1
		if (*open)[last]--; (*open)[last] == 0 {
			*open = (*open)[:last]
		}
	}
	level := len(*open)
	if n > 0 {
		*open = append(*open, n)
	}
	return level
}

// column holds lines up to the token that is to be aligned, in runs that nil ends.
type column []hclwrite.Tokens

func (c *column) add(line hclwrite.Tokens, at int) {
	if at < len(line) {
		*c = append(*c, line[:at+1])
	} else if len(*c) > 0 && (*c)[len(*c)-1] != nil {
		*c = append(*c, nil)
	}
}

func (c column) align() {
	start, widest := 0, 0
	for i, line := range append(c, nil) {
		if line != nil {
			last := len(line) - 1
			line[last].SpacesBefore = -width(line[:last])
			widest = max(widest, -line[last].SpacesBefore)
			continue
		}
		for _, line := range c[start:i] {
			line[len(line)-1].SpacesBefore += widest + 1
		}
		start, widest = i+1, 0
	}
}

// width counts characters as a reader sees them.
func width(tokens hclwrite.Tokens) (n int) {
	for i, t := range tokens {
		if bytes.ContainsFunc(t.Bytes, func(r rune) bool { return r >= utf8.RuneSelf || r == '\r' }) {
			n += tokens[i : i+1].Columns()
		} else {
			n += t.SpacesBefore + len(t.Bytes)
		}
	}
	return n
}

func space(code hclwrite.Tokens) {
	earlier := hclsyntax.TokenNil
	for i, t := range code[1:] {
		if t.SpacesBefore = 0; apart(earlier, code[i], t.Type) {
			t.SpacesBefore = 1
		}
		earlier = code[i].Type
	}
}

// apart reports whether a space goes between left, which follows earlier on its line, and right.
func apart(earlier hclsyntax.TokenType, left *hclwrite.Token, right hclsyntax.TokenType) bool {
	switch right {
	case hclsyntax.TokenNewline, hclsyntax.TokenDot, hclsyntax.TokenComma, hclsyntax.TokenEllipsis,
		hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
		return false
	default:
	}
	template := right == hclsyntax.TokenTemplateInterp || right == hclsyntax.TokenTemplateControl
	usual := right == hclsyntax.TokenCBrace || syntax.Nesting(right) >= 0
	switch left.Type {
	case hclsyntax.TokenDot, hclsyntax.TokenBang, hclsyntax.TokenOParen, hclsyntax.TokenOBrack,
		hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
		return false
	case hclsyntax.TokenComma:
		return true
	case hclsyntax.TokenDoubleColon:
		return right != hclsyntax.TokenIdent
	case hclsyntax.TokenMinus:
		return !precedesNegation(earlier)
	case hclsyntax.TokenOBrace:
		return right != hclsyntax.TokenCBrace
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return right == hclsyntax.TokenOBrace
	case hclsyntax.TokenIdent:
		isKeyword := earlier == hclsyntax.TokenIdent && string(left.Bytes) == "in"
		return right != hclsyntax.TokenOParen && right != hclsyntax.TokenDoubleColon && (isKeyword || usual && right != hclsyntax.TokenOBrack)
	case hclsyntax.TokenCBrace:
		return right == hclsyntax.TokenTemplateSeqEnd || usual && right != hclsyntax.TokenOBrack
	case hclsyntax.TokenTemplateSeqEnd:
		return !template
	case hclsyntax.TokenNumberLit, hclsyntax.TokenCBrack, hclsyntax.TokenCParen:
		return usual && right != hclsyntax.TokenOBrack
	default:
		return usual
	}
}

// precedesNegation is HCL's guess, which takes the minus of "${-1}" and of "if -x" for a subtraction.
func precedesNegation(t hclsyntax.TokenType) bool {
	switch t {
	case hclsyntax.TokenNil, hclsyntax.TokenOParen, hclsyntax.TokenOBrace, hclsyntax.TokenOBrack,
		hclsyntax.TokenEqual, hclsyntax.TokenColon, hclsyntax.TokenComma, hclsyntax.TokenQuestion, hclsyntax.TokenBang:
		return true
	default:
		return syntax.IsBinary(t)
	}
}
