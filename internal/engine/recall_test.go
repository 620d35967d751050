package engine_test

import (
	"testing"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/engine"
	"plumb/internal/provider"
	"plumb/internal/provider/builtin"
	"plumb/internal/state"
	"plumb/internal/testenv"
)

// HCL keeps a splat's current element by context. A template's result is never
// shared, so instances that share their inputs go through this splat side by side.
func TestInstancesOfAModuleSplatApart(t *testing.T) {
	tree, diags := config.NewLoader(config.Options{}).Load(testenv.Dir(t, map[string]string{"main.tf": `
locals { items = [for i in range(1000) : { id = i }] }
module "zone" {
  source = "./zone"
  count  = 64
  items  = local.items
}`, "zone/main.tf": `
variable "items" {}
output "checked" {
  value = true
  precondition {
    condition     = [templatestring(local.text, {}), var.items][1][*].id == var.items[*].id
    error_message = "The elements are mixed up."
  }
}
locals { text = "" }`}), nil)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	e := engine.New(engine.Options{Config: tree, Parallelism: 10, Providers: map[addr.Provider]provider.Source{addr.Builtin: builtin.Source(nil)}})
	defer e.Close()
	p, diags := e.Plan(t.Context(), state.New(), engine.PlanOptions{})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	if got := p.Checks[0].Status; got != state.CheckPass {
		t.Errorf("the precondition is %v", got)
	}
}
