package ec2

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/res"
)

// ruleLookUp is lookUp for the data sources of rules, which have no timeouts.
func ruleLookUp(t res.Type) *res.Type {
	found := lookUp(t)
	found.Framework, found.Timeouts, found.Permissions = true, res.Timeouts{}, []string{"ec2:DescribeSecurityGroupRules"}
	return found
}

func ruleData() *res.Type {
	return ruleLookUp(res.Type{
		Name: "aws_vpc_security_group_rule", Summary: "Looks up one rule of a security group.",
		Fields: res.Fields{
			"arn": res.String().As("SecurityGroupRuleArn"), "security_group_id": res.String().As("GroupId"),
			"cidr_ipv4": res.String(), "cidr_ipv6": res.String(), "prefix_list_id": res.String(), "referenced_security_group_id": res.String(),
			"description": res.String(), "ip_protocol": res.String(), "from_port": res.Int(), "to_port": res.Int(),
			"is_egress": res.Bool(), "tags": res.StringMap(),
		}.Outputs().With(res.Fields{"security_group_rule_id": res.String().OrComputed()}),
		Read: func(o *res.Object) error {
			o.Set("id", o.Get("security_group_rule_id"))
			r, err := search(o, &rules, listRules, append(argumentFilters(o.Values, "id=security-group-rule-id"), blockFilters(o)...))
			if err != nil {
				return err
			}
			o.Take(withARN(o, r))
			o.SetID(aws.ToString(r.SecurityGroupRuleId))
			o.Set("tags", o.Managed(o.Map("tags")))
			if peer := ruleFrom(r); peer.kind == peerGroup {
				o.Set("referenced_security_group_id", peer.written())
			}
			return nil
		},
	})
}

func rulesData() *res.Type {
	return ruleLookUp(res.Type{
		Name: "aws_vpc_security_group_rules", Summary: "Lists the ids of security group rules.",
		Fields: res.Fields{"ids": res.StringList().Output(), "tags": res.StringMap()},
		Read: func(o *res.Object) error {
			found, err := listRules(o, searchFilters(o)...)
			o.Set("ids", res.Map(found, func(r types.SecurityGroupRule) *string { return r.SecurityGroupRuleId }))
			o.SetID(o.Region.Name)
			return err
		},
	})
}
