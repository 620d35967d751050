package ec2

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/res"
)

// takeOver finds what a VPC came with by an argument's value, makes it the object and gives it the planned tags.
// It looks again for a while, since the VPC may be new.
func takeOver[T any](o *res.Object, argument string, batch *res.Batch[T], describe func(T) (id *string, tags []types.Tag, isDefault bool)) (found T, err error) {
	err = o.Retry(30*time.Second, res.IsGone, func() (err error) {
		found, err = batch.Get(o, "", o.Str(argument))
		return err
	})
	if res.IsGone(err) {
		return found, res.Invalid(argument, "There is no %s in this account and region.", o.Str(argument))
	} else if err != nil {
		return found, err
	}
	id, tags, isDefault := describe(found)
	if !isDefault {
		return found, res.Invalid(argument, "%s is not the default of its VPC, so it was left alone. Use the %s of an aws_vpc.", *id, argument)
	}
	o.Set("id", id)
	live, wanted := o.Copy(), o.Tags()
	live.Set("tags_all", tags)
	extra := o.Managed(live.Map("tags_all"))
	maps.DeleteFunc(extra, func(key, _ string) bool { _, stays := wanted[key]; return stays })
	if len(extra) > 0 {
		err = tagging().Remove(o, slices.Sorted(maps.Keys(extra)))
	}
	if err == nil && len(wanted) > 0 {
		err = tagging().Add(o, wanted)
	}
	return found, err
}

// letGo is the delete of what lasts as long as its VPC.
func letGo(*res.Object) error { return nil }

func defaultSecurityGroup() *res.Type {
	group := securityGroup()
	return &res.Type{
		Name: "aws_default_security_group", Version: 1, ImportID: group.ImportID,
		Summary: "Takes over the default security group of a VPC, and removes the rules that are not written. A destroy leaves it as it is.",
		Fields: group.Fields.With(res.Fields{
			"name": res.String().Output().As("GroupName"), "name_prefix": res.String().Output(), "description": res.String().Output(),
		}),
		Tags: tagging(), Validate: group.Validate, Create: takeOverGroup, Read: readGroup, Update: setInline, Delete: letGo,
		Permissions: slices.DeleteFunc(group.Permissions, func(action string) bool {
			return action == "ec2:CreateSecurityGroup" || action == "ec2:DeleteSecurityGroup"
		}),
		Unsent: revokedByKey(unsent(map[string]string{})),
	}
}

func takeOverGroup(o *res.Object) error {
	if !o.Has("vpc_id") {
		// Names given without a VPC are those of the default one.
		named := o.With(o.Copy())
		named.Set("name", "default")
		id, err := findGroup(named)
		if res.IsGone(err) {
			return errors.New("this region has no default VPC. Set vpc_id")
		} else if err != nil {
			return err
		}
		g, err := groups.Get(o, "", id)
		if err != nil {
			return err
		}
		o.Set("vpc_id", g.VpcId)
	}
	if _, err := takeOver(o, "vpc_id", &defaultGroups, func(g types.SecurityGroup) (*string, []types.Tag, bool) { return g.GroupId, g.Tags, true }); err != nil {
		return err
	}
	return setInline(o)
}

func defaultRouteTable() *res.Type {
	const own = "default_route_table_id"
	targets := slices.DeleteFunc(routeTargets(), func(name string) bool { return name == "carrier_gateway_id" || name == "local_gateway_id" })
	return tableType(res.Type{
		Name: "aws_default_route_table", ImportID: "vpc-0123456789abcdef0",
		Summary:  "Takes over the main route table of a VPC, and removes the routes that are not written. A destroy leaves it as it is.",
		Fields:   res.Fields{own: res.String().Required().Replaces().As("RouteTableId"), "vpc_id": res.String().Output(), "propagating_vgws": res.StringSet().Manual()},
		Timeouts: res.Timeouts{Create: 2 * time.Minute, Update: 2 * time.Minute},
		Create: func(o *res.Object) error {
			t, err := takeOver(o, own, &routeTables, func(t types.RouteTable) (*string, []types.Tag, bool) {
				return t.RouteTableId, t.Tags, slices.ContainsFunc(t.Associations, func(a types.RouteTableAssociation) bool { return aws.ToBool(a.Main) })
			})
			if err != nil {
				return err
			}
			return convergeRoutes(o, t)
		},
		Read: readRouteTable, Delete: letGo,
		Import: func(o *res.Object, vpc string) error {
			t, err := mainRouteTables.Get(o, "", vpc)
			o.SetID(aws.ToString(t.RouteTableId))
			return err
		},
		Unsent: map[string]string{"*.CarrierGatewayId": res.NoArgument, "*.LocalGatewayId": res.NoArgument},
	}, append(targets, "instance_id"))
}
