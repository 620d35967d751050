package syntax

import (
	"bytes"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Tokens splits a file in native syntax, which it checks as ParseFile does, and
// reuses the memory of buffer. HCL's lexer and parser spend most of their time on
// positions and values that a formatter has no use for. So they get only the files
// that the scanner and the recognizer cannot vouch for, and every fault is theirs to find.
func Tokens(buffer []hclwrite.Token, src []byte, filename string) ([]hclwrite.Token, hcl.Diagnostics) {
	if tokens, ok := quickTokens(buffer, src); ok {
		return tokens, nil
	}
	if _, diags := ParseFile(src, filename); diags.HasErrors() {
		return nil, diags
	}
	return lexedTokens(buffer, src), nil
}

func lexedTokens(buffer []hclwrite.Token, src []byte) []hclwrite.Token {
	lexed, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	tokens, end := buffer[:0], 0
	for _, t := range lexed {
		tokens = append(tokens, hclwrite.Token{Type: t.Type, Bytes: t.Bytes, SpacesBefore: t.Range.Start.Byte - end})
		end = t.Range.End.Byte
	}
	return tokens
}

func quickTokens(buffer []hclwrite.Token, src []byte) ([]hclwrite.Token, bool) {
	if len(src) > MaxBytes || len(src) > maxPieces && takeCensus(src).pieces > maxPieces || !utf8.Valid(src) || EndsLinesInCR(src) {
		return nil, false
	}
	if usual := len(src) / 3; cap(buffer) < usual {
		buffer = make([]hclwrite.Token, 0, min(usual, maxPieces))
	}
	s := scanner{src: src, tokens: buffer[:0]}
	ok := s.code(hclsyntax.TokenEOF) && (&recognizer{tokens: s.tokens, lines: true}).body(hclsyntax.TokenEOF)
	return s.tokens, ok
}

// Nesting is how a token changes the number of open brackets.
func Nesting(t hclsyntax.TokenType) int {
	switch t {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return 1
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		return -1
	default:
		return 0
	}
}

// quickNesting is well inside maxNesting, however levels are counted.
const quickNesting = 100

// scanner makes HCL's tokens of the usual forms. Its methods report false at any other.
type scanner struct {
	src            []byte
	at, end, depth int // end is that of the last token
	tokens         []hclwrite.Token
}

func (s *scanner) emit(t hclsyntax.TokenType, length int) {
	s.tokens = append(s.tokens, hclwrite.Token{Type: t, Bytes: s.src[s.at : s.at+length], SpacesBefore: s.at - s.end})
	s.at += length
	s.end = s.at
}

// peek is 0 past the end.
func (s *scanner) peek(offset int) byte {
	if s.at+offset < len(s.src) {
		return s.src[s.at+offset]
	}
	return 0
}

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 || b == '_' }

func (s *scanner) wordEnd(n int) int {
	for b := s.peek(n); isLetter(b) || isDigit(b) || b == '-'; b = s.peek(n) {
		n++
	}
	return n
}

// code scans up to the closer of the file, a brace or an interpolation.
func (s *scanner) code(closer hclsyntax.TokenType) bool {
	if s.depth++; s.depth > quickNesting {
		return false
	}
	for s.at < len(s.src) {
		switch b := s.src[s.at]; {
		case b == ' ' || b == '\t':
			s.at++
		case isLetter(b):
			s.emit(hclsyntax.TokenIdent, s.wordEnd(1))
		case b == '}':
			s.emit(closer, 1)
			s.depth--
			return closer != hclsyntax.TokenEOF
		case b == '~' && s.peek(1) == '}':
			s.emit(closer, 2)
			s.depth--
			return closer == hclsyntax.TokenTemplateSeqEnd
		case !s.token(b):
			return false
		}
	}
	s.emit(hclsyntax.TokenEOF, 0)
	return closer == hclsyntax.TokenEOF
}

func (s *scanner) token(b byte) bool {
	rest := s.src[s.at:]
	switch next := s.peek(1); {
	case b == '\n':
		s.emit(hclsyntax.TokenNewline, 1)
	case b == '"':
		return s.quoted()
	case b == '{':
		s.emit(hclsyntax.TokenOBrace, 1)
		return s.code(hclsyntax.TokenCBrace)
	case isDigit(b):
		return s.number()
	case b == '#', b == '/' && next == '/':
		s.emit(hclsyntax.TokenComment, lineLength(rest))
	case b == '/' && next == '*':
		inner, _, closed := bytes.Cut(rest[2:], []byte("*/"))
		if !closed {
			return false
		}
		s.emit(hclsyntax.TokenComment, len(inner)+len("/**/"))
	case b == '<' && next == '<':
		return s.heredoc()
	case b == '.' && next == '.' && s.peek(2) == '.':
		s.emit(hclsyntax.TokenEllipsis, 3)
	case pairType(b, next) != hclsyntax.TokenNil:
		s.emit(pairType(b, next), 2)
	case bytes.IndexByte([]byte("=.,[]()*/%+-<>!?:"), b) >= 0:
		s.emit(hclsyntax.TokenType(b), 1) // such a token's type is its character
	default:
		return false
	}
	return true
}

// lineLength includes the line's end.
func lineLength(text []byte) int {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		return i + 1
	}
	return len(text)
}

func pairType(a, b byte) hclsyntax.TokenType {
	switch string([]byte{a, b}) {
	case "\r\n":
		return hclsyntax.TokenNewline
	case "==":
		return hclsyntax.TokenEqualOp
	case "!=":
		return hclsyntax.TokenNotEqual
	case ">=":
		return hclsyntax.TokenGreaterThanEq
	case "<=":
		return hclsyntax.TokenLessThanEq
	case "&&":
		return hclsyntax.TokenAnd
	case "||":
		return hclsyntax.TokenOr
	case "::":
		return hclsyntax.TokenDoubleColon
	case "=>":
		return hclsyntax.TokenFatArrow
	}
	return hclsyntax.TokenNil
}

// number takes digits and one fraction. HCL would go on over more dots, and exponents.
func (s *scanner) number() bool {
	n := 1
	for dotted := false; isDigit(s.peek(n)) || !dotted && s.peek(n) == '.' && isDigit(s.peek(n+1)); n++ {
		dotted = dotted || s.peek(n) == '.'
	}
	s.emit(hclsyntax.TokenNumberLit, n)
	for n = 0; s.peek(n) == '.'; {
		n++
	}
	return !isDigit(s.peek(n)) && (s.peek(n)|0x20 != 'e' || isLetter(s.peek(n+1)))
}

func (s *scanner) quoted() bool {
	s.emit(hclsyntax.TokenOQuote, 1)
	for n := 0; ; {
		switch b := s.peek(n); b {
		case 0, '\n', '\r':
			return false
		case '\\':
			if n += 2; bytes.IndexByte([]byte(`nrt"\`), s.peek(n-1)) < 0 {
				return false
			}
		case '"', '$', '%':
			if n > 0 {
				s.emit(hclsyntax.TokenQuotedLit, n)
			}
			if n = 0; b == '"' {
				s.emit(hclsyntax.TokenCQuote, 1)
				return true
			} else if !s.sequence(hclsyntax.TokenQuotedLit) {
				return false
			}
		default:
			n++
		}
	}
}

// sequence scans what begins with $ or % in a template.
func (s *scanner) sequence(literal hclsyntax.TokenType) bool {
	sign, opener := s.peek(0), hclsyntax.TokenTemplateInterp
	if sign == '%' {
		opener = hclsyntax.TokenTemplateControl
	}
	withStrip := func(n int) int {
		if s.peek(n) == '~' {
			return n + 1
		}
		return n
	}
	switch next := s.peek(1); {
	case next == '{':
		s.emit(opener, withStrip(2))
		return s.code(hclsyntax.TokenTemplateSeqEnd)
	case next == sign && s.peek(2) == '{':
		s.emit(literal, withStrip(3))
	case next == sign && s.peek(2) == sign, next == '\r', next == '\n':
		return false
	default:
		s.emit(literal, 1)
	}
	return true
}

func (s *scanner) heredoc() bool {
	start := len("<<")
	if s.peek(start) == '-' {
		start++
	}
	end := s.wordEnd(start)
	marker, header := s.src[s.at+start:s.at+end], lineLength(s.src[s.at:])
	if rest := string(s.src[s.at+end : s.at+header]); !isLetter(s.peek(start)) || rest != "\n" && rest != "\r\n" {
		return false
	}
	s.emit(hclsyntax.TokenOHeredoc, header)
	for {
		line := s.src[s.at : s.at+lineLength(s.src[s.at:])]
		text := bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		switch {
		case !bytes.HasSuffix(line, []byte("\n")) || bytes.IndexByte(text, '\r') >= 0:
			return false
		case bytes.Equal(bytes.TrimSpace(text), marker):
			s.emit(hclsyntax.TokenCHeredoc, len(text))
			return true
		case !s.heredocLine():
			return false
		}
	}
}

func (s *scanner) heredocLine() bool {
	for {
		n := bytes.IndexAny(s.src[s.at:], "$%\r\n")
		switch {
		case n < 0, s.peek(n) == '\r' && s.peek(n+1) != '\n':
			return false
		case s.peek(n) == '\r' || s.peek(n) == '\n':
			s.emit(hclsyntax.TokenStringLit, n+lineLength(s.src[s.at+n:]))
			return true
		case n > 0:
			s.emit(hclsyntax.TokenStringLit, n)
		}
		if !s.sequence(hclsyntax.TokenStringLit) {
			return false
		}
	}
}
