package diag_test

import (
	"slices"
	"testing"

	"plumb/internal/diag"
)

func TestSuggestOffersOnlyNearNames(t *testing.T) {
	known := slices.Values([]string{"-exclude-file", "-parallelism", "-var"})
	for given, want := range map[string]string{
		"-paralelism":   ` Did you mean "-parallelism"?`,
		"-vra":          ` Did you mean "-var"?`,
		"-auto-approve": "",
	} {
		if got := diag.Suggest(given, known); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}
