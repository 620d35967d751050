package syntax

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/internal/diag"
)

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// census counts bytes with no regard to strings or comments. Each count is an
// upper bound, so most input is cleared without being split into tokens twice.
type census struct {
	pieces, openers, operators int
	hugeNumber                 bool
}

func takeCensus(src []byte) census {
	var c census
	inWord := false
	for i, b := range src {
		if b|0x20-'a' < 26 || b-'0' < 10 || b == '_' {
			if !inWord {
				c.pieces++
			}
			inWord = true
			c.hugeNumber = c.hugeNumber || hugeExponentAt(src, i)
			continue
		}
		inWord = false
		switch b {
		case ' ', '\t':
			continue
		case '(', '{':
			c.openers++
		case '[':
			c.openers++
			c.operators++
		case '+', '-', '*', '/', '%', '<', '>', '=', '!', '&', '|', '?':
			c.operators++
		}
		c.pieces++
	}
	return c
}

func (c census) harmless() bool {
	return c.openers < maxNesting && c.operators <= maxChain && !c.hugeNumber
}

func hugeExponentAt(src []byte, i int) bool {
	return i > 0 && src[i]|0x20 == 'e' && (src[i-1]-'0' < 10 || src[i-1] == '.') && isHugeExponent(src[i+1:])
}

func isHugeExponent(text []byte) bool {
	digits := bytes.TrimLeft(text, "+-0")
	return len(digits)-len(bytes.TrimLeft(digits, "0123456789")) > maxExponentDigits
}

func check(src []byte, filename string, start hcl.Pos, lex lexer) hcl.Diagnostics {
	c := takeCensus(src)
	if len(src) > MaxBytes || c.pieces > maxPieces {
		return tooLarge(hcl.Range{Filename: filename, Start: start, End: start})
	}
	if c.harmless() {
		return nil
	}
	tokens, _ := lex(src, filename, start) // the parser repeats these diagnostics
	return checkTokens(tokens)
}

// level is one open bracket or template directive.
type level struct {
	closer hclsyntax.TokenType
	lines  bool // a newline ends an expression
	chain  int  // operators of the current expression
	inner  int  // the longest chain in that expression's closed brackets
	peak   int  // the longest chain of any expression here
}

// endDirective stands for the endif or endfor that closes a level.
const endDirective = hclsyntax.TokenNil

type levels []level

func (l levels) top() *level { return &l[len(l)-1] }

// pop ignores a closer that does not match, which only overstates the depth.
func (l *levels) pop(closer hclsyntax.TokenType) {
	if closed := *l.top(); closed.closer == closer {
		*l = (*l)[:len(*l)-1]
		l.top().inner = max(l.top().inner, closed.peak)
	}
}

func checkTokens(tokens hclsyntax.Tokens) hcl.Diagnostics {
	open := levels{{closer: hclsyntax.TokenEOF, lines: true}}
	// outer[i] is the number of operators that lead to level i.
	outer := make([]int, maxNesting+3)
	blocks := 0
	for i, t := range tokens {
		if t.Type == hclsyntax.TokenOBrace && i > 0 && endsHeader(tokens[i-1].Type) {
			if blocks++; blocks > maxBlocks {
				return tooLarge(t.Range)
			}
		}
		if t.Type == hclsyntax.TokenNumberLit && takeCensus(t.Bytes).hugeNumber {
			return outOfRange(t.Range)
		}
		open.step(t, tokens[i+1:])
		n, top := len(open)-1, open.top()
		if n > maxNesting {
			return tooDeep(t.Range)
		}
		if n > 0 {
			outer[n] = outer[n-1] + open[n-1].chain
		}
		top.peak = max(top.peak, top.chain+top.inner)
		if outer[n]+top.chain+top.inner > maxChain {
			return diag.Error(&t.Range, "Expression too long",
				"An expression may chain at most %d operators, conditions and indexes. Split it into local values.", maxChain)
		}
	}
	return nil
}

func endsHeader(t hclsyntax.TokenType) bool {
	return t == hclsyntax.TokenIdent || t == hclsyntax.TokenCQuote || t == hclsyntax.TokenComment
}

func (l *levels) step(t hclsyntax.Token, rest hclsyntax.Tokens) {
	top := l.top()
	switch t.Type {
	case hclsyntax.TokenOBrace:
		// A for expression runs over newlines, unlike a body or an object.
		*l = append(*l, level{closer: hclsyntax.TokenCBrace, lines: nextWord(rest) != "for"})
	case hclsyntax.TokenOBrack:
		top.chain++
		*l = append(*l, level{closer: hclsyntax.TokenCBrack})
	case hclsyntax.TokenOParen:
		*l = append(*l, level{closer: hclsyntax.TokenCParen})
	case hclsyntax.TokenTemplateControl:
		switch nextWord(rest) {
		case "if", "for":
			*l = append(*l, level{closer: endDirective})
		case "endif", "endfor":
			l.pop(endDirective)
		}
		fallthrough
	case hclsyntax.TokenTemplateInterp:
		*l = append(*l, level{closer: hclsyntax.TokenTemplateSeqEnd})
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		l.pop(t.Type)
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if top.lines && bytes.HasSuffix(t.Bytes, []byte("\n")) {
			top.chain, top.inner = 0, 0
		}
	case hclsyntax.TokenComma:
		top.chain, top.inner = 0, 0
	case hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenAnd, hclsyntax.TokenOr,
		hclsyntax.TokenBang, hclsyntax.TokenQuestion:
		top.chain++
	default:
	}
}

func nextWord(tokens hclsyntax.Tokens) string {
	for _, t := range tokens {
		if t.Type != hclsyntax.TokenNewline && t.Type != hclsyntax.TokenComment {
			return string(t.Bytes)
		}
	}
	return ""
}

// checkJSON measures the document and each string in it, which HCL parses as a
// template when it is evaluated.
func checkJSON(src []byte, filename string) hcl.Diagnostics {
	if len(src) > MaxBytes {
		return tooLarge(rangeAt(src, filename, 0))
	}
	var closers []byte
	for i, pieces := 0, 0; i < len(src); i++ {
		switch b := src[i]; b {
		case ' ', '\t', '\r', '\n':
			continue
		case '[', '{':
			if closers = append(closers, b-'['+']'); len(closers) > maxNesting {
				return tooDeep(rangeAt(src, filename, i))
			}
		case ']', '}':
			closers = bytes.TrimSuffix(closers, []byte{b})
		case 'e', 'E':
			if hugeExponentAt(src, i) {
				return outOfRange(rangeAt(src, filename, i))
			}
		case '"':
			end := stringEnd(src, i)
			if diags := checkJSONString(src[i:end]); diags != nil {
				diags[0].Subject = new(rangeAt(src, filename, i))
				return diags
			}
			i = end - 1
		}
		if pieces++; pieces > maxPieces {
			return tooLarge(rangeAt(src, filename, 0))
		}
	}
	return nil
}

// stringEnd is the offset after the string at start. As in HCL's scanner, a
// control character ends a string too.
func stringEnd(src []byte, start int) int {
	escaped := false
	for i := start + 1; i < len(src); i++ {
		if src[i] < ' ' || src[i] == '"' && !escaped {
			return i + 1
		}
		escaped = src[i] == '\\' && !escaped
	}
	return len(src)
}

func checkJSONString(quoted []byte) hcl.Diagnostics {
	var text string
	if len(quoted) < maxNesting || json.Unmarshal(quoted, &text) != nil {
		return nil
	}
	return check([]byte(text), "", hcl.InitialPos, hclsyntax.LexTemplate)
}

func rangeAt(src []byte, filename string, offset int) hcl.Range {
	pos := diag.Position(src, offset)
	return hcl.Range{Filename: filename, Start: pos, End: pos}
}

func tooLarge(at hcl.Range) hcl.Diagnostics {
	return diag.Error(&at, "Input too large",
		"One file or template may have at most %d MiB, %d blocks, and %d words and punctuation marks. Split it into several.",
		MaxBytes>>20, maxBlocks, maxPieces)
}

func outOfRange(at hcl.Range) hcl.Diagnostics {
	return diag.Error(&at, "Number out of range",
		"An exponent may have at most %d digits. If this is meant as text, put it in quotes.", maxExponentDigits)
}

func tooDeep(at hcl.Range) hcl.Diagnostics {
	return diag.Error(&at, "Nesting too deep",
		"Blocks, brackets and templates may nest at most %d deep. Look for brackets that are never closed, or flatten the value.",
		maxNesting)
}
