package addr

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// FormatPath writes a path into a value as users would, such as a.b[0]["k"].
// A set element is its own key and may be secret, so it is written as [...].
func FormatPath(path cty.Path) string {
	var b strings.Builder
	for _, step := range path {
		switch s := step.(type) {
		case cty.GetAttrStep:
			if b.Len() > 0 {
				b.WriteByte('.')
			}
			b.WriteString(s.Name)
		case cty.IndexStep:
			b.WriteString(formatIndex(s.Key))
		}
	}
	return b.String()
}

func formatIndex(v cty.Value) string {
	if !v.IsMarked() {
		if key, err := KeyOf(v); err == nil {
			return key.String()
		}
	}
	return "[...]"
}
