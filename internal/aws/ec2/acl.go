package ec2

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// lastRule is the highest number of an entry that is not AWS's own.
const lastRule = 32766

// acls names its ids outside a filter, since emulators lack the one for them.
var acls = res.Batch[types.NetworkAcl]{Size: batchSize, NotFound: []string{"InvalidNetworkAclID.NotFound"}, Fetch: fetchACLs}

func fetchACLs(o *res.Object, _ string, ids []string) (map[string]types.NetworkAcl, error) {
	found, err := describeACLs(o, ec2.DescribeNetworkAclsInput{NetworkAclIds: ids})
	return res.Index(found, func(a types.NetworkAcl) *string { return a.NetworkAclId }), err
}

// protocolNumber is the form in which a network ACL has a protocol.
func protocolNumber(s string) string {
	return cmp.Or(map[string]string{
		"all": anyProtocol, "icmp": "1", "igmp": "2", "ipv4": "4", "tcp": "6", "egp": "8", "igp": "9", "udp": "17", "rdp": "27", "dccp": "33", "ipv6": "41",
		"rsvp": "46", "gre": "47", "esp": "50", "ah": "51", "icmpv6": "58", "ipv6-icmp": "58", "eigrp": "88", "ospf": "89", "ipip": "94", "pim": "103",
		"vrrp": "112", "l2tp": "115", "sctp": "132", "udplite": "136",
	}[strings.ToLower(s)], s)
}

func entryBlocks() *res.Field {
	return res.BlockSet(res.Fields{
		"rule_no": res.Int().Required().Between(1, lastRule).As("RuleNumber"),
		"action":  res.String().Required().Means(strings.ToLower).Matches(`(?i:allow|deny)`, "allow or deny").As("RuleAction"),
		"protocol": res.String().Required().Means(protocolNumber).Check(func(s string) error {
			if n, err := strconv.Atoi(protocolNumber(s)); err != nil || n < -1 || n > 255 {
				return errors.New(`must be a protocol's number, a common name such as tcp, or "-1" for all`)
			}
			return nil
		}),
		"from_port": portField().Required().As("PortRange.From"), "to_port": portField().Required().As("PortRange.To"),
		"icmp_type": res.Int().As("IcmpTypeCode.Type"), "icmp_code": res.Int().As("IcmpTypeCode.Code"),
		"cidr_block": cidr(res.String(), false), "ipv6_cidr_block": cidr(res.String(), true),
	}).Manual()
}

func defaultNetworkACL() *res.Type {
	return &res.Type{
		Name: "aws_default_network_acl", ImportID: "acl-0123456789abcdef0",
		Summary: "Takes over the default network ACL of a VPC, and removes the entries that are not written. A destroy leaves it as it is.",
		Fields: res.Fields{
			"default_network_acl_id": res.String().Required().Replaces().As("NetworkAclId"),
			"arn":                    res.String().Output(), "owner_id": res.String().Output(), "vpc_id": res.String().Output(),
			"subnet_ids": res.StringSet().Manual().Noted("These are moved here. A subnet leaves only by joining another ACL, so one that is not listed is no change."),
			"ingress":    entryBlocks(), "egress": entryBlocks(),
		},
		Tags:     tagging(),
		Validate: func(c res.Values) error { return errors.Join(checkEntries(c, ingress), checkEntries(c, egress)) },
		Plan: func(p *res.Planning) error {
			if added, _ := p.DiffStrings("subnet_ids"); !p.New() && p.Known("subnet_ids") && len(added) == 0 {
				p.Keep("subnet_ids")
			}
			return nil
		},
		Create: func(o *res.Object) error {
			acl, err := takeOver(o, "default_network_acl_id", &acls, func(a types.NetworkAcl) (*string, []types.Tag, bool) {
				return a.NetworkAclId, a.Tags, aws.ToBool(a.IsDefault)
			})
			if err != nil {
				return err
			}
			return convergeACL(o, acl)
		},
		Update: func(o *res.Object) error {
			acl, err := acls.Get(o, "", o.ID())
			if err != nil {
				return err
			}
			return convergeACL(o, acl)
		},
		Read: readACL, Delete: letGo,
		Permissions: []string{
			"ec2:DescribeNetworkAcls", "ec2:CreateNetworkAclEntry", "ec2:ReplaceNetworkAclEntry", "ec2:DeleteNetworkAclEntry",
			"ec2:ReplaceNetworkAclAssociation", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: unsent(map[string]string{}),
	}
}

func checkEntries(config res.Values, d direction) error {
	seen := map[int32]entry{}
	for _, block := range config.Blocks(string(d)) {
		if protocolNumber(block.Str("protocol")) == anyProtocol && (block.Has("from_port") || block.Has("to_port")) {
			return res.Invalid(string(d), "An entry for all protocols covers every port. Set from_port and to_port to 0, or name a protocol.")
		}
		if !block.Value().IsWhollyKnown() {
			continue
		}
		number, e := block.Int("rule_no"), writtenEntry(block)
		if other, twice := seen[number]; twice && other != e {
			return res.Invalid(string(d), "Two entries have the same rule_no. Give each its own.")
		}
		seen[number] = e
	}
	return oneInEach(config, string(d), "cidr_block", "ipv6_cidr_block")
}

// entry is what an entry does. first and last are its ports, or its ICMP type and code.
type entry struct {
	protocol, action, ipv4, ipv6 string
	first, last                  int32
}

func (e entry) hasPorts() bool { return e.protocol == "6" || e.protocol == "17" }

func (e entry) isICMP() bool { return e.protocol == "1" || e.protocol == "58" && e.ipv6 != "" }

func entryOf(live types.NetworkAclEntry) entry {
	e := entry{
		protocol: protocolNumber(aws.ToString(live.Protocol)), action: strings.ToLower(string(live.RuleAction)),
		ipv4: aws.ToString(live.CidrBlock), ipv6: canonicalCIDR(aws.ToString(live.Ipv6CidrBlock)),
	}
	if e.hasPorts() && live.PortRange != nil {
		e.first, e.last = aws.ToInt32(live.PortRange.From), aws.ToInt32(live.PortRange.To)
	} else if e.isICMP() && live.IcmpTypeCode != nil {
		e.first, e.last = aws.ToInt32(live.IcmpTypeCode.Type), aws.ToInt32(live.IcmpTypeCode.Code)
	}
	return e
}

func writtenEntry(block res.Values) entry {
	var e types.NetworkAclEntry
	block.Fill(&e)
	return entryOf(e)
}

func liveEntries(acl types.NetworkAcl, d direction) map[int32]types.NetworkAclEntry {
	entries := map[int32]types.NetworkAclEntry{}
	for _, e := range acl.Entries {
		if aws.ToBool(e.Egress) == (d == egress) && aws.ToInt32(e.RuleNumber) <= lastRule {
			entries[aws.ToInt32(e.RuleNumber)] = e
		}
	}
	return entries
}

func byNumber(v res.Values, d direction) map[int32]res.Values {
	blocks := map[int32]res.Values{}
	for _, block := range v.Blocks(string(d)) {
		blocks[block.Int("rule_no")] = block
	}
	return blocks
}

func subnetsOf(acl types.NetworkAcl) []string {
	return res.Map(acl.Associations, func(a types.NetworkAclAssociation) string { return aws.ToString(a.SubnetId) })
}

func readACL(o *res.Object) error {
	acl, err := acls.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	o.Take(acl)
	o.Set("arn", arnOf(o, acl.OwnerId, "network-acl/"+o.ID()))
	if !o.Wrote() { // the plan did not promise the subnets that join by themselves
		o.Set("subnet_ids", subnetsOf(acl))
	}
	for _, d := range []direction{ingress, egress} {
		known, blocks := byNumber(o.Values, d), []any{}
		for number, live := range liveEntries(acl, d) {
			if block, ok := known[number]; ok && writtenEntry(block) == entryOf(live) {
				blocks = append(blocks, block)
			} else {
				blocks = append(blocks, live)
			}
		}
		o.Set(string(d), blocks)
	}
	return nil
}

func convergeACL(o *res.Object, acl types.NetworkAcl) error {
	for _, d := range []direction{ingress, egress} {
		if err := convergeEntries(o, d, liveEntries(acl, d)); err != nil {
			return err
		}
	}
	// The other subnets are only what the last read found, and may since have been moved or deleted.
	added, _ := o.DiffStrings("subnet_ids")
	for _, subnet := range added {
		if !slices.Contains(subnetsOf(acl), subnet) {
			if err := o.Retry(res.Propagation, res.Codes(noAssociation), func() error { return moveSubnet(o, subnet) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// convergeEntries changes an entry in place, and touches none that stays, so that wanted traffic is never cut off.
func convergeEntries(o *res.Object, d direction, live map[int32]types.NetworkAclEntry) error {
	before, after := byNumber(o.Old, d), byNumber(o.Values, d)
	for _, number := range slices.Sorted(maps.Keys(live)) {
		_, was := before[number]
		if _, stays := after[number]; stays || !was && !o.New() {
			continue
		}
		_, err := conn.EC2(o.Region).DeleteNetworkAclEntry(o.Ctx, &ec2.DeleteNetworkAclEntryInput{NetworkAclId: new(o.ID()), Egress: new(d == egress), RuleNumber: &number})
		if err = res.Unless(err, "InvalidNetworkAclEntry.NotFound"); err != nil {
			return err
		}
	}
	for _, number := range slices.Sorted(maps.Keys(after)) {
		old, exists := live[number]
		e := writtenEntry(after[number])
		if was, known := before[number]; known && writtenEntry(was) == e {
			continue // it may be another resource's, which this apply has just removed
		}
		if !exists || entryOf(old) != e {
			if err := putEntry(o, d, number, e, exists); err != nil {
				return err
			}
		}
	}
	return nil
}

func putEntry(o *res.Object, d direction, number int32, e entry, exists bool) error {
	in := ec2.CreateNetworkAclEntryInput{
		NetworkAclId: new(o.ID()), Egress: new(d == egress), RuleNumber: &number, Protocol: &e.protocol, RuleAction: types.RuleAction(e.action),
		CidrBlock: orNil(e.ipv4), Ipv6CidrBlock: orNil(e.ipv6),
	}
	if e.hasPorts() {
		in.PortRange = &types.PortRange{From: &e.first, To: &e.last}
	} else if e.isICMP() {
		in.IcmpTypeCode = &types.IcmpTypeCode{Type: &e.first, Code: &e.last}
	}
	if !exists {
		_, err := conn.EC2(o.Region).CreateNetworkAclEntry(o.Ctx, &in)
		if !conn.Is(err, "NetworkAclEntryAlreadyExists") { // which follows a lost reply
			return err
		}
	}
	return res.Err(conn.EC2(o.Region).ReplaceNetworkAclEntry(o.Ctx, (*ec2.ReplaceNetworkAclEntryInput)(&in)))
}

func moveSubnet(o *res.Object, subnet string) error {
	from, err := only(listACLs(o, is("association.subnet-id", subnet)))
	at := slices.Index(subnetsOf(from), subnet)
	switch {
	case res.SkipGone(err) != nil || aws.ToString(from.NetworkAclId) == o.ID():
		return err
	case at < 0:
		return res.Invalid("subnet_ids", "There is no subnet %s in this account and region.", subnet)
	}
	return res.Err(conn.EC2(o.Region).ReplaceNetworkAclAssociation(o.Ctx, &ec2.ReplaceNetworkAclAssociationInput{
		NetworkAclId: new(o.ID()), AssociationId: from.Associations[at].NetworkAclAssociationId,
	}))
}
