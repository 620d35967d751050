package testprovider

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

var faultKinds = []string{"fail", "partial", "warn", "crash", "delay", "block", "wait", "lie", "waver", "unknown", "vanish"}

// faults holds the argument of each kind of fault that applies to one call.
type faults map[string]string

func (f faults) has(kind string) bool {
	_, ok := f[kind]
	return ok
}

// faultsFor gathers a call's faults from the environment, the cloud and the
// object's own attribute.
func (c Cloud) faultsFor(call Call, inject string) (faults, error) {
	file, err := os.ReadFile(c.path("faults"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules := splitRules(string(file) + "," + inject)
	for _, kind := range faultKinds {
		for _, rule := range splitRules(os.Getenv("FAKE_" + strings.ToUpper(kind))) {
			rules = append(rules, kind+" "+rule)
		}
	}
	found := faults{}
	for _, rule := range rules {
		kind, target, _ := strings.Cut(strings.TrimSpace(rule), " ")
		if kind != "" && !slices.Contains(faultKinds, kind) {
			return nil, fmt.Errorf("no such kind of fault: %q", kind)
		}
		target, argument, _ := strings.Cut(strings.TrimSpace(target), "=")
		operation, glob, named := strings.Cut(target, ":")
		if matches, _ := path.Match(glob, call.Name); operation == call.Operation && (matches || !named) {
			found[kind] = argument
		}
	}
	return found, nil
}

func splitRules(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' })
}

// before injects the faults that come before a call's work. Stop cancels ctx.
func (f faults) before(ctx context.Context, c Cloud, operation string) error {
	if f.has("delay") {
		d, err := time.ParseDuration(f["delay"])
		if err != nil {
			return err
		}
		time.Sleep(d)
	}
	if f.has("block") {
		await(context.WithoutCancel(ctx), c.path(f["block"]))
	}
	if f.has("wait") && !await(ctx, c.path(f["wait"])) {
		return fmt.Errorf("%s was stopped", operation)
	}
	if f.has("crash") {
		panic("injected " + operation + " crash")
	}
	if f.has("fail") {
		return injected(operation)
	}
	return nil
}

func injected(operation string) error { return fmt.Errorf("injected %s failure", operation) }

// await reports whether a file appeared before ctx ended.
func await(ctx context.Context, file string) bool {
	for ctx.Err() == nil {
		if _, err := os.Stat(file); err == nil {
			return true
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}
