//go:build unix

package e2e

import (
	"bufio"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestConsoleOnATerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
variable "region" { default = { zone = "north", zip = 7 } }
variable "vault" {
  default   = { hunter2 = 1 }
  sensitive = true
}
resource "terraform_data" "thing" { input = "stored" }
`)
	p.Run(t, "apply", "-auto-approve")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // ends a wait for text that never comes
	defer cancel()
	cmd := p.Command(ctx, "console")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	p.check(err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	var all string
	await := func(text string) {
		t.Helper()
		for from := len(all); !strings.HasSuffix(all[from:], text); {
			b, err := screen.ReadByte()
			if err != nil {
				t.Fatalf("no %q after %q: %v", text, all, err)
			}
			all += string([]byte{b})
		}
	}
	await("> ")
	// Each step is keys, and then the texts that must follow, up to the next prompt.
	for _, step := range [][]string{
		{"upp\tvar\tre\t.zo\t)\r", `"NORTH"`, "> "},
		{"\x1b[A\r", `"NORTH"`, "> "},
		{"terraform_d\tt\t.ou\t\r", `"stored"`, "> "},
		{"var.region.z\t", "var.region.zip  var.region.zone", "> "},
		{"i\t\r", "7\r\n", "> "},
		{"var.vault.\t\t\r", "Invalid attribute name", "> "},
		{"sum([40,\r", "\n. "},
		{"2])\r", "42\r\n", "> "},
		{"[dropped,\r", "\n. "},
		{"also\x03", "\n> "},
		{"\"\\u001b[2J\"\r", `"\x1b[2J"`, "> "},
	} {
		_, err := terminal.WriteString(step[0])
		p.check(err)
		for _, text := range step[1:] {
			await(text)
		}
	}
	if strings.Contains(all, "hunter2") {
		t.Errorf("completion showed a key of a sensitive value: %q", all)
	}
	_, err = terminal.WriteString("exit\r")
	p.check(err)
	await("exit\r\n")
	p.check(cmd.Wait()) // an error in an expression is no failure of the session
}
