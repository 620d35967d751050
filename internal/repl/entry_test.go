package repl

import (
	"strings"
	"testing"
)

func TestEntryEndsAtItsLastLine(t *testing.T) {
	for _, text := range []string{
		"", "1 +", `"(" # [`, "a)", `"unclosed (`,
		"f(\n[1,\n2],\n\n{\n})",
		"<<-EOT\n  ( \"\n  EOT is not the end\n  EOT",
		"[<<A\n${<<B\nA\nB\n}\nA\n]",
		"<<A\n${f(\n1)}\nA",
		"\"${f(\n1)}\"",
	} {
		var e entry
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if complete := e.add(line); complete != (i == len(lines)-1) {
				t.Errorf("%q: after line %d, complete is %v", text, i+1, complete)
				break
			}
		}
	}
}

func TestLastWord(t *testing.T) {
	for text, want := range map[string]string{
		"upper(var.a-b": "var.a-b", `[m["a b"].x`: `m["a b"].x`, "x ? 1 :var.é": "var.é", "1+provider::aws::": "provider::aws::", "f(": "", "[a": "a",
	} {
		if got := lastWord(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
