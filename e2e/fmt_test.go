package e2e

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/e2e/public"
	"plumb/internal/testenv"
)

func TestFormatAgreesWithTerraform(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{"examples", "modules"} {
		compareFormatting(t, filepath.Join(testenv.Root(), dir))
	}
}

func TestPublicFormat(t *testing.T) { compareFormatting(t, public.Clones(t)) }

// compareFormatting formats each file under top as it is, and with its white space scrambled.
func compareFormatting(t *testing.T, top string) {
	files, random, count := map[string]string{}, rand.New(rand.NewPCG(1, 2)), 0
	formatted := regexp.MustCompile(`^[^.].*\.(tf|tfvars|tf(test|mock|query)\.hcl)$`)
	err := fs.WalkDir(os.DirFS(top), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !formatted.MatchString(entry.Name()) {
			return err
		}
		src, err := os.ReadFile(filepath.Join(top, path))
		name := strings.ReplaceAll(path, "/", "_")
		files["plain_"+name], files["scrambled_"+name] = string(src), scramble(random, src)
		count++
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d files under %s: %v", count, top, err)
	}
	theirs, ours := testenv.NewTool(t, testenv.Terraform, testenv.Dir(t, files)), testenv.NewTool(t, built.plumb, testenv.Dir(t, files))
	want, got := theirs.Try(t, "fmt", "-no-color"), ours.Try(t, "fmt")
	if diff := cmp.Diff(want.Stdout, got.Stdout); diff != "" || want.Code != got.Code {
		t.Errorf("exit code %d, want %d; the lists:\n%s", got.Code, want.Code, diff)
	}
	rewritten := strings.Count(got.Stdout, "\n")
	if rewritten < count*9/10 {
		t.Errorf("scrambling %d files left only %d to rewrite", count, rewritten)
	}
	for name := range files {
		want, _ := os.ReadFile(filepath.Join(theirs.Dir, name))
		got, _ := os.ReadFile(filepath.Join(ours.Dir, name))
		if string(got) != string(want) {
			t.Errorf("%s:\n%s", name, cmp.Diff(string(want), string(got)))
		}
	}
	t.Logf("%d files and their scrambled copies: %d rewritten, %d errors", count, rewritten, strings.Count(got.Stderr, "Error: "))
}

// scramble changes the space between tokens, outside the text of templates.
func scramble(random *rand.Rand, src []byte) string {
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	gaps := []string{"", " ", " ", "   ", "\t", " \t "}
	var out strings.Builder
	var last hclsyntax.Token
	for _, token := range tokens {
		switch last.Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenQuotedLit, hclsyntax.TokenOHeredoc, hclsyntax.TokenStringLit,
			hclsyntax.TokenTemplateSeqEnd, hclsyntax.TokenCHeredoc:
		default:
			mayTouch := last.Range.End == token.Range.Start || strings.ContainsAny(string(last.Type)+string(token.Type), "=,()[]{\n")
			if mayTouch {
				out.WriteString(gaps[random.IntN(len(gaps))])
			} else {
				out.WriteString(gaps[1+random.IntN(len(gaps)-1)])
			}
		}
		out.Write(token.Bytes)
		last = token
	}
	return out.String()
}
