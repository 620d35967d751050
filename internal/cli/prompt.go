package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"plumb/internal/await"
	"plumb/internal/diag"
	"plumb/internal/render"
)

// prompter asks questions on the terminal, or reads their answers from a pipe.
type prompter struct {
	in    *os.File
	lines *bufio.Reader // kept between questions, since it reads ahead
	out   io.Writer
}

func newPrompter(in *os.File, out io.Writer) *prompter {
	return &prompter{in: in, lines: bufio.NewReader(in), out: out}
}

// ask waits for one line, or for ctx to end. A secret answer is not echoed.
func (p *prompter) ask(ctx context.Context, question, explanation string, secret bool) (string, error) {
	fmt.Fprintln(p.out, question)
	if explanation != "" {
		fmt.Fprintf(p.out, "  %s\n\n", strings.ReplaceAll(strings.TrimSpace(explanation), "\n", "\n  "))
	}
	read := p.readLine
	if fd := int(p.in.Fd()); secret && term.IsTerminal(fd) {
		// An interrupt abandons the read, and must not leave the echo off.
		before, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, before) //nolint:errcheck // nothing more could be done
		read = func() (string, error) {
			line, err := term.ReadPassword(fd)
			return string(line), err
		}
	}
	fmt.Fprint(p.out, "  Enter a value: ")
	defer fmt.Fprintln(p.out)
	return await.Call(ctx, read)
}

func (p *prompter) readLine() (string, error) {
	line, err := p.lines.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

// askValue reports whether anyone answered. If not, the caller says what is missing.
func (a *app) askValue(name, explanation string, secret bool) (string, bool) {
	if !a.flags.mayAsk() || a.ctx.Err() != nil {
		return "", false
	}
	text, err := a.prompter.ask(a.ctx, a.style.Paint(render.Bold, render.Clean(name)), render.CleanLines(explanation), secret)
	return text, !a.interrupted() && !errors.Is(err, io.EOF) && a.ok(diag.FromErr("Cannot read the answer", err))
}

// askApproval reports whether anyone answered before an
// interrupt. instead says how to do without the question.
func (a *app) askApproval(question, explanation, instead string) (string, bool) {
	if !a.flags.mayAsk() {
		return "", a.ok(diag.Error(nil, "Approval needed", "Input is switched off, so nobody can approve this. %s", instead))
	}
	text, err := a.prompter.ask(a.ctx, "\n"+a.style.Paint(render.Bold, question), explanation, false)
	switch {
	case a.ctx.Err() != nil:
		return "", false
	case errors.Is(err, io.EOF):
		return "", a.ok(diag.Error(nil, "Approval needed", "The input ended without an answer. %s", instead))
	}
	return strings.TrimSpace(text), a.ok(diag.FromErr("Cannot read the answer", err))
}

// confirmed is askApproval where anything but yes fails the command.
func (a *app) confirmed(question, effect, instead string) bool {
	text, answered := a.askApproval(question, effect+" if you answer 'yes'.", instead)
	if answered && text != "yes" {
		return a.ok(diag.Error(nil, "Cancelled", "The answer was not yes, so nothing was changed."))
	}
	return !a.interrupted() && answered
}
