package syntax

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// recognizer vouches for tokens that HCL's parser would take, and builds nothing.
// False from a method is no verdict: the parser decides then.
type recognizer struct {
	tokens []hclwrite.Token
	at     int
	lines  bool     // line ends count here
	names  [][]byte // the arguments of the open bodies

	depth, blocks, operators int
}

// EndsLine reports whether t is a line's end, or a comment that includes one.
func EndsLine(t *hclwrite.Token) bool {
	return t.Type == hclsyntax.TokenNewline || t.Type == hclsyntax.TokenComment && t.Bytes[len(t.Bytes)-1] == '\n'
}

// next moves to the next token that counts.
func (r *recognizer) next() hclsyntax.TokenType {
	for ; ; r.at++ {
		switch t := &r.tokens[r.at]; {
		case t.Type != hclsyntax.TokenNewline && t.Type != hclsyntax.TokenComment:
			return t.Type
		case r.lines && EndsLine(t):
			return hclsyntax.TokenNewline
		}
	}
}

func (r *recognizer) take(t hclsyntax.TokenType) bool {
	found := r.next() == t
	if found {
		r.at++
	}
	return found
}

func (r *recognizer) keyword(word string) bool {
	return r.next() == hclsyntax.TokenIdent && string(r.tokens[r.at].Bytes) == word && r.take(hclsyntax.TokenIdent)
}

// inside passes what a bracket holds, where line ends do not count, and its closer.
func (r *recognizer) inside(content func(*recognizer) bool, closer hclsyntax.TokenType) bool {
	lines := r.lines
	r.lines = false
	ok := content(r) && r.take(closer)
	r.lines = lines
	return ok
}

func (r *recognizer) body(closer hclsyntax.TokenType) bool {
	first := len(r.names)
	for !r.take(closer) {
		if !r.take(hclsyntax.TokenNewline) && (!r.item() || r.next() != hclsyntax.TokenNewline && r.next() != hclsyntax.TokenEOF) {
			return false
		}
	}
	names := r.names[first:]
	r.names = r.names[:first]
	slices.SortFunc(names, bytes.Compare)
	return len(slices.CompactFunc(names, bytes.Equal)) == len(names)
}

func (r *recognizer) item() bool {
	if !r.take(hclsyntax.TokenIdent) {
		return false
	}
	r.operators = 0
	if name := r.tokens[r.at-1].Bytes; r.take(hclsyntax.TokenEqual) {
		r.names = append(r.names, name)
		return r.expression()
	}
	for !r.take(hclsyntax.TokenOBrace) {
		if !r.take(hclsyntax.TokenIdent) && !r.quotedLabel() {
			return false
		}
	}
	switch r.blocks++; {
	case r.blocks > maxBlocks:
		return false
	case r.take(hclsyntax.TokenIdent):
		return r.take(hclsyntax.TokenEqual) && r.expression() && r.take(hclsyntax.TokenCBrace)
	}
	return r.body(hclsyntax.TokenCBrace)
}

func (r *recognizer) quotedLabel() bool {
	if !r.take(hclsyntax.TokenOQuote) {
		return false
	}
	for r.next() == hclsyntax.TokenQuotedLit {
		r.at++
	}
	return r.take(hclsyntax.TokenCQuote)
}

func (r *recognizer) expression() bool {
	r.depth++
	ok := r.depth <= quickNesting && r.operand()
	for ok && IsBinary(r.next()) {
		r.at++
		r.operators++
		ok = r.operand()
	}
	if ok && r.take(hclsyntax.TokenQuestion) {
		r.operators++
		ok = r.expression() && r.take(hclsyntax.TokenColon) && r.expression()
	}
	r.depth--
	return ok && r.operators < maxChain/2
}

// IsBinary reports whether t can stand between two operands.
func IsBinary(t hclsyntax.TokenType) bool {
	switch t {
	case hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenAnd, hclsyntax.TokenOr:
		return true
	default:
		return false
	}
}

func (r *recognizer) operand() bool {
	for r.take(hclsyntax.TokenMinus) || r.take(hclsyntax.TokenBang) {
		r.operators++
	}
	ok := r.term()
	for splat := false; ok; {
		switch {
		case r.take(hclsyntax.TokenOBrack):
			if r.operators++; r.take(hclsyntax.TokenStar) {
				ok = r.take(hclsyntax.TokenCBrack)
			} else {
				ok = r.inside((*recognizer).expression, hclsyntax.TokenCBrack)
			}
		case !r.take(hclsyntax.TokenDot):
			return true
		case r.take(hclsyntax.TokenStar):
			ok, splat = !splat, true
		case r.take(hclsyntax.TokenNumberLit):
			ok = bytes.IndexByte(r.tokens[r.at-1].Bytes, '.') < 0
		default:
			ok = r.take(hclsyntax.TokenIdent)
		}
	}
	return false
}

func (r *recognizer) term() bool {
	t := r.next()
	r.at++
	switch t {
	case hclsyntax.TokenNumberLit:
		return true
	case hclsyntax.TokenIdent:
		return r.afterName()
	case hclsyntax.TokenOQuote:
		return r.template() && r.take(hclsyntax.TokenCQuote)
	case hclsyntax.TokenOHeredoc:
		return r.template() && r.take(hclsyntax.TokenCHeredoc)
	case hclsyntax.TokenOParen:
		return r.inside((*recognizer).expression, hclsyntax.TokenCParen)
	case hclsyntax.TokenOBrack:
		return r.inside((*recognizer).tuple, hclsyntax.TokenCBrack)
	case hclsyntax.TokenOBrace:
		return r.inside((*recognizer).object, hclsyntax.TokenCBrace)
	default:
		r.at--
		return false
	}
}

func (r *recognizer) afterName() bool {
	qualified := false
	for ; r.take(hclsyntax.TokenDoubleColon); qualified = true {
		if !r.take(hclsyntax.TokenIdent) {
			return false
		}
	}
	if !r.take(hclsyntax.TokenOParen) {
		return !qualified
	}
	return r.inside(func(r *recognizer) bool { return r.list(hclsyntax.TokenCParen) }, hclsyntax.TokenCParen)
}

// list passes the arguments of a call or the elements of a tuple.
func (r *recognizer) list(closer hclsyntax.TokenType) bool {
	for r.next() != closer {
		if !r.expression() {
			return false
		}
		if closer == hclsyntax.TokenCParen && r.take(hclsyntax.TokenEllipsis) || !r.take(hclsyntax.TokenComma) {
			break
		}
	}
	return true
}

func (r *recognizer) tuple() bool {
	if !r.keyword("for") {
		return r.list(hclsyntax.TokenCBrack)
	}
	return r.loop() && r.take(hclsyntax.TokenColon) && r.expression() && r.filter()
}

func (r *recognizer) object() bool {
	if r.keyword("for") {
		ok := r.loop() && r.take(hclsyntax.TokenColon) && r.expression() && r.take(hclsyntax.TokenFatArrow) && r.expression()
		r.take(hclsyntax.TokenEllipsis)
		return ok && r.filter()
	}
	for r.lines = true; r.next() != hclsyntax.TokenCBrace; {
		switch {
		case r.take(hclsyntax.TokenNewline):
		case !r.expression() || !r.take(hclsyntax.TokenEqual) && !r.take(hclsyntax.TokenColon) || !r.expression():
			return false
		case !r.take(hclsyntax.TokenComma) && !r.take(hclsyntax.TokenNewline):
			return true
		}
	}
	return true
}

// loop passes the variables and the collection that follow "for".
func (r *recognizer) loop() bool {
	return r.take(hclsyntax.TokenIdent) && (!r.take(hclsyntax.TokenComma) || r.take(hclsyntax.TokenIdent)) && r.keyword("in") && r.expression()
}

func (r *recognizer) filter() bool { return !r.keyword("if") || r.expression() }

func (r *recognizer) template() bool {
	var open []string // the last keyword of each directive that has not ended
	directive := func(r *recognizer) bool {
		last := len(open) - 1
		switch {
		case r.keyword("if"):
			open = append(open, "if")
			return r.expression()
		case r.keyword("for"):
			open = append(open, "for")
			return r.loop()
		case last >= 0 && open[last] == "if" && r.keyword("else"):
			open[last] = "else"
		case last >= 0 && (open[last] == "for" && r.keyword("endfor") || open[last] != "for" && r.keyword("endif")):
			open = open[:last]
		default:
			return false
		}
		return true
	}
	for ok, depth := true, r.depth; ok; r.depth = depth + len(open) {
		switch {
		case r.take(hclsyntax.TokenQuotedLit), r.take(hclsyntax.TokenStringLit):
		case r.take(hclsyntax.TokenTemplateInterp):
			ok = r.inside((*recognizer).expression, hclsyntax.TokenTemplateSeqEnd)
		case r.take(hclsyntax.TokenTemplateControl):
			ok = r.inside(directive, hclsyntax.TokenTemplateSeqEnd)
		default:
			return len(open) == 0
		}
	}
	return false
}
