package config_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"plumb/internal/config"
	"plumb/internal/testenv"
)

// enter makes the working directory one that holds the files of a txtar
// archive, whose opening text is main.tf. To keep a case on one line, " ; "
// stands for a newline, and every brace that is set off by spaces ends one.
func enter(t testing.TB, archive string) {
	t.Helper()
	archive = spacedBrace.ReplaceAllString(strings.ReplaceAll(archive, " ; ", "\n"), "\n$1\n")
	parsed := txtar.Parse([]byte(strings.ReplaceAll(archive, "{ ", "{\n")))
	files := map[string]string{"main.tf": string(parsed.Comment)}
	for _, f := range parsed.Files {
		files[f.Name] = string(f.Data)
	}
	t.Chdir(testenv.Dir(t, files))
}

var spacedBrace = regexp.MustCompile(` (\})`)

func newLoader() *config.Loader { return config.NewLoader(config.Options{DataDir: ".terraform"}) }

func mustLoad(t testing.TB, archive string) *config.Tree {
	t.Helper()
	enter(t, archive)
	tree, diags := newLoader().Load(".", nil)
	if diags.HasErrors() {
		t.Fatal(diags.Errs())
	}
	return tree
}

// expect wants no diagnostic for "", and else one with a place that contains want.
func expect(t *testing.T, diags hcl.Diagnostics, want string) {
	t.Helper()
	if want == "" && len(diags) == 0 || want != "" && len(diags) == 1 && diags[0].Subject != nil && strings.Contains(diags[0].Error(), want) {
		return
	}
	t.Errorf("want %q, got %d diagnostics:", want, len(diags))
	for _, d := range diags {
		t.Log(d)
	}
}

func literal(t *testing.T, expr hcl.Expression) string {
	t.Helper()
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return v.AsString()
}
