package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/install/fetch"
)

// module is a remote module on its way in. After an error, the fields of the
// later steps stay empty.
type module struct {
	name, address, constraint string
	call                      *config.Tree // nil for -from-module

	listed            *tfaddr.Module // if a registry has it
	recorded, version string         // for the manifest
	source            fetch.Source
	pkg               *modulePackage
	subdir            string
	err               error
}

func (m *module) String() string { return m.name }

func (m *module) failure(at *hcl.Range) hcl.Diagnostics {
	from := ""
	if m.recorded != "" { // Credentials cannot be told apart in an address that is not valid.
		from = " from " + strings.TrimSpace(diag.HideCredentials(m.recorded)+" "+m.version)
	}
	return diag.Error(at, "Cannot fetch the module", "Cannot fetch %s%s: %s.", m.name, from, m.err)
}

// modulePackage is fetched once in a run, however many calls at whatever depth need it.
type modulePackage struct {
	label  string
	source fetch.Source // as it was asked for, and then as that turned out
	dir    string
	err    error
}

func (p *modulePackage) String() string { return p.label }

// history is where the package's .git is set aside, as it may be large.
func (p *modulePackage) history() string { return p.dir + ".git" }

// fetchModules brings the modules' packages into the stage.
func (in *Installer) fetchModules(ctx context.Context, modules []*module) {
	for _, m := range modules {
		if listed, err := tfaddr.ParseModuleSource(m.address); err == nil {
			if address, _, _ := strings.Cut(m.address, "//"); strings.Count(address, "/") == 2 {
				listed.Package.Host = svchost.Hostname(in.defaultHost(ctx))
			}
			m.listed = &listed
		}
	}
	var fresh []*modulePackage
	for i, err := range inParallel(ctx, in, modules, in.resolve) {
		m := modules[i]
		if m.err = err; err != nil {
			continue
		}
		if m.pkg = in.packages[m.source.Package]; m.pkg == nil {
			m.pkg = &modulePackage{label: m.source.Package.String(), source: fetch.Source{Package: m.source.Package}}
			if m.listed != nil {
				m.pkg.label = m.listed.Package.String() + " " + m.version
			}
			in.packages[m.source.Package], fresh = m.pkg, append(fresh, m.pkg)
		}
	}
	for i, err := range inParallel(ctx, in, fresh, in.download) {
		fresh[i].err = err
	}
	for _, m := range modules {
		if m.err == nil {
			m.subdir, m.err = m.pkg.find(m.source.Subdir)
		}
	}
}

// resolve finds the source that a module's address stands for.
func (in *Installer) resolve(ctx context.Context, _ *job, m *module) (err error) {
	if m.listed == nil {
		if m.source, err = fetch.Parse(m.address); err == nil {
			m.recorded = m.source.String()
		}
		return err
	}
	m.recorded = m.listed.String()
	texts, err := in.registry.ModuleVersions(ctx, m.listed.Package)
	if err != nil {
		return err
	}
	chosen, err := newestModule(texts, m.constraint)
	if err != nil {
		return err
	}
	m.version = chosen.String()
	address, err := in.registry.ModuleSource(ctx, m.listed.Package, chosen.Original())
	if err != nil {
		return err
	}
	if m.source, err = fetch.Parse(address); err != nil {
		return fmt.Errorf("the registry names an unusable source: %w", err)
	}
	m.source, err = m.source.In(m.listed.Subdir)
	return err
}

// newestModule chooses a prerelease only if the constraint is exactly that.
func newestModule(texts []string, constraint string) (*version.Version, error) {
	allowed, err := version.NewConstraint(cmp.Or(constraint, ">= 0"))
	if err != nil {
		return nil, err
	}
	exact, _ := version.NewVersion(strings.Trim(constraint, "= "))
	var all []*version.Version
	for _, text := range texts {
		if v, err := version.NewVersion(text); err == nil {
			all = append(all, v)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("the registry has no such module; a local path must start with ./ or ../")
	}
	slices.SortFunc(all, (*version.Version).Compare)
	seen := make([]string, len(all))
	for i, v := range slices.Backward(all) {
		if v.Equal(exact) || v.Prerelease() == "" && allowed.Check(v) {
			return v, nil
		}
		seen[i] = v.String()
	}
	return nil, fmt.Errorf("no release meets %q; the registry has %s", allowed, listVersions(seen))
}

func (in *Installer) download(ctx context.Context, j *job, p *modulePackage) (err error) {
	j.say("- Downloading %s", p)
	if p.source, err = fetch.Follow(ctx, in.web, p.source); err != nil {
		return err
	}
	if p.dir, err = in.stage.slot(); err != nil {
		return err
	}
	if err := fetch.Get(ctx, in.web, p.source.Package, p.dir); err != nil {
		return err
	}
	if info, err := os.Lstat(p.dir); err == nil && info.IsDir() { // A link leads to the user's own files.
		_ = os.Rename(filepath.Join(p.dir, ".git"), p.history())
	}
	return nil
}

func (p *modulePackage) find(subdir string) (string, error) {
	if p.err != nil {
		return "", p.err
	}
	s, err := p.source.In(subdir)
	if err != nil {
		return "", err
	}
	return fetch.Subdir(p.dir, s.Subdir)
}

// FromModule copies a module's files into dir, and overwrites none.
func (in *Installer) FromModule(ctx context.Context, address, dir string) hcl.Diagnostics {
	m := &module{name: "the module", address: address}
	if config.IsLocalSource(address) {
		m.address = absolute(address)
	}
	if in.fetchModules(ctx, []*module{m}); m.err == nil {
		m.err = copyInto(dir, filepath.Join(m.pkg.dir, m.subdir))
	}
	if m.err != nil {
		return interrupted(ctx, m.failure(nil))
	}
	return nil
}

func copyInto(dir, from string) error {
	from, errFrom := realPath(from)
	dir, errDir := realPath(dir)
	entries, err := os.ReadDir(from)
	if err := cmp.Or(errFrom, errDir, err); err != nil {
		return err
	}
	if way, err := filepath.Rel(from, dir); err == nil && filepath.IsLocal(way) {
		return errors.New("the working directory is inside it")
	}
	// The copy is made aside, so that a failure leaves none of it.
	aside := &stage{parent: dir}
	defer aside.discard()
	slot, err := aside.slot()
	if err != nil {
		return err
	}
	for _, e := range entries {
		if name := e.Name(); name != ".git" && name != ".terraform" {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return fmt.Errorf("it would overwrite %s; use an empty directory", name)
			}
			aside.place(filepath.Join(slot, name), filepath.Join(dir, name))
		}
	}
	if err := os.CopyFS(slot, os.DirFS(from)); err != nil {
		return err
	}
	return aside.commit()
}
