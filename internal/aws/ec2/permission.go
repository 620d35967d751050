package ec2

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

type direction string

const (
	ingress direction = "ingress"
	egress  direction = "egress"
)

// title is the direction as it ends the name of an operation.
func (d direction) title() string { return strings.ToUpper(string(d[:1])) + string(d[1:]) }

type peerKind int

const (
	ipv4Range peerKind = iota
	ipv6Range
	prefixList
	peerGroup
)

// traffic is a protocol and its ports, which are 0 if it has none.
type traffic struct {
	protocol string
	from, to int32
}

// ruleKey is what EC2 tells the rules of one direction of a group apart by.
type ruleKey struct {
	traffic
	kind peerKind
	peer string
}

// rule is the unit that EC2 keeps: one peer for one kind of traffic. Blocks and resources hold several.
type rule struct {
	ruleKey
	description string
	account     string // of a peer group, if it is another
}

const anyProtocol = "-1"

// protocolName is the form in which EC2 reports a protocol.
func protocolName(s string) string {
	s = strings.ToLower(s)
	return cmp.Or(map[string]string{"all": anyProtocol, "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}[s], s)
}

func hasPorts(protocol string) bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, protocolName(protocol))
}

func trafficOf(protocol string, from, to int32) traffic {
	if !hasPorts(protocol) {
		from, to = 0, 0
	}
	return traffic{protocolName(protocol), from, to}
}

func protocolField() *res.Field {
	return res.String().Required().Means(protocolName).Check(func(s string) error {
		if n, err := strconv.Atoi(protocolName(s)); !hasPorts(s) && (err != nil || n < -1 || n > 255) {
			return errors.New(`must be tcp, udp, icmp, icmpv6, a protocol's number, or "-1" for all`)
		}
		return nil
	})
}

func portField() *res.Field { return res.Int().Between(-1, 65535) }

func descriptionField() *res.Field {
	return res.String().Length(0, 255).Matches(`[0-9A-Za-z ._:/()#,@\[\]+=&;{}!$*-]*`, "made of letters, digits, spaces and ._-:/()#,@[]+=&;{}!$*")
}

// newRule takes a peer as it is written, which for a group of another account is ACCOUNT/ID.
func newRule(t traffic, kind peerKind, peer, description string) rule {
	r := rule{ruleKey: ruleKey{t, kind, canonicalCIDR(peer)}, description: description}
	if account, id, ok := strings.Cut(peer, "/"); ok && kind == peerGroup {
		r.account, r.peer = account, id
	}
	return r
}

// written is the peer as newRule takes it.
func (r rule) written() string { return strings.TrimPrefix(r.account+"/"+r.peer, "/") }

// groupPeer writes a reference to a group, as seen from the account owner.
func groupPeer(owner, account, id *string) string {
	if account == nil || *account == aws.ToString(owner) {
		return aws.ToString(id)
	}
	return *account + "/" + aws.ToString(id)
}

// peerLists are the fields that list each kind of peer, in an inline block and in aws_security_group_rule.
func peerLists() [3]string { return [...]string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids"} }

func ruleFields() res.Fields {
	return res.Fields{
		"protocol": protocolField(), "from_port": portField().Required(), "to_port": portField().Required(),
		"cidr_blocks": cidr(res.StringList(), false), "ipv6_cidr_blocks": cidr(res.StringList(), true),
		"prefix_list_ids": res.StringList(), "self": res.Bool().Default(false), "description": descriptionField(),
	}
}

// rulesOf returns the rules of ruleFields and of more peer groups, each once.
func rulesOf(v res.Values, group string, peerGroups ...string) []rule {
	var all []rule
	add := func(kind peerKind, peers ...string) {
		for _, peer := range peers {
			r := newRule(trafficOf(v.Str("protocol"), v.Int("from_port"), v.Int("to_port")), kind, peer, v.Str("description"))
			if peer != "" && !slices.Contains(all, r) {
				all = append(all, r)
			}
		}
	}
	for kind, name := range peerLists() {
		add(peerKind(kind), v.Strings(name)...)
	}
	if add(peerGroup, peerGroups...); v.Bool("self") {
		add(peerGroup, group)
	}
	return all
}

// liveRules returns the rules of one direction of a group.
func liveRules(g types.SecurityGroup, d direction) (all []rule) {
	permissions := g.IpPermissions
	if d == egress {
		permissions = g.IpPermissionsEgress
	}
	for _, p := range permissions {
		add := func(kind peerKind, peer, description *string) {
			t := trafficOf(aws.ToString(p.IpProtocol), aws.ToInt32(p.FromPort), aws.ToInt32(p.ToPort))
			all = append(all, newRule(t, kind, aws.ToString(peer), aws.ToString(description)))
		}
		for _, r := range p.IpRanges {
			add(ipv4Range, r.CidrIp, r.Description)
		}
		for _, r := range p.Ipv6Ranges {
			add(ipv6Range, r.CidrIpv6, r.Description)
		}
		for _, l := range p.PrefixListIds {
			add(prefixList, l.PrefixListId, l.Description)
		}
		for _, pair := range p.UserIdGroupPairs {
			add(peerGroup, new(groupPeer(g.OwnerId, pair.UserId, pair.GroupId)), pair.Description)
		}
	}
	return all
}

func byKey(all []rule) map[ruleKey]rule {
	index := make(map[ruleKey]rule, len(all))
	for _, r := range all {
		index[r.ruleKey] = r
	}
	return index
}

// holds reports whether a rule is among some, with the same description.
func holds(some map[ruleKey]rule, r rule) bool {
	found, ok := some[r.ruleKey]
	return ok && found.description == r.description
}

func (r rule) permission() types.IpPermission {
	p, description := types.IpPermission{IpProtocol: &r.protocol}, orNil(r.description)
	if r.protocol != anyProtocol { // EC2 ignores them for a protocol that has none
		p.FromPort, p.ToPort = &r.from, &r.to
	}
	switch r.kind {
	case ipv4Range:
		p.IpRanges = []types.IpRange{{CidrIp: &r.peer, Description: description}}
	case ipv6Range:
		p.Ipv6Ranges = []types.Ipv6Range{{CidrIpv6: &r.peer, Description: description}}
	case prefixList:
		p.PrefixListIds = []types.PrefixListId{{PrefixListId: &r.peer, Description: description}}
	default:
		p.UserIdGroupPairs = []types.UserIdGroupPair{{GroupId: &r.peer, UserId: orNil(r.account), Description: description}}
	}
	return p
}

// authorize adds rules, all or none.
func (d direction) authorize(ctx context.Context, o *res.Object, group string, all []rule, tags []types.TagSpecification) ([]types.SecurityGroupRule, error) {
	permissions := res.Map(all, rule.permission)
	if d == egress {
		out, err := conn.EC2(o.Region).AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: &group, IpPermissions: permissions, TagSpecifications: tags})
		return cmp.Or(out, &ec2.AuthorizeSecurityGroupEgressOutput{}).SecurityGroupRules, err
	}
	out, err := conn.EC2(o.Region).AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &group, IpPermissions: permissions, TagSpecifications: tags})
	return cmp.Or(out, &ec2.AuthorizeSecurityGroupIngressOutput{}).SecurityGroupRules, err
}

func (d direction) sendRevoke(o *res.Object, group string, permissions []types.IpPermission, ids []string) error {
	if d == egress {
		return res.Err(conn.EC2(o.Region).RevokeSecurityGroupEgress(o.Ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: &group, IpPermissions: permissions, SecurityGroupRuleIds: ids}))
	}
	return res.Err(conn.EC2(o.Region).RevokeSecurityGroupIngress(o.Ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &group, IpPermissions: permissions, SecurityGroupRuleIds: ids}))
}

// revoke removes those of the rules that exist.
func (d direction) revoke(o *res.Object, group string, all []rule) error {
	if len(all) == 0 {
		return nil
	}
	err := d.sendRevoke(o, group, res.Map(all, func(r rule) types.IpPermission { return rule{r.ruleKey, "", r.account}.permission() }), nil)
	switch {
	case !conn.Is(err, "InvalidPermission.NotFound"):
		return err
	case len(all) == 1:
		return nil
	}
	// One that is missing fails the call, which does not say which.
	return cmp.Or(d.revoke(o, group, all[:len(all)/2]), d.revoke(o, group, all[len(all)/2:]))
}

// unsentOfRules gives the reasons for the members of the calls on rules that no type sends.
func unsentOfRules(reasons map[string]string) map[string]string {
	for _, member := range []string{"CidrIp", "FromPort", "ToPort", "IpProtocol", "SourceSecurityGroupName", "SourceSecurityGroupOwnerId"} {
		reasons["*."+member] = "An older spelling of IpPermissions."
	}
	for _, member := range []string{"PeeringStatus", "VpcId", "VpcPeeringConnectionId"} {
		reasons["*.IpPermissions.UserIdGroupPairs."+member] = "Only has meaning in a reply."
	}
	reasons["*.IpPermissions.UserIdGroupPairs.GroupName"] = byID
	reasons["*.DryRun"] = noDryRun
	return reasons
}

const byID = "Groups are named by id."

// revokedByKey adds the reasons of a type that revokes rules by what they allow.
func revokedByKey(reasons map[string]string) map[string]string {
	for _, d := range []direction{ingress, egress} {
		for _, peers := range []string{"IpRanges", "Ipv6Ranges", "PrefixListIds", "UserIdGroupPairs"} {
			reasons["RevokeSecurityGroup"+d.title()+".IpPermissions."+peers+".Description"] = "A rule is revoked whatever its description."
		}
	}
	reasons["*.IpPermissions.UserIdGroupPairs.UserId"] = "Sent for a group of another account, which the sandbox lacks."
	reasons["*.SecurityGroupRuleIds"] = "Rules are named by what they allow."
	reasons["*.TagSpecifications"] = "These rules have no tags."
	reasons["*.GroupName"] = byID
	return unsentOfRules(reasons)
}
