package ec2

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

var vpcs = kind[types.Vpc]{
	Table: api.Table[types.Vpc]{Name: "ec2/vpc", Index: func(v *types.Vpc) []string {
		terms := []string{term("is-default", fmt.Sprint(*v.IsDefault))}
		for _, a := range v.CidrBlockAssociationSet {
			terms = append(terms, *a.AssociationId)
		}
		for _, a := range v.Ipv6CidrBlockAssociationSet {
			terms = append(terms, *a.AssociationId)
		}
		return terms
	}},
	prefix: "vpc", resource: types.ResourceTypeVpc, notFound: "InvalidVpcID.NotFound", malformed: "InvalidVpcID.Malformed", indexed: "is-default",
	filters: `vpc-id=VpcId cidr,cidr-block,cidrBlock=CidrBlock dhcp-options-id=DhcpOptionsId is-default,isDefault=IsDefault
		owner-id=OwnerId state=State
		cidr-block-association.cidr-block=CidrBlockAssociationSet.CidrBlock
		cidr-block-association.association-id=CidrBlockAssociationSet.AssociationId
		cidr-block-association.state=CidrBlockAssociationSet.CidrBlockState.State
		ipv6-cidr-block-association.ipv6-pool=Ipv6CidrBlockAssociationSet.Ipv6Pool ` + ipv6Filters,
	view: func(_ *api.Call, v *types.Vpc, tags []types.Tag) { v.Tags = tags },
}

const ipv6Filters = `ipv6-cidr-block-association.ipv6-cidr-block=Ipv6CidrBlockAssociationSet.Ipv6CidrBlock
	ipv6-cidr-block-association.association-id=Ipv6CidrBlockAssociationSet.AssociationId
	ipv6-cidr-block-association.state=Ipv6CidrBlockAssociationSet.Ipv6CidrBlockState.State`

// vpcSettings are the attributes that DescribeVpcs leaves out.
type vpcSettings struct{ DNSSupport, DNSHostnames, UsageMetrics bool }

var (
	settings = api.Table[vpcSettings]{Name: "ec2/vpc-settings", Instant: true}
	// The id of the region's default DHCP options, under the key "".
	dhcpOptions = api.Table[string]{Name: "ec2/default-dhcp-options"}
)

// seed makes the region's default VPC, with a subnet in each zone.
func seed(c *api.Call) {
	dhcpOptions.Put(c, "", new(c.ID("dopt")))
	made, err := createVpc(c, &ec2.CreateVpcInput{CidrBlock: new("172.31.0.0/16")})
	must(err)
	vpc := made.Vpc
	vpc.IsDefault = new(true)
	vpcs.Put(c, *vpc.VpcId, vpc)
	settings.Put(c, *vpc.VpcId, &vpcSettings{DNSSupport: true, DNSHostnames: true})
	seedGateway(c, vpc.VpcId)
	for i, zone := range zones(c) {
		made, err := createSubnet(c, &ec2.CreateSubnetInput{
			VpcId: vpc.VpcId, AvailabilityZone: zone.ZoneName, CidrBlock: new(fmt.Sprintf("172.31.%d.0/20", 16*i)),
		})
		must(err)
		made.Subnet.DefaultForAz, made.Subnet.MapPublicIpOnLaunch = new(true), new(true)
		subnets.Put(c, *made.Subnet.SubnetId, made.Subnet)
	}
}

// vpcOrDefault returns the VPC that a request names, or else the default one.
func vpcOrDefault(c *api.Call, id *string) (*types.Vpc, error) {
	if id != nil {
		return vpcs.need(c, *id)
	}
	if vpc := vpcs.First(c, term("is-default", "true")); vpc != nil {
		return vpc, nil
	}
	return nil, api.Errorf("VPCIdNotSpecified", "No default VPC for this user")
}

// VPC returns a VPC, without its tags.
func VPC(c *api.Call, id string) (types.Vpc, bool) {
	vpc := vpcs.Get(c, id)
	return *cmp.Or(vpc, &types.Vpc{}), vpc != nil
}

func createVpc(c *api.Call, in *ec2.CreateVpcInput) (*ec2.CreateVpcOutput, error) {
	if in.CidrBlock == nil && in.Ipv4IpamPoolId == nil {
		return nil, c.Missing("cidrBlock or ipv4IpamPoolId")
	}
	if in.InstanceTenancy == types.TenancyHost {
		return nil, c.Invalid("The tenancy of a VPC is default or dedicated.")
	}
	id := vpcs.newID(c)
	vpc := &types.Vpc{
		VpcId: &id, OwnerId: new(c.Account), State: types.VpcStateAvailable, IsDefault: new(false),
		InstanceTenancy: cmp.Or(in.InstanceTenancy, types.TenancyDefault), DhcpOptionsId: dhcpOptions.Get(c, ""),
	}
	err := cmp.Or(
		addVpcIPv4(c, vpc, rangeRequest{false, in.CidrBlock, in.Ipv4IpamPoolId, in.Ipv4NetmaskLength}),
		addVpcIPv6(c, vpc, rangeRequest{true, in.Ipv6CidrBlock, in.Ipv6IpamPoolId, in.Ipv6NetmaskLength},
			aws.ToBool(in.AmazonProvidedIpv6CidrBlock), in.Ipv6CidrBlockNetworkBorderGroup),
		vpcs.tag(c, id, in.TagSpecifications),
	)
	if err != nil {
		return nil, err
	}
	vpc.CidrBlock = vpc.CidrBlockAssociationSet[0].CidrBlock
	vpcs.Put(c, id, vpc)
	settings.Put(c, id, &vpcSettings{DNSSupport: true})
	addDefaultACL(c, id)
	addMainRouteTable(c, id)
	group := addGroup(c, vpc, defaultGroupName, "default VPC security group")
	addRule(c, allTraffic(group, false, types.SecurityGroupRule{
		ReferencedGroupInfo: &types.ReferencedSecurityGroup{GroupId: &group, UserId: new(c.Account)},
	}))
	return &ec2.CreateVpcOutput{Vpc: vpcs.show(c, id)}, nil
}

func describeVpcs(c *api.Call, in *ec2.DescribeVpcsInput) (*ec2.DescribeVpcsOutput, error) {
	found, next, err := vpcs.describe(c, in.VpcIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeVpcsOutput{Vpcs: found, NextToken: next}, err
}

func describeVpcAttribute(c *api.Call, in *ec2.DescribeVpcAttributeInput) (*ec2.DescribeVpcAttributeOutput, error) {
	if err := vpcs.check(c, *in.VpcId); err != nil {
		return nil, err
	}
	s, out := settings.Get(c, *in.VpcId), &ec2.DescribeVpcAttributeOutput{VpcId: in.VpcId}
	switch in.Attribute {
	case types.VpcAttributeNameEnableDnsSupport:
		out.EnableDnsSupport = &types.AttributeBooleanValue{Value: &s.DNSSupport}
	case types.VpcAttributeNameEnableDnsHostnames:
		out.EnableDnsHostnames = &types.AttributeBooleanValue{Value: &s.DNSHostnames}
	case types.VpcAttributeNameEnableNetworkAddressUsageMetrics:
		out.EnableNetworkAddressUsageMetrics = &types.AttributeBooleanValue{Value: &s.UsageMetrics}
	default:
		return nil, api.Unsupported("the attribute %s of a VPC", in.Attribute)
	}
	return out, nil
}

// switches counts the attributes that a Modify call sets.
type switches int

func (n *switches) set(to *bool, from *types.AttributeBooleanValue) {
	if from != nil {
		*to = aws.ToBool(from.Value)
		*n++
	}
}

func (n switches) exactlyOne() error {
	if n != 1 {
		return api.Errorf(invalidCombination, "Exactly one attribute can be modified at a time.")
	}
	return nil
}

func modifyVpcAttribute(c *api.Call, in *ec2.ModifyVpcAttributeInput) (*ec2.ModifyVpcAttributeOutput, error) {
	if err := vpcs.check(c, *in.VpcId); err != nil {
		return nil, err
	}
	s := settings.Get(c, *in.VpcId)
	var n switches
	n.set(&s.DNSSupport, in.EnableDnsSupport)
	n.set(&s.DNSHostnames, in.EnableDnsHostnames)
	n.set(&s.UsageMetrics, in.EnableNetworkAddressUsageMetrics)
	settings.Put(c, *in.VpcId, s)
	return nil, n.exactlyOne()
}

func modifyVpcTenancy(c *api.Call, in *ec2.ModifyVpcTenancyInput) (*ec2.ModifyVpcTenancyOutput, error) {
	vpc, err := vpcs.need(c, *in.VpcId)
	if err != nil {
		return nil, err
	}
	if vpc.InstanceTenancy == types.TenancyDefault {
		return nil, api.Errorf("InvalidTenancy", "The VPC %s already has the default tenancy.", *in.VpcId)
	}
	vpc.InstanceTenancy = types.Tenancy(in.InstanceTenancy) // the enum allows only "default"
	vpcs.Put(c, *in.VpcId, vpc)
	return &ec2.ModifyVpcTenancyOutput{ReturnValue: new(true)}, nil
}

func deleteVpc(c *api.Call, in *ec2.DeleteVpcInput) (*ec2.DeleteVpcOutput, error) {
	id, within := *in.VpcId, term("vpc-id", *in.VpcId)
	if err := vpcs.check(c, id); err != nil {
		return nil, err
	}
	own := DefaultGroup(c, id)
	if subnets.First(c, within) != nil || !slices.Equal(groups.FindKeys(c, within), []string{own}) ||
		gatewayOf(c, id) != "" || len(routeTables.FindKeys(c, within)) > 1 || len(acls.FindKeys(c, within)) > 1 {
		return nil, inUse(id)
	}
	removeGroup(c, own)
	acls.remove(c, acls.FindKeys(c, within)...)
	routeTables.remove(c, routeTables.FindKeys(c, within)...)
	settings.Delete(c, id)
	release(c, id, "")
	vpcs.remove(c, id)
	return nil, nil
}
