package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// OpenTofu is first because it is the faster at applying, which lets Terraform be stopped sooner.
var peers = []string{testenv.Tofu, testenv.Terraform}

// bench is one run's options, and the folder that holds its programs and trials.
type bench struct {
	options
	scratch string
	mirrors []string
}

// install readies the programs, and describes them and the machine.
func (b *bench) install(ctx context.Context) (setting string, err error) {
	if b.plumb == "" {
		if b.plumb, err = testenv.Build(testenv.PlumbPackage, filepath.Join(b.scratch, "built")); err != nil {
			return "", err
		}
	}
	// Linux maps a file that the linker has just written in larger pieces than a
	// copy, and counts more of it as resident. Users run a copy.
	built := b.plumb
	b.plumb = filepath.Join(b.scratch, "plumb"+filepath.Ext(built))
	if err := errors.Join(copyFile(b.plumb, built), os.Chmod(b.plumb, 0o755)); err != nil {
		return "", err
	}
	needsFake := func(r row) bool { return slices.ContainsFunc(r.trials, func(t trial) bool { return t.Fake }) }
	if slices.ContainsFunc(b.rows, needsFake) {
		b.mirrors = []string{filepath.Join(b.scratch, "mirror")}
		if err := testprovider.Install(b.mirrors[0]); err != nil {
			return "", err
		}
	}
	versions, err := b.versions(ctx)
	return fmt.Sprintf("%s, on %s/%s with %d cores%s", strings.Join(versions, ", "), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processor()), err
}

// versions also shows that each tool runs, before any time is spent.
func (b *bench) versions(ctx context.Context) (versions []string, _ error) {
	env, err := testenv.Environ(b.scratch)
	if err != nil {
		return nil, err
	}
	for _, program := range append([]string{b.plumb}, peers...) {
		out, err := testenv.Tool{Program: program, Dir: b.scratch, Env: env}.Output(ctx, "version")
		if errors.Is(err, exec.ErrNotFound) {
			return nil, fmt.Errorf(`%s is not on PATH; eval "$(scripts/peers.sh)" installs the peers`, program)
		} else if err != nil {
			return nil, err
		}
		first, _, _ := strings.Cut(out, "\n")
		versions = append(versions, first)
	}
	return versions, nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // Other systems go without.
	for line := range strings.Lines(string(info)) {
		if name, model, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == "model name" {
			return " (" + strings.TrimSpace(model) + ")"
		}
	}
	return ""
}
