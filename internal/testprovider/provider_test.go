package testprovider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// everything uses every type, so that Terraform vouches for the provider.
const everything = `
terraform {
  required_providers {
    fake = { source = "hashicorp/%s" }
  }
  provider_meta "fake" { note = "n" }
}
variable "v" { default = "a" }
ephemeral "fake_lease" "l" { value = "x" }
provider "fake" { label = "main" }
action "fake_notify" "n" {
  config { value = "hello" }
}
resource "fake_thing" "web" {
  name     = "web"
  value    = provider::fake::join("-", var.v, provider::fake::echo("b"))
  anything = { a = [1] }
  rule { port = 80 }
  grant { who = var.v }
  setting "k" { value = "v" }
  options { mode = "m" }
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.fake_notify.n]
    }
  }
}
resource "fake_secret" "s" { password_wo = ephemeral.fake_lease.l.token }
resource "fake_disk" "d" { size = length(var.v) }
resource "fake_legacy" "l" {
  lower = "ABC"
  route { cidr = "c" }
}
data "fake_lookup" "web" {
  name  = "web"
  value = fake_thing.web.output
}
resource "framework_object" "o" {
  name      = "o"
  single    = { key = var.v }
  list      = [{ key = "l", weight = 2 }]
  set       = [{ key = "s" }, { key = var.v }]
  map       = { m = { key = "m", secret = "s" } }
  defaulted = { key = "d" }
}
output "o" {
  value = join(" ", [data.fake_lookup.web.result, data.fake_lookup.web.ids[0], fake_secret.s.wo_length, framework_object.o.single.ref])
}
`

func TestUnderTerraform(t *testing.T) {
	testenv.Need(t, testenv.Terraform)
	mirror := t.TempDir()
	if err := testprovider.Install(mirror); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"fake", "fake6"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testenv.Dir(t, map[string]string{"main.tf": fmt.Sprintf(everything, name)})
			tf, cloud := testenv.NewTool(t, testenv.Terraform, dir), testprovider.Cloud(filepath.Join(dir, "cloud"))
			tf.Run(t, "init", "-plugin-dir", mirror)
			if out := tf.Run(t, "apply", "-auto-approve", "-no-color"); !strings.Contains(out, `"data:web-1:a-b web-1 7 ref-a"`) {
				t.Errorf("wrong output:\n%s", out)
			}
			tf.Run(t, "plan", "-detailed-exitcode")
			wantCall(t, cloud, "end create fake_thing web id=web-1 provider=main meta=n private=planned")
			wantCall(t, cloud, "end invoke fake_notify notify provider=main")
			wantCall(t, cloud, "end close fake_lease lease provider=main")

			r := tf.With("FAKE_PARTIAL=create:d*").Try(t, "apply", "-auto-approve", "-var", "v=cc")
			if !strings.Contains(r.Stderr, "injected create failure") {
				t.Errorf("no injected failure:\n%s", r.Stderr)
			}
			wantIDs(t, cloud, "disk-2", "legacy-1", "secret-1", "web-1")
			tf.Run(t, "destroy", "-auto-approve")
			wantIDs(t, cloud)
		})
	}
}

func TestServeInProcess(t *testing.T) {
	t.Setenv("TF_LOG_SDK", "off")
	dir := testenv.Dir(t, map[string]string{"main.tf": `resource "fake_disk" "d" {}`})
	cloud := testprovider.Cloud(t.TempDir())
	reattach, err := testprovider.Serve(t.Context(), cloud)
	if err != nil {
		t.Fatal(err)
	}
	tf := testenv.NewTool(t, testenv.Terraform, dir, reattach)
	tf.Run(t, "apply", "-auto-approve")
	if err := os.Remove(cloud.ObjectFile("disk-1")); err != nil {
		t.Fatal(err)
	}
	tf.Run(t, "apply", "-auto-approve")
	wantIDs(t, cloud, "disk-2")
}

func wantCall(t *testing.T, cloud testprovider.Cloud, line string) {
	t.Helper()
	calls, err := cloud.Calls()
	if err != nil || !slices.ContainsFunc(calls, func(c testprovider.Call) bool { return c.String() == line }) {
		t.Errorf("no call %q in %v (%v)", line, calls, err)
	}
}

func wantIDs(t *testing.T, cloud testprovider.Cloud, want ...string) {
	t.Helper()
	if got, err := cloud.IDs(); err != nil || !slices.Equal(got, want) {
		t.Errorf("the cloud holds %v (%v), want %v", got, err, want)
	}
}
