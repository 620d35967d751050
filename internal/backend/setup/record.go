package setup

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/syntax"
)

// Record is the backend with which init, Plumb's or a peer's, set a directory up.
type Record struct {
	// Settings include what -backend-config gave.
	Settings Settings
	hash     uint64
}

// recordFile is named like a state, and is none.
type recordFile struct {
	Version          int              `json:"version"`
	TerraformVersion string           `json:"terraform_version"`
	Backend          *recordedBackend `json:"backend,omitempty"`
	StateStore       *recordedBackend `json:"state_store,omitempty"`
}

type recordedBackend struct {
	Type   string                  `json:"type"`
	Config ctyjson.SimpleJSONValue `json:"config"`
	Hash   uint64                  `json:"hash"`
}

const recordVersion = 3

func recordPath(dataDir string) string { return filepath.Join(dataDir, "terraform.tfstate") }

// ReadRecord returns nil if no backend is recorded.
func ReadRecord(dataDir string) (*Record, hcl.Diagnostics) {
	const (
		unreadable = "Cannot tell where the state is kept"
		forget     = `"plumb init -reconfigure" forgets that backend, and leaves the state in it.`
	)
	path := recordPath(dataDir)
	text, err := syntax.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return nil, nil
	}
	var file recordFile
	if err != nil || json.Unmarshal(text, &file) != nil || file.Version != recordVersion {
		return nil, diag.Error(nil, unreadable, "%s, in which init records the backend, cannot be read. %s", path, forget)
	}
	if file.StateStore != nil {
		return nil, diag.Error(nil, unsupported, "%s records the state store %q, and Plumb has no state stores. %s", path, file.StateStore.Type, forget)
	}
	if file.Backend == nil || file.Backend.Type == "" {
		return nil, nil
	}
	if _, err := named(file.Backend.Type); err != nil {
		return nil, diag.Error(nil, unsupported, "%s records where the state is, but %s. "+
			"\"terraform init -migrate-state\", or OpenTofu's equivalent, moves the state. %s", path, err, forget)
	}
	settings, err := FromObject(file.Backend.Type, file.Backend.Config.Value)
	if err != nil {
		return nil, diag.Error(nil, unreadable, "%s records settings that Plumb cannot use. %s %s", path, sentence(err), forget)
	}
	return &Record{settings, file.Backend.Hash}, nil
}

// WriteRecord records settings as those of the declared block, or no backend if
// that is nil. Where a block is partial, only the given peer accepts the record
// without an init of its own.
func WriteRecord(dataDir string, declared *Settings, settings Settings, peer Peer) error {
	path := recordPath(dataDir)
	// A file is replaced with its mode, and the peers let anyone read theirs.
	switch err := os.Chmod(path, 0o600); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case declared == nil && err == nil:
		return os.Remove(path)
	case declared == nil:
		return nil
	}
	// Each peer refuses the name of an argument that it lacks, even with a null.
	given := without(settings.object(), "", func(_ string, v cty.Value) bool { return v.IsNull() })
	text, err := json.MarshalIndent(recordFile{
		Version: recordVersion, TerraformVersion: config.LanguageVersion,
		Backend: &recordedBackend{settings.Kind(), ctyjson.SimpleJSONValue{Value: given}, declared.hashFor(peer)},
	}, "", "  ")
	if err == nil {
		err = os.MkdirAll(dataDir, 0o755)
	}
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, append(text, '\n'), 0o600)
}

// InUse is where the state has been kept. r may be nil.
func (r *Record) InUse() Settings {
	if r == nil {
		return Default()
	}
	return r.Settings
}

// IsFor reports whether r was made for this very block, or there is neither.
// As in the peers, a block that spells out all the recorded settings needs no
// matching hash.
func (r *Record) IsFor(declared *Settings) bool {
	switch {
	case declared == nil:
		return r.InUse().Equal(Default())
	case r == nil || r.Settings.Kind() != declared.Kind():
		return false
	}
	return declared.hasHash(r.hash) || declared.Equal(r.Settings)
}

const changed = "Backend configuration changed"

// Check stops a command that would otherwise take the wrong state, or an empty
// one, and create everything anew. at is the block's place, if there is one.
func (r *Record) Check(declared *Settings, at *hcl.Range) hcl.Diagnostics {
	switch {
	case r.IsFor(declared):
		return nil
	case r == nil:
		return diag.Error(at, "Backend initialization required", `This directory has not been set up for the %q backend. Run "plumb init".`, declared.Kind())
	case declared != nil && declared.Kind() == r.Settings.Kind():
		return diag.Error(at, changed, "This block is not the one that init recorded. Run \"plumb init\", with any -backend-config options that it had before.")
	}
	return r.Refusal(declared, at)
}

// Refusal asks for a choice between the recorded backend and the declared one.
func (r *Record) Refusal(declared *Settings, at *hcl.Range) hcl.Diagnostics {
	now := "has no backend block"
	switch {
	case declared == nil:
	case declared.Kind() == r.Settings.Kind():
		now = "gives it other settings"
	default:
		now = `names "` + declared.Kind() + `"`
	}
	return diag.Error(at, changed, "This directory uses the %q backend, and the configuration now %s. "+
		"\"plumb init -migrate-state\" copies the state to the new place; \"plumb init -reconfigure\" uses that as it is.", r.Settings.Kind(), now)
}
