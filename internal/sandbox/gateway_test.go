package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	classic "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	classictypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/sandbox/sandboxtest"
)

func (n network) nat(address *string) types.NatGateway {
	made := sandboxtest.Must(n.ec2.CreateNatGateway(n.Context(), &ec2.CreateNatGatewayInput{SubnetId: &n.subnets[0], AllocationId: address}))
	return sandboxtest.Must(n.ec2.DescribeNatGateways(n.Context(), &ec2.DescribeNatGatewaysInput{NatGatewayIds: []string{*made.NatGateway.NatGatewayId}})).NatGateways[0]
}

func TestNATGatewayHoldsWhatItUses(t *testing.T) {
	n, want, ctx := newNetwork(t), sandboxtest.Want(t), t.Context()
	address := sandboxtest.Must(n.ec2.AllocateAddress(ctx, &ec2.AllocateAddressInput{})).AllocationId
	want(aws.ToString(n.nat(address).FailureCode), "Gateway.NotAttached")

	gateway := sandboxtest.Must(n.ec2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})).InternetGateway.InternetGatewayId
	sandboxtest.Must(n.ec2.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: gateway, VpcId: n.vpc}))
	nat := n.nat(address).NatGatewayId
	want(aws.ToString(n.nat(address).FailureCode), "Resource.AlreadyAssociated")
	table := sandboxtest.Must(n.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: n.vpc})).RouteTable.RouteTableId
	route := &ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: new("0.0.0.0/0"), NatGatewayId: nat}
	sandboxtest.Must(n.ec2.CreateRoute(ctx, route))
	want(sandboxtest.Code(n.ec2.CreateRoute(ctx, route)), "RouteAlreadyExists")

	check := func(release, detach, subnet, state string) {
		t.Helper()
		want(sandboxtest.Code(n.ec2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: address})), release)
		want(sandboxtest.Code(n.ec2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: gateway, VpcId: n.vpc})), detach)
		want(n.deleteSubnet(0), subnet)
		want(string(sandboxtest.Must(n.ec2.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{RouteTableIds: []string{*table}})).RouteTables[0].Routes[1].State), state)
	}
	check("InvalidIPAddress.InUse", "DependencyViolation", "DependencyViolation", "active")
	sandboxtest.Must(n.ec2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: nat}))
	check("", "", "", "blackhole")
	want(n.deleteSubnet(1), "")
	want(sandboxtest.Code(n.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: n.vpc})), "DependencyViolation")
}

func TestNATGatewayFailsLaterAndFreesItsAddresses(t *testing.T) {
	n, want, ctx := newNetwork(t), sandboxtest.Want(t), t.Context()
	want(aws.ToString(n.nat(new("eipalloc-01234567")).FailureCode), "InvalidAllocationID.NotFound")
	sandboxtest.Must(n.ec2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: &n.subnets[0], ConnectivityType: "private", SecondaryPrivateIpAddressCount: new(int32(11))}))
	want(aws.ToString(sandboxtest.Must(n.ec2.DescribeNatGateways(ctx, nil)).NatGateways[1].FailureCode), "InsufficientFreeAddressesInSubnet")
	want(fmt.Sprint(*sandboxtest.Must(n.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: n.subnets[:1]})).Subnets[0].AvailableIpAddressCount), "11")
}

func TestRouteDestinations(t *testing.T) {
	n, want, ctx := newNetwork(t), sandboxtest.Want(t), t.Context()
	table := sandboxtest.Must(n.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: n.vpc})).RouteTable.RouteTableId
	route := func(to string, in ec2.CreateRouteInput) string {
		in.RouteTableId, in.DestinationCidrBlock = table, &to
		return sandboxtest.Code(n.ec2.CreateRoute(ctx, &in))
	}
	peer, middlebox := ec2.CreateRouteInput{VpcPeeringConnectionId: new("pcx-01234567")}, ec2.CreateRouteInput{VpcEndpointId: new("vpce-01234567")}
	want(route("169.254.170.0/24", peer), "InvalidParameterValue")
	want(route("10.0.0.0/28", peer), "InvalidParameterValue")
	want(route("10.0.0.0/24", middlebox), "InvalidParameterValue")
	want(route("10.0.0.0/28", middlebox)+route("10.0.0.0/8", peer)+route("169.254.0.0/16", peer), "")
}

func TestSubnetMovesBetweenACLs(t *testing.T) {
	n, want, ctx := newNetwork(t), sandboxtest.Want(t), t.Context()
	holder := func() types.NetworkAcl {
		return sandboxtest.Must(n.ec2.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{Filters: filterBy("association.subnet-id", n.subnets[0])})).NetworkAcls[0]
	}
	acl := sandboxtest.Must(n.ec2.CreateNetworkAcl(ctx, &ec2.CreateNetworkAclInput{VpcId: n.vpc})).NetworkAcl.NetworkAclId
	move := &ec2.ReplaceNetworkAclAssociationInput{NetworkAclId: acl, AssociationId: holder().Associations[0].NetworkAclAssociationId}
	sandboxtest.Must(n.ec2.ReplaceNetworkAclAssociation(ctx, move))
	want(*holder().NetworkAclId, *acl)
	want(sandboxtest.Code(n.ec2.ReplaceNetworkAclAssociation(ctx, move)), "InvalidAssociationID.NotFound")
	want(sandboxtest.Code(n.ec2.DeleteNetworkAcl(ctx, &ec2.DeleteNetworkAclInput{NetworkAclId: acl})), "DependencyViolation")
	want(n.deleteSubnet(0), "")
	want(sandboxtest.Code(n.ec2.DeleteNetworkAcl(ctx, &ec2.DeleteNetworkAclInput{NetworkAclId: acl})), "")
}

func TestClassicBalancerHoldsItsSubnets(t *testing.T) {
	n, want, ctx, name := newNetwork(t), sandboxtest.Want(t), t.Context(), new("web")
	client := classic.NewFromConfig(n.cfg)
	create := &classic.CreateLoadBalancerInput{
		LoadBalancerName: name, Subnets: n.subnets, Listeners: []classictypes.Listener{{Protocol: new("http"), LoadBalancerPort: 80, InstancePort: new(int32(80))}},
	}
	sandboxtest.Must(client.CreateLoadBalancer(ctx, create))
	want(sandboxtest.Code(client.CreateLoadBalancer(ctx, create)), "DuplicateLoadBalancerName")
	want(sandboxtest.Code(client.DescribeLoadBalancers(ctx, &classic.DescribeLoadBalancersInput{LoadBalancerNames: []string{"web", "other"}})), "LoadBalancerNotFound")
	want(n.deleteSubnet(0), "DependencyViolation")
	detach := func(i int) string {
		return sandboxtest.Code(client.DetachLoadBalancerFromSubnets(ctx, &classic.DetachLoadBalancerFromSubnetsInput{LoadBalancerName: name, Subnets: n.subnets[i : i+1]}))
	}
	want(detach(0), "")
	want(detach(1), "InvalidConfigurationRequest")
	want(n.deleteSubnet(0), "")
	sandboxtest.Must(client.DeleteLoadBalancer(ctx, &classic.DeleteLoadBalancerInput{LoadBalancerName: name}))
	want(n.deleteSubnet(1), "")
}

func TestClassicBalancerLimits(t *testing.T) {
	n, want, ctx := newNetwork(t), sandboxtest.Want(t), t.Context()
	client, names := classic.NewFromConfig(n.cfg), []string{"a", "b"}
	for _, name := range names {
		sandboxtest.Must(client.CreateLoadBalancer(ctx, &classic.CreateLoadBalancerInput{
			LoadBalancerName: &name, Subnets: n.subnets, Listeners: []classictypes.Listener{{Protocol: new("tcp"), LoadBalancerPort: 80, InstancePort: new(int32(80))}},
		}))
	}
	first := sandboxtest.Must(client.DescribeLoadBalancers(ctx, &classic.DescribeLoadBalancersInput{LoadBalancerNames: names, PageSize: new(int32(1))}))
	want(fmt.Sprint(len(first.LoadBalancerDescriptions), first.NextMarker != nil), "1 true")
	want(sandboxtest.Code(client.AddTags(ctx, &classic.AddTagsInput{LoadBalancerNames: names[:1], Tags: []classictypes.Tag{{Key: new("k")}, {Key: new("k")}}})), "DuplicateTagKeys")
	for idle, code := range map[int32]string{4000: "", 4001: "ValidationError"} {
		want(sandboxtest.Code(client.ModifyLoadBalancerAttributes(ctx, &classic.ModifyLoadBalancerAttributesInput{
			LoadBalancerName: &names[0], LoadBalancerAttributes: &classictypes.LoadBalancerAttributes{ConnectionSettings: &classictypes.ConnectionSettings{IdleTimeout: &idle}},
		})), code)
	}
}
