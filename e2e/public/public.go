// Package public lays out widely used public modules, and their examples, for
// tests. None of them is in this repository: $PLUMB_PUBLIC_MODULES names a
// folder of Git clones, each at OWNER/NAME as on GitHub, with its tags.
package public

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/testenv"
)

// Module is a folder of a public repository at a tag.
type Module struct {
	Repo string // OWNER/NAME
	Tag  string
	Dir  string // empty for the top
}

// In is another folder of the same release.
func (m Module) In(dir string) Module {
	m.Dir = dir
	return m
}

// Name is fit for a subtest.
func (m Module) Name() string {
	return strings.ReplaceAll(path.Join(m.Repo+"@"+m.Tag, m.Dir), "/", "_")
}

// Variable names the folder of clones.
const Variable = "PLUMB_PUBLIC_MODULES"

// Lay returns a temporary copy of the folder, inside its repository, with the
// registry's modules installed as init would install them.
func (m Module) Lay(t testing.TB) string {
	t.Helper()
	Clones(t)
	dir, err := m.LayIn(t.TempDir(), addr.TerraformHost)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// LayIn is Lay under a given folder, for a tool whose default registry is host.
func (m Module) LayIn(top, host string) (string, error) {
	l := newLayout(top)
	l.host = host
	dir, err := l.release(m)
	if err == nil {
		err = l.install("", dir)
	}
	if err != nil {
		return "", err
	}
	manifest, err := json.Marshal(l.manifest)
	return dir, errors.Join(err, testenv.WriteFiles(dir, map[string]string{config.ManifestPath(".terraform"): string(manifest)}))
}

// Checkout is Lay with no module installed.
func (m Module) Checkout(t testing.TB) string {
	t.Helper()
	Clones(t)
	dir, err := newLayout(t.TempDir()).release(m)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Clones is $PLUMB_PUBLIC_MODULES. It skips the test if that is unset, even
// where no other skip is allowed.
func Clones(t testing.TB) string {
	t.Helper()
	clones := os.Getenv(Variable)
	if clones == "" {
		t.Skip(Variable + " does not name a folder of public modules; see e2e/README.md")
	}
	return clones
}

func newLayout(top string) *layout {
	return &layout{top: top, loader: config.NewLoader(config.Options{})}
}

type layout struct {
	top, host string
	loader    *config.Loader
	manifest  struct{ Modules []config.ManifestEntry }
}

// install records the registry's modules that dir calls, at any depth. The
// local ones are left to init.
func (l *layout) install(prefix, dir string) error {
	module, diags := l.loader.Module(dir)
	if diags.HasErrors() {
		return diags
	}
	for name, call := range module.Calls {
		child, err := l.locate(prefix+name, dir, call)
		if err == nil {
			err = l.install(prefix+name+".", child)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", call.Range, err)
		}
	}
	return nil
}

// locate returns the folder of a called module.
func (l *layout) locate(key, dir string, call *config.Call) (string, error) {
	source, errSource := literal(call.Source)
	constraint, errVersion := literal(call.Version)
	if err := errors.Join(errSource, errVersion); err != nil || strings.HasPrefix(source, ".") {
		return filepath.Join(dir, source), err
	}
	address, err := tfaddr.ParseModuleSource(source)
	if err != nil {
		return "", err
	}
	// The public registry requires this name of a module's repository.
	p := address.Package
	repo := p.Namespace + "/terraform-" + p.TargetSystem + "-" + p.Name
	v, err := l.newest(repo, constraint)
	if err != nil {
		return "", err
	}
	child, err := l.release(Module{Repo: repo, Tag: v.Original(), Dir: address.Subdir})
	source = strings.Replace(address.String(), addr.TerraformHost, l.host, 1)
	l.manifest.Modules = append(l.manifest.Modules, config.ManifestEntry{Key: key, Source: source, Version: v.String(), Dir: child})
	return child, err
}

func literal(expr hcl.Expression) (string, error) {
	if expr == nil {
		return "", nil
	}
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		return "", diags
	}
	return v.AsString(), nil
}

// newest is the version that the registry would choose.
func (l *layout) newest(repo, constraint string) (*version.Version, error) {
	allowed, errConstraint := version.NewConstraint(cmp.Or(constraint, ">= 0"))
	tags, errGit := l.git("-C", repo, "tag", "--list", "*.*.*")
	if err := errors.Join(errConstraint, errGit); err != nil {
		return nil, err
	}
	var found []*version.Version
	for tag := range strings.FieldsSeq(tags) {
		if v, err := version.NewVersion(tag); err == nil && allowed.Check(v) {
			found = append(found, v)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no tag of %s meets %q", repo, constraint)
	}
	return slices.MaxFunc(found, (*version.Version).Compare), nil
}

// release checks a tag out, once for each layout, and returns the module's folder.
func (l *layout) release(m Module) (string, error) {
	dir := filepath.Join(l.top, m.Repo, m.Tag)
	_, err := os.Stat(dir)
	if err != nil {
		_, err = l.git("clone", "--quiet", "--shared", "--branch", m.Tag, m.Repo, dir)
	}
	return filepath.Join(dir, m.Dir), err
}

func (l *layout) git(args ...string) (string, error) {
	env, err := testenv.Environ(l.top)
	if err != nil {
		return "", err
	}
	return testenv.Tool{Program: "git", Dir: os.Getenv(Variable), Env: env}.Output(context.Background(), args...)
}
