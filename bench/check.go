package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"plumb/internal/testenv"
)

// check compares something that a peer's last run left with what Plumb's did.
type check struct {
	read func(context.Context, *runner) (string, error)
	same func(theirs, ours string) error
}

var (
	sameState  = check{asked("show", "-json"), testenv.SameState}
	sameOutput = check{printed, sameText}
	sameFiles  = check{configuration, sameText}
	// noOtherCalls shows that Plumb needs no permission that the plugin does not.
	noOtherCalls = check{operations, func(theirs, ours string) error {
		for operation := range strings.FieldsSeq(ours) {
			if !slices.Contains(strings.Fields(theirs), operation) {
				return fmt.Errorf("only plumb calls %s", operation)
			}
		}
		return nil
	}}
)

// sameMatches is for output that each tool words in its own way.
func sameMatches(pattern string) check {
	return check{func(_ context.Context, r *runner) (string, error) {
		matches := regexp.MustCompile(pattern).FindAllString(r.last.printed, -1)
		slices.Sort(matches)
		return strings.Join(slices.Compact(matches), "\n"), nil
	}, sameText}
}

func printed(_ context.Context, r *runner) (string, error) { return r.last.printed, nil }

func asked(args ...string) func(context.Context, *runner) (string, error) {
	return func(ctx context.Context, r *runner) (string, error) { return r.output(ctx, args...) }
}

func operations(_ context.Context, r *runner) (string, error) {
	return strings.Join(slices.Sorted(maps.Keys(r.last.calls)), " "), nil
}

func configuration(_ context.Context, r *runner) (string, error) {
	paths, err := filepath.Glob(filepath.Join(r.Dir, "*.tf"))
	var all strings.Builder
	for _, path := range paths {
		text, errRead := os.ReadFile(path)
		all.Write(text)
		err = errors.Join(err, errRead)
	}
	return all.String(), err
}

func sameText(theirs, ours string) error {
	if theirs == "" {
		return errors.New("there is nothing to compare")
	}
	at := 0
	for at < min(len(theirs), len(ours)) && theirs[at] == ours[at] {
		at++
	}
	if theirs != ours {
		return fmt.Errorf("from byte %d plumb has %.60q, and the peer %.60q", at, ours[at:], theirs[at:])
	}
	return nil
}
