package install

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/config"
	"plumb/internal/diag"
)

// InitModules lists a tree's local modules in the manifest, without which the
// peers do not find them. Entries for remote modules, which a peer installed,
// are kept.
func (d *Dir) InitModules(tree *config.Tree) hcl.Diagnostics {
	return diag.FromErr("Cannot record the modules", d.writeManifest(tree))
}

func (d *Dir) writeManifest(tree *config.Tree) error {
	old, err := config.ReadManifest(d.data)
	if err != nil {
		return err
	}
	entries := map[string]config.ManifestEntry{}
	maps.Copy(entries, old)
	for t := range tree.All() {
		if key := t.ManifestKey(); t == tree || t.IsLocal() {
			entries[key] = config.ManifestEntry{Key: key, Source: normalSource(t.Source), Dir: t.Dir}
		}
	}
	if len(tree.Children) == 0 || maps.Equal(entries, old) {
		return nil
	}
	var manifest struct{ Modules []config.ManifestEntry }
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		manifest.Modules = append(manifest.Modules, entries[key])
	}
	text, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	return writeFile(config.ManifestPath(d.data), string(text))
}

// normalSource is the form of a local source that the peers compare with.
func normalSource(source string) string {
	if source == "" {
		return ""
	}
	clean := path.Clean(strings.ReplaceAll(source, `\`, "/"))
	if strings.HasPrefix(clean, "../") {
		return clean
	}
	return "./" + clean
}
