package ec2

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func securityGroupRule() *res.Type {
	fields := ruleFields().With(res.Fields{
		"type":                     res.String().Required().OneOf(string(ingress), string(egress)),
		"security_group_id":        res.String().Required(),
		"source_security_group_id": res.String().OrComputed().Means(res.LastPart).Conflicts("cidr_blocks", "ipv6_cidr_blocks", "self"),
	})
	fields["self"].Conflicts("cidr_blocks", "ipv6_cidr_blocks")
	for _, f := range fields {
		f.Replaces()
	}
	return &res.Type{
		Name: "aws_security_group_rule", Version: 2, Summary: "Rules of a security group, for one kind of traffic and any number of peers.",
		ImportID: "sg-0123456789abcdef0_ingress_tcp_443_443_10.0.0.0/16",
		Fields:   fields.With(res.Fields{"description": descriptionField(), "security_group_rule_id": res.String().Output()}),
		Timeouts: res.Timeouts{Create: 5 * time.Minute},
		Validate: func(c res.Values) error {
			peers := []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "source_security_group_id", "self"}
			if !slices.ContainsFunc(peers, func(name string) bool { return !c.Get(name).IsNull() }) {
				return res.Invalid("type", "The rule allows nobody. Add one of %s.", strings.Join(peers, ", "))
			}
			return nil
		},
		Plan: func(p *res.Planning) error {
			// EC2 keeps no ports for these protocols, so an import cannot know what was written.
			if !p.New() && !p.Changed("protocol") && !hasPorts(p.Str("protocol")) && p.Known("from_port", "to_port") {
				p.Keep("from_port")
				p.Keep("to_port")
			}
			return nil
		},
		Create: createRule, Read: readRule, Update: describeRule, Import: importRule,
		Delete: deleteRule,
		Permissions: []string{
			"ec2:DescribeSecurityGroups", "ec2:DescribeSecurityGroupRules",
			"ec2:AuthorizeSecurityGroupIngress", "ec2:AuthorizeSecurityGroupEgress", "ec2:RevokeSecurityGroupIngress", "ec2:RevokeSecurityGroupEgress",
			"ec2:UpdateSecurityGroupRuleDescriptionsIngress", "ec2:UpdateSecurityGroupRuleDescriptionsEgress",
		},
		Unsent: revokedByKey(map[string]string{"*.SecurityGroupRuleDescriptions": "Rules are named by what they allow."}),
	}
}

func ownRules(o *res.Object) (group string, d direction, own []rule) {
	group = o.Str("security_group_id")
	return group, direction(o.Str("type")), rulesOf(o.Values, group, o.Str("source_security_group_id"))
}

// standingRules returns those of the object's rules that its group has, as the group has them, or ErrGone.
func standingRules(o *res.Object) ([]rule, error) {
	group, d, own := ownRules(o)
	g, err := groups.Get(o, "", group)
	if err != nil {
		return nil, err
	}
	live := byKey(liveRules(g, d))
	var standing []rule
	for _, r := range own {
		if found, ok := live[r.ruleKey]; ok {
			standing = append(standing, found)
		}
	}
	if standing == nil {
		return nil, res.ErrGone
	}
	return standing, nil
}

func createRule(o *res.Object) error {
	group, d, own := ownRules(o)
	if len(own) == 0 {
		return res.Invalid("type", "The rule allows nobody, since its lists are empty. Give it a peer, or leave it out with count.")
	}
	attempted := false
	return o.CreateOnce(func() (string, error) {
		standing, err := standingRules(o)
		if err == nil && !attempted {
			return fmt.Sprintf("the %s rule of %s for %s", d, group, standing[0].written()), nil
		}
		return ruleID(o), err
	}, func(ctx context.Context) (string, error) {
		attempted = true
		return ruleID(o), res.Err(d.authorize(ctx, o, group, own, nil))
	})
}

// ruleID is made up, as EC2 has no id for several rules. It equals the one that hashicorp/aws gives.
func ruleID(o *res.Object) string {
	group, d, own := ownRules(o)
	parts := []string{group}
	protocol := protocolName(o.Str("protocol"))
	for _, port := range []int32{o.Int("from_port"), o.Int("to_port")} {
		if port > 0 && protocol != anyProtocol {
			parts = append(parts, fmt.Sprint(port))
		}
	}
	parts = append(parts, protocol, string(d))
	slices.SortFunc(own, func(a, b rule) int { return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.peer, b.peer)) })
	for _, r := range own {
		if parts = append(parts, r.peer); r.kind == peerGroup {
			parts = append(parts, "")
		}
	}
	return fmt.Sprint("sgrule-", crc32.ChecksumIEEE([]byte(strings.Join(parts, "-")+"-")))
}

// readRule keeps an object that has lost only some of its peers, so that the rest are revoked with it.
func readRule(o *res.Object) error {
	standing, err := standingRules(o)
	if err != nil {
		return err
	}
	group, d, own := ownRules(o)
	if o.Imported() && len(standing) < len(own) {
		return res.ErrGone
	}
	lost := func(kind peerKind, peer string) bool {
		key := newRule(standing[0].traffic, kind, peer, "").ruleKey
		return peer != "" && !slices.ContainsFunc(standing, func(r rule) bool { return r.ruleKey == key })
	}
	for kind, name := range peerLists() {
		o.Set(name, slices.DeleteFunc(o.Strings(name), func(peer string) bool { return lost(peerKind(kind), peer) }))
	}
	o.Set("self", o.Bool("self") && !lost(peerGroup, group))
	if !o.Has("source_security_group_id") || lost(peerGroup, o.Str("source_security_group_id")) {
		o.Set("source_security_group_id", cty.NullVal(cty.String))
	}
	if i := slices.IndexFunc(standing, func(r rule) bool { return r.description != o.Str("description") }); i >= 0 {
		o.Set("description", standing[i].description)
	}
	if len(own) > 1 {
		o.Set("security_group_rule_id", "")
		return nil
	}
	found, err := findRule(o, group, d, own[0].ruleKey)
	// The group has just shown the rule, so its absence here is lag. Some partitions lack the call.
	if res.IsGone(err) && !o.New() || conn.Is(err, "InvalidAction") {
		return nil
	}
	o.Set("security_group_rule_id", found)
	return err
}

// findRule returns the id of the rule that allows something, or ErrGone.
func findRule(o *res.Object, group string, d direction, key ruleKey) (string, error) {
	all, err := groupRules.Get(o, "", group)
	for _, r := range all {
		if directionOf(r) == d && ruleFrom(r).ruleKey == key {
			return aws.ToString(r.SecurityGroupRuleId), nil
		}
	}
	return "", cmp.Or(err, res.ErrGone)
}

func deleteRule(o *res.Object) error {
	group, d, own := ownRules(o)
	if err := d.revoke(o, group, own); !conn.Is(err, noGroup) {
		return err
	}
	// The group that EC2 misses may be only a peer, and then the other rules still stand.
	standing, err := standingRules(o)
	if err != nil {
		return err
	}
	return d.revoke(o, group, standing)
}

func describeRule(o *res.Object) error {
	group, d, own := ownRules(o)
	permissions := res.Map(own, rule.permission)
	if d == egress {
		return res.Err(conn.EC2(o.Region).UpdateSecurityGroupRuleDescriptionsEgress(o.Ctx, &ec2.UpdateSecurityGroupRuleDescriptionsEgressInput{GroupId: &group, IpPermissions: permissions}))
	}
	return res.Err(conn.EC2(o.Region).UpdateSecurityGroupRuleDescriptionsIngress(o.Ctx, &ec2.UpdateSecurityGroupRuleDescriptionsIngressInput{GroupId: &group, IpPermissions: permissions}))
}

// importRule reads GROUP_TYPE_PROTOCOL_FROM_TO_PEER, with any further peers after it.
func importRule(o *res.Object, id string) error {
	parts := strings.Split(id, "_")
	if len(parts) < 6 || parts[1] != string(ingress) && parts[1] != string(egress) {
		return res.ErrImportID
	}
	from, fromErr := strconv.ParseInt(parts[3], 10, 32)
	to, toErr := strconv.ParseInt(parts[4], 10, 32)
	if fromErr != nil || toErr != nil {
		return res.ErrImportID
	}
	t := trafficOf(parts[2], int32(from), int32(to))
	for name, v := range map[string]any{"security_group_id": parts[0], "type": parts[1], "protocol": t.protocol, "from_port": t.from, "to_port": t.to} {
		o.Set(name, v)
	}
	add := func(name, peer string) { o.Set(name, append(o.Strings(name), peer)) }
	for _, peer := range parts[5:] {
		switch {
		case peer == "self":
			o.Set("self", true)
		case strings.Contains(peer, "sg-") && !o.Has("source_security_group_id"):
			o.Set("source_security_group_id", peer)
		case strings.HasPrefix(peer, "pl-"):
			add("prefix_list_ids", peer)
		case strings.Contains(peer, ":"):
			add("ipv6_cidr_blocks", peer)
		case strings.Contains(peer, "."):
			add("cidr_blocks", peer)
		default:
			return res.ErrImportID
		}
	}
	o.SetID(ruleID(o))
	return nil
}
