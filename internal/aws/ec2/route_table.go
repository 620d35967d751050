package ec2

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// tableType completes aws_route_table and aws_default_route_table, whose routes may have these targets.
func tableType(t res.Type, targets []string) *res.Type {
	t.Fields.With(res.Fields{
		"arn": res.String().Output(), "owner_id": res.String().Output(),
		"route": res.BlockSet(routeFields("cidr_block", "ipv6_cidr_block", targets)).AsAttribute().OrComputed().Manual().
			Noted("Left out, the table's routes are not managed here. `= []` removes them all."),
	})
	t.Tags, t.Update = tagging(), setRoutes
	t.Validate = func(c res.Values) error { return checkRoutes(c, targets) }
	t.Permissions = append(t.Permissions, "ec2:DescribeRouteTables", "ec2:CreateRoute", "ec2:ReplaceRoute", "ec2:DeleteRoute",
		"ec2:EnableVgwRoutePropagation", "ec2:DisableVgwRoutePropagation", "ec2:CreateTags", "ec2:DeleteTags")
	t.Unsent["*.OdbNetworkArn"] = res.NoArgument
	unsent(t.Unsent)
	return &t
}

func routeTable() *res.Type {
	return tableType(res.Type{
		Name: "aws_route_table", Summary: "A route table. Deleting it first removes its associations.", ImportID: "rtb-0123456789abcdef0",
		Fields:   res.Fields{"vpc_id": res.String().Required().Replaces(), "propagating_vgws": res.StringSet().OrComputed().Manual()},
		Identity: res.IdentifiedBy("id"), Timeouts: res.Timeouts{Create: 5 * time.Minute, Update: 2 * time.Minute, Delete: 5 * time.Minute},
		Create: func(o *res.Object) error {
			out, err := conn.EC2(o.Region).CreateRouteTable(o.Ctx, &ec2.CreateRouteTableInput{VpcId: o.Ptr("vpc_id"), TagSpecifications: tagsOnCreate(o, types.ResourceTypeRouteTable)})
			if err != nil {
				return err
			}
			o.Set("id", out.RouteTable.RouteTableId)
			return convergeRoutes(o, *out.RouteTable)
		},
		Read: readRouteTable, Delete: deleteRouteTable,
		Permissions: []string{"ec2:CreateRouteTable", "ec2:DisassociateRouteTable", "ec2:DeleteRouteTable"},
		Unsent:      map[string]string{"*.InstanceId": "An instance is named by its network interface."},
	}, routeTargets())
}

func checkRoutes(config res.Values, targets []string) error {
	seen := map[string]res.Values{}
	for _, block := range config.Blocks("route") {
		to := destinationOf(block)
		if other, twice := seen[to]; twice && to != "" && block.Known(targets...) && other.Known(targets...) && !slices.Equal(res.Map(targets, block.Str), res.Map(targets, other.Str)) {
			return res.Invalid("route", "Two routes have the same destination, and a table can hold only one. Remove one of them.")
		}
		seen[to] = block
	}
	return cmp.Or(oneInEach(config, "route", "cidr_block", "ipv6_cidr_block", "destination_prefix_list_id"), oneInEach(config, "route", targets...))
}

func byDestination(v res.Values) map[string]res.Values {
	blocks := map[string]res.Values{}
	for _, block := range v.Blocks("route") {
		blocks[destinationOf(block)] = block
	}
	return blocks
}

// belongsToAWS is true of the routes that EC2 or another service keeps, which count only where they are written.
func (r route) belongsToAWS(t types.RouteTable) bool {
	gateway, owner := aws.ToString(r.GatewayId), aws.ToString(cmp.Or(r.InstanceOwnerId, t.OwnerId))
	return gateway == localTarget || gateway == "VpcLattice" || r.VpcEndpointID != nil && r.DestinationPrefixListId != nil || owner != aws.ToString(t.OwnerId)
}

func propagating(t types.RouteTable) []string {
	return res.Map(t.PropagatingVgws, func(p types.PropagatingVgw) string { return aws.ToString(p.GatewayId) })
}

func readRouteTable(o *res.Object) error {
	t, err := routeTables.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	known, blocks := byDestination(o.Values), []any{}
	for to, r := range liveRoutes(t) {
		switch block, isKnown := known[to]; {
		case isKnown && r.leadsTo(block):
			blocks = append(blocks, block)
		case !r.belongsToAWS(t):
			if r.NetworkInterfaceId != nil {
				r.InstanceId = nil
			}
			blocks = append(blocks, r)
		}
	}
	o.Take(t)
	o.Set("route", blocks)
	o.Set("propagating_vgws", propagating(t))
	o.Set("arn", arnOf(o, t.OwnerId, "route-table/"+o.ID()))
	return nil
}

func setRoutes(o *res.Object) error {
	t, err := routeTables.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	return convergeRoutes(o, t)
}

// convergeRoutes leaves alone what is in neither the old arguments nor the new, unless the table is being taken over.
func convergeRoutes(o *res.Object, t types.RouteTable) error {
	before, after, live := byDestination(o.Old), byDestination(o.Values), liveRoutes(t)
	ours := func(to string) bool {
		_, was := before[to]
		return was || o.New() && !live[to].belongsToAWS(t)
	}
	for _, to := range slices.Sorted(maps.Keys(live)) {
		if _, stays := after[to]; !stays && ours(to) {
			if err := dropRoute(o, o.ID(), live[to].Route); err != nil {
				return err
			}
		}
	}
	// A route that does not change may be another resource's, which this apply has just removed.
	added, _ := o.Diff("route")
	for _, block := range added {
		var err error
		to := destinationOf(block)
		switch r, exists := live[to]; {
		case !exists:
			err = addInlineRoute(o, block)
		case r.leadsTo(block):
		case ours(to) || r.isLocal():
			err = redirectRoute(o, o.ID(), block)
		default:
			err = fmt.Errorf("%s has a route to %s that the plan did not show. Plan again", o.ID(), to)
		}
		if err != nil {
			return err
		}
	}
	return setPropagation(o, propagating(t))
}

// addInlineRoute takes a route that is already there for the result of a call whose reply was lost, if it has the same target.
func addInlineRoute(o *res.Object, block res.Values) error {
	err := addRoute(o.Ctx, o, o.ID(), block)
	if !conn.Is(err, "RouteAlreadyExists") {
		return err
	}
	var found route
	unread := o.Retry(res.Propagation, res.IsGone, func() error {
		t, err := routeTables.Get(o, "", o.ID())
		if found = liveRoutes(t)[destinationOf(block)]; err == nil && found.Origin == "" {
			return res.ErrGone
		}
		return err
	})
	if unread == nil && found.leadsTo(block) {
		return nil
	}
	return err
}

func setPropagation(o *res.Object, live []string) error {
	added, removed := o.DiffStrings("propagating_vgws")
	if o.New() {
		removed = slices.DeleteFunc(live, func(id string) bool { return slices.Contains(added, id) })
	}
	for _, id := range removed {
		if _, err := conn.EC2(o.Region).DisableVgwRoutePropagation(o.Ctx, &ec2.DisableVgwRoutePropagationInput{RouteTableId: new(o.ID()), GatewayId: &id}); err != nil {
			return err
		}
	}
	for _, id := range added {
		err := o.Retry(res.Propagation, res.Codes(noRouteTable, "Gateway.NotAttached"), func() error {
			return res.Err(conn.EC2(o.Region).EnableVgwRoutePropagation(o.Ctx, &ec2.EnableVgwRoutePropagationInput{RouteTableId: new(o.ID()), GatewayId: &id}))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteRouteTable removes associations as the plugin does: one that moves to the table's successor is updated only afterwards.
func deleteRouteTable(o *res.Object) error {
	t, err := routeTables.Get(o, "", o.ID())
	if err != nil && !res.IsGone(err) {
		return err
	}
	if slices.ContainsFunc(t.Associations, func(a types.RouteTableAssociation) bool { return aws.ToBool(a.Main) }) {
		return fmt.Errorf("%s is the main route table of its VPC. Make another the main one first", o.ID())
	}
	for _, a := range t.Associations {
		if err := dissociateTable(o, a.RouteTableAssociationId); err != nil {
			return err
		}
	}
	return remove(o, func() error {
		return res.Err(conn.EC2(o.Region).DeleteRouteTable(o.Ctx, &ec2.DeleteRouteTableInput{RouteTableId: new(o.ID())}))
	}, noRouteTable)
}
