package testenv

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const (
	idA, idB = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
	idC, idD = "33333333-3333-3333-3333-333333333333", "44444444-4444-4444-4444-444444444444"
)

func TestSameState(t *testing.T) {
	state := func(host, a, b, refs string) string {
		return fmt.Sprintf(`{"format_version": "1.0", "values": {"root_module": {
			"resources": [{"address": "x_y.a", "mode": "managed", "provider_name": "%s/n/x", "values": {"id": %q}}],
			"child_modules": [{"resources": [{"address": "module.m.x_y.b", "mode": "managed", "values": {"id": %q, "refs": %s}}]}]
		}}}`, host, a, b, refs)
	}
	const terraform, tofu = "registry.terraform.io", "registry.opentofu.org"
	want := state(terraform, idA, idB, `["of `+idA+`", "`+idB+`", 1]`)
	for _, c := range []struct {
		name, got string
		same      bool
	}{
		{"other ids and host", state(tofu, idC, idD, `["of `+idC+`", "`+idD+`", 1]`), true},
		{"a set in another order", state(terraform, idC, idD, `["`+idD+`", "of `+idC+`", 1]`), true},
		{"a reference to another object", state(terraform, idC, idD, `["of `+idD+`", "`+idD+`", 1]`), false},
		{"another value", state(terraform, idA, idB, `["of `+idA+`", "`+idB+`", 1.0000000000000000001]`), false},
		{"no objects", `{"format_version": "1.0"}`, false},
	} {
		if err := SameState(want, c.got); (err == nil) != c.same {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
	if SameState(`{"version": 4}`, `{"version": 4}`) == nil {
		t.Error("state files were compared as if they were empty")
	}
}

func TestWhatOnlyLooksDifferent(t *testing.T) {
	state := func(host, fields string) string {
		return `{"format_version":"1.0","values":{"root_module":{"resources":[{"provider_name":"` + host + `/n/x",` + fields + `}]}}}`
	}
	const terraform, identity = "registry.terraform.io", `"identity":{"name":"a"},`
	const ordered, shuffled = `"container_definitions":"{\"a\":1,\"b\":2}"`, `"container_definitions":"{\"b\":2,\"a\":1}"`
	want := state(terraform, identity+ordered)
	if err := SameState(want, state("registry.opentofu.org", shuffled)); err != nil {
		t.Error(err)
	}
	if SameState(want, state(terraform, ordered)) == nil {
		t.Error("a lost identity went unnoticed")
	}
}

func TestSamePlanOfSeparateRuns(t *testing.T) {
	t.Parallel()
	plan := func(program, input string) string {
		tool := NewTool(t, program, Dir(t, map[string]string{"main.tf": `
variable "input" { default = "old" }
resource "terraform_data" "a" {}
resource "terraform_data" "b" { input = [terraform_data.a.id, var.input] }
output "a" { value = terraform_data.a.id }
`}))
		tool.Run(t, "apply", "-auto-approve")
		tool.Run(t, "plan", "-out=plan", "-var=input="+input)
		return tool.Run(t, "show", "-json", "plan")
	}
	want := plan(Terraform, "new")
	if err := SamePlan(want, plan(Terraform, "new")); err != nil {
		t.Error(err)
	}
	if err := SamePlan(want, plan(Terraform, "other")); err == nil || !strings.Contains(err.Error(), "terraform_data.b") {
		t.Errorf("plans with different inputs: got %v", err)
	}
}

func TestEnvHidesTheUsersSettings(t *testing.T) {
	t.Setenv("TF_VAR_x", "stray")
	t.Setenv("AWS_PROFILE", "stray")
	if env := strings.Join(Env(t), "\n"); strings.Contains(env, "stray") {
		t.Errorf("got\n%s", env)
	}
}

func TestMotoAnswers(t *testing.T) {
	t.Parallel()
	reply, err := http.Get(Moto(t) + "/moto-api/data.json")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		t.Errorf("got %s", reply.Status)
	}
}
