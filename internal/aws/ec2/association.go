package ec2

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const noAssociation = "InvalidAssociationID.NotFound"

// associations are by the id of a subnet, a gateway or the association itself. The batch's group is the filter for it.
var associations = res.Batch[types.RouteTableAssociation]{Size: batchSize, Fetch: func(o *res.Object, filter string, ids []string) (map[string]types.RouteTableAssociation, error) {
	tables, err := listRouteTables(o, is(filter, ids...))
	found := map[string]types.RouteTableAssociation{}
	for _, t := range tables {
		for _, a := range t.Associations {
			if state := stateOf(a); state != types.RouteTableAssociationStateCodeDisassociated && state != types.RouteTableAssociationStateCodeFailed {
				found[aws.ToString(a.RouteTableAssociationId)], found[aws.ToString(cmp.Or(a.SubnetId, a.GatewayId))] = a, a
			}
		}
	}
	return found, err
}}

func stateOf(a types.RouteTableAssociation) types.RouteTableAssociationStateCode {
	if a.AssociationState == nil {
		return types.RouteTableAssociationStateCodeAssociated
	}
	return a.AssociationState.State
}

func routeTableAssociation() *res.Type {
	return &res.Type{
		Name: "aws_route_table_association", Summary: "Gives a subnet or a gateway its route table. A move to another table outside Plumb shows as drift, and a destroy then leaves it.",
		ImportID: "subnet-0123456789abcdef0/rtb-0123456789abcdef0",
		Fields: res.Fields{
			"route_table_id": res.String().Required().Noted("A change gives the association a new id."),
			"subnet_id":      res.String().Replaces(), "gateway_id": res.String().Replaces(),
		},
		Identity: res.IdentifiedBy("id"), Timeouts: res.Timeouts{Create: 5 * time.Minute, Update: 2 * time.Minute, Delete: 5 * time.Minute},
		Validate: func(c res.Values) error { return c.ExactlyOne("subnet_id", "gateway_id") },
		Plan: func(p *res.Planning) error {
			if p.Changed("route_table_id") {
				p.Unknown("id")
			}
			return nil
		},
		Create: createAssociation, Read: readAssociation, Update: moveAssociation, Import: importAssociation,
		Delete: func(o *res.Object) error {
			if err := dissociateTable(o, o.Ptr("id")); err != nil {
				return err
			}
			return o.WaitGone(func() error { return res.Err(associations.Get(o, byAssociation, o.ID())) })
		},
		Unique: &res.Unique{Attribute: "subnet_id", Find: func(o *res.Object) (string, string, error) {
			a, err := findAssociation(o)
			return aws.ToString(a.RouteTableAssociationId), o.Str("subnet_id") + "/" + aws.ToString(a.RouteTableId), err
		}},
		Permissions: []string{"ec2:AssociateRouteTable", "ec2:DescribeRouteTables", "ec2:ReplaceRouteTableAssociation", "ec2:DisassociateRouteTable"},
		Unsent:      map[string]string{"*.DryRun": noDryRun, "AssociateRouteTable.PublicIpv4Pool": res.NoArgument},
	}
}

const byAssociation = "association.route-table-association-id"

// findAssociation returns the one association that the subnet or gateway can have.
func findAssociation(o *res.Object) (types.RouteTableAssociation, error) {
	if o.Has("gateway_id") {
		return associations.Get(o, "association.gateway-id", o.Str("gateway_id"))
	}
	return associations.Get(o, "association.subnet-id", o.Str("subnet_id"))
}

// readAssociation follows a subnet that was moved to another table, which changes the id, so that the plan can move it back.
// It keeps the old id: the new association may be somebody else's, which a delete must not end.
func readAssociation(o *res.Object) error {
	a, err := associations.Get(o, byAssociation, o.ID())
	if res.IsGone(err) && !o.Deposed() && !o.Wrote() && (o.Has("subnet_id") || o.Has("gateway_id")) {
		a, err = findAssociation(o)
	}
	if err == nil {
		o.Take(a)
	}
	return err
}

func createAssociation(o *res.Object) error {
	var in ec2.AssociateRouteTableInput
	o.Fill(&in)
	err := o.CreateOnce(func() (string, error) {
		a, err := findAssociation(o)
		return aws.ToString(a.RouteTableAssociationId), err
	}, func(ctx context.Context) (id string, _ error) {
		err := whileNew(o, func() error {
			out, err := conn.EC2(o.Region).AssociateRouteTable(ctx, &in)
			id = aws.ToString(cmp.Or(out, &ec2.AssociateRouteTableOutput{}).AssociationId)
			return err
		})
		return id, err
	})
	if err != nil {
		return err
	}
	return awaitAssociation(o)
}

func awaitAssociation(o *res.Object) error {
	return o.Wait("the association", func() (bool, error) {
		a, err := findAssociation(o)
		if err != nil || aws.ToString(a.RouteTableId) != o.Str("route_table_id") {
			return false, res.SkipGone(err)
		}
		o.Set("id", a.RouteTableAssociationId)
		return stateOf(a) == types.RouteTableAssociationStateCodeAssociated, nil
	})
}

// moveAssociation works from a fresh read, since a lost reply or a move outside Plumb has changed the id.
func moveAssociation(o *res.Object) error {
	stale := res.Codes(noAssociation, noRouteTable)
	err := o.Retry(res.Propagation, stale, func() error {
		a, err := findAssociation(o)
		if err != nil || aws.ToString(a.RouteTableId) == o.Str("route_table_id") {
			return err
		}
		return res.Err(conn.EC2(o.Region).ReplaceRouteTableAssociation(o.Ctx, &ec2.ReplaceRouteTableAssociationInput{AssociationId: a.RouteTableAssociationId, RouteTableId: o.Ptr("route_table_id")}))
	})
	switch {
	case res.IsGone(err): // the old table took the association with it
		return createAssociation(o)
	case err != nil:
		return err
	}
	return awaitAssociation(o)
}

func dissociateTable(o *res.Object, id *string) error {
	return res.Unless(res.Err(conn.EC2(o.Region).DisassociateRouteTable(o.Ctx, &ec2.DisassociateRouteTableInput{AssociationId: id})), noAssociation)
}

func importAssociation(o *res.Object, id string) error {
	member, table, paired := strings.Cut(id, "/")
	switch {
	case strings.HasPrefix(id, "rtbassoc-"): // as an identity has it
		return nil
	case !paired || member == "":
		return res.ErrImportID
	case strings.HasPrefix(member, "subnet-"):
		o.Set("subnet_id", member)
	default:
		o.Set("gateway_id", member)
	}
	a, err := findAssociation(o)
	if err == nil && aws.ToString(a.RouteTableId) != table {
		return res.ErrGone
	}
	o.Set("id", a.RouteTableAssociationId)
	return err
}
