package ec2

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// lookUp completes a data source with what they all have.
func lookUp(t res.Type) *res.Type {
	t.Data, t.Timeouts = true, res.Timeouts{Read: 20 * time.Minute}
	t.Fields["filter"] = res.BlockSet(res.Fields{"name": res.String().Required(), "values": res.StringSet().Required()}).Manual()
	return &t
}

// criteria are arguments that narrow the search, and are results too.
func criteria(names ...string) res.Fields {
	fields := res.Fields{"tags": res.StringMap().OrComputed()}
	for _, name := range names {
		fields[name] = res.String().OrComputed()
	}
	return fields
}

// argumentFilters makes a filter of each argument that is set. A pair is ARGUMENT=FILTER.
func argumentFilters(v res.Values, pairs ...string) (filters []types.Filter) {
	for _, pair := range pairs {
		if name, filter, _ := strings.Cut(pair, "="); v.Has(name) {
			filters = append(filters, types.Filter{Name: &filter, Values: []string{canonicalCIDR(v.Str(name))}})
		}
	}
	return filters
}

func blockFilters(o *res.Object) []types.Filter {
	return res.Map(o.Blocks("filter"), func(f res.Values) types.Filter { return types.Filter{Name: f.Ptr("name"), Values: f.Strings("values")} })
}

// searchFilters are those of the arguments, the filter blocks and the tags.
func searchFilters(o *res.Object, pairs ...string) []types.Filter {
	tags := o.Map("tags")
	return slices.Concat(argumentFilters(o.Values, pairs...), blockFilters(o), res.Map(slices.Sorted(maps.Keys(tags)), func(key string) types.Filter {
		return types.Filter{Name: new("tag:" + key), Values: []string{tags[key]}}
	}))
}

// only returns the one object of a listing, or ErrGone.
func only[T any](found []T, err error) (one T, _ error) {
	switch {
	case err != nil:
		return one, err
	case len(found) == 0:
		return one, res.ErrGone
	case len(found) > 1:
		return one, fmt.Errorf("%d objects match, and one is needed. Add arguments or filters that tell them apart", len(found))
	}
	return found[0], nil
}

// search finds one object, in a batch if it is only asked for by id.
func search[T any](o *res.Object, batch *res.Batch[T], list func(*res.Object, ...types.Filter) ([]T, error), filters []types.Filter) (T, error) {
	if o.Has("id") && len(filters) == 1 {
		return batch.Get(o, "", o.ID())
	}
	return only(list(o, filters...))
}

func vpcData() *res.Type {
	return lookUp(res.Type{
		Name: "aws_vpc", Summary: "Looks up one VPC.",
		Fields: vpcFields().Outputs(
			"ipv4_ipam_pool_id", "ipv4_netmask_length", "assign_generated_ipv6_cidr_block", "ipv6_cidr_block_network_border_group",
			"ipv6_ipam_pool_id", "ipv6_netmask_length", "default_network_acl_id", "default_route_table_id", "default_security_group_id",
		).With(criteria("cidr_block", "dhcp_options_id", "state")).With(res.Fields{
			"default": res.Bool().OrComputed().As("IsDefault").Noted("Only true narrows the search."),
			"cidr_block_associations": res.BlockList(res.Fields{
				"association_id": res.String(), "cidr_block": res.String(), "state": res.String().As("CidrBlockState.State"),
			}).Output().As("CidrBlockAssociationSet"),
		}),
		Read: func(o *res.Object) error {
			filters := searchFilters(o, "id=vpc-id", "cidr_block=cidr", "dhcp_options_id=dhcp-options-id", "state=state")
			if o.Bool("default") {
				filters = append(filters, is("is-default", "true"))
			}
			v, err := search(o, &vpcs, listVPCs, filters)
			if err != nil {
				return err
			}
			err = takeVPC(o, v)
			block := chosenBlock(vpcBlocks(v), "")
			o.Set("ipv6_association_id", block.id)
			o.Set("ipv6_cidr_block", block.cidr)
			o.Set("tags", o.Managed(o.Map("tags")))
			o.Set("id", v.VpcId)
			return err
		},
		Permissions: []string{"ec2:DescribeVpcs", "ec2:DescribeVpcAttribute", "ec2:DescribeRouteTables"},
		Dispensable: []string{"ec2:DescribeRouteTables"},
	})
}

var subnetFilters = []string{
	"vpc_id=vpc-id", "availability_zone=availability-zone", "availability_zone_id=availability-zone-id",
	"cidr_block=cidr-block", "ipv6_cidr_block=ipv6-cidr-block-association.ipv6-cidr-block",
}

func subnetData() *res.Type {
	return lookUp(res.Type{
		Name: "aws_subnet", Summary: "Looks up one subnet.",
		Fields: subnetFields().Outputs("ipv4_ipam_pool_id", "ipv4_netmask_length", "ipv6_ipam_pool_id", "ipv6_netmask_length").
			With(criteria("vpc_id", "availability_zone", "availability_zone_id", "cidr_block", "ipv6_cidr_block", "state")).With(res.Fields{
			"default_for_az":             res.Bool().OrComputed().Noted("Only true narrows the search."),
			"available_ip_address_count": res.Int().Output(),
		}),
		Read: func(o *res.Object) error {
			filters := searchFilters(o, append([]string{"id=subnet-id", "state=state"}, subnetFilters...)...)
			if o.Bool("default_for_az") {
				filters = append(filters, is("default-for-az", "true"))
			}
			s, err := search(o, &subnets, listSubnets, filters)
			if err == nil {
				takeSubnet(o, s)
				o.Set("tags", o.Managed(o.Map("tags")))
				o.Set("id", s.SubnetId)
			}
			return err
		},
		Permissions: []string{"ec2:DescribeSubnets"},
	})
}

func subnetsData() *res.Type {
	return lookUp(res.Type{
		Name: "aws_subnets", Summary: "Lists the ids of subnets.",
		Fields: criteria().With(res.Fields{"ids": res.StringList().Output()}),
		Read: func(o *res.Object) error {
			found, err := listSubnets(o, searchFilters(o)...)
			o.Set("ids", res.Map(found, func(s types.Subnet) *string { return s.SubnetId }))
			o.SetID(o.Region.Name)
			return err
		},
		Permissions: []string{"ec2:DescribeSubnets"},
	})
}

func availabilityZonesData() *res.Type {
	return lookUp(res.Type{
		Name: "aws_availability_zones", Summary: "Lists the region's zones, in order of name.",
		Fields: res.Fields{
			"all_availability_zones": res.Bool(),
			"state":                  res.Choice[types.AvailabilityZoneState](),
			"exclude_names":          res.StringSet(),
			"exclude_zone_ids":       res.StringSet(),
			"names":                  res.StringList().Output(),
			"zone_ids":               res.StringList().Output(),
			"group_names":            res.StringSet().Output(),
		},
		Read: readZones, Permissions: []string{"ec2:DescribeAvailabilityZones"},
	})
}

func readZones(o *res.Object) error {
	in := ec2.DescribeAvailabilityZonesInput{Filters: append(argumentFilters(o.Values, "state=state"), blockFilters(o)...)}
	o.Fill(&in)
	out, err := conn.EC2(o.Region).DescribeAvailabilityZones(o.Ctx, &in)
	if err != nil {
		return err
	}
	zones := slices.DeleteFunc(out.AvailabilityZones, func(z types.AvailabilityZone) bool {
		return slices.Contains(o.Strings("exclude_names"), aws.ToString(z.ZoneName)) || slices.Contains(o.Strings("exclude_zone_ids"), aws.ToString(z.ZoneId))
	})
	slices.SortFunc(zones, func(a, b types.AvailabilityZone) int {
		return strings.Compare(aws.ToString(a.ZoneName), aws.ToString(b.ZoneName))
	})
	o.Set("names", res.Map(zones, func(z types.AvailabilityZone) *string { return z.ZoneName }))
	o.Set("zone_ids", res.Map(zones, func(z types.AvailabilityZone) *string { return z.ZoneId }))
	o.Set("group_names", res.Map(zones, func(z types.AvailabilityZone) string { return aws.ToString(z.GroupName) }))
	o.SetID(o.Region.Name)
	return nil
}

func securityGroupData() *res.Type {
	return lookUp(res.Type{
		Name: "aws_security_group", Summary: "Looks up one security group.",
		Fields: criteria("vpc_id").With(res.Fields{
			"name": res.String().OrComputed().As("GroupName"), "description": res.String().Output(), "arn": res.String().Output(),
		}),
		Read: func(o *res.Object) error {
			g, err := search(o, &groups, listGroups, searchFilters(o, "id=group-id", "name=group-name", "vpc_id=vpc-id"))
			if err == nil {
				o.Take(g)
				o.Set("id", g.GroupId)
				o.Set("arn", arnOf(o, g.OwnerId, "security-group/"+o.ID()))
				o.Set("tags", o.Managed(o.Map("tags")))
			}
			return err
		},
		Permissions: []string{"ec2:DescribeSecurityGroups"},
	})
}
