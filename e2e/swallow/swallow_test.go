// Package swallow tests, with hashicorp/aws on moto, the edits that a plan would
// otherwise take in silence.
package swallow

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"plumb/e2e/cases"
	"plumb/internal/testenv"
)

// applied returns Plumb in a directory that it has applied with a version of the plugin.
func applied(t *testing.T, dir, version string, args ...string) testenv.Tool {
	t.Helper()
	testenv.Mirror(t)
	lock := fmt.Sprintf("provider \"registry.terraform.io/hashicorp/aws\" {\n  version = %q\n}\n", version)
	if err := testenv.WriteFiles(dir, map[string]string{".terraform.lock.hcl": lock}); err != nil {
		t.Fatal(err)
	}
	plumb := testenv.NewTool(t, testenv.Plumb(t), dir, "AWS_ENDPOINT_URL="+testenv.Moto(t))
	plumb.Run(t, "init")
	plumb.Run(t, append([]string{"apply", "-auto-approve"}, args...)...)
	return plumb
}

// expect runs a command, which must end with a code and say each phrase, or not
// say one that starts with "!". Lines may break anywhere.
func expect(t *testing.T, plumb testenv.Tool, command string, code int, phrases ...string) {
	t.Helper()
	r := plumb.Try(t, strings.Fields(command)...)
	said := strings.Join(strings.Fields(r.Stdout), " ")
	if r.Code != code {
		t.Fatalf("%s exited with %d, want %d:\n%s%s", command, r.Code, code, r.Stdout, r.Stderr)
	}
	for _, phrase := range phrases {
		if text, banned := strings.CutPrefix(phrase, "!"); strings.Contains(said, text) == banned {
			t.Errorf("%s: want %q in:\n%s", command, phrase, r.Stdout)
		}
	}
}

const (
	plan      = "plan -detailed-exitcode "
	noFinding = "!(check "
	timeo     = "-var=timeo=300 "
	labels    = `-var=labels={a="b"} `
	options   = `volume[name = "data"].docker_volume_configuration[0].`
	replace   = `-replace=aws_ecs_task_definition.worker["reports"]`
)

func TestVolumeEditsThatThePluginSwallows(t *testing.T) {
	t.Parallel()
	plumb := applied(t, cases.Copy(t, "volume-options"), "5.82.2")
	expect(t, plumb, plan, 0, "No changes", noFinding)
	expect(t, plumb, plan+timeo, 2, "Unapplied:", "on main.tf line 50", options+`driver_opts["o"]`,
		`hard,timeo=300" actual: "addr=`, `timeo=600"`, "newer version of hashicorp/aws", "plumb apply "+shellquote.Join(replace), "!No changes", "!Plan:")
	expect(t, plumb, plan+labels, 2, "Unapplied:", options+`labels["a"] configured: "b" actual: (not set)`, "!No changes")
	expect(t, plumb, "apply -input=false "+timeo, 0, "Unapplied:", "0 added, 0 changed, 0 destroyed", "!Round 2")
	if r := plumb.Try(t, strings.Fields("apply -verify "+timeo)...); r.Code != 1 || !strings.Contains(r.Stderr, options+`driver_opts["o"]`) {
		t.Errorf("-verify exited with %d, and must fail with the path:\n%s", r.Code, r.Stderr)
	}

	// The way out works.
	expect(t, plumb, "apply -auto-approve "+timeo+labels+replace, 0, "1 added", noFinding)
	expect(t, plumb, plan+timeo+labels, 0, "No changes", noFinding)
	expect(t, plumb, plan+timeo, 2, "Unapplied:", options+`labels["a"] configured: (not set) actual: "b"`)
}

func TestVolumeEditsThatThePluginPlans(t *testing.T) {
	t.Parallel()
	plumb := applied(t, cases.Copy(t, "volume-options"), "6.46.0")
	expect(t, plumb, plan, 0, "No changes", noFinding)
	for _, edit := range []string{timeo, labels} {
		expect(t, plumb, plan+edit, 2, "1 to add, 0 to change, 1 to destroy", noFinding)
	}
}

func TestDeletedArgumentsAreNotedOnce(t *testing.T) {
	t.Parallel()
	plumb := applied(t, cases.Copy(t, "attachment-flap"), "6.46.0", "-var=target_groups=inline", "-var=rules=inline")
	// Another owner of the rules makes this plan take two passes.
	expect(t, plumb, plan+"-var=rules=inline", 0, "write target_group_arns = []", "!ingress")
	notes := []string{"write target_group_arns = []", "write ingress = []", "No changes", "!swallowed-edit"}
	expect(t, plumb, plan, 0, notes...)
	expect(t, plumb, "apply -input=false", 0, notes...)
	expect(t, plumb, plan, 0, "No changes", noFinding)
	expect(t, plumb, "state show aws_autoscaling_group.nodes", 0, "targetgroup/flap-inline", "targetgroup/flap-attached")
}

func TestOtherSpellingsAreNoFindings(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/spellings")); err != nil {
		t.Fatal(err)
	}
	expect(t, applied(t, dir, "6.46.0"), plan, 0, "No changes", noFinding)
}
