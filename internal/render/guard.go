package render

import (
	"bytes"
	"fmt"
	"io"
)

// Guard writes the controls U+0080 to U+009F as \u escapes. A terminal obeys
// them, and JSON leaves them as they are; in its strings the escape means the same.
func Guard(terminal io.Writer) io.Writer { return &guard{to: terminal} }

// lead is the first of the two bytes of such a control.
const lead = 0xc2

type guard struct {
	to io.Writer
	// split is set if the last write ended with lead, which is still to be written.
	split bool
}

func (g *guard) Write(p []byte) (int, error) {
	if !g.split && bytes.IndexByte(p, lead) < 0 {
		return g.to.Write(p)
	}
	out := make([]byte, 0, len(p)+8)
	for _, b := range p {
		switch {
		case g.split && 0x80 <= b && b <= 0x9f:
			out = fmt.Appendf(out, `\u%04x`, b)
		case g.split && b != lead:
			out = append(out, lead, b)
		case b != lead:
			out = append(out, b)
		}
		g.split = b == lead
	}
	if _, err := g.to.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}
