package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Tokens splits a file in native syntax, which it checks as ParseFile does.
func Tokens(src []byte, filename string) ([]hclwrite.Token, hcl.Diagnostics) {
	if _, diags := ParseFile(src, filename); diags.HasErrors() {
		return nil, diags
	}
	lexed, _ := hclsyntax.LexConfig(src, filename, hcl.InitialPos) // the parser has seen its faults
	tokens, end := make([]hclwrite.Token, len(lexed)), 0
	for i, t := range lexed {
		tokens[i] = hclwrite.Token{Type: t.Type, Bytes: t.Bytes, SpacesBefore: t.Range.Start.Byte - end}
		end = t.Range.End.Byte
	}
	return tokens, nil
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
