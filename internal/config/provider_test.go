package config_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"plumb/internal/addr"
)

func TestResolveProvider(t *testing.T) {
	const (
		west     = `provider "t" { alias = "west" ; a = 1 }`
		many     = `provider "t" { alias = "many" ; for_each = {} }`
		useAlias = `resource "t" "a" { provider = t.x }`
	)
	passes := func(entry string) string { return `module "m" { source = "./m" ; providers = { ` + entry + ` } }` }
	tests := []struct{ name, files, want, fault string }{
		{"implied", callsChild + child + plain, `provider["t"] implied`, ""},
		{"inherited", `provider "t" {} ; ` + callsChild + child + plain, `provider["t"]`, ""},
		{"inherited under another name", requires(`u = { source = "hashicorp/t" }`) + `provider "u" {} ; ` + callsChild + child + plain, `provider["t"]`, ""},
		{"inherited beside a providers map", `provider "t" {} ; ` + passes(`u = u`) + child + plain, `provider["t"]`, ""},
		{"passed as default", west + passes(`t = t.west`) + child + plain, `provider["t"].west`, ""},
		{"passed to a proxy", west + passes(`t.x = t.west`) + child + `provider "t" { alias = "x" }` + useAlias, `provider["t"].west`, ""},
		{"proxy that is passed nothing", `provider "t" {} ; ` + callsChild + child + `provider "t" {} ; ` + plain, `module.m.provider["t"]`, ""},
		{"key in the call", many + passes(`t = t.many["k"]`) + child + plain, `provider["t"].many keyed by module.m`, ""},
		{"key in the resource", callsChild + child + many + `resource "t" "a" { provider = t.many[each.key] }`, `module.m.provider["t"].many keyed`, ""},
		{"alias is not inherited", `provider "t" { alias = "x" }` + callsChild + child + useAlias, "", "not inherited"},
		{"key missing", callsChild + child + many + `resource "t" "a" { provider = t.many }`, "", "instance not chosen"},
		{"key for a passed instance", many + passes(`t.x = t.many["k"]`) + child + `resource "t" "a" { provider = t.x["k"] }`, "", "has no instances"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m := mustLoad(t, tt.files).Children["m"]
			b, diags := m.ResolveProvider(m.Module.Resources[resourceA].Provider)
			expect(t, diags, tt.fault)
			got := strings.ReplaceAll(b.Config.String(), "registry.terraform.io/hashicorp/", "")
			if b.Block == nil {
				got += " implied"
			}
			if b.Key != nil {
				got += " keyed"
			}
			if b.KeyCall != nil {
				got += " by " + string(b.KeyCall.Path)
			}
			if tt.fault == "" && got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestProviderRequirements(t *testing.T) {
	tree := mustLoad(t, requires(`t = { source = "registry.opentofu.org/acme/t" ; version = ">= 1" }`)+callsChild+
		`import { to = imported_thing.a ; id = "x" } provider "old" { version = "2.0" } resource "terraform_data" "a" {}`+
		child+requires(`other = { source = "acme/t" ; version = "< 3" }`)+`data "implied_thing" "a" {}`)
	got := map[string]string{}
	for provider, need := range tree.ProviderRequirements() {
		got[provider.Short()] = fmt.Sprint(need.Constraints, need.Host)
	}
	want := map[string]string{
		"acme/t": "[< 3 >= 1]" + addr.OpenTofuHost, "hashicorp/old": "[2.0]",
		"hashicorp/imported": "[]", "hashicorp/implied": "[]", addr.Builtin.String(): "[]",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
