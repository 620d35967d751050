package render_test

import (
	"io"
	"strings"
	"testing"

	"plumb/internal/render"
)

func TestGuardEscapesControlsWhereverAWriteEnds(t *testing.T) {
	const text, want = "\x1b[1m£\u009b2J─\u0085é", "\x1b[1m£" + `\u009b2J─\u0085é`
	for cut := range len(text) {
		var out strings.Builder
		w := render.Guard(&out)
		for _, piece := range []string{text[:cut], text[cut:]} {
			if n, err := io.WriteString(w, piece); n != len(piece) || err != nil {
				t.Fatalf("wrote %d of %q: %v", n, piece, err)
			}
		}
		if out.String() != want {
			t.Errorf("cut at %d: got %q, want %q", cut, out.String(), want)
		}
	}
}
