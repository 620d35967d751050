package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A row of a table under "## Rules" starts with a check's name.
func TestDocsListEveryCheck(t *testing.T) {
	page, err := os.ReadFile("../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	_, tables, _ := strings.Cut(string(page), "\n## Rules\n")
	tables, _, _ = strings.Cut(tables, "\n## ")
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` +\\|").FindAllStringSubmatch(tables, -1) {
		listed = append(listed, row[1])
	}
	wired := reviewer().Names()
	for _, name := range wired {
		if !slices.Contains(listed, name) {
			t.Errorf("docs/checks.md has no row for %s under Rules", name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(wired, name) {
			t.Errorf("docs/checks.md lists %s, which is not wired in", name)
		}
	}
}
