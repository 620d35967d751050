package syntax

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func nest(open, middle, closing string, n int) string {
	return strings.Repeat(open, n) + middle + strings.Repeat(closing, n)
}

func TestLimits(t *testing.T) {
	const deep, long, large, many = "Nesting too deep", "Expression too long", "Input too large", 20_000
	tests := []struct{ name, file, src, want string }{
		{"brackets", "a.tf", "a = " + nest("[", "", "]", 100_000), deep},
		{"brackets at the limit", "a.tf", "a = " + nest("[", "", "]", maxNesting), ""},
		{"brackets past the limit", "a.tf", "a = " + nest("[", "", "]", maxNesting+1), deep},
		{"wrong closers", "a.tf", "a = " + strings.Repeat("[)", many), deep},
		{"blocks", "a.tf", nest("b {\n", "", "}\n", many), deep},
		{"interpolations", "a.tf", "a = " + nest(`"${`, "1", `}"`, many), deep},
		{"directives", "a.tf", `a = "` + nest("%{if true}", "", "%{endif}", many) + `"`, deep},
		{"negations", "a.tf", "a = " + strings.Repeat("!", many) + "true", long},
		{"conditionals", "a.tf", "a = " + strings.Repeat("true ? 1 : ", many) + "2", long},
		{"sum at the limit", "a.tf", "a = 1" + strings.Repeat("+1", maxChain), ""},
		{"sum over lines", "a.tf", "a = (1" + strings.Repeat("+\n1", many) + ")", long},
		{"sum in a for", "a.tf", "a = {\nfor k in [] : k => 1" + strings.Repeat("+\n1", many) + "}", long},
		{"sums in sums", "a.tf", "a = " + nest("(", "1", strings.Repeat("+1", 500)+")", 40), long},
		{"splats", "a.tf", "a = b" + strings.Repeat("[*]", many), long},
		{"exponent", "a.tf", "a = 1.5e-99999999", "Number out of range"},
		{"JSON exponent", "a.json", `{"a":1E+99999999}`, "Number out of range"},
		{"hash that looks like one", "a.tf", `a = ["1e99999999", 1e9999]`, ""},
		{"broken blocks", "a.tf", strings.Repeat("b {\na}\n", maxBlocks+1), large},
		{"tokens", "a.tf", "a = [" + strings.Repeat("1,", maxPieces/2) + "]", large},
		{"bytes", "a.tf", strings.Repeat(" ", MaxBytes+1), large},

		{"wide list", "a.tf", "a = [" + strings.Repeat("[-1],", many) + "]", ""},
		{"wide object", "a.tf", "a = {\n" + strings.Repeat("k = -1 # c\n", many) + "}", ""},
		{"directives in a row", "a.tf", `a = "` + strings.Repeat("%{if !true}x%{endif}", 2000) + `"`, ""},
		{"brackets in text", "a.tf", "# " + strings.Repeat("[", many) + "\na = \"" + strings.Repeat("(-", many) + `"`, ""},

		{"JSON", "a.json", `{"a":` + nest("[", "", "]", 100_000) + "}", deep},
		{"JSON string", "a.json", `{"a":"${` + nest(`\u005b`, "", "]", many) + `}"}`, deep},
		{"JSON text", "a.json", `{"a":"\"` + strings.Repeat("[", many) + `"}`, ""},
		{"wide JSON", "a.json", `{"a":[` + strings.Repeat("{},", many) + "{}]}", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			file, diags := ParseFile([]byte(tt.src), tt.file)
			if tt.want != "" {
				if len(diags) != 1 || diags[0].Summary != tt.want || diags[0].Subject.Filename != tt.file {
					t.Fatalf("got %v, want %s", diags, tt.want)
				}
				return
			}
			args, more := file.Body.JustAttributes()
			if diags = append(diags, more...); diags != nil {
				t.Fatal(diags)
			}
			if _, diags := args["a"].Expr.Value(&hcl.EvalContext{}); diags != nil {
				t.Error(diags)
			}
		})
	}
}

func TestExpressionsAndTemplatesAreGuarded(t *testing.T) {
	brackets := nest("[", "", "]", 100_000)
	if _, diags := ParseExpression([]byte(brackets), "x"); !diags.HasErrors() {
		t.Error("the expression was accepted")
	}
	if _, diags := ParseTemplate([]byte("${"+brackets+"}"), "x"); !diags.HasErrors() {
		t.Error("the template was accepted")
	}
	if _, diags := ParseTemplate([]byte(brackets), "x"); diags != nil {
		t.Errorf("plain text was refused: %v", diags)
	}
}

func TestReadFileStopsAtTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.tf")
	if err := os.WriteFile(path, make([]byte, MaxBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); err == nil {
		t.Error("the file was read")
	}
}

type depthMeter struct{ now, deepest int }

func (m *depthMeter) Enter(hclsyntax.Node) hcl.Diagnostics {
	m.now++
	m.deepest = max(m.deepest, m.now)
	return nil
}

func (m *depthMeter) Exit(hclsyntax.Node) hcl.Diagnostics {
	m.now--
	return nil
}

// FuzzGuard repeats two fragments far past the limits. Whatever the guard lets
// through must have a tree of bounded depth.
func FuzzGuard(f *testing.F) {
	const repeats, bound = 25_000, 2*maxChain + 4*maxNesting
	// An eighth of the usual stack, so that recursion on wrong input shows too.
	defer debug.SetMaxStack(debug.SetMaxStack(128 << 20))
	f.Add("[", "]")
	f.Add("-", "")
	f.Add("a?b:", "")
	f.Add("", ".*.a[b]")
	f.Add("[a,", ")")
	f.Add(`"${`, `}"`)
	f.Fuzz(func(t *testing.T, open, closing string) {
		if len(open)+len(closing) > 12 {
			t.Skip()
		}
		file, diags := ParseFile([]byte("a = "+nest(open, "a", closing, repeats)), "a.tf")
		if body, ok := file.Body.(*hclsyntax.Body); ok && !diags.HasErrors() {
			var m depthMeter
			if _ = hclsyntax.Walk(body, &m); m.deepest > bound {
				t.Errorf("a tree of depth %d was let through", m.deepest)
			}
		}
	})
}

// Read as empty, such a file would plan to delete all that it declares.
func TestLinesEndingInCRAreRefused(t *testing.T) {
	_, diags := ParseFile([]byte("# network\rresource \"a\" \"b\" {}\r"), "main.tf")
	if !diags.HasErrors() || diags[0].Summary != "Unsupported line endings" {
		t.Errorf("got %v", diags)
	}
}
