package ec2

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// natGateways keeps those that are deleted or have failed, as AWS does for a while.
var natGateways = kind[types.NatGateway]{
	Table: api.Table[types.NatGateway]{Name: "ec2/nat-gateway", Index: func(n *types.NatGateway) []string {
		return []string{term("vpc-id", *n.VpcId)}
	}},
	prefix: "nat", resource: types.ResourceTypeNatgateway, notFound: "NatGatewayNotFound", malformed: "NatGatewayMalformed", indexed: "vpc-id",
	filters: `nat-gateway-id=NatGatewayId state=State subnet-id=SubnetId vpc-id=VpcId`,
	view:    func(_ *api.Call, n *types.NatGateway, tags []types.Tag) { n.Tags = tags },
}

const natMembers = "AllocationId AvailabilityMode AvailabilityZoneAddresses ClientToken ConnectivityType PrivateIpAddress " +
	"SecondaryAllocationIds SecondaryPrivateIpAddressCount SecondaryPrivateIpAddresses SubnetId TagSpecifications VpcId"

func checkNAT(c *api.Call, n *types.NatGateway, in *ec2.CreateNatGatewayInput) error {
	public, secondary := n.ConnectivityType == types.ConnectivityTypePublic, len(in.SecondaryAllocationIds)+len(in.SecondaryPrivateIpAddresses) > 0
	switch regional := n.AvailabilityMode == types.AvailabilityModeRegional; {
	case regional && in.VpcId == nil:
		return c.Missing("VpcId")
	case regional && (!public || secondary || given(in.SubnetId, in.AllocationId, in.PrivateIpAddress) > 0):
		return api.Errorf(invalidCombination, "A regional NAT gateway is public, and has addresses only by zone.")
	case regional:
		return vpcs.check(c, *in.VpcId)
	case in.SubnetId == nil:
		return c.Missing("SubnetId")
	case in.VpcId != nil || len(in.AvailabilityZoneAddresses) > 0:
		return api.Errorf(invalidCombination, "VpcId and AvailabilityZoneAddresses are for a regional NAT gateway.")
	case public && in.AllocationId == nil:
		return c.Missing("AllocationId")
	case !public && (in.AllocationId != nil || len(in.SecondaryAllocationIds) > 0):
		return api.Errorf(invalidCombination, "A private NAT gateway has no Elastic IP address.")
	case public && in.SecondaryPrivateIpAddressCount != nil:
		return api.Errorf(invalidCombination, "SecondaryPrivateIpAddressCount is for a private NAT gateway.")
	}
	return subnets.check(c, *in.SubnetId)
}

// createNatGateway replies that the gateway is pending. The next read finds it available, or failed.
func createNatGateway(c *api.Call, in *ec2.CreateNatGatewayInput) (*ec2.CreateNatGatewayOutput, error) {
	return once(c, in.ClientToken, func() (*ec2.CreateNatGatewayOutput, error) {
		id := natGateways.newID(c)
		n := &types.NatGateway{
			NatGatewayId: &id, CreateTime: new(c.Now), State: types.NatGatewayStateAvailable, SubnetId: in.SubnetId, VpcId: in.VpcId,
			AvailabilityMode: cmp.Or(in.AvailabilityMode, types.AvailabilityModeZonal), ConnectivityType: cmp.Or(in.ConnectivityType, types.ConnectivityTypePublic),
		}
		if err := cmp.Or(c.Text("ClientToken", in.ClientToken, 0, 64, "*"), checkNAT(c, n, in), natGateways.tag(c, id, in.TagSpecifications)); err != nil {
			return nil, err
		}
		launch := launchZonal
		if in.VpcId != nil {
			launch = launchRegional
		}
		if err := launch(c, n, in); err != nil {
			failure, ok := errors.AsType[*api.Error](err)
			if !ok || !slices.Contains([]string{notAttached, alreadyAssociated, subnetFull, addresses.notFound}, failure.Code) {
				return nil, err
			}
			shutDown(c, n, types.NatGatewayStateFailed)
			n.FailureCode, n.FailureMessage = &failure.Code, &failure.Message
		}
		natGateways.Put(c, id, n)
		pending := natGateways.show(c, id)
		pending.State, pending.FailureCode, pending.FailureMessage = types.NatGatewayStatePending, nil, nil
		return &ec2.CreateNatGatewayOutput{NatGateway: pending, ClientToken: in.ClientToken}, nil
	})
}

func launchZonal(c *api.Call, n *types.NatGateway, in *ec2.CreateNatGatewayInput) error {
	n.VpcId = subnets.Get(c, *in.SubnetId).VpcId
	made, err := Attach(c, Attachment{
		Subnet: *in.SubnetId, Description: "Interface for NAT Gateway " + *n.NatGatewayId, Requester: "amazon-aws",
		Type: "nat_gateway", Address: aws.ToString(in.PrivateIpAddress),
	})
	if err != nil {
		return err
	}
	n.NatGatewayAddresses = []types.NatGatewayAddress{{
		IsPrimary: new(true), NetworkInterfaceId: made.NetworkInterfaceId, PrivateIp: made.PrivateIpAddress, Status: types.NatGatewayAddressStatusSucceeded,
	}}
	if in.AllocationId == nil {
		return addPrivate(c, n, in.SecondaryPrivateIpAddresses, in.SecondaryPrivateIpAddressCount)
	}
	if err := bindNAT(c, n, &n.NatGatewayAddresses[0], *in.AllocationId); err != nil {
		return err
	}
	return addPublic(c, n, in.SecondaryAllocationIds, in.SecondaryPrivateIpAddresses)
}

// launchRegional makes the gateway's own route table. One that chooses its zones has none, as the sandbox runs no workload.
func launchRegional(c *api.Call, n *types.NatGateway, in *ec2.CreateNatGatewayInput) error {
	if err := needGateway(c, *n.VpcId); err != nil {
		return err
	}
	t := newRouteTable(c, *n.VpcId)
	t.Routes = []types.Route{{DestinationCidrBlock: new(anyIPv4), GatewayId: new(gatewayOf(c, *n.VpcId)), Origin: types.RouteOriginCreateRoute}}
	n.RouteTableId = associate(c, t, types.RouteTableAssociation{Main: new(false), GatewayId: n.NatGatewayId}).RouteTableId
	n.AutoProvisionZones, n.AutoScalingIps = types.AutoProvisionZonesStateEnabled, types.AutoScalingIpsStateEnabled
	for _, a := range in.AvailabilityZoneAddresses {
		n.AutoProvisionZones, n.AutoScalingIps = types.AutoProvisionZonesStateDisabled, types.AutoScalingIpsStateDisabled
		if err := addInZone(c, n, a); err != nil {
			return err
		}
	}
	return nil
}

func addInZone(c *api.Call, n *types.NatGateway, in types.AvailabilityZoneAddress) error {
	if given(in.AvailabilityZone, in.AvailabilityZoneId) != 1 || len(in.AllocationIds) == 0 {
		return api.Errorf(invalidCombination, "The addresses of a zone need its name or its id, and an allocation id.")
	}
	zone, err := findZone(c, *cmp.Or(in.AvailabilityZone, in.AvailabilityZoneId))
	for _, allocation := range in.AllocationIds {
		a := types.NatGatewayAddress{AvailabilityZone: zone.ZoneName, AvailabilityZoneId: zone.ZoneId, Status: types.NatGatewayAddressStatusSucceeded}
		err = cmp.Or(err, bindNAT(c, n, &a, allocation))
		n.NatGatewayAddresses = append(n.NatGatewayAddresses, a)
	}
	return err
}

func bindNAT(c *api.Call, n *types.NatGateway, to *types.NatGatewayAddress, allocation string) error {
	a, err := addresses.need(c, allocation)
	if err = cmp.Or(err, needGateway(c, *n.VpcId)); err != nil {
		return err
	}
	if bindings.Has(c, allocation) {
		return api.Errorf(alreadyAssociated, "Elastic IP address [%s] is already associated", allocation)
	}
	to.AllocationId, to.AssociationId, to.PublicIp = &allocation, new(c.ID("eipassoc")), a.PublicIp
	bindings.Put(c, allocation, &binding{ID: *to.AssociationId, VPC: n.VpcId, Interface: to.NetworkInterfaceId, PrivateIP: to.PrivateIp, NAT: true})
	return nil
}

// addPrivate adds the wanted secondary addresses, or else count of them.
func addPrivate(c *api.Call, n *types.NatGateway, wanted []string, count *int32) error {
	if count != nil && len(wanted) > 0 {
		return api.Errorf(invalidCombination, "Private addresses are either listed or counted.")
	}
	if err := api.Within(c, "The count of private addresses", count, 1, 31); err != nil {
		return err
	}
	for _, ip := range append(make([]string, aws.ToInt32(count)), wanted...) {
		id := n.NatGatewayAddresses[0].NetworkInterfaceId
		ip, err := addSecondary(c, *id, ip)
		if err != nil {
			return err
		}
		n.NatGatewayAddresses = append(n.NatGatewayAddresses, types.NatGatewayAddress{
			IsPrimary: new(false), NetworkInterfaceId: id, PrivateIp: &ip, Status: types.NatGatewayAddressStatusSucceeded,
		})
	}
	return nil
}

func addPublic(c *api.Call, n *types.NatGateway, allocations, private []string) error {
	if len(private) == 0 {
		private = make([]string, len(allocations))
	}
	if len(private) != len(allocations) {
		return c.Invalid("There must be as many private addresses as allocation ids.")
	}
	first := len(n.NatGatewayAddresses)
	err := addPrivate(c, n, private, nil)
	for i := 0; i < len(allocations) && err == nil; i++ {
		err = bindNAT(c, n, &n.NatGatewayAddresses[first+i], allocations[i])
	}
	return err
}

func addSecondary(c *api.Call, id, wanted string) (string, error) {
	n := interfaces.Get(c, id)
	ip, err := takeAddress(c, subnets.Get(c, *n.SubnetId), wanted)
	if err != nil {
		return "", err
	}
	n.PrivateIpAddresses = append(n.PrivateIpAddresses, types.NetworkInterfacePrivateIpAddress{Primary: new(false), PrivateIpAddress: &ip, PrivateDnsName: new(privateName(c, ip))})
	interfaces.Put(c, id, n)
	return ip, nil
}

func dropSecondary(c *api.Call, id, ip string) {
	n := interfaces.Get(c, id)
	n.PrivateIpAddresses = slices.DeleteFunc(n.PrivateIpAddresses, func(a types.NetworkInterfacePrivateIpAddress) bool { return *a.PrivateIpAddress == ip })
	interfaces.Put(c, id, n)
	freeAddresses(c, *n.SubnetId, 1)
}

// shutDown frees all that a gateway holds.
func shutDown(c *api.Call, n *types.NatGateway, state types.NatGatewayState) {
	for _, a := range n.NatGatewayAddresses {
		unbind(c, aws.ToString(a.AssociationId))
		Detach(c, aws.ToString(a.NetworkInterfaceId))
	}
	routeTables.remove(c, aws.ToString(n.RouteTableId))
	n.State, n.DeleteTime = state, new(c.Now)
}

func describeNatGateways(c *api.Call, in *ec2.DescribeNatGatewaysInput) (*ec2.DescribeNatGatewaysOutput, error) {
	found, next, err := natGateways.describe(c, in.NatGatewayIds, in.Filter, in.NextToken, in.MaxResults)
	return &ec2.DescribeNatGatewaysOutput{NatGateways: found, NextToken: next}, err
}

func deleteNatGateway(c *api.Call, in *ec2.DeleteNatGatewayInput) (*ec2.DeleteNatGatewayOutput, error) {
	n, err := natGateways.need(c, *in.NatGatewayId)
	if err != nil {
		return nil, err
	}
	shutDown(c, n, types.NatGatewayStateDeleted)
	natGateways.Put(c, *in.NatGatewayId, n)
	return &ec2.DeleteNatGatewayOutput{NatGatewayId: in.NatGatewayId}, nil
}
