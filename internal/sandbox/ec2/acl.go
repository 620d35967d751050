package ec2

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

var acls = kind[types.NetworkAcl]{
	Table: api.Table[types.NetworkAcl]{Name: "ec2/network-acl", Index: func(a *types.NetworkAcl) []string {
		return []string{term("vpc-id", *a.VpcId)}
	}},
	prefix: "acl", resource: types.ResourceTypeNetworkAcl, notFound: "InvalidNetworkAclID.NotFound", malformed: "InvalidNetworkAclId.Malformed", indexed: "vpc-id",
	filters: `network-acl-id=NetworkAclId vpc-id=VpcId default=IsDefault owner-id=OwnerId
		association.association-id=Associations.NetworkAclAssociationId association.network-acl-id=Associations.NetworkAclId
		association.subnet-id=Associations.SubnetId entry.cidr=Entries.CidrBlock entry.ipv6-cidr=Entries.Ipv6CidrBlock
		entry.icmp.code=Entries.IcmpTypeCode.Code entry.icmp.type=Entries.IcmpTypeCode.Type entry.protocol=Entries.Protocol
		entry.port-range.from=Entries.PortRange.From entry.port-range.to=Entries.PortRange.To entry.egress=Entries.Egress
		entry.rule-action=Entries.RuleAction entry.rule-number=Entries.RuleNumber`,
	view: viewACL,
}

// movedSubnets holds, by subnet, the associations that have replaced the first one, with the default ACL.
var movedSubnets = api.Table[types.NetworkAclAssociation]{Name: "ec2/network-acl-association", Instant: true,
	Index: func(a *types.NetworkAclAssociation) []string {
		return []string{*a.NetworkAclAssociationId, *a.NetworkAclId}
	},
}

// The numbers of the entries that a default ACL starts with. IPv6's are one more.
const allowAll, denyAll = 100, 32767

func addDefaultACL(c *api.Call, vpc string) {
	id := acls.newID(c)
	acls.Put(c, id, &types.NetworkAcl{NetworkAclId: &id, VpcId: &vpc, IsDefault: new(true), OwnerId: new(c.Account)})
}

// entriesOf adds AWS's own entries, in each address family of the VPC. An ACL is stored with none until one is changed.
func entriesOf(c *api.Call, acl *types.NetworkAcl) []types.NetworkAclEntry {
	entries := slices.DeleteFunc(slices.Clone(acl.Entries), func(e types.NetworkAclEntry) bool { return *e.RuleNumber >= denyAll })
	vpc, _ := VPC(c, *acl.VpcId)
	for _, egress := range []bool{true, false} {
		add := func(number int32, action types.RuleAction) {
			entry := types.NetworkAclEntry{Egress: &egress, Protocol: new(anyProtocol), RuleAction: action}
			v4, v6 := entry, entry
			v4.RuleNumber, v4.CidrBlock = &number, new(anyIPv4)
			v6.RuleNumber, v6.Ipv6CidrBlock = new(number+1), new(anyIPv6)
			if entries = append(entries, v4); len(vpc.Ipv6CidrBlockAssociationSet) > 0 {
				entries = append(entries, v6)
			}
		}
		if *acl.IsDefault && len(acl.Entries) == 0 {
			add(allowAll, types.RuleActionAllow)
		}
		add(denyAll, types.RuleActionDeny)
	}
	slices.SortStableFunc(entries, func(a, b types.NetworkAclEntry) int { return cmp.Compare(*a.RuleNumber, *b.RuleNumber) })
	return entries
}

func viewACL(c *api.Call, acl *types.NetworkAcl, tags []types.Tag) {
	acl.Tags, acl.Entries = tags, entriesOf(c, acl)
	acl.Associations = api.Map(movedSubnets.Find(c, *acl.NetworkAclId), func(a *types.NetworkAclAssociation) types.NetworkAclAssociation { return *a })
	for _, subnet := range subnets.FindKeys(c, term("vpc-id", *acl.VpcId)) {
		if *acl.IsDefault && !movedSubnets.Has(c, subnet) {
			id := strings.Replace(subnet, subnets.prefix, "aclassoc", 1)
			acl.Associations = append(acl.Associations, types.NetworkAclAssociation{NetworkAclAssociationId: &id, NetworkAclId: acl.NetworkAclId, SubnetId: &subnet})
		}
	}
}

func describeNetworkAcls(c *api.Call, in *ec2.DescribeNetworkAclsInput) (*ec2.DescribeNetworkAclsOutput, error) {
	found, next, err := acls.describe(c, in.NetworkAclIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeNetworkAclsOutput{NetworkAcls: found, NextToken: next}, err
}

func createNetworkACL(c *api.Call, in *ec2.CreateNetworkAclInput) (*ec2.CreateNetworkAclOutput, error) {
	return once(c, in.ClientToken, func() (*ec2.CreateNetworkAclOutput, error) {
		id := acls.newID(c)
		acls.Put(c, id, &types.NetworkAcl{NetworkAclId: &id, VpcId: in.VpcId, IsDefault: new(false), OwnerId: new(c.Account)})
		err := cmp.Or(vpcs.check(c, *in.VpcId), acls.tag(c, id, in.TagSpecifications))
		return &ec2.CreateNetworkAclOutput{NetworkAcl: acls.show(c, id), ClientToken: in.ClientToken}, err
	})
}

func deleteNetworkACL(c *api.Call, in *ec2.DeleteNetworkAclInput) (*ec2.DeleteNetworkAclOutput, error) {
	switch acl, err := acls.need(c, *in.NetworkAclId); {
	case err != nil:
		return nil, err
	case *acl.IsDefault:
		return nil, c.Invalid("The default network ACL %s cannot be deleted.", *in.NetworkAclId)
	case movedSubnets.First(c, *in.NetworkAclId) != nil:
		return nil, inUse(*in.NetworkAclId)
	}
	acls.remove(c, *in.NetworkAclId)
	return nil, nil
}

func replaceNetworkACLAssociation(c *api.Call, in *ec2.ReplaceNetworkAclAssociationInput) (*ec2.ReplaceNetworkAclAssociationOutput, error) {
	acl, err := acls.need(c, *in.NetworkAclId)
	if err != nil {
		return nil, err
	}
	id := strings.Replace(*in.AssociationId, "aclassoc", subnets.prefix, 1)
	moved := movedSubnets.First(c, *in.AssociationId)
	if moved != nil {
		id = *moved.SubnetId
	}
	switch subnet := subnets.Get(c, id); {
	case subnet == nil || id == *in.AssociationId || moved == nil && movedSubnets.Has(c, id):
		return nil, noAssociation(*in.AssociationId)
	case *subnet.VpcId != *acl.VpcId:
		return nil, otherNetworks(c, *in.NetworkAclId, id)
	}
	next := c.ID("aclassoc")
	movedSubnets.Put(c, id, &types.NetworkAclAssociation{NetworkAclAssociationId: &next, NetworkAclId: in.NetworkAclId, SubnetId: &id})
	return &ec2.ReplaceNetworkAclAssociationOutput{NewAssociationId: &next}, nil
}

// editEntry passes edit the entries of an ACL, and the place of the numbered one among them, or -1.
func editEntry(c *api.Call, id string, egress bool, number int32, edit func(entries *[]types.NetworkAclEntry, at int) error) error {
	acl, err := acls.need(c, id)
	if err = cmp.Or(err, api.Within(c, "The rule number", &number, 1, denyAll-1)); err != nil {
		return err
	}
	acl.Entries = entriesOf(c, acl)
	err = edit(&acl.Entries, slices.IndexFunc(acl.Entries, func(e types.NetworkAclEntry) bool { return *e.Egress == egress && *e.RuleNumber == number }))
	acls.Put(c, id, acl)
	return err
}

func noEntry(number int32) error {
	return api.Errorf("InvalidNetworkAclEntry.NotFound", "The network ACL has no entry with the number %d in that direction.", number)
}

// checkEntry also drops the ports and ICMP types that the protocol has no use for.
func checkEntry(c *api.Call, e *types.NetworkAclEntry) error {
	protocol, err := strconv.Atoi(*e.Protocol)
	if err != nil || protocol < -1 || protocol > 255 {
		return c.Invalid("The protocol '%s' is not a protocol's number, or -1.", *e.Protocol)
	}
	if (e.CidrBlock == nil) == (e.Ipv6CidrBlock == nil) {
		return api.Errorf(invalidCombination, "Exactly one of cidrBlock and ipv6CidrBlock is needed.")
	}
	text := cmp.Or(e.CidrBlock, e.Ipv6CidrBlock)
	block, err := parseRange(c, *text, e.CidrBlock == nil)
	if err != nil {
		return err
	}
	*text = block.String()
	if protocol != 1 && (protocol != 58 || e.Ipv6CidrBlock == nil) {
		e.IcmpTypeCode = nil
	} else if e.IcmpTypeCode == nil {
		return c.Missing("icmpTypeCode")
	}
	if protocol != 6 && protocol != 17 {
		e.PortRange = nil
		return nil
	}
	if e.PortRange == nil {
		return c.Missing("portRange")
	}
	return cmp.Or(api.Within(c, "The first port", e.PortRange.From, 0, 65535), api.Within(c, "The last port", e.PortRange.To, aws.ToInt32(e.PortRange.From), 65535))
}

func createNetworkACLEntry(c *api.Call, in *ec2.CreateNetworkAclEntryInput) (*ec2.CreateNetworkAclEntryOutput, error) {
	entry := types.NetworkAclEntry{
		Egress: in.Egress, RuleNumber: in.RuleNumber, RuleAction: in.RuleAction, Protocol: in.Protocol,
		CidrBlock: in.CidrBlock, Ipv6CidrBlock: in.Ipv6CidrBlock, IcmpTypeCode: in.IcmpTypeCode, PortRange: in.PortRange,
	}
	return nil, editEntry(c, *in.NetworkAclId, *in.Egress, *in.RuleNumber, func(entries *[]types.NetworkAclEntry, at int) error {
		if at >= 0 {
			return api.Errorf("NetworkAclEntryAlreadyExists", "The network ACL entry identified by %d already exists.", *in.RuleNumber)
		}
		err := checkEntry(c, &entry)
		*entries = append(*entries, entry)
		return err
	})
}

func replaceNetworkACLEntry(c *api.Call, in *ec2.ReplaceNetworkAclEntryInput) (*ec2.ReplaceNetworkAclEntryOutput, error) {
	if _, err := deleteNetworkACLEntry(c, &ec2.DeleteNetworkAclEntryInput{NetworkAclId: in.NetworkAclId, Egress: in.Egress, RuleNumber: in.RuleNumber}); err != nil {
		return nil, err
	}
	_, err := createNetworkACLEntry(c, (*ec2.CreateNetworkAclEntryInput)(in))
	return nil, err
}

func deleteNetworkACLEntry(c *api.Call, in *ec2.DeleteNetworkAclEntryInput) (*ec2.DeleteNetworkAclEntryOutput, error) {
	return nil, editEntry(c, *in.NetworkAclId, *in.Egress, *in.RuleNumber, func(entries *[]types.NetworkAclEntry, at int) error {
		if at < 0 {
			return noEntry(*in.RuleNumber)
		}
		*entries = slices.Delete(*entries, at, at+1)
		return nil
	})
}
