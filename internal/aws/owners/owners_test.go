package owners

import (
	"slices"
	"strings"
	"testing"

	"plumb/internal/plan"
)

// pair spells one entry for a parent named "p" and for a member. # stands for a
// digit that tells entries apart.
type pair struct {
	parent, argument, element string
	member, body              string
	importID                  string
}

const (
	block      = `{protocol="tcp", from_port=443, to_port=443, cidr_blocks=["10.#.0.0/16"]}`
	vpcRule    = `security_group_id="p", security_group_rule_id="sgr-#", ip_protocol="6", from_port=443, to_port=443, cidr_ipv4="10.#.0.0/16"`
	aclBlock   = `{rule_no=#, action="allow", protocol="6", from_port=22, to_port=22, cidr_block="10.0.0.0/8"}`
	aclMember  = `network_acl_id="p", rule_number=#, rule_action="allow", protocol="tcp", from_port=22, to_port=22, cidr_block="10.0.0.0/8"`
	ruleMember = `security_group_id="p", type="ingress", protocol="tcp", from_port=443, to_port=443, `
)

var pairs = []pair{
	{"aws_autoscaling_group", "target_group_arns", `"arn#"`, "aws_autoscaling_attachment", `autoscaling_group_name="p", lb_target_group_arn="arn#"`, ""},
	{"aws_autoscaling_group", "load_balancers", `"lb#"`, "aws_autoscaling_attachment", `autoscaling_group_name="p", elb="lb#"`, ""},
	{"aws_autoscaling_group", "traffic_source", `{identifier="arn#"}`, "aws_autoscaling_attachment", `autoscaling_group_name="p", lb_target_group_arn="arn#"`, ""},
	{"aws_autoscaling_group", "target_group_arns", `"arn#"`, "aws_autoscaling_traffic_source_attachment", `autoscaling_group_name="p", traffic_source=[{identifier="arn#"}]`, ""},
	{"aws_autoscaling_group", "tag", `{key="k#"}`, "aws_autoscaling_group_tag", `autoscaling_group_name="p", tag=[{key="k#"}]`, ""},
	{"aws_elb", "instances", `"i-#"`, "aws_elb_attachment", `elb="p", instance="i-#"`, ""},
	{"aws_security_group", "ingress", block, "aws_security_group_rule", ruleMember + `cidr_blocks=["10.#.0.0/16"]`, "p_ingress_tcp_443_443_10.1.0.0/16"},
	{"aws_default_security_group", "ingress", block, "aws_vpc_security_group_ingress_rule", vpcRule, "sgr-1"},
	{"aws_security_group", "egress", block, "aws_vpc_security_group_egress_rule", vpcRule, "sgr-1"},
	{"aws_route_table", "route", `{cidr_block="10.#.0.0/16"}`, "aws_route", `route_table_id="p", destination_cidr_block="10.#.0.0/16"`, "p_10.1.0.0/16"},
	{"aws_default_route_table", "route", `{ipv6_cidr_block="fd00:#::/32"}`, "aws_route", `route_table_id="p", destination_ipv6_cidr_block="FD00:000#::/32"`, "p_FD00:0001::/32"},
	{"aws_network_acl", "ingress", aclBlock, "aws_network_acl_rule", aclMember, "p:1:tcp:false"},
	{"aws_default_network_acl", "egress", aclBlock, "aws_network_acl_rule", aclMember + ", egress=true", "p:1:tcp:true"},
	{"aws_iam_role", "inline_policy", `{name="n#"}`, "aws_iam_role_policy", `role="p", name="n#"`, ""},
	{"aws_iam_role", "managed_policy_arns", `"arn#"`, "aws_iam_role_policy_attachment", `role="p", policy_arn="arn#"`, ""},
	{"aws_subnet", "tags", `k#="v"`, "aws_ec2_tag", `resource_id="p", key="k#"`, ""},
	{"aws_ecs_service", "tags", `k#="v"`, "aws_ecs_tag", `resource_arn="p", key="k#"`, ""},
}

// list is the parent with one entry for each digit.
func (p pair) list(digits string) string {
	var elements []string
	for _, digit := range digits {
		elements = append(elements, strings.ReplaceAll(p.element, "#", string(digit)))
	}
	if p.argument == "tags" {
		return `id="p", tags={` + strings.Join(elements, ",") + "}"
	}
	return `id="p", ` + p.argument + "=[" + strings.Join(elements, ",") + "]"
}

func (p pair) entry(digit string) string { return strings.ReplaceAll(p.body, "#", digit) }

type scene struct {
	name    string
	changes []change
	want    string
}

func play(t *testing.T, scenes []scene) {
	for _, s := range scenes {
		if got := outcome(view(t, s.changes...)); got != s.want {
			t.Errorf("%s:\n got %q\nwant %q", s.name, got, s.want)
		}
	}
}

func TestEveryMemberHasAPair(t *testing.T) {
	for _, l := range table {
		for _, m := range l.members {
			if !m.exclusive && !slices.ContainsFunc(pairs, func(p pair) bool { return p.member == m.typeName }) {
				t.Errorf("no test for %s", m.typeName)
			}
		}
	}
}

func TestPairs(t *testing.T) {
	for _, p := range pairs {
		t.Run(p.member+"/"+p.argument, func(t *testing.T) {
			parent, old, heir := p.parent+".parent", p.member+".old", p.member+".new"
			drops, one := updated(parent, p.list("123"), p.list("2")), p.entry("1")
			waiting := same(old, one)
			waiting.unplanned = true
			imports := ""
			if p.importID != "" {
				imports = " imports " + p.importID
			}
			scenes := []scene{
				{"an owned entry stays, and an undeclared one goes", []change{drops, same(old, one)}, "parent keeps 1"},
				{"a member that waits still owns", []change{drops, waiting}, "parent keeps 1"},
				{"a deleted member removes its own entry", []change{drops, deleted(old, one)}, "parent keeps 1"},
				{"another entry", []change{drops, same(old, p.entry("4"))}, ""},
				{"another parent", []change{drops, same(old, strings.Replace(one, `"p"`, `"q"`, 1))}, ""},
				{"renamed", []change{deleted(old, one), created(heir, one)}, "new" + imports + " from old; old forgotten to new"},
				{"renamed and edited", []change{deleted(old, one), created(heir, p.entry("2"))}, ""},
				{"to inline", []change{same(parent, p.list("12")), deleted(old, one)}, "old forgotten to parent"},
				{"to a parent that leaves the argument out", []change{{addr: parent, before: p.list("1"), after: p.list("1"), config: `id="p"`}, deleted(old, one)}, ""},
				{"the parent goes too", []change{deleted(parent, p.list("1")), deleted(old, one), created(heir, one)}, ""},
			}
			// These rules' ids must be looked up, which the tests on moto cover.
			if !strings.HasPrefix(p.importID, "sgr-") {
				scenes = append(scenes, scene{"from inline", []change{drops, created(heir, one)}, "new" + imports + " from parent; parent keeps 1"})
			}
			play(t, scenes)

			for _, rival := range []change{same(parent, p.list("12")), same(old, one)} {
				found := claims(view(t, rival, created(heir, one)))
				if len(found) != 1 || !strings.Contains(found[0].Detail, heir+" and "+rival.addr) || (found[0].Severity == plan.Refusal) != (p.importID != "") {
					t.Errorf("claimed by %s too: %+v", rival.addr, found)
				}
				if found := claims(view(t, rival, created(heir, p.entry("3")))); len(found) > 0 {
					t.Errorf("claimed once: %+v", found)
				}
			}
		})
	}
}

func TestSecurityGroupEntries(t *testing.T) {
	const parent, old, heir = "aws_security_group.parent", "aws_security_group_rule.old", "aws_security_group_rule.new"
	cidrs := func(digits string) string {
		var all []string
		for _, digit := range digits {
			all = append(all, `"10.`+string(digit)+`.0.0/16"`)
		}
		return "cidr_blocks=[" + strings.Join(all, ",") + "]"
	}
	rule := func(digits string) string { return ruleMember + cidrs(digits) }
	group := func(sources string) string {
		return `id="p", ingress=[{protocol="tcp", from_port=443, to_port=443, ` + sources + "}]"
	}
	merged := updated(parent, group(cidrs("12")), group(cidrs("2")))
	edited := func(from, to string) change { return same(old, strings.Replace(rule("1"), from, to, 1)) }
	vpc := func(digit string) string { return strings.ReplaceAll(vpcRule, "#", digit) }
	play(t, []scene{
		{"merged into one block", []change{merged, same(old, rule("1"))}, "parent keeps 1 regrouped"},
		{"merged, with a new description", []change{updated(parent, group(cidrs("12")), group(cidrs("2")+`, description="d"`)), same(old, rule("1"))}, "parent keeps 1"},
		{"merged with drift", []change{updated(parent, group(cidrs("123")), group(cidrs("2"))), same(old, rule("1"))}, "parent keeps 1"},
		{"another port", []change{merged, edited("to_port=443", "to_port=444")}, ""},
		{"another protocol", []change{merged, edited("tcp", "udp")}, ""},
		{"another direction", []change{merged, edited("ingress", "egress")}, ""},
		{"self by id", []change{same(parent, group("self=true")), deleted(old, ruleMember+`source_security_group_id="p"`)}, "old forgotten to parent"},
		{"a group with its account", []change{same(parent, group(`security_groups=["123/sg-2"]`)), deleted(old, ruleMember+`source_security_group_id="sg-2"`)}, "old forgotten to parent"},
		{"one source has no heir", []change{deleted(old, rule("12")), created(heir, rule("1"))}, "new imports p_ingress_tcp_443_443_10.1.0.0/16 from old; old spares 1 to new"},
		{"one source is new", []change{deleted(old, rule("1")), created(heir, rule("12"))}, "new has 1 from old; old forgotten to new"},
		{"one source is not known", []change{deleted(old, rule("1")), created(heir, ruleMember+`cidr_blocks=["10.1.0.0/16", unknown]`)}, "new has 1 from old; old forgotten to new"},
		{"no source is known", []change{deleted(old, rule("1")), created(heir, ruleMember+`cidr_blocks=[unknown]`)}, ""},
		{"a replacement on its own", []change{{addr: old, action: plan.DeleteThenCreate, before: rule("1"), after: rule("12")}}, ""},
		{"a parent that was not refreshed", []change{updated(parent, group(cidrs("2")), group(cidrs("12"))), deleted(old, rule("1"))}, ""},
		{"an id that cannot be read", []change{merged, created("aws_vpc_security_group_ingress_rule.new", vpc("1"))}, ""},
		{
			"an update onto another's entry",
			[]change{updated("aws_vpc_security_group_ingress_rule.new", vpc("2"), vpc("1")), deleted("aws_vpc_security_group_ingress_rule.old", vpc("1"))},
			"new replaced imports sgr-1 from old; old forgotten to new",
		},
	})
}

func TestNearOwners(t *testing.T) {
	const attachment, policy = "aws_iam_role_policy_attachment.old", `role="p", policy_arn="arn"`
	drops := updated("aws_iam_role.parent", `id="p", managed_policy_arns=["arn"]`, `id="p", managed_policy_arns=[]`)
	group := updated("aws_elb.parent", `id="p", region="a", instances=["i"]`, `id="p", region="a", instances=[]`)
	exclusive := func(before, after string) change {
		return updated("aws_iam_role_policy_attachments_exclusive.all", `role_name="p", policy_arns=`+before, `role_name="p", policy_arns=`+after)
	}
	acl, tag := strings.ReplaceAll(aclMember, "#", "1"), `resource_id="p", key="default"`
	play(t, []scene{
		{"another account", []change{drops, {addr: attachment, before: policy, after: policy, alias: "other"}}, ""},
		{"the same region", []change{group, same("aws_elb_attachment.old", `elb="p", region="a", instance="i"`)}, "parent keeps 1"},
		{"another region", []change{group, same("aws_elb_attachment.old", `elb="p", region="b", instance="i"`)}, ""},
		{"an exclusive type owns what it lists", []change{drops, exclusive(`["arn"]`, `["arn"]`)}, "parent keeps 1"},
		{"but not what it has read", []change{drops, exclusive(`["arn"]`, `[]`)}, ""},
		{"it inherits", []change{deleted(attachment, policy), exclusive(`["arn"]`, `["arn"]`)}, "old forgotten to all"},
		{"it is not held back", []change{same(attachment, policy), exclusive(`["arn"]`, `[]`)}, ""},
		{"another rule with the number", []change{deleted("aws_network_acl_rule.old", acl), created("aws_network_acl_rule.new", strings.Replace(acl, "allow", "deny", 1))}, ""},
		{"to a default tag", []change{same("aws_vpc.parent", `id="p"`), deleted("aws_ec2_tag.old", tag)}, "old forgotten to parent"},
		{"a namesake in another service", []change{same("aws_cloudwatch_log_group.parent", `id="p", arn="arn:aws:logs:"`), deleted("aws_ec2_tag.old", tag)}, ""},
	})
}

func TestClaims(t *testing.T) {
	const route, table = `route_table_id="p", destination_cidr_block="10.0.0.0/8"`, `id="p", route=[{cidr_block="10.0.0.0/8"}]`
	for name, c := range map[string]struct {
		changes []change
		doubts  int
	}{
		"both exist":          {[]change{same("aws_route.a", route), same("aws_route.b", route)}, 1},
		"the other may go":    {[]change{created("aws_route.a", route), {addr: "aws_route.b", before: route, after: route, unplanned: true}}, 1},
		"the other goes":      {[]change{created("aws_route.a", route), deleted("aws_route.b", route)}, 0},
		"the list is ignored": {[]change{same("aws_route.a", route), {addr: "aws_route_table.p", before: table, after: table, ignores: true}}, 0},
		"the list is read":    {[]change{same("aws_route.a", route), {addr: "aws_route_table.p", before: table, after: table, config: `id="p"`}}, 0},
		"an exclusive type repeats": {[]change{
			same("aws_iam_role_policy_attachment.a", `role="p", policy_arn="arn"`),
			same("aws_iam_role_policy_attachments_exclusive.b", `role_name="p", policy_arns=["arn"]`),
		}, 0},
	} {
		found := claims(view(t, c.changes...))
		if len(found) != c.doubts || slices.ContainsFunc(found, func(f plan.Finding) bool { return f.Severity != plan.Doubt }) {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	const plain, secret = `resource_id="p", key="hunter2"`, `resource_id="p", key=secret("hunter2")`
	_, found := adjust(view(t, deleted("aws_ec2_tag.old", secret), created("aws_ec2_tag.new", plain)))
	found = append(found, claims(view(t, same("aws_ec2_tag.a", secret), same("aws_ec2_tag.b", plain)))...)
	if len(found) != 2 || strings.Contains(found[0].Detail+found[1].Detail, "hunter2") {
		t.Errorf("%+v", found)
	}
}
