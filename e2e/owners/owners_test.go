// These tests run hashicorp/aws on moto. An empty plan shows that every declared
// entry is in place, since the plugin reads each one back.
package owners_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plumb/e2e/cases"
	"plumb/internal/addr"
	"plumb/internal/state"
	"plumb/internal/testenv"
)

type stack struct {
	*testing.T
	*cloud
	plumb testenv.Tool
}

func newStack(t *testing.T, dir, version string) *stack {
	t.Parallel()
	testenv.Mirror(t)
	versions := fmt.Sprintf("terraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\", version = %q }\n  }\n}\n", version)
	if err := testenv.WriteFiles(dir, map[string]string{"versions.tf": versions}); err != nil {
		t.Fatal(err)
	}
	s := &stack{T: t, cloud: newCloud(t)}
	s.plumb = testenv.NewTool(t, testenv.Plumb(t), dir, "AWS_ENDPOINT_URL="+s.url, "TF_CLI_ARGS=-no-color")
	s.plumb.Run(t, "init")
	return s
}

func fixture(t *testing.T, name string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func command(words string, variables []string) []string {
	args := strings.Fields(words)
	for _, v := range variables {
		args = append(args, "-var", v)
	}
	return args
}

// expect runs a command, and returns all that it printed with its spacing evened out.
func (s *stack) expect(code int, words string, variables ...string) string {
	s.Helper()
	r := s.plumb.Try(s, command(words, variables)...)
	if r.Code != code {
		s.Fatalf("%s %v: exit %d, not %d\n%s%s", words, variables, r.Code, code, r.Stdout, r.Stderr)
	}
	return strings.Join(strings.Fields(r.Stdout+r.Stderr), " ")
}

func (s *stack) settled(variables ...string) {
	s.Helper()
	out := s.expect(0, "plan -detailed-exitcode", variables...)
	s.has(out, "No changes.")
	s.lacks(out, "changes owner", "claimed twice", "changed outside")
}

// step applies through a saved plan, which must make just those removals and settle.
func (s *stack) step(removals map[string]int, variables ...string) string {
	s.Helper()
	s.removals()
	out := s.expect(0, "plan -out=plan", variables...)
	out += s.expect(0, "apply plan")
	if got := s.removals(); !maps.Equal(got, removals) {
		s.Errorf("%v: removals are %v, not %v\n%s", variables, got, removals, out)
	}
	s.settled(variables...)
	return out
}

func (s *stack) has(out string, texts ...string) {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(out, text) {
			s.Errorf("no %q in:\n%s", text, out)
		}
	}
}

func (s *stack) lacks(out string, texts ...string) {
	s.Helper()
	for _, text := range texts {
		if strings.Contains(out, text) {
			s.Errorf("%q in:\n%s", text, out)
		}
	}
}

func TestAttachmentFlap(t *testing.T) {
	s := newStack(t, cases.Copy(t, "attachment-flap"), "6.46.0")
	inline := []string{"target_groups=inline", "rules=inline"}
	s.expect(0, "apply -auto-approve", inline...)
	s.settled(inline...)

	// Without the check, this is the plan that Terraform makes.
	s.has(s.expect(2, "plan -detailed-exitcode -skip-check=shared-lists", inline...), "0 to add, 2 to change")

	// Members that a target leaves out still own.
	s.expect(0, "plan -detailed-exitcode -target=aws_autoscaling_group.nodes -target=aws_security_group.nodes", inline...)

	s.step(map[string]int{"DetachLoadBalancerTargetGroups": 1}, "target_groups=empty", "rules=inline")
}

// lists has the number of lists in testdata/pairs that each call removes from.
var lists = map[string]int{
	"DeleteTags": 2, "UntagResource": 1, "DeregisterInstancesFromLoadBalancer": 1,
	"DetachLoadBalancerTargetGroups": 1, "DetachLoadBalancers": 1, "DetachTrafficSources": 1,
	"RevokeSecurityGroupIngress": 1, "RevokeSecurityGroupEgress": 1, "DeleteRoute": 1, "DeleteNetworkAclEntry": 1,
	"DeleteRolePolicy": 1, "DetachRolePolicy": 1,
}

// forgetMembers takes the separate resources of testdata/pairs out of the state.
func (s *stack) forgetMembers() {
	path := filepath.Join(s.plumb.Dir, "terraform.tfstate")
	data, err := os.ReadFile(path)
	if err != nil {
		s.Fatal(err)
	}
	stored, err := state.Decode(data)
	if err != nil {
		s.Fatal(err)
	}
	maps.DeleteFunc(stored.Objects, func(at addr.Object, _ *state.Object) bool {
		return at.Key == addr.StringKey("fixed") && at.Resource.Name != "all"
	})
	if data, err = state.Encode(stored); err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		s.Fatal(err)
	}
}

func TestEveryPair(t *testing.T) {
	pairs := 0
	for _, n := range lists {
		pairs += n
	}
	for _, version := range []string{"6.46.0", "5.82.2"} {
		t.Run(version, func(t *testing.T) {
			s := newStack(t, fixture(t, "pairs"), version)
			s.expect(0, "apply -auto-approve", "owner=first")
			s.settled("owner=first")

			for _, owner := range []string{"second", "inline", "first"} {
				out := s.step(nil, "owner="+owner)
				s.has(out, "0 to destroy")
				s.lacks(out, "be destroyed", "no longer", "destroy = false")
				if n := strings.Count(out, "Entry changes owner"); n != pairs {
					t.Errorf("to %s: %d notes for %d lists\n%s", owner, n, pairs, out)
				}
			}

			// A deleted member's entry goes once, though its parent is updated too.
			s.step(lists, "owner=nobody", "revision=2")

			// An entry that nobody declares is drift.
			s.forgetMembers()
			s.step(lists, "owner=nobody", "revision=2", "fixed=false")
		})
	}
}

func TestPartsOfRules(t *testing.T) {
	s := newStack(t, fixture(t, "parts"), "6.46.0")
	revoke := map[string]int{"RevokeSecurityGroupIngress": 1}
	s.has(s.expect(1, "plan", "inline=[1,2]", "rules={a=[2]}"), `aws_security_group_rule.keyed["a"] and aws_security_group.main both declare`)
	s.expect(0, "apply -auto-approve", "inline=[0,1,2,3]", "rules={a=[4,5,6]}")

	// A block gives up two sources and self; the rule that takes them also adds one.
	s.step(nil, "inline=[1]", "rules={a=[4,5,6],b=[3,7,2],c=[0]}")
	// A rule keeps one source, and gives one to the group and one to a new rule.
	s.step(nil, "inline=[1,5]", "rules={a=[4],b=[3,7,2],c=[0],d=[6]}")
	// Of a deleted rule only the source without an heir is revoked; two rules merge.
	s.step(revoke, "inline=[1,5,7]", "rules={c=[0],e=[6,2,4]}")

	out := s.expect(1, "plan", "inline=[1,5,7]", "rules={c=[0],e=[6,2,4],f=[7],g=[2]}")
	s.has(out,
		`aws_security_group_rule.keyed["f"] and aws_security_group.main both declare the ingress rule (tcp 443 to 443, 10.7.0.0/16)`,
		`aws_security_group_rule.keyed["g"] and aws_security_group_rule.keyed["e"] both declare`)

	// Leaving the argument out leaves its entries, for rules to take.
	out = s.step(nil, "rules={c=[0],e=[6,2,4],f=[7,1]}")
	s.has(out, `aws_security_group.main hands the ingress rule (tcp 443 to 443, 10.7.0.0/16) and the ingress rule (tcp 443 to 443, 10.1.0.0/16) to aws_security_group_rule.keyed["f"]`)
}

func TestShiftedIndexes(t *testing.T) {
	s := newStack(t, fixture(t, "parts"), "6.46.0")
	s.expect(0, "apply -auto-approve", "counted=[1,2,3]")

	// Every instance gets the entry of the next, and only the first entry goes.
	s.step(map[string]int{"RevokeSecurityGroupIngress": 1, "DeleteRoute": 1, "DetachRolePolicy": 1}, "counted=[2,3]")
	s.step(nil, "counted=[3,2]")

	// An old owner stays in the state for as long as its heir has failed.
	s.refuse("AttachRolePolicy")
	s.has(s.expect(1, "apply -auto-approve", "counted=[2]"), "refused by the test")
	s.has(s.expect(0, "state list"), "aws_iam_role_policy_attachment.counted[1]")
	s.refuse("")
	s.step(nil, "counted=[2]")

	// An id that is made of a sensitive value is not shown.
	s.expect(0, "apply -auto-approve", "counted=[2]", "secret=old")
	out := s.step(nil, "counted=[2]", "secret=new")
	s.has(out, "hands an entry with a sensitive value")
	s.lacks(out, "192.0.2.7")

	// An exclusive resource still removes what it does not list, whoever owns it.
	s.expect(0, "apply -auto-approve", "counted=[2]", "secret=new", "exclusive=[0]")
	if got := s.removals(); !maps.Equal(got, map[string]int{"DetachRolePolicy": 1}) {
		t.Errorf("removals are %v", got)
	}
}
