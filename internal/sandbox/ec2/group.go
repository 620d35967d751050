package ec2

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

const (
	defaultGroupName = "default"
	groupCharacters  = " ._-:/()#,@[]+=&;{}!$*"
)

var groups = kind[types.SecurityGroup]{
	Table: api.Table[types.SecurityGroup]{Name: "ec2/security-group", Index: func(g *types.SecurityGroup) []string {
		return []string{term("vpc-id", *g.VpcId), term("group-name", *g.GroupName), nameTerm(*g.VpcId, *g.GroupName)}
	}},
	prefix: "sg", resource: types.ResourceTypeSecurityGroup, notFound: "InvalidGroup.NotFound", malformed: "InvalidGroupId.Malformed",
	indexed: "vpc-id group-name",
	filters: `group-id=GroupId group-name=GroupName vpc-id=VpcId description=Description owner-id=OwnerId
		ip-permission.cidr=IpPermissions.IpRanges.CidrIp egress.ip-permission.cidr=IpPermissionsEgress.IpRanges.CidrIp
		ip-permission.ipv6-cidr=IpPermissions.Ipv6Ranges.CidrIpv6 egress.ip-permission.ipv6-cidr=IpPermissionsEgress.Ipv6Ranges.CidrIpv6
		ip-permission.from-port=IpPermissions.FromPort egress.ip-permission.from-port=IpPermissionsEgress.FromPort
		ip-permission.to-port=IpPermissions.ToPort egress.ip-permission.to-port=IpPermissionsEgress.ToPort
		ip-permission.protocol=IpPermissions.IpProtocol egress.ip-permission.protocol=IpPermissionsEgress.IpProtocol
		ip-permission.group-id=IpPermissions.UserIdGroupPairs.GroupId
		egress.ip-permission.group-id=IpPermissionsEgress.UserIdGroupPairs.GroupId
		ip-permission.user-id=IpPermissions.UserIdGroupPairs.UserId
		egress.ip-permission.user-id=IpPermissionsEgress.UserIdGroupPairs.UserId
		ip-permission.prefix-list-id=IpPermissions.PrefixListIds.PrefixListId
		egress.ip-permission.prefix-list-id=IpPermissionsEgress.PrefixListIds.PrefixListId
		ip-permission.group-name egress.ip-permission.group-name`,
	view: func(c *api.Call, g *types.SecurityGroup, tags []types.Tag) {
		own := rules.Find(c, term("group-id", *g.GroupId))
		g.Tags, g.IpPermissions, g.IpPermissionsEgress = tags, permissionsOf(own, false), permissionsOf(own, true)
	},
}

// nameTerm files a group under its name, which is unique in the VPC whatever its case.
func nameTerm(vpc, name string) string { return term(vpc, strings.ToLower(name)) }

// GroupVPC returns the VPC of a security group.
func GroupVPC(c *api.Call, id string) (string, bool) {
	if g := groups.Get(c, id); g != nil {
		return *g.VpcId, true
	}
	return "", false
}

// GroupName returns the name of a security group that exists.
func GroupName(c *api.Call, id string) string { return *groups.Get(c, id).GroupName }

// DefaultGroup returns the id of a VPC's default security group, or "" if there is no such VPC.
func DefaultGroup(c *api.Call, vpc string) string {
	return cmp.Or(groups.FindKeys(c, nameTerm(vpc, defaultGroupName))...)
}

// findGroup returns the group that a request gives by id or, in the default VPC, by name.
func findGroup(c *api.Call, id, name *string) (*types.SecurityGroup, error) {
	if id != nil {
		return groups.need(c, *id)
	}
	if name == nil {
		return nil, c.Missing("groupName or groupId")
	}
	vpc, err := vpcOrDefault(c, nil)
	if err != nil {
		return nil, err
	}
	if g := groups.First(c, nameTerm(*vpc.VpcId, *name)); g != nil {
		return g, nil
	}
	return nil, api.Errorf(groups.notFound, "The security group '%s' does not exist in default VPC '%s'", *name, *vpc.VpcId)
}

// addGroup makes a group that lets everything out, and returns its id.
func addGroup(c *api.Call, vpc *types.Vpc, name, description string) string {
	id := groups.newID(c)
	groups.Put(c, id, &types.SecurityGroup{
		GroupId: &id, GroupName: &name, Description: &description, VpcId: vpc.VpcId, OwnerId: new(c.Account),
		SecurityGroupArn: new(c.ARN("ec2", "security-group/"+id)),
	})
	addRule(c, allTraffic(id, true, types.SecurityGroupRule{CidrIpv4: new(anyIPv4)}))
	if len(vpc.Ipv6CidrBlockAssociationSet) > 0 {
		addRule(c, allTraffic(id, true, types.SecurityGroupRule{CidrIpv6: new(anyIPv6)}))
	}
	return id
}

func removeGroup(c *api.Call, id string) {
	rules.remove(c, rules.FindKeys(c, term("group-id", id))...)
	groups.remove(c, id)
}

func createSecurityGroup(c *api.Call, in *ec2.CreateSecurityGroupInput) (*ec2.CreateSecurityGroupOutput, error) {
	name := strings.TrimRight(*in.GroupName, " ")
	vpc, err := vpcOrDefault(c, in.VpcId)
	err = cmp.Or(c.Text("GroupName", &name, 1, 255, groupCharacters), c.Text("GroupDescription", in.Description, 1, 255, groupCharacters), err)
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(name, "sg-"):
		return nil, c.Invalid("Group names may not be in the format sg-*.")
	case strings.EqualFold(name, defaultGroupName):
		return nil, c.Invalid("Cannot use reserved security group name: %s", name)
	case groups.First(c, nameTerm(*vpc.VpcId, name)) != nil:
		return nil, api.Errorf("InvalidGroup.Duplicate", "The security group '%s' already exists for VPC '%s'", name, *vpc.VpcId)
	}
	id := addGroup(c, vpc, name, *in.Description)
	err = groups.tag(c, id, in.TagSpecifications)
	g := groups.show(c, id)
	return &ec2.CreateSecurityGroupOutput{GroupId: &id, SecurityGroupArn: g.SecurityGroupArn, Tags: g.Tags}, err
}

func describeSecurityGroups(c *api.Call, in *ec2.DescribeSecurityGroupsInput) (*ec2.DescribeSecurityGroupsOutput, error) {
	ids := in.GroupIds
	for _, name := range in.GroupNames {
		g, err := findGroup(c, nil, &name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, *g.GroupId)
	}
	found, next, err := groups.describe(c, ids, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeSecurityGroupsOutput{SecurityGroups: found, NextToken: next}, err
}

func deleteSecurityGroup(c *api.Call, in *ec2.DeleteSecurityGroupInput) (*ec2.DeleteSecurityGroupOutput, error) {
	g, err := findGroup(c, in.GroupId, in.GroupName)
	if err != nil {
		return nil, err
	}
	id := *g.GroupId
	if *g.GroupName == defaultGroupName {
		return nil, api.Errorf("CannotDelete", "The group %s is the default of its VPC and cannot be deleted.", id)
	}
	referred := slices.ContainsFunc(rules.Find(c, term("refers-to", id)), func(r *types.SecurityGroupRule) bool { return *r.GroupId != id })
	if referred || interfaces.First(c, term("group-id", id)) != nil {
		return nil, inUse(id)
	}
	removeGroup(c, id)
	return &ec2.DeleteSecurityGroupOutput{GroupId: &id, Return: new(true)}, nil
}

// permissionsOf shows the rules of one direction as DescribeSecurityGroups does: merged by protocol and ports.
func permissionsOf(all []*types.SecurityGroupRule, egress bool) []types.IpPermission {
	merged, position := []types.IpPermission{}, map[string]int{}
	for _, r := range all {
		if aws.ToBool(r.IsEgress) != egress {
			continue
		}
		i, seen := position[traffic(r)]
		if !seen {
			i, position[traffic(r)] = len(merged), len(merged)
			merged = append(merged, types.IpPermission{
				IpProtocol: r.IpProtocol, IpRanges: []types.IpRange{}, Ipv6Ranges: []types.Ipv6Range{},
				PrefixListIds: []types.PrefixListId{}, UserIdGroupPairs: []types.UserIdGroupPair{},
			})
		}
		p := &merged[i]
		if hasPorts(*r.IpProtocol) {
			p.FromPort, p.ToPort = r.FromPort, r.ToPort
		}
		switch peer := r.ReferencedGroupInfo; {
		case r.CidrIpv4 != nil:
			p.IpRanges = append(p.IpRanges, types.IpRange{CidrIp: r.CidrIpv4, Description: r.Description})
		case r.CidrIpv6 != nil:
			p.Ipv6Ranges = append(p.Ipv6Ranges, types.Ipv6Range{CidrIpv6: r.CidrIpv6, Description: r.Description})
		case r.PrefixListId != nil:
			p.PrefixListIds = append(p.PrefixListIds, types.PrefixListId{PrefixListId: r.PrefixListId, Description: r.Description})
		default:
			p.UserIdGroupPairs = append(p.UserIdGroupPairs, types.UserIdGroupPair{GroupId: peer.GroupId, UserId: peer.UserId, Description: r.Description})
		}
	}
	return merged
}
