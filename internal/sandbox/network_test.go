package sandbox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/sandboxtest"
)

// network is a VPC, 10.0.0.0/16, with a subnet in each of two zones.
type network struct {
	*testing.T
	cfg     aws.Config
	ec2     *ec2.Client
	vpc     *string
	subnets []string
}

func newNetwork(t *testing.T) network {
	_, cfg := sandboxtest.Open(t)
	n := network{T: t, cfg: cfg, ec2: ec2.NewFromConfig(cfg)}
	n.vpc = sandboxtest.Must(n.ec2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.9.9/16")})).Vpc.VpcId
	for i, zone := range []string{"us-east-1a", "us-east-1b"} {
		n.subnets = append(n.subnets, *sandboxtest.Must(n.subnet(fmt.Sprintf("10.0.%d.0/28", i), zone)).Subnet.SubnetId)
	}
	return n
}

func (n network) subnet(block, zone string) (*ec2.CreateSubnetOutput, error) {
	return n.ec2.CreateSubnet(n.Context(), &ec2.CreateSubnetInput{VpcId: n.vpc, CidrBlock: &block, AvailabilityZone: &zone})
}

func (n network) group(name string) (*ec2.CreateSecurityGroupOutput, error) {
	return n.ec2.CreateSecurityGroup(n.Context(), &ec2.CreateSecurityGroupInput{VpcId: n.vpc, GroupName: &name, Description: &name})
}

func (n network) deleteGroup(id *string) string {
	return sandboxtest.Code(n.ec2.DeleteSecurityGroup(n.Context(), &ec2.DeleteSecurityGroupInput{GroupId: id}))
}

func (n network) deleteSubnet(i int) string {
	return sandboxtest.Code(n.ec2.DeleteSubnet(n.Context(), &ec2.DeleteSubnetInput{SubnetId: &n.subnets[i]}))
}

func filterBy(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func TestVPCComesAndGoesWithItsDefaults(t *testing.T) {
	n, ctx, want := newNetwork(t), t.Context(), sandboxtest.Want(t)
	within := filterBy("vpc-id", *n.vpc)
	census := func() string {
		return fmt.Sprint(
			len(sandboxtest.Must(n.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: within})).SecurityGroups),
			len(sandboxtest.Must(n.ec2.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{Filters: within})).NetworkAcls),
			len(sandboxtest.Must(n.ec2.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{Filters: within})).RouteTables))
	}
	want(census(), "1 1 1")
	table := sandboxtest.Must(n.ec2.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{Filters: within})).RouteTables[0]
	want(*table.Routes[0].DestinationCidrBlock, "10.0.0.0/16")
	want(n.deleteGroup(sandboxtest.Must(n.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: within})).SecurityGroups[0].GroupId), "CannotDelete")
	on := &types.AttributeBooleanValue{Value: new(true)}
	want(sandboxtest.Code(n.ec2.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: n.vpc, EnableDnsHostnames: on, EnableDnsSupport: on})), "InvalidParameterCombination")

	remove := func() string { return sandboxtest.Code(n.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: n.vpc})) }
	want(remove(), "DependencyViolation")
	want(n.deleteSubnet(0)+n.deleteSubnet(1), "")
	group := sandboxtest.Must(n.group("last")).GroupId
	want(remove(), "DependencyViolation")
	want(n.deleteGroup(group)+remove(), "")
	want(remove(), "InvalidVpcID.NotFound")
	want(census(), "0 0 0")
}

func TestEachRegionHasADefaultVPC(t *testing.T) {
	_, cfg := sandboxtest.Open(t)
	cfg.Region = "ap-southeast-2"
	var got []string
	for _, s := range sandboxtest.Must(ec2.NewFromConfig(cfg).DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: filterBy("default-for-az", "true")})).Subnets {
		got = append(got, *s.AvailabilityZoneId+" "+*s.CidrBlock)
	}
	sandboxtest.Want(t)(strings.Join(got, ", "), "apse2-az1 172.31.0.0/20, apse2-az2 172.31.16.0/20, apse2-az3 172.31.32.0/20")
}

func TestSubnetRanges(t *testing.T) {
	n, ctx, want := newNetwork(t), t.Context(), sandboxtest.Want(t)
	for block, code := range map[string]string{
		"10.0.0.0/23": "InvalidSubnet.Conflict", "10.1.0.0/24": "InvalidSubnet.Range", "10.0.5.0/29": "InvalidSubnet.Range", "10.0.5": "InvalidParameterValue",
	} {
		want(sandboxtest.Code(n.subnet(block, "us-east-1a")), code)
	}
	want(sandboxtest.Code(n.subnet("10.0.5.0/24", "us-west-2a")), "InvalidParameterValue")
	want(sandboxtest.Code(n.ec2.ModifySubnetAttribute(ctx, &ec2.ModifySubnetAttributeInput{
		SubnetId: &n.subnets[0], EnableDns64: &types.AttributeBooleanValue{Value: new(true)},
	})), "InvalidParameterValue")

	pooled := &ec2.CreateSubnetInput{VpcId: n.vpc, Ipv4IpamPoolId: new("ipam-pool-01234567"), Ipv4NetmaskLength: new(int32(24))}
	want(*sandboxtest.Must(n.ec2.CreateSubnet(ctx, pooled)).Subnet.CidrBlock, "10.0.2.0/24")

	more := sandboxtest.Must(n.ec2.AssociateVpcCidrBlock(ctx, &ec2.AssociateVpcCidrBlockInput{VpcId: n.vpc, CidrBlock: new("10.1.0.0/16")}))
	want(sandboxtest.Code(n.subnet("10.1.0.0/24", "us-east-1a")), "")
	want(sandboxtest.Code(n.ec2.DisassociateVpcCidrBlock(ctx, &ec2.DisassociateVpcCidrBlockInput{AssociationId: more.CidrBlockAssociation.AssociationId})), "InvalidCidrBlock.InUse")
}

func TestInterfacesHoldAddressesSubnetsAndGroups(t *testing.T) {
	n, ctx, want := newNetwork(t), t.Context(), sandboxtest.Want(t)
	group := sandboxtest.Must(n.group("g")).GroupId
	create := func(address *string) (*ec2.CreateNetworkInterfaceOutput, error) {
		return n.ec2.CreateNetworkInterface(ctx, &ec2.CreateNetworkInterfaceInput{SubnetId: &n.subnets[0], Groups: []string{*group}, PrivateIpAddress: address})
	}
	want(sandboxtest.Code(create(new("10.0.0.3"))), "InvalidParameterValue")
	made := []*types.NetworkInterface{sandboxtest.Must(create(new("10.0.0.5"))).NetworkInterface}
	want(sandboxtest.Code(create(new("10.0.0.5"))), "InvalidIPAddress.InUse")
	for range 10 {
		made = append(made, sandboxtest.Must(create(nil)).NetworkInterface)
	}
	want(fmt.Sprintln(*made[1].PrivateIpAddress, *made[2].PrivateIpAddress, *made[10].PrivateIpAddress), "10.0.0.4 10.0.0.6 10.0.0.14\n")
	want(sandboxtest.Code(create(nil)), "InsufficientFreeAddressesInSubnet")
	want(n.deleteSubnet(0)+" "+n.deleteGroup(group), "DependencyViolation DependencyViolation")
	for _, i := range made {
		sandboxtest.Must(n.ec2.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: i.NetworkInterfaceId}))
	}
	want(n.deleteSubnet(0)+n.deleteGroup(group), "")
}

func TestSecurityGroupRules(t *testing.T) {
	n, ctx, want := newNetwork(t), t.Context(), sandboxtest.Want(t)
	web, peer := sandboxtest.Must(n.group("web")).GroupId, sandboxtest.Must(n.group("peer")).GroupId
	want(sandboxtest.Code(n.group("WEB")), "InvalidGroup.Duplicate")
	want(sandboxtest.Code(n.group("it's")), "InvalidParameterValue")
	from := func(protocol string, port int32, block string) []types.IpPermission {
		return []types.IpPermission{{IpProtocol: &protocol, FromPort: &port, ToPort: &port, IpRanges: []types.IpRange{{CidrIp: &block}}}}
	}
	allow := func(p []types.IpPermission) (*ec2.AuthorizeSecurityGroupIngressOutput, error) {
		return n.ec2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: web, IpPermissions: p})
	}
	first := from("6", 80, "10.1.2.3/8")
	first[0].UserIdGroupPairs = []types.UserIdGroupPair{{GroupId: peer, Description: new("peers")}}
	made := sandboxtest.Must(allow(first)).SecurityGroupRules
	want(sandboxtest.Code(allow(append(from("tcp", 81, "10.0.0.0/8"), from("tcp", 80, "10.0.0.0/8")...))), "InvalidPermission.Duplicate")
	want(sandboxtest.Code(allow(from("tcp", 70000, "10.0.0.0/8"))), "InvalidParameterValue")
	want(sandboxtest.Code(allow(from("http", 80, "10.0.0.0/8"))), "InvalidParameterValue")
	want(n.deleteGroup(peer), "DependencyViolation")

	g := sandboxtest.Must(n.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: filterBy("ip-permission.group-id", *peer)})).SecurityGroups[0]
	in, out := g.IpPermissions[0], g.IpPermissionsEgress[0]
	want(fmt.Sprintln(len(g.IpPermissions), *in.IpProtocol, *in.IpRanges[0].CidrIp, *in.UserIdGroupPairs[0].Description), "1 tcp 10.0.0.0/8 peers\n")
	want(fmt.Sprintln(*out.IpProtocol, out.FromPort, *out.IpRanges[0].CidrIp), "-1 <nil> 0.0.0.0/0\n")

	modify := func(to types.SecurityGroupRuleRequest) string {
		update := types.SecurityGroupRuleUpdate{SecurityGroupRuleId: made[0].SecurityGroupRuleId, SecurityGroupRule: &to}
		return sandboxtest.Code(n.ec2.ModifySecurityGroupRules(ctx, &ec2.ModifySecurityGroupRulesInput{GroupId: web, SecurityGroupRules: []types.SecurityGroupRuleUpdate{update}}))
	}
	want(modify(types.SecurityGroupRuleRequest{IpProtocol: new("-1"), CidrIpv6: new("::/0")}), "InvalidParameterValue")
	want(modify(types.SecurityGroupRuleRequest{IpProtocol: new("-1"), CidrIpv4: new("10.0.0.0/8")}), "")

	revoke := func(p []types.IpPermission, ids ...string) string {
		return sandboxtest.Code(n.ec2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: web, IpPermissions: p, SecurityGroupRuleIds: ids}))
	}
	want(revoke(from("tcp", 80, "10.0.0.0/8")), "InvalidPermission.NotFound")
	want(revoke(from("-1", 0, "10.0.0.0/8"))+revoke(nil, *made[1].SecurityGroupRuleId)+n.deleteGroup(peer), "")
	want(revoke(nil, *made[1].SecurityGroupRuleId), "InvalidSecurityGroupRuleId.NotFound")

	// In the default VPC a rule that is not there is no error.
	unknown := sandboxtest.Must(n.ec2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupName: new("default"), IpPermissions: from("udp", 53, "10.0.0.0/8")}))
	want(*unknown.UnknownIpPermissions[0].IpProtocol, "udp")
}

func TestEC2FiltersTagsAndPages(t *testing.T) {
	n, ctx, want := newNetwork(t), t.Context(), sandboxtest.Want(t)
	var ids []string
	for _, name := range strings.Fields("a1 a2 a22 a* b1 b2 b3") {
		ids = append(ids, *sandboxtest.Must(n.group(name)).GroupId)
	}
	sandboxtest.Must(n.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids[:3], Tags: []types.Tag{{Key: new("k"), Value: new("v")}}}))
	sandboxtest.Must(n.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: ids[:1], Tags: []types.Tag{{Key: new("k")}}}))
	sandboxtest.Must(n.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: ids, Tags: []types.Tag{{Key: new("k"), Value: new("other")}}}))
	names := func(in ec2.DescribeSecurityGroupsInput) (got string) {
		for pages := ec2.NewDescribeSecurityGroupsPaginator(n.ec2, &in); pages.HasMorePages(); got += "|" {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return sandboxtest.Code(page, err)
			}
			for _, g := range page.SecurityGroups {
				got += *g.GroupName + " "
			}
		}
		return got
	}
	const absent = "sg-0123456789abcdef0"
	for expected, filters := range map[string][]types.Filter{
		"a2 a22 |":              filterBy("tag:k", "v"),
		"a1 a2 a* |":            filterBy("group-name", "a?"),
		"a* b1 |":               filterBy("group-name", `a\*`, "b1"),
		"a22 |":                 append(filterBy("tag-key", "k"), filterBy("description", "*22")...),
		"a1 |":                  filterBy("group-id", ids[0], absent),
		"InvalidParameterValue": filterBy("groupname", "a1"),
		"FilterLimitExceeded":   filterBy("group-id", make([]string, 201)...),
	} {
		want(names(ec2.DescribeSecurityGroupsInput{Filters: filters}), expected)
	}
	want(names(ec2.DescribeSecurityGroupsInput{Filters: filterBy("vpc-id", *n.vpc), MaxResults: new(int32(5))}), "default a1 a2 a22 a* |b1 b2 b3 |")
	want(names(ec2.DescribeSecurityGroupsInput{GroupIds: []string{ids[0], absent}}), "InvalidGroup.NotFound")
	want(names(ec2.DescribeSecurityGroupsInput{GroupIds: ids, MaxResults: new(int32(5))}), "InvalidParameterCombination")
	want(fmt.Sprint(len(sandboxtest.Must(n.ec2.DescribeTags(ctx, &ec2.DescribeTagsInput{Filters: filterBy("resource-type", "security-group")})).Tags)), "2")
}

func TestEC2Refusals(t *testing.T) {
	n, ctx, want := newNetwork(t), t.Context(), sandboxtest.Want(t)
	vpcs := func(in ec2.DescribeVpcsInput) string { return sandboxtest.Code(n.ec2.DescribeVpcs(ctx, &in)) }
	want(vpcs(ec2.DescribeVpcsInput{VpcIds: []string{"main"}}), "InvalidVpcID.Malformed")
	want(vpcs(ec2.DescribeVpcsInput{NextToken: new("x")}), "InvalidPaginationToken")
	for count, code := range map[int]string{50: "", 51: "FilterLimitExceeded"} {
		want(vpcs(ec2.DescribeVpcsInput{Filters: slices.Repeat(filterBy("state", "available"), count)}), code)
	}
	for length, code := range map[int]string{255: "", 256: "InvalidParameterValue"} {
		want(vpcs(ec2.DescribeVpcsInput{Filters: filterBy("tag:k", strings.Repeat("é", length))}), code)
	}
	want(sandboxtest.Code(n.ec2.DescribeImages(ctx, &ec2.DescribeImagesInput{Filters: filterBy("free-tier-eligible", "true")})), "NotImplementedInSandbox")
	want(sandboxtest.Code(n.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: new("a")})), "InvalidSubnetID.Malformed")
	want(sandboxtest.Code(n.ec2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: new("a")})), "InvalidRouteTableId.Malformed")
	want(sandboxtest.Code(n.ec2.DeleteNetworkAcl(ctx, &ec2.DeleteNetworkAclInput{NetworkAclId: new("a")})), "InvalidNetworkAclId.Malformed")
	want(sandboxtest.Code(n.ec2.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: new("a")})), "InvalidNetworkInterfaceId.Malformed")
	want(sandboxtest.Code(n.ec2.ModifyVpcTenancy(ctx, &ec2.ModifyVpcTenancyInput{VpcId: n.vpc, InstanceTenancy: "default"})), "InvalidTenancy")
	want(sandboxtest.Code(n.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("169.254.0.0/16")})), "InvalidVpc.Range")
	want(sandboxtest.Code(n.group("web"))+sandboxtest.Code(n.group("web ")), "InvalidGroup.Duplicate")
}

func TestLaunchTemplateLimits(t *testing.T) {
	n, want := newNetwork(t), sandboxtest.Want(t)
	create := func(tagged types.ResourceType, throughput int32) string {
		return sandboxtest.Code(n.ec2.CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: new("web"),
			LaunchTemplateData: &types.RequestLaunchTemplateData{
				TagSpecifications:   []types.LaunchTemplateTagSpecificationRequest{{ResourceType: tagged, Tags: []types.Tag{{Key: new("k"), Value: new("v")}}}},
				BlockDeviceMappings: []types.LaunchTemplateBlockDeviceMappingRequest{{Ebs: &types.LaunchTemplateEbsBlockDeviceRequest{Throughput: &throughput}}},
			},
		}))
	}
	want(create("vpc", 2000), "InvalidParameterValue")
	want(create("volume", 2001), "InvalidParameterValue")
	want(create("volume", 2000), "")
}
