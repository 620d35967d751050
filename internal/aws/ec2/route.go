package ec2

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	noRouteTable = "InvalidRouteTableID.NotFound"
	localTarget  = "local"
)

var routeTables = res.Batch[types.RouteTable]{Size: batchSize, Fetch: func(o *res.Object, _ string, ids []string) (map[string]types.RouteTable, error) {
	found, err := listRouteTables(o, is("route-table-id", ids...))
	return res.Index(found, func(t types.RouteTable) *string { return t.RouteTableId }), err
}}

func routeTargets() []string {
	return []string{
		"carrier_gateway_id", "core_network_arn", "egress_only_gateway_id", "gateway_id", "local_gateway_id", "nat_gateway_id",
		"network_interface_id", "transit_gateway_id", "vpc_endpoint_id", "vpc_peering_connection_id",
	}
}

// routeFields are these targets, and the destinations, of which the first two are named by the caller.
func routeFields(ipv4, ipv6 string, targets []string) res.Fields {
	fields := res.Fields{
		ipv4: cidr(res.String(), false).As("DestinationCidrBlock"), ipv6: cidr(res.String(), true).As("DestinationIpv6CidrBlock"),
		"destination_prefix_list_id": res.String(),
	}
	for _, name := range targets {
		fields[name] = res.String()
	}
	fields["egress_only_gateway_id"].As("EgressOnlyInternetGatewayId")
	return fields
}

// route is a route as EC2 has it. The API gives an endpoint as a gateway.
type route struct {
	types.Route
	VpcEndpointID *string
}

// liveRoutes are by destination. A route that is written comes before a propagated one, in EC2 as here.
func liveRoutes(t types.RouteTable) map[string]route {
	routes := map[string]route{}
	for _, r := range t.Routes {
		live := route{Route: r}
		if strings.HasPrefix(aws.ToString(r.GatewayId), "vpce-") {
			live.GatewayId, live.VpcEndpointID = nil, r.GatewayId
		}
		if r.Origin == types.RouteOriginCreateRoute || r.Origin == types.RouteOriginCreateRouteTable {
			routes[canonicalCIDR(aws.ToString(cmp.Or(r.DestinationCidrBlock, r.DestinationIpv6CidrBlock, r.DestinationPrefixListId)))] = live
		}
	}
	return routes
}

func (r route) isLocal() bool { return r.Origin == types.RouteOriginCreateRouteTable }

// leadsTo reports whether the route has the written target. One to an instance leads to its interface too.
func (r route) leadsTo(v res.Values) bool {
	var in ec2.CreateRouteInput
	v.Fill(&in)
	want := cmp.Or(in.CarrierGatewayId, in.CoreNetworkArn, in.EgressOnlyInternetGatewayId, in.GatewayId, in.InstanceId, in.LocalGatewayId,
		in.NatGatewayId, in.NetworkInterfaceId, in.TransitGatewayId, in.VpcEndpointId, in.VpcPeeringConnectionId)
	return want != nil && slices.Contains(aws.ToStringSlice([]*string{
		r.CarrierGatewayId, r.CoreNetworkArn, r.EgressOnlyInternetGatewayId, r.GatewayId, r.InstanceId, r.LocalGatewayId,
		r.NatGatewayId, r.NetworkInterfaceId, r.TransitGatewayId, r.VpcEndpointID, r.VpcPeeringConnectionId,
	}), *want)
}

func destinationOf(v res.Values) string {
	var in ec2.DeleteRouteInput
	v.Fill(&in)
	return canonicalCIDR(aws.ToString(cmp.Or(in.DestinationCidrBlock, in.DestinationIpv6CidrBlock, in.DestinationPrefixListId)))
}

// whileNew repeats a call on a route while EC2 has not heard of its table or transit gateway.
func whileNew(o *res.Object, call func() error) error {
	return o.Retry(res.Propagation, res.Codes(noRouteTable, "InvalidTransitGatewayID.NotFound"), call)
}

func addRoute(ctx context.Context, o *res.Object, table string, v res.Values) error {
	in := ec2.CreateRouteInput{RouteTableId: &table}
	v.Fill(&in)
	return whileNew(o, func() error { return res.Err(conn.EC2(o.Region).CreateRoute(ctx, &in)) })
}

func redirectRoute(o *res.Object, table string, v res.Values) error {
	in := ec2.ReplaceRouteInput{RouteTableId: &table}
	if v.Fill(&in); v.Str("gateway_id") == localTarget {
		in.GatewayId, in.LocalTarget = nil, new(true)
	}
	return whileNew(o, func() error { return res.Err(conn.EC2(o.Region).ReplaceRoute(o.Ctx, &in)) })
}

// dropRoute gives a local route, which cannot be deleted, its own target back.
func dropRoute(o *res.Object, table string, r types.Route) error {
	if r.Origin == types.RouteOriginCreateRouteTable {
		return res.Err(conn.EC2(o.Region).ReplaceRoute(o.Ctx, &ec2.ReplaceRouteInput{
			RouteTableId: &table, DestinationCidrBlock: r.DestinationCidrBlock, DestinationIpv6CidrBlock: r.DestinationIpv6CidrBlock, LocalTarget: new(true),
		}))
	}
	return res.Unless(res.Err(conn.EC2(o.Region).DeleteRoute(o.Ctx, &ec2.DeleteRouteInput{
		RouteTableId: &table, DestinationCidrBlock: r.DestinationCidrBlock, DestinationIpv6CidrBlock: r.DestinationIpv6CidrBlock,
		DestinationPrefixListId: r.DestinationPrefixListId,
	})), "InvalidRoute.NotFound")
}

func routeDestinations() []string {
	return []string{"destination_cidr_block", "destination_ipv6_cidr_block", "destination_prefix_list_id"}
}

func singleRoute() *res.Type {
	destinations := routeDestinations()
	fields := routeFields(destinations[0], destinations[1], routeTargets()).With(res.Fields{
		"route_table_id": res.String().Required().Replaces(), "network_interface_id": res.String().OrComputed(),
		"instance_id": res.String().Output(), "instance_owner_id": res.String().Output(),
		"origin": res.String().Output(), "state": res.String().Output(),
	})
	for _, name := range destinations {
		fields[name].Replaces()
	}
	fields["carrier_gateway_id"].Conflicts(destinations[1])
	fields["egress_only_gateway_id"].Conflicts(destinations[0])
	fields["vpc_endpoint_id"].Conflicts(destinations[2])
	return &res.Type{
		Name: "aws_route", Summary: "One route of a route table. A local route can only be imported, and a destroy leaves it as it is.",
		ImportID: "rtb-0123456789abcdef0_0.0.0.0/0", Fields: fields,
		Identity: &res.Identity{Fields: []string{"route_table_id"}, Optional: destinations, Join: "_", Canonical: true},
		Timeouts: res.Timeouts{Create: 5 * time.Minute, Update: 2 * time.Minute, Delete: 5 * time.Minute},
		Validate: func(c res.Values) error {
			return cmp.Or(c.ExactlyOne(destinations...), c.ExactlyOne(routeTargets()...))
		},
		Plan: func(p *res.Planning) error {
			if p.Changed(routeTargets()...) {
				if p.Unknown("instance_id", "instance_owner_id", "state"); !p.Config.Has("network_interface_id") {
					p.Unknown("network_interface_id")
				}
			}
			return nil
		},
		Create: createRoute, Import: importRoute, Delete: deleteRoute,
		Read: func(o *res.Object) error {
			r, err := findRoute(o)
			if err == nil {
				o.Take(r)
			}
			return err
		},
		Update:      func(o *res.Object) error { return redirectRoute(o, o.Str("route_table_id"), o.Values) },
		Permissions: []string{"ec2:CreateRoute", "ec2:DescribeRouteTables", "ec2:ReplaceRoute", "ec2:DeleteRoute"},
		Unsent: map[string]string{
			"*.DryRun": noDryRun, "*.InstanceId": "An instance is named by its network interface.", "*.OdbNetworkArn": res.NoArgument,
			"ReplaceRoute.LocalTarget": "Sent for an imported local route.",
		},
	}
}

// routeID is the plugin's, which ends in a checksum of the destination.
func routeID(o *res.Object) string {
	destination := cmp.Or(res.Map(routeDestinations(), o.Str)...)
	return fmt.Sprintf("r-%s%d", o.Str("route_table_id"), crc32.ChecksumIEEE([]byte(destination)))
}

func findRoute(o *res.Object) (route, error) {
	t, err := routeTables.Get(o, "", o.Str("route_table_id"))
	r, found := liveRoutes(t)[destinationOf(o.Values)]
	if err == nil && !found {
		err = res.ErrGone
	}
	return r, err
}

func createRoute(o *res.Object) error {
	table := o.Str("route_table_id")
	importID := table + "_" + destinationOf(o.Values)
	err := o.CreateOnce(func() (string, error) { return importID, res.Err(findRoute(o)) }, func(ctx context.Context) (string, error) {
		return importID, addRoute(ctx, o, table, o.Values)
	})
	if err == nil {
		o.SetID(routeID(o))
	}
	return err
}

func deleteRoute(o *res.Object) error {
	if o.Str("origin") == string(types.RouteOriginCreateRouteTable) {
		return nil
	}
	var r types.Route
	o.Fill(&r, routeDestinations()...)
	if err := dropRoute(o, o.Str("route_table_id"), r); err != nil {
		return res.GoneIf(err, noRouteTable)
	}
	return o.WaitGone(func() error { return res.Err(findRoute(o)) })
}

func importRoute(o *res.Object, id string) error {
	table, destination, _ := strings.Cut(id, "_")
	switch o.Set("route_table_id", table); {
	case table == "" || destination == "":
		return res.ErrImportID
	case strings.Contains(destination, ":"):
		o.Set("destination_ipv6_cidr_block", destination)
	case strings.Contains(destination, "."):
		o.Set("destination_cidr_block", destination)
	default:
		o.Set("destination_prefix_list_id", destination)
	}
	o.SetID(routeID(o))
	return nil
}
