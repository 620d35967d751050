package tools

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"plumb/internal/testenv"
)

func TestQueryIsTerraforms(t *testing.T) {
	t.Parallel()
	var rows, streams, imports [2][]string
	for i, program := range []string{testenv.Terraform, testenv.Plumb(t)} {
		tool, cloud := withFake(t, program, fixture(t, "query"))
		check(t, cloud.Put("db-1", []byte(`{"name": "db"}`)))
		check(t, cloud.Put("web-1", []byte(`{"name": "web", "value": "blue", "size": 3}`)))
		check(t, cloud.Put("web-2", []byte(`{"name": "web", "value": "green"}`)))
		tool.Run(t, "init")
		streams[i] = comparableLines(t, tool.Run(t, "query", "-json"))
		rows[i] = sortedMatches(`(?m)^list\..*`, tool.Run(t, "query", "-generate-config-out=found.tf"))
		generated, err := os.ReadFile(filepath.Join(tool.Dir, "found.tf"))
		check(t, err)
		imports[i] = sortedMatches(`(?ms)^import \{.*?^\}`, string(generated))
	}
	equal(t, "results", 8, len(rows[0]))
	equal(t, "imports", 8, len(imports[0]))
	equal(t, "text", rows[0], rows[1])
	equal(t, "stream", streams[0], streams[1])
	equal(t, "import blocks", imports[0], imports[1])
}

func sortedMatches(pattern, text string) []string {
	return slices.Sorted(slices.Values(regexp.MustCompile(pattern).FindAllString(text, -1)))
}
