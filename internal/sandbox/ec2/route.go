package ec2

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

const (
	localTarget       = "local"
	routeDestinations = "RouteTableId! DestinationCidrBlock DestinationIpv6CidrBlock DestinationPrefixListId"
	routeTargets      = " CarrierGatewayId CoreNetworkArn EgressOnlyInternetGatewayId GatewayId InstanceId LocalGatewayId NatGatewayId " +
		"NetworkInterfaceId TransitGatewayId VpcEndpointId VpcPeeringConnectionId"
)

func destinationOf(r types.Route) string {
	return *cmp.Or(r.DestinationCidrBlock, r.DestinationIpv6CidrBlock, r.DestinationPrefixListId)
}

func findRoute(routes []types.Route, to types.Route) int {
	return slices.IndexFunc(routes, func(r types.Route) bool { return destinationOf(r) == destinationOf(to) })
}

// routesOf returns the local route of each block of the VPC, unless it has another target, and then the stored routes.
func routesOf(c *api.Call, t *types.RouteTable) (routes []types.Route) {
	vpc, _ := VPC(c, *t.VpcId)
	for _, block := range Ranges(&vpc) {
		local := types.Route{GatewayId: new(localTarget), Origin: types.RouteOriginCreateRouteTable}
		if block.Addr().Is4() {
			local.DestinationCidrBlock = new(block.String())
		} else {
			local.DestinationIpv6CidrBlock = new(block.String())
		}
		if findRoute(t.Routes, local) < 0 {
			routes = append(routes, local)
		}
	}
	routes = append(routes, t.Routes...)
	for i, r := range routes {
		if routes[i].State = types.RouteStateActive; aws.ToString(r.GatewayId) != localTarget && checkTarget(c, t, r) != nil {
			routes[i].State = types.RouteStateBlackhole
		}
	}
	return routes
}

// newRoute returns a route with only its destination, in canonical form.
func newRoute(c *api.Call, ipv4, ipv6, prefixList *string) (types.Route, error) {
	r := types.Route{DestinationCidrBlock: ipv4, DestinationIpv6CidrBlock: ipv6, DestinationPrefixListId: prefixList, Origin: types.RouteOriginCreateRoute}
	if given(ipv4, ipv6, prefixList) != 1 {
		return r, api.Errorf(invalidCombination, "A route has exactly one destination.")
	}
	if prefixList != nil {
		return r, elsewhere(c, "pl", prefixList)
	}
	text := cmp.Or(ipv4, ipv6)
	block, err := parseRange(c, *text, ipv4 == nil)
	*text = block.String()
	return r, err
}

// elsewhere checks the form of an id, if one is given, of a kind that the sandbox does not keep.
func elsewhere(c *api.Call, prefix string, id *string) error {
	if id != nil && !wellFormed(prefix, *id) {
		return c.Invalid("Invalid id: %q (expecting \"%s-...\")", *id, prefix)
	}
	return nil
}

// checkTarget fails if the route leads to something that the table's VPC lacks.
func checkTarget(c *api.Call, t *types.RouteTable, r types.Route) error {
	vpc, target := t.VpcId, cmp.Or(r.GatewayId, r.NatGatewayId, r.NetworkInterfaceId)
	switch {
	case r.GatewayId != nil && !wellFormed("vpce", *target):
		return checkGateway(c, t, *target)
	case r.NatGatewayId != nil:
		n := natGateways.Get(c, *target)
		if n == nil || n.State != types.NatGatewayStateAvailable {
			return api.Errorf("InvalidNatGatewayID.NotFound", "The natGateway ID '%s' does not exist", *target)
		}
		vpc = n.VpcId
	case r.NetworkInterfaceId != nil:
		n, err := interfaces.need(c, *target)
		if err != nil {
			return err
		}
		vpc = n.VpcId
	}
	if *vpc != *t.VpcId {
		return otherNetworks(c, *t.RouteTableId, *target)
	}
	return nil
}

// aim gives a route the target of a request. That to an endpoint is reported as a gateway.
func aim(c *api.Call, t *types.RouteTable, r *types.Route, in *ec2.CreateRouteInput) error {
	r.CarrierGatewayId, r.CoreNetworkArn, r.EgressOnlyInternetGatewayId = in.CarrierGatewayId, in.CoreNetworkArn, in.EgressOnlyInternetGatewayId
	r.GatewayId, r.InstanceId, r.LocalGatewayId, r.NatGatewayId = cmp.Or(in.GatewayId, in.VpcEndpointId), in.InstanceId, in.LocalGatewayId, in.NatGatewayId
	r.NetworkInterfaceId, r.TransitGatewayId, r.VpcPeeringConnectionId = in.NetworkInterfaceId, in.TransitGatewayId, in.VpcPeeringConnectionId
	switch {
	case given(r.CarrierGatewayId, r.CoreNetworkArn, r.EgressOnlyInternetGatewayId, in.GatewayId, in.VpcEndpointId, r.InstanceId,
		r.LocalGatewayId, r.NatGatewayId, r.NetworkInterfaceId, r.TransitGatewayId, r.VpcPeeringConnectionId) != 1:
		return api.Errorf(invalidCombination, "A route has exactly one target.")
	case r.EgressOnlyInternetGatewayId != nil && r.DestinationCidrBlock != nil:
		return c.Invalid("An egress-only internet gateway only takes IPv6 traffic.")
	case r.CarrierGatewayId != nil && r.DestinationIpv6CidrBlock != nil:
		return c.Invalid("A carrier gateway only takes IPv4 traffic.")
	case r.CoreNetworkArn != nil && !strings.HasPrefix(*r.CoreNetworkArn, "arn:"):
		return c.Invalid("The core network '%s' is not an ARN.", *r.CoreNetworkArn)
	case r.InstanceId != nil:
		r.InstanceOwnerId = new(c.Account)
	case r.NetworkInterfaceId != nil:
		if n := interfaces.Get(c, *r.NetworkInterfaceId); n != nil && n.Attachment != nil {
			r.InstanceOwnerId = n.Attachment.InstanceOwnerId
		}
	}
	return cmp.Or(elsewhere(c, "cagw", r.CarrierGatewayId), elsewhere(c, "eigw", r.EgressOnlyInternetGatewayId), elsewhere(c, "i", r.InstanceId),
		elsewhere(c, "lgw", r.LocalGatewayId), elsewhere(c, "tgw", r.TransitGatewayId), elsewhere(c, "vpce", in.VpcEndpointId),
		elsewhere(c, "pcx", r.VpcPeeringConnectionId), checkTarget(c, t, *r), checkDestination(c, t, *r))
}

// checkDestination keeps routes out of AWS's own ranges, and within the VPC allows only those that send a whole subnet to a middlebox.
func checkDestination(c *api.Call, t *types.RouteTable, r types.Route) error {
	if r.DestinationPrefixListId != nil || r.Origin == types.RouteOriginCreateRouteTable {
		return nil
	}
	to := netip.MustParsePrefix(destinationOf(r))
	holds := func(block netip.Prefix) bool { return covers(block, to) }
	switch {
	case holds(netip.MustParsePrefix("169.254.168.0/22")) || holds(netip.MustParsePrefix("fd00:ec2::/32")):
		return c.Invalid("The destination %s is reserved for AWS's services.", to)
	case !slices.ContainsFunc(Ranges(vpcs.Get(c, *t.VpcId)), holds):
	case !slices.Contains(subnetRanges(c, *t.VpcId), to):
		return c.Invalid("The destination %s lies within the VPC, and so must be the whole block of a subnet.", to)
	case given(r.NatGatewayId, r.NetworkInterfaceId, r.InstanceId) == 0 && !wellFormed("vpce", aws.ToString(r.GatewayId)):
		return c.Invalid("A route to a subnet of the VPC must lead to a NAT gateway, a network interface or an endpoint.")
	}
	return nil
}

func createRoute(c *api.Call, in *ec2.CreateRouteInput) (*ec2.CreateRouteOutput, error) {
	t, missing := routeTables.need(c, *in.RouteTableId)
	r, err := newRoute(c, in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)
	if err = cmp.Or(missing, err); err != nil {
		return nil, err
	}
	if findRoute(routesOf(c, t), r) >= 0 {
		return nil, api.Errorf("RouteAlreadyExists", "The route identified by %s already exists.", destinationOf(r))
	}
	err = aim(c, t, &r, in)
	t.Routes = append(t.Routes, r)
	routeTables.Put(c, *in.RouteTableId, t)
	return &ec2.CreateRouteOutput{Return: new(true)}, err
}

// takeRoute returns a table without the stored route to a destination, and that route without its target.
func takeRoute(c *api.Call, table string, ipv4, ipv6, prefixList *string) (*types.RouteTable, types.Route, error) {
	t, missing := routeTables.need(c, table)
	r, err := newRoute(c, ipv4, ipv6, prefixList)
	if err = cmp.Or(missing, err); err != nil {
		return nil, r, err
	}
	routes := routesOf(c, t)
	at := findRoute(routes, r)
	if at < 0 {
		return nil, r, api.Errorf("InvalidRoute.NotFound", "The route table %s has no route to %s", table, destinationOf(r))
	}
	r.Origin = routes[at].Origin
	t.Routes = slices.DeleteFunc(t.Routes, func(other types.Route) bool { return destinationOf(other) == destinationOf(r) })
	return t, r, nil
}

func replaceRoute(c *api.Call, in *ec2.ReplaceRouteInput) (*ec2.ReplaceRouteOutput, error) {
	t, r, err := takeRoute(c, *in.RouteTableId, in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)
	switch {
	case err != nil:
		return nil, err
	case !aws.ToBool(in.LocalTarget):
		err = aim(c, t, &r, &ec2.CreateRouteInput{
			CarrierGatewayId: in.CarrierGatewayId, CoreNetworkArn: in.CoreNetworkArn, EgressOnlyInternetGatewayId: in.EgressOnlyInternetGatewayId,
			GatewayId: in.GatewayId, InstanceId: in.InstanceId, LocalGatewayId: in.LocalGatewayId, NatGatewayId: in.NatGatewayId,
			NetworkInterfaceId: in.NetworkInterfaceId, TransitGatewayId: in.TransitGatewayId, VpcEndpointId: in.VpcEndpointId,
			VpcPeeringConnectionId: in.VpcPeeringConnectionId,
		})
		t.Routes = append(t.Routes, r)
	case r.Origin != types.RouteOriginCreateRouteTable:
		return nil, c.Invalid("The route to %s is not a local route.", destinationOf(r))
	}
	routeTables.Put(c, *in.RouteTableId, t)
	return nil, err
}

func deleteRoute(c *api.Call, in *ec2.DeleteRouteInput) (*ec2.DeleteRouteOutput, error) {
	t, r, err := takeRoute(c, *in.RouteTableId, in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)
	if err != nil {
		return nil, err
	}
	if r.Origin == types.RouteOriginCreateRouteTable {
		return nil, c.Invalid("cannot remove local route %s in route table %s", destinationOf(r), *in.RouteTableId)
	}
	routeTables.Put(c, *in.RouteTableId, t)
	return nil, nil
}
