//go:build unix

package e2e

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// terminal is a run of Plumb on a pseudo-terminal, and what an emulator makes of it.
type terminal struct {
	project
	cmd    *exec.Cmd
	keys   *os.File
	screen *vt.Emulator
	raw    strings.Builder
}

func (p project) onTerminal(args ...string) *terminal {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	p.t.Cleanup(cancel)
	cmd := p.Command(ctx, args...)
	cmd.Env = append([]string{"TERM=xterm"}, cmd.Env...)
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	p.check(err)
	p.t.Cleanup(func() { _ = keys.Close() })
	return &terminal{project: p, cmd: cmd, keys: keys, screen: vt.NewEmulator(80, 24)}
}

// text is the scrollback and the screen.
func (r *terminal) text() string {
	var b strings.Builder
	for _, line := range r.screen.Scrollback().Lines() {
		b.WriteString(line.String() + "\n")
	}
	return regexp.MustCompile(` +\n`).ReplaceAllString(b.String()+r.screen.String()+"\n", "\n")
}

func (r *terminal) read() bool {
	piece := make([]byte, 1<<16)
	n, err := r.keys.Read(piece)
	r.raw.Write(piece[:n])
	_, _ = r.screen.Write(piece[:n])
	return err == nil
}

func (r *terminal) await(pattern string) {
	r.t.Helper()
	for wanted := regexp.MustCompile("(?m)" + pattern); !wanted.MatchString(r.text()); {
		if !r.read() {
			r.t.Fatalf("the output ended before %q:\n%s", pattern, r.text())
		}
	}
}

func (r *terminal) press(keys string) {
	r.t.Helper()
	_, err := r.keys.WriteString(keys)
	r.check(err)
}

// finish checks the exit status, and that what stays matches each pattern, or
// does not if it begins with "!". Nothing of a panel may stay.
func (r *terminal) finish(code int, patterns ...string) {
	r.t.Helper()
	for r.read() {
	}
	_ = r.cmd.Wait()
	text := r.text()
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.t.Errorf("exit status %d, want %d:\n%s", got, code, text)
	}
	for _, pattern := range append(patterns, `!\d running`, `!░`) {
		if wanted, negated := strings.CutPrefix(pattern, "!"); regexp.MustCompile("(?m)"+wanted).MatchString(text) == negated {
			r.t.Errorf("want %q in:\n%s", pattern, text)
		}
	}
	if strings.Contains(r.raw.String(), "\x1b[?") {
		r.t.Errorf("a mode of the terminal was set or asked for: %q", r.raw.String())
	}
}

const slowPanel = `^Applying \S+  █+░+  1 done, 1 running, 1 waiting\n +\S+  creating    fake_thing.slow$`

func TestLiveProgressLeavesOnlyWhatFinished(t *testing.T) {
	t.Parallel()
	p := newProject(t, chain+`
output "id" { value = fake_thing.last.id }`)
	r := p.onTerminal("apply")
	r.await("Enter a value:")
	before, err := term.GetState(int(r.keys.Fd()))
	p.check(err)
	r.press("yes\r")
	r.await(slowPanel)
	if during, err := term.GetState(int(r.keys.Fd())); err != nil || *during != *before {
		t.Errorf("the terminal's settings changed from %v to %v: %v", before, during, err)
	}

	r.screen.Resize(30, 24)
	p.check(pty.Setsize(r.keys, &pty.Winsize{Cols: 30, Rows: 24}))
	r.await(`^Applying \S+  █+░+\n1 done, 1 running, 1 waiting\n +\d+s  fake_thing.slow$`)
	r.screen.Resize(80, 24)
	p.check(pty.Setsize(r.keys, &pty.Winsize{Cols: 80, Rows: 24}))
	r.await(slowPanel)

	p.write("cloud/go", "")
	r.finish(0, `^fake_thing.first: Creation.*\nfake_thing.slow: Creation complete.*\nfake_thing.last: Creation complete`,
		`^Apply complete! Resources: 3 added`, `^id = "last-1"$`, `!Creating\.\.\.`)
}

func TestAnswerTypedDuringALivePlanIsKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, `resource "fake_thing" "a" {
  count = 3
  name  = "a${count.index}"
}`)
	p.Run(t, "apply", "-auto-approve")
	p.write("cloud/faults", "block read:a1=go\nfail delete:a2")
	r := p.onTerminal("destroy")
	r.await(`^Planning .* 2 done, 1 running, 0 waiting\n.* refreshing  fake_thing.a\[1\]$`)
	r.press("yes\r")
	r.await(`^yes\n\nPlanning`)
	p.write("cloud/go", "")
	r.finish(1, `^fake_thing.a\[1\]: Refreshing state`, `^fake_thing.a\[2\]: Destruction failed after`, `^Error: injected delete failure`)
	p.wantStored("a2-1")
}

func TestControlCDuringLiveProgress(t *testing.T) {
	t.Parallel()
	interrupted := func(t *testing.T) *terminal {
		r := newProject(t, chain).onTerminal("apply", "-auto-approve")
		r.await(slowPanel)
		r.press("\x03")
		r.await(`^Interrupt received(.+\n)+\nApplying`)
		return r
	}
	t.Run("once", func(t *testing.T) {
		t.Parallel()
		r := interrupted(t)
		r.write("cloud/go", "")
		r.finish(1, "^fake_thing.slow: Creation complete", "^Error: Interrupted$")
		r.wantStored("first-1", "slow-1")
	})
	t.Run("twice", func(t *testing.T) {
		t.Parallel()
		r := interrupted(t)
		r.press("\x03")
		r.finish(1, `fake_thing.slow: Still creating\.\.\.`, "^Error: Interrupted twice")
		r.wantStored("first-1")
	})
}

func TestPlainLinesOnATerminalThatNobodyWatches(t *testing.T) {
	t.Parallel()
	base := newProject(t, `resource "terraform_data" "a" {}`)
	for _, setting := range []string{"CI=true", "TF_IN_AUTOMATION=1", "TERM=dumb"} {
		p := base.fork(t)
		p.Tool = p.With(setting)
		p.onTerminal("apply", "-auto-approve").finish(0, `^terraform_data.a: Creating\.\.\.`)
	}
	base.onTerminal("apply", "-auto-approve", "-json").finish(0, "apply_start")
}

func TestLiveProgressWithoutColour(t *testing.T) {
	t.Parallel()
	p := newProject(t, chain)
	p.Tool = p.With("NO_COLOR=1")
	r := p.onTerminal("apply", "-auto-approve")
	r.await(slowPanel)
	p.write("cloud/go", "")
	if r.finish(0); colour.MatchString(r.raw.String()) {
		t.Errorf("there is colour in %q", r.raw.String())
	}
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*m`)

// Each command meets the same text, which has an ESC, a one-character CSI, a bell,
// a backspace and a carriage return, wherever a configuration or provider can put it.
func TestForeignTextSendsNoEscapeCodes(t *testing.T) {
	t.Parallel()
	const evil = `\u001b]0;EVIL\u0007\u009b2J\u0008\rEVIL`
	p := newProject(t, strings.ReplaceAll(`
variable "asked" { description = "@" }
variable "size" {
  default = 1
  validation {
    condition     = var.size > 0
    error_message = "@"
  }
}
resource "fake_thing" "a" {
  for_each = toset(["@"])
  name     = "@"
  size     = var.size
  value    = "one\n@"
  tags     = { "@" = jsonencode({ "@" = "@" }) }
  setting "@" { value = "@" }
  provisioner "local-exec" { command = "echo '@'" }
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.fake_notify.n]
    }
  }
}
resource "fake_disk" "d" { name = "@" }
action "fake_notify" "n" {
  config { value = "@" }
}
check "c" {
  assert {
    condition     = fake_thing.a["@"].name == "" # `+"\x1b]0;EVIL\a"+`
    error_message = "@"
  }
}
output "o" { value =   "@" } # `+"\x1b[2J"+`
output "m" { value = { "@" = ["one\n@"] } }
`, "@", evil))
	p.write("a.tftest.hcl", strings.ReplaceAll(`run "r" {
  command = plan
  assert {
    condition     = output.o == ""
    error_message = "@"
  }
}`, "@", evil))
	p.write("a.tfquery.hcl", `list "fake_disk" "all" { provider = fake }`)
	p.Tool = p.With("NO_COLOR=1", "TF_VAR_asked=x")
	own := strings.NewReplacer("\r\n", "", ansi.EraseLineRight, "", ansi.EraseScreenBelow, "", ansi.SaveCursor, "", ansi.RestoreCursor, "", ansi.Index, "")
	moves, control := regexp.MustCompile(`\x1b\[\d*[AE]|\r\r\n`), regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f]`)
	clean := func(r *terminal) {
		t.Helper()
		for r.read() {
		}
		_ = r.cmd.Wait()
		rest := own.Replace(moves.ReplaceAllString(r.raw.String(), ""))
		if control.MatchString(rest) || !strings.Contains(rest, "EVIL") {
			t.Errorf("%q must print the text, and none of its controls: %q", r.cmd.Args[1:], r.raw.String())
		}
	}
	for _, command := range []string{
		"apply -auto-approve", "plan -var size=0", "plan -var size=2 -fold -out=saved", "plan -json", "show saved", "show -markdown saved", "show -json saved",
		"why fake_thing.a saved", "show", "show -json", "output", "output o", "output -raw o", "output -json", "state list", "state pull",
		"state rm -dry-run fake_thing.a", "fmt -diff -write=false", "test -verbose", "test -verbose -json", "graph -plan=saved",
		"query", "query -json",
	} {
		clean(p.onTerminal(strings.Fields(command)...))
	}
	for _, entry := range []string{"fake_thing.a", "type(fake_thing.a)", "file(fake_disk.d.name)"} {
		r := p.onTerminal("console")
		r.await("^>")
		r.press(entry + "\r")
		r.await("(?s)EVIL.*^>")
		r.press("\x04")
		clean(r)
	}
	clean(p.onTerminal("destroy", "-auto-approve"))
	asking := p
	asking.Env = p.Env[:len(p.Env)-1]
	r := asking.onTerminal("plan")
	r.await("Enter a value:")
	r.press("x\r")
	clean(r)
}
