package render_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// Each configuration is planned by both tools from the same state, in two steps
// and then for destruction. Terraform applies, so the ids agree.
func TestPrintsAsTerraformDoes(t *testing.T) {
	testenv.Need(t, testenv.Terraform)
	mirror := t.TempDir()
	if err := testprovider.Install(mirror); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"values", "blocks", "nested"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(filepath.Join("testdata", name+".tf"))
			if err != nil {
				t.Fatal(err)
			}
			dir := testenv.Dir(t, map[string]string{
				"main.tf":       string(source),
				"outer/main.tf": `module "inner" { source = "../inner" }`,
				"inner/main.tf": `resource "terraform_data" "a" {}`,
			})
			peer := testenv.NewTool(t, testenv.Terraform, dir)
			plumb := testenv.NewTool(t, testenv.Plumb(t), dir)
			same := func(view func(*testing.T, string) []string, args ...string) {
				t.Helper()
				if d := cmp.Diff(view(t, peer.Run(t, args...)), view(t, plumb.Run(t, args...))); d != "" {
					t.Errorf("%v (-terraform +plumb):\n%s", args, d)
				}
			}
			peer.Run(t, "init", "-plugin-dir", mirror)
			plumb.Run(t, "init", "-plugin-dir", mirror)
			for _, step := range [][]string{{"-var=step=1"}, {"-var=step=2"}, {"-var=step=2", "-destroy"}} {
				var ignored []string
				if len(step) > 1 {
					ignored = []string{"checks"} // Terraform leaves them unknown in a destroy
				}
				var texts, documents [2][]string
				for i, tool := range []testenv.Tool{plumb, peer} {
					tool.Run(t, append([]string{"plan", "-out=saved"}, step...)...)
					texts[i] = changes(t, tool.Run(t, "show", "-no-color", "saved"))
					documents[i] = documentWithout(t, tool.Run(t, "show", "-json", "saved"), ignored...)
				}
				if d := cmp.Diff(texts[1], texts[0]) + cmp.Diff(documents[1], documents[0]); d != "" {
					t.Errorf("plan %v (-terraform +plumb):\n%s", step, d)
				}
				if len(step) == 1 {
					peer.Run(t, "apply", "saved")
					same(lines, "show", "-no-color")
					same(document, "show", "-json")
					same(document, "output", "-json")
					if name == "values" {
						same(lines, "output", "-no-color")
					}
				}
			}
		})
	}
}

// ownWords matches the comments that each tool words for itself.
var ownWords = regexp.MustCompile(`^ *# (\(root cause: |Warning: this|display in UI|after applying|At least one|so its contents|This block holds)`)

func lines(_ *testing.T, text string) []string {
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(text), "\n"), ownWords.MatchString)
}

func changes(t *testing.T, text string) []string {
	_, after, ok := strings.Cut(text, "will perform the following actions:")
	if !ok {
		t.Fatalf("no actions in:\n%s", text)
	}
	after, _, _ = strings.Cut(after, "Destructive changes:") // Terraform has no such summary
	// Terraform never marks an attribute of dynamic type.
	return lines(t, strings.Replace(after, "triggers_replace = 1 -> 2 # forces replacement", "triggers_replace = 1 -> 2", 1))
}

func document(t *testing.T, text string) []string { return documentWithout(t, text) }

func documentWithout(t *testing.T, text string, ignored ...string) []string {
	var doc map[string]any
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	delete(doc, "timestamp")
	// Terraform's prior state has the planned outputs; Plumb's has the stored ones.
	if prior, ok := doc["prior_state"].(map[string]any); ok {
		values := prior["values"].(map[string]any)
		if doc["prior_state"] = values["root_module"]; len(values["root_module"].(map[string]any)) == 0 {
			delete(doc, "prior_state")
		}
	}
	for _, name := range ignored {
		delete(doc, name)
	}
	indented, err := json.MarshalIndent(doc, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(indented), "\n")
}
