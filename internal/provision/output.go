package provision

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
)

const (
	maxLine   = 64 << 10 // a longer line is printed in pieces
	tailLines = 20       // how much output an error repeats
)

// output cuts what a command writes into lines, and is the one place where
// hiding is decided.
type output struct {
	hide  bool
	print func(string)

	mu      sync.Mutex
	partial []byte
	tail    []string
}

func newOutput(hide bool, print func(string)) *output {
	if hide {
		print("(output hidden, because the configuration holds sensitive or ephemeral values)")
		print = func(string) {}
	}
	return &output{hide: hide, print: print}
}

// sayf prints a line of our own.
func (o *output) sayf(format string, args ...any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.print(fmt.Sprintf(format, args...))
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for line := range bytes.Lines(p) {
		o.partial = append(o.partial, line...)
		if line[len(line)-1] == '\n' || len(o.partial) >= maxLine {
			o.endLine()
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	line := string(bytes.TrimRight(o.partial, "\r\n"))
	o.partial = o.partial[:0]
	o.tail = append(o.tail[max(0, len(o.tail)+1-tailLines):], line)
	o.print(line)
}

// finish ends one command's output, and adds the end of it to err, if any.
func (o *output) finish(err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partial) > 0 {
		o.endLine()
	}
	tail := o.tail
	o.tail = nil
	if err == nil || len(tail) == 0 {
		return err
	}
	return fmt.Errorf("%w\n\nIts output ended with:\n%s", err, strings.Join(tail, "\n"))
}

// failure is an error whose first part holds no argument and no output.
type failure struct {
	what  string
	cause error
}

func fail(what string, cause error) error { return &failure{what, cause} }

func (f *failure) Unwrap() error { return f.cause }

func (f *failure) Error() string {
	if f.cause == nil {
		return f.what
	}
	return f.what + ": " + f.cause.Error()
}

// censor keeps, when hiding, only the part of err that is known to be harmless.
func (o *output) censor(err error) error {
	if err == nil || !o.hide {
		return err
	}
	what := "the provisioner failed"
	if f, ok := errors.AsType[*failure](err); ok {
		what = f.what
	}
	return errors.New(what + " (details are hidden, because the configuration holds sensitive or ephemeral values)")
}
