package ec2

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// peerFields hold each kind of peer.
func peerFields() []string {
	return []string{ipv4Range: "cidr_ipv4", ipv6Range: "cidr_ipv6", prefixList: "prefix_list_id", peerGroup: "referenced_security_group_id"}
}

func vpcRule(d direction) *res.Type {
	peer := func(f *res.Field) *res.Field {
		return f.Manual().ReplacesIf("when the rule gets another kind of peer", func(old, next cty.Value) bool { return old.IsNull() != next.IsNull() })
	}
	reasons := unsent(map[string]string{"RevokeSecurityGroup" + d.title() + ".IpPermissions": "The rule is named by its id."})
	if d == ingress {
		reasons["*.GroupName"] = byID
	}
	return &res.Type{
		Name: "aws_vpc_security_group_" + string(d) + "_rule", Summary: "One " + string(d) + " rule of a security group.", ImportID: "sgr-0123456789abcdef0",
		Framework: true, Tags: tagging(), Identity: res.IdentifiedBy("id"),
		Fields: res.Fields{
			"arn":                          res.String().Output().As("SecurityGroupRuleArn"),
			"security_group_rule_id":       res.String().Output(),
			"security_group_id":            res.String().Required().Replaces().As("GroupId"),
			"description":                  descriptionField().Manual(),
			"ip_protocol":                  protocolField(),
			"from_port":                    portField().Manual(),
			"to_port":                      portField().Manual(),
			"cidr_ipv4":                    peer(cidr(res.String(), false)),
			"cidr_ipv6":                    peer(cidr(res.String(), true)),
			"prefix_list_id":               peer(res.String()),
			"referenced_security_group_id": peer(res.String().Means(res.LastPart)),
		},
		Validate: checkVPCRule, Update: updateVPCRule,
		Create: func(o *res.Object) error { return createVPCRule(o, d) },
		Read:   func(o *res.Object) error { return readVPCRule(o, d) },
		Delete: func(o *res.Object) error {
			err := d.sendRevoke(o, o.Str("security_group_id"), nil, []string{o.ID()})
			return res.GoneIf(err, noGroup, "InvalidSecurityGroupRuleId.NotFound", "InvalidPermission.NotFound")
		},
		Permissions: []string{
			"ec2:AuthorizeSecurityGroup" + d.title(), "ec2:RevokeSecurityGroup" + d.title(),
			"ec2:DescribeSecurityGroupRules", "ec2:ModifySecurityGroupRules", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: unsentOfRules(reasons),
	}
}

func checkVPCRule(config res.Values) error {
	given := slices.DeleteFunc(peerFields(), func(name string) bool { return !config.Has(name) })
	if len(given) > 1 || len(given) == 0 && config.Known(peerFields()...) {
		return res.Invalid(cmp.Or(append(given, "ip_protocol")...), "A rule has one peer. Give exactly one of %s.", strings.Join(peerFields(), ", "))
	}
	for _, name := range []string{"from_port", "to_port"} {
		if protocol := protocolName(config.Str("ip_protocol")); hasPorts(protocol) && protocol != "icmpv6" && config.Get(name).IsNull() {
			return res.Invalid("ip_protocol", "A rule for %s needs %s. For every port give 0 to 65535, and for every ICMP type or code -1.", protocol, name)
		}
	}
	return nil
}

func plannedRule(o *res.Object) rule {
	port := func(name string) int32 {
		if o.Get(name).IsNull() {
			return -1
		}
		return o.Int(name)
	}
	kind := slices.IndexFunc(peerFields(), o.Has)
	t := trafficOf(o.Str("ip_protocol"), port("from_port"), port("to_port"))
	return newRule(t, peerKind(kind), o.Str(peerFields()[kind]), o.Str("description"))
}

func directionOf(r types.SecurityGroupRule) direction {
	if aws.ToBool(r.IsEgress) {
		return egress
	}
	return ingress
}

func ruleFrom(r types.SecurityGroupRule) rule {
	peers := []*string{ipv4Range: r.CidrIpv4, ipv6Range: r.CidrIpv6, prefixList: r.PrefixListId, peerGroup: nil}
	if g := r.ReferencedGroupInfo; g != nil {
		peers[peerGroup] = new(groupPeer(r.GroupOwnerId, g.UserId, g.GroupId))
	}
	kind := max(0, slices.IndexFunc(peers, func(peer *string) bool { return peer != nil }))
	t := trafficOf(aws.ToString(r.IpProtocol), aws.ToInt32(r.FromPort), aws.ToInt32(r.ToPort))
	return newRule(t, peerKind(kind), aws.ToString(peers[kind]), aws.ToString(r.Description))
}

func createVPCRule(o *res.Object, d direction) error {
	group, r := o.Str("security_group_id"), plannedRule(o)
	return o.CreateOnce(func() (string, error) { return findRule(o, group, d, r.ruleKey) }, func(ctx context.Context) (string, error) {
		made, err := only(d.authorize(ctx, o, group, []rule{r}, tagsOnCreate(o, types.ResourceTypeSecurityGroupRule)))
		return aws.ToString(made.SecurityGroupRuleId), err
	})
}

// withARN supplies the ARN where EC2 reports none.
func withARN(o *res.Object, r types.SecurityGroupRule) types.SecurityGroupRule {
	r.SecurityGroupRuleArn = cmp.Or(r.SecurityGroupRuleArn, arnOf(o, r.GroupOwnerId, "security-group-rule/"+aws.ToString(r.SecurityGroupRuleId)))
	return r
}

func readVPCRule(o *res.Object, d direction) error {
	found, err := rules.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	if directionOf(found) != d {
		return fmt.Errorf("%s is an %s rule. Use aws_vpc_security_group_%[2]s_rule for it", o.ID(), directionOf(found))
	}
	r, wasPortless := ruleFrom(found), !o.Imported() && !hasPorts(o.Str("ip_protocol"))
	o.Take(withARN(o, found))
	if r.description != o.Str("description") {
		o.Set("description", orNil(r.description))
	}
	for kind, name := range peerFields() {
		if peerKind(kind) != r.kind {
			o.Set(name, nil)
		} else if newRule(r.traffic, r.kind, o.Str(name), "").ruleKey != r.ruleKey {
			o.Set(name, r.written())
		}
	}
	// EC2 reports -1 for no port, and for whatever was sent with a protocol that has none.
	for name, port := range map[string]*int32{"from_port": found.FromPort, "to_port": found.ToPort} {
		switch all := port == nil || *port == -1; {
		case wasPortless && !hasPorts(r.protocol), all && o.Get(name).IsNull() && r.protocol != "icmp":
		case !hasPorts(r.protocol):
			o.Set(name, nil)
		default:
			o.Set(name, port)
		}
	}
	return nil
}

func updateVPCRule(o *res.Object) error {
	r := plannedRule(o)
	p := r.permission()
	request := types.SecurityGroupRuleRequest{IpProtocol: p.IpProtocol, FromPort: p.FromPort, ToPort: p.ToPort, Description: orNil(r.description)}
	*[]**string{&request.CidrIpv4, &request.CidrIpv6, &request.PrefixListId, &request.ReferencedGroupId}[r.kind] = &r.peer
	return res.Err(conn.EC2(o.Region).ModifySecurityGroupRules(o.Ctx, &ec2.ModifySecurityGroupRulesInput{
		GroupId:            o.Ptr("security_group_id"),
		SecurityGroupRules: []types.SecurityGroupRuleUpdate{{SecurityGroupRuleId: new(o.ID()), SecurityGroupRule: &request}},
	}))
}
