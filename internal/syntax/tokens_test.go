package syntax

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// usualForms are valid files, which the quick way must take.
var usualForms = []string{
	"a = 1\nb = -2.5 * (c + !d) % 3 >= 4 && e != f || g == h ? i : j # note\n",
	"a = b.c[0].d.0.x[*].f.*.g[\"h\"]\r\nb = [\r\n]\r\n",
	"x \"a$b\" y /* c */ {\n  z { a = 1 }\n  w {}\n  a = 2 // c\n}\n",
	"a = [for k, v in b : v if k]\nb = { for v in c : v => v... if v }",
	"a = {\n  b = 1, c : 2\n  (d) = [1, 2,\n  ] # c\n}\n",
	"a = f(b, c...) + provider::p::g(\n1,\n)\n",
	"a = \"x\\n\\\"${b}$${c}%%{d}$ % ${~ \"${e}\" ~}é\"\n",
	"a = \"%{if b}c%{else}%{~for k, v in d~}e%{endfor}%{endif}\"\n",
	"a = <<-EOT\n  b $c ${d} EOT\n  %{if e}\n$${f}%{endif}\n\n  EOT\nb = [<<E\r\n${<<F\nx\nF\n}E\r\nE\r\n]\n",
}

// joined ignores where HCL cuts a heredoc's text, which changes no layout.
func joined(tokens []hclwrite.Token) (out []hclwrite.Token) {
	for _, t := range tokens {
		if last := len(out) - 1; t.Type == hclsyntax.TokenStringLit && out[last].Type == t.Type {
			out[last].Bytes = slices.Concat(out[last].Bytes, t.Bytes)
		} else {
			out = append(out, t)
		}
	}
	return out
}

func checkQuick(t *testing.T, src []byte) (taken bool) {
	t.Helper()
	quick, ok := quickTokens(nil, src)
	if !ok {
		return false
	}
	if _, diags := ParseFile(src, "a.tf"); diags.HasErrors() {
		t.Fatalf("vouched for %q, which has the fault %v", src, diags)
	}
	if !slices.EqualFunc(joined(quick), joined(lexedTokens(nil, src)), func(a, b hclwrite.Token) bool {
		return a.Type == b.Type && a.SpacesBefore == b.SpacesBefore && bytes.Equal(a.Bytes, b.Bytes)
	}) {
		t.Fatalf("the tokens of %q are not HCL's", src)
	}
	return true
}

func TestQuickTokensAgreeWithHCLOnDamagedFiles(t *testing.T) {
	pieces := append(strings.Fields(`a e E EOT for in if else endif endfor 1 1. .e1 e5 = == => : :: , . ... * - ! ? ( ) [ ] { } ~} " \ \u $ $$ % ${ %{ ~ << <<E # // /* */ é & ;`),
		"\n", "\n", "\r\n", "\r", " ", "\t", "\x00", "\xff", "\u00a0", "a = 1\n")
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for _, form := range usualForms {
		if !checkQuick(t, []byte(form)) {
			t.Errorf("%q is left to the parser", form)
		}
		for range 6000 {
			text := form
			for range 1 + random.IntN(2) {
				at := random.IntN(len(text) + 1)
				text = text[:at] + strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(2)) + text[min(at+random.IntN(4), len(text)):]
			}
			if checkQuick(t, []byte(text)) {
				taken++
			}
		}
	}
	if taken < 5000 {
		t.Errorf("only %d damaged files were compared", taken)
	}
}

func TestTokensKeepTheLimits(t *testing.T) {
	for summary, src := range map[string]string{
		"Nesting too deep":         "a = " + strings.Repeat("[", maxNesting+1) + strings.Repeat("]", maxNesting+1),
		"Expression too long":      "a = " + strings.Repeat("1 + ", maxChain+1) + "1",
		"Number out of range":      "a = 1e99999",
		"Input too large":          strings.Repeat("b {}\n", maxBlocks+1),
		"Unsupported line endings": "# note\ra = 1\r",
		"Attribute redefined":      "a = 1\nb {\na = 1\n}\na = 2\n",
	} {
		if _, diags := Tokens(nil, []byte(src), "a.tf"); !diags.HasErrors() || diags[0].Summary != summary {
			t.Errorf("want %s, got %v", summary, diags)
		}
	}
}
