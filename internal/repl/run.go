package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"plumb/internal/syntax"
)

// await gives up on a read when ctx ends.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// Piped evaluates all of in. As in the peers it prints only the last value, and
// nothing after an error or "exit". ok is false after an error in an expression.
func (s *Session) Piped(ctx context.Context, in io.Reader, out io.Writer) (ok bool, err error) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, syntax.MaxBytes)
	var last string
	for first := true; ; first = false {
		text, err := await(ctx, func() (string, error) { return readEntry(lines) })
		if first {
			text = strings.TrimPrefix(text, "\ufeff")
		}
		switch {
		case err != nil || isExit(text):
			return true, err
		case text == "":
			fmt.Fprintln(out, last)
			return true, nil
		}
		if last, ok = s.answer(text); !ok {
			return false, nil
		}
	}
}

// readEntry is empty at the end of the input.
func readEntry(lines *bufio.Scanner) (string, error) {
	var e entry
	for complete := false; !complete && lines.Scan(); {
		complete = e.add(lines.Text())
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return "", fmt.Errorf("a line is longer than the limit of %d MiB", syntax.MaxBytes>>20)
	}
	return e.take(), lines.Err()
}

// Interactive talks to a terminal until the user leaves. Typed text may be
// secret, so the history is kept in memory alone.
func (s *Session) Interactive(ctx context.Context, in *os.File, out io.Writer) error {
	keys := &keyboard{in: bufio.NewReader(in)}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, out}, "")
	editor.AutoCompleteCallback = newCompleter(s.Scope, editor).press
	var e entry
	for {
		if editor.SetPrompt("> "); len(e.text) > 0 {
			editor.SetPrompt(". ")
		}
		line, err := edit(ctx, editor, int(in.Fd()))
		switch {
		case errors.Is(err, io.EOF):
			fmt.Fprintln(out)
			return nil
		case err != nil:
			return err
		case keys.cancelled:
			keys.cancelled, e = false, entry{}
		case e.add(line):
			text := e.take()
			if isExit(text) {
				return nil
			}
			if answer, ok := s.answer(text); ok && answer != "" {
				fmt.Fprintln(out, answer)
			}
		}
	}
}

// edit keeps the terminal raw only while a line is typed, so that Ctrl-C interrupts an evaluation.
func edit(ctx context.Context, editor *term.Terminal, fd int) (string, error) {
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, before) //nolint:errcheck // nothing more could be done
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // a failure to write shows at the prompt
	}
	return await(ctx, editor.ReadLine)
}

// keyboard turns Ctrl-C, at which the editor would end, into keys that erase and
// enter the line. It gives one key at a time, so cancelled is about the line just read.
type keyboard struct {
	in        *bufio.Reader
	cancelled bool
}

func (k *keyboard) Read(p []byte) (int, error) {
	const ctrlC, endEraseEnter = 3, "\x05\x15\r"
	b, err := k.in.ReadByte()
	switch {
	case err != nil:
		return 0, err
	case b == ctrlC:
		k.cancelled = true
		return copy(p, endEraseEnter), nil
	}
	return copy(p, []byte{b}), nil
}
