package ec2

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

var routeTables = kind[types.RouteTable]{
	Table: api.Table[types.RouteTable]{Name: "ec2/route-table", Index: func(t *types.RouteTable) []string {
		return append(slices.Concat(api.Map(t.Associations, associationTerms)...), term("vpc-id", *t.VpcId))
	}},
	prefix: "rtb", resource: types.ResourceTypeRouteTable, notFound: "InvalidRouteTableID.NotFound", malformed: "InvalidRouteTableId.Malformed",
	indexed: "vpc-id association.route-table-association-id association.subnet-id association.gateway-id",
	filters: `route-table-id=RouteTableId vpc-id=VpcId owner-id=OwnerId association.main=Associations.Main
		association.gateway-id=Associations.GatewayId association.subnet-id=Associations.SubnetId
		association.route-table-association-id=Associations.RouteTableAssociationId
		association.route-table-id=Associations.RouteTableId route.destination-cidr-block=Routes.DestinationCidrBlock
		route.destination-ipv6-cidr-block=Routes.DestinationIpv6CidrBlock route.gateway-id=Routes.GatewayId
		route.destination-prefix-list-id=Routes.DestinationPrefixListId route.instance-id=Routes.InstanceId
		route.egress-only-internet-gateway-id=Routes.EgressOnlyInternetGatewayId route.transit-gateway-id=Routes.TransitGatewayId
		route.vpc-peering-connection-id=Routes.VpcPeeringConnectionId
		route.nat-gateway-id=Routes.NatGatewayId route.origin=Routes.Origin route.state=Routes.State`,
	view: func(c *api.Call, t *types.RouteTable, tags []types.Tag) { t.Tags, t.Routes = tags, routesOf(c, t) },
}

const byAssociation = "association.route-table-association-id"

func associationTerms(a types.RouteTableAssociation) []string {
	terms := []string{term(byAssociation, *a.RouteTableAssociationId)}
	if a.SubnetId != nil {
		terms = append(terms, term("association.subnet-id", *a.SubnetId))
	}
	if a.GatewayId != nil {
		terms = append(terms, term("association.gateway-id", *a.GatewayId))
	}
	return terms
}

func noAssociation(id string) error {
	return api.Errorf("InvalidAssociationID.NotFound", "The association ID '%s' does not exist", id)
}

func otherNetworks(c *api.Call, a, b string) error {
	return c.Invalid("%s and %s belong to different networks", a, b)
}

func newRouteTable(c *api.Call, vpc string) *types.RouteTable {
	return &types.RouteTable{RouteTableId: new(routeTables.newID(c)), VpcId: &vpc, OwnerId: new(c.Account)}
}

func addMainRouteTable(c *api.Call, vpc string) {
	associate(c, newRouteTable(c, vpc), types.RouteTableAssociation{Main: new(true)})
}

// associate stores a table with one more association, which it returns with its new id.
func associate(c *api.Call, t *types.RouteTable, a types.RouteTableAssociation) types.RouteTableAssociation {
	a.RouteTableId, a.RouteTableAssociationId = t.RouteTableId, new(c.ID("rtbassoc"))
	a.AssociationState = &types.RouteTableAssociationState{State: types.RouteTableAssociationStateCodeAssociated}
	t.Associations = append(t.Associations, a)
	routeTables.Put(c, *t.RouteTableId, t)
	return a
}

// dissociate removes and returns the association with one of associationTerms, if there is one.
func dissociate(c *api.Call, which string) *types.RouteTableAssociation {
	t := routeTables.First(c, which)
	if t == nil {
		return nil
	}
	at := slices.IndexFunc(t.Associations, func(a types.RouteTableAssociation) bool { return slices.Contains(associationTerms(a), which) })
	removed := t.Associations[at]
	t.Associations = slices.Delete(t.Associations, at, at+1)
	routeTables.Put(c, *t.RouteTableId, t)
	return &removed
}

func createRouteTable(c *api.Call, in *ec2.CreateRouteTableInput) (*ec2.CreateRouteTableOutput, error) {
	return once(c, in.ClientToken, func() (*ec2.CreateRouteTableOutput, error) {
		t := newRouteTable(c, *in.VpcId)
		routeTables.Put(c, *t.RouteTableId, t)
		err := cmp.Or(vpcs.check(c, *in.VpcId), routeTables.tag(c, *t.RouteTableId, in.TagSpecifications))
		return &ec2.CreateRouteTableOutput{RouteTable: routeTables.show(c, *t.RouteTableId), ClientToken: in.ClientToken}, err
	})
}

func describeRouteTables(c *api.Call, in *ec2.DescribeRouteTablesInput) (*ec2.DescribeRouteTablesOutput, error) {
	if err := api.Within(c, "maxResults", in.MaxResults, 5, 100); err != nil {
		return nil, err
	}
	found, next, err := routeTables.describe(c, in.RouteTableIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeRouteTablesOutput{RouteTables: found, NextToken: next}, err
}

func deleteRouteTable(c *api.Call, in *ec2.DeleteRouteTableInput) (*ec2.DeleteRouteTableOutput, error) {
	t, err := routeTables.need(c, *in.RouteTableId)
	if err != nil {
		return nil, err
	}
	if len(t.Associations) > 0 {
		return nil, inUse(*in.RouteTableId)
	}
	routeTables.remove(c, *in.RouteTableId)
	return nil, nil
}

// checkAssociation fails unless the subnet or gateway is of the table's VPC.
func checkAssociation(c *api.Call, t *types.RouteTable, a types.RouteTableAssociation) error {
	if a.GatewayId != nil {
		return checkGateway(c, t, *a.GatewayId)
	}
	s, err := subnets.need(c, *a.SubnetId)
	if err == nil && *s.VpcId != *t.VpcId {
		return otherNetworks(c, *t.RouteTableId, *a.SubnetId)
	}
	return err
}

// checkGateway takes any virtual private gateway for attached, since the sandbox has none.
func checkGateway(c *api.Call, t *types.RouteTable, id string) error {
	switch {
	case wellFormed("vgw", id) || id == gatewayOf(c, *t.VpcId):
		return nil
	case gateways.Has(c, id):
		return otherNetworks(c, *t.RouteTableId, id)
	}
	return api.Errorf("InvalidGatewayID.NotFound", "The gateway ID '%s' does not exist", id)
}

func associateRouteTable(c *api.Call, in *ec2.AssociateRouteTableInput) (*ec2.AssociateRouteTableOutput, error) {
	t, err := routeTables.need(c, *in.RouteTableId)
	if err != nil {
		return nil, err
	}
	if (in.SubnetId == nil) == (in.GatewayId == nil) {
		return nil, api.Errorf(invalidCombination, "Exactly one of subnetId and gatewayId is needed.")
	}
	a := types.RouteTableAssociation{Main: new(false), SubnetId: in.SubnetId, GatewayId: in.GatewayId}
	if err := checkAssociation(c, t, a); err != nil {
		return nil, err
	}
	id := *cmp.Or(in.SubnetId, in.GatewayId)
	if cmp.Or(routeTables.First(c, term("association.subnet-id", id)), routeTables.First(c, term("association.gateway-id", id))) != nil {
		return nil, api.Errorf(alreadyAssociated, "The association of %s with %s conflicts with an existing association", id, *in.RouteTableId)
	}
	a = associate(c, t, a)
	return &ec2.AssociateRouteTableOutput{AssociationId: a.RouteTableAssociationId, AssociationState: a.AssociationState}, nil
}

func replaceRouteTableAssociation(c *api.Call, in *ec2.ReplaceRouteTableAssociationInput) (*ec2.ReplaceRouteTableAssociationOutput, error) {
	old := dissociate(c, term(byAssociation, *in.AssociationId))
	t, err := routeTables.need(c, *in.RouteTableId)
	switch {
	case old == nil:
		return nil, noAssociation(*in.AssociationId)
	case err != nil:
		return nil, err
	case *routeTables.Get(c, *old.RouteTableId).VpcId != *t.VpcId:
		return nil, otherNetworks(c, *old.RouteTableId, *in.RouteTableId)
	}
	a := associate(c, t, *old)
	return &ec2.ReplaceRouteTableAssociationOutput{NewAssociationId: a.RouteTableAssociationId, AssociationState: a.AssociationState}, nil
}

func disassociateRouteTable(c *api.Call, in *ec2.DisassociateRouteTableInput) (*ec2.DisassociateRouteTableOutput, error) {
	switch old := dissociate(c, term(byAssociation, *in.AssociationId)); {
	case old == nil:
		return nil, noAssociation(*in.AssociationId)
	case aws.ToBool(old.Main):
		return nil, c.Invalid("The main route table association %s cannot be disassociated.", *in.AssociationId)
	}
	return nil, nil
}

func propagate(c *api.Call, table, gateway string, on bool) error {
	t, err := routeTables.need(c, table)
	if err != nil {
		return err
	}
	if !wellFormed("vgw", gateway) {
		return api.Errorf("InvalidVpnGatewayID.NotFound", "The vpnGateway ID '%s' does not exist", gateway)
	}
	t.PropagatingVgws = slices.DeleteFunc(t.PropagatingVgws, func(p types.PropagatingVgw) bool { return *p.GatewayId == gateway })
	if on {
		t.PropagatingVgws = append(t.PropagatingVgws, types.PropagatingVgw{GatewayId: &gateway})
	}
	routeTables.Put(c, table, t)
	return nil
}

func enableVgwRoutePropagation(c *api.Call, in *ec2.EnableVgwRoutePropagationInput) (*ec2.EnableVgwRoutePropagationOutput, error) {
	return nil, propagate(c, *in.RouteTableId, *in.GatewayId, true)
}

func disableVgwRoutePropagation(c *api.Call, in *ec2.DisableVgwRoutePropagationInput) (*ec2.DisableVgwRoutePropagationOutput, error) {
	return nil, propagate(c, *in.RouteTableId, *in.GatewayId, false)
}
