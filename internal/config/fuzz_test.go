package config_test

import (
	"testing"

	"plumb/internal/addr"
	"plumb/internal/config"
)

// FuzzLoad wants no panic, and a place for every diagnostic, from a file that
// is read as a module, as its child and as its override, in either syntax.
func FuzzLoad(f *testing.F) {
	f.Add(`variable "v" { type = object({ a = optional(string, "x") }) }`)
	f.Add("resource \"t\" \"a\" {\nprovider = t.a[0]\ndepends_on = [\"t.b\"]\nlifecycle { ignore_changes = [a[0]] }\n}")
	f.Add("module \"m\" {\nsource = \"./m\"\nproviders = { t.a = t }\n}\nimport {\nto = t.a[each.key]\nid = 1\n}")
	f.Add("terraform {\nrequired_providers { t = { source = \"a/t\", configuration_aliases = [t.a] } }\n}")
	f.Add(`{"moved": {"from": "t.a", "to": "t.b[0]"}, "resource": {"t": {"a": {"provider": "t.a", "provisioner": {"p": {"when": "destroy"}}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		src := []byte(text)
		for _, ext := range []string{".tf", ".tf.json"} {
			tree, diags := config.LoaderFromSnapshot(&config.Snapshot{
				Dirs:  map[string]map[string][]byte{".": {"main" + ext: src}, "m": {"main" + ext: src, "override" + ext: src}},
				Calls: map[addr.Module]config.Origin{"module.m": {Dir: "m"}},
			}).Load(".", nil)
			tree.ProviderRequirements()
			for _, d := range diags {
				if d.Subject == nil {
					t.Errorf("no place for %s", d)
				}
			}
		}
	})
}
