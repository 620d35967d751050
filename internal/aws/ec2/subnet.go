package ec2

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// EC2 lists both spellings.
const noSubnet, noSubnetToo = "InvalidSubnetID.NotFound", "InvalidSubnetId.NotFound"

func subnetFields() res.Fields {
	const dns = "PrivateDnsNameOptionsOnLaunch."
	off := func() *res.Field { return res.Bool().Default(false) }
	return res.Fields{
		"arn":                  res.String().Output().As("SubnetArn"),
		"owner_id":             res.String().Output(),
		"vpc_id":               res.String().Required().Replaces(),
		"availability_zone":    res.String().OrComputed().Replaces().Conflicts("availability_zone_id"),
		"availability_zone_id": res.String().OrComputed().Replaces(),
		"outpost_arn":          res.ARNString().Replaces(),

		"cidr_block":          cidr(res.String(), false).OrComputed().Replaces().Conflicts("ipv4_netmask_length"),
		"ipv4_ipam_pool_id":   res.String().Replaces().Unread(),
		"ipv4_netmask_length": res.Int().Between(16, 28).Replaces().Unread(),

		"ipv6_cidr_block": cidr(res.String(), true).OrComputed().Conflicts("ipv6_netmask_length").
			Noted("A change replaces the subnet while it assigns IPv6 addresses on creation."),
		"ipv6_cidr_block_association_id":  res.String().Output(),
		"ipv6_ipam_pool_id":               res.String().Replaces().Unread(),
		"ipv6_netmask_length":             res.Int().Between(44, 64).Replaces().Unread(),
		"ipv6_native":                     off().Replaces(),
		"assign_ipv6_address_on_creation": off(),
		"enable_dns64":                    off(),

		"map_public_ip_on_launch":         off(),
		"map_customer_owned_ip_on_launch": res.Bool(),
		"customer_owned_ipv4_pool":        res.String(),
		"enable_lni_at_device_index":      res.Int(),

		"enable_resource_name_dns_a_record_on_launch":    off().As(dns + "EnableResourceNameDnsARecord"),
		"enable_resource_name_dns_aaaa_record_on_launch": off().As(dns + "EnableResourceNameDnsAAAARecord"),
		"private_dns_hostname_type_on_launch":            res.Choice[types.HostnameType]().OrComputed().As(dns + "HostnameType"),
	}
}

func subnet() *res.Type {
	const replaces = "A block from an IPAM pool is given on creation."
	return &res.Type{
		Name: "aws_subnet", Version: 1, Summary: "A subnet of a VPC.", ImportID: "subnet-0123456789abcdef0",
		Fields: subnetFields(), Tags: tagging(), Identity: res.IdentifiedBy("id"),
		Timeouts: res.Timeouts{Create: 10 * time.Minute, Delete: 20 * time.Minute},
		Validate: func(c res.Values) error {
			return errors.Join(
				needs(c, "ipv4_netmask_length", "ipv4_ipam_pool_id"),
				needs(c, "ipv6_netmask_length", "ipv6_ipam_pool_id"),
				needs(c, "map_customer_owned_ip_on_launch", "customer_owned_ipv4_pool"),
				needs(c, "customer_owned_ipv4_pool", "outpost_arn"))
		},
		Plan: func(p *res.Planning) error {
			if !p.New() && p.Changed("ipv6_cidr_block") {
				if p.Unknown("ipv6_cidr_block_association_id"); p.Old.Bool("assign_ipv6_address_on_creation") {
					p.Replace("ipv6_cidr_block")
				}
			}
			return nil
		},
		Create: createSubnet, Update: updateSubnet,
		Read: func(o *res.Object) error {
			s, err := subnets.Get(o, "", o.ID())
			if err == nil {
				takeSubnet(o, s)
			}
			return err
		},
		Delete: func(o *res.Object) error {
			return remove(o, func() error {
				return res.Err(conn.EC2(o.Region).DeleteSubnet(o.Ctx, &ec2.DeleteSubnetInput{SubnetId: new(o.ID())}))
			}, noSubnet, noSubnetToo)
		},
		Unique: &res.Unique{Attribute: "cidr_block", With: []string{"vpc_id"}, Find: func(o *res.Object) (string, string, error) {
			found, err := listSubnets(o, is("vpc-id", o.Str("vpc_id")), is("cidr-block", o.Str("cidr_block")))
			s, err := only(found, err)
			return aws.ToString(s.SubnetId), aws.ToString(s.SubnetId), err
		}},
		Permissions: []string{
			"ec2:CreateSubnet", "ec2:DescribeSubnets", "ec2:ModifySubnetAttribute", "ec2:DeleteSubnet",
			"ec2:AssociateSubnetCidrBlock", "ec2:DisassociateSubnetCidrBlock", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: unsent(map[string]string{"AssociateSubnetCidrBlock.Ipv6IpamPoolId": replaces, "AssociateSubnetCidrBlock.Ipv6NetmaskLength": replaces}),
	}
}

func takeSubnet(o *res.Object, s types.Subnet) {
	o.Take(s)
	block := chosenBlock(subnetBlocks(s), "")
	o.Set("ipv6_cidr_block", block.cidr)
	o.Set("ipv6_cidr_block_association_id", block.id)
}

func createSubnet(o *res.Object) error {
	in := ec2.CreateSubnetInput{TagSpecifications: tagsOnCreate(o, types.ResourceTypeSubnet)}
	if o.Fill(&in); !o.Bool("ipv6_native") {
		in.Ipv6Native = nil // not every partition knows the member
	}
	key := "subnet " + o.Str("vpc_id") + o.Str("cidr_block") + o.Str("ipv6_cidr_block")
	id, err := o.CreateAmong(key, func() ([]string, error) { return similarSubnets(o) }, func(ctx context.Context) (string, error) {
		out, err := conn.EC2(o.Region).CreateSubnet(ctx, &in)
		if err != nil {
			return "", err
		}
		return aws.ToString(out.Subnet.SubnetId), nil
	})
	if err != nil {
		return err
	}
	o.SetID(id)
	var made types.Subnet
	err = o.Wait("the subnet to be available", func() (_ bool, err error) {
		if made, err = subnets.Get(o, "", id); res.IsGone(err) {
			return false, nil
		}
		if made.State != "" && made.State != types.SubnetStatePending && made.State != types.SubnetStateAvailable {
			err = errors.New("the subnet is " + string(made.State))
		}
		return made.State == types.SubnetStateAvailable && !slices.ContainsFunc(subnetBlocks(made), ipv6Block.changing), err
	})
	if err != nil {
		return err
	}
	// The subnet starts with other settings if it is IPv6-only.
	fresh := *o
	fresh.Old = o.Copy()
	fresh.Old.Take(made)
	return errors.Join(modifySubnet(&fresh, false), modifySubnet(&fresh, true))
}

// similarSubnets have the planned VPC, blocks and zone, as far as those are known, and exactly the planned tags.
func similarSubnets(o *res.Object) ([]string, error) {
	filters := argumentFilters(o.Values, subnetFilters...)
	found, err := listSubnets(o, filters...)
	found = slices.DeleteFunc(found, func(s types.Subnet) bool { return !hasPlannedTags(o, s.Tags) })
	return res.Map(found, func(s types.Subnet) string { return aws.ToString(s.SubnetId) }), err
}

// updateSubnet turns settings off before it changes the IPv6 block, and on afterwards, since some need one.
func updateSubnet(o *res.Object) error {
	if err := modifySubnet(o, false); err != nil {
		return err
	}
	if o.Changed("ipv6_cidr_block") {
		if err := exchangeSubnetBlock(o); err != nil {
			return err
		}
	}
	return modifySubnet(o, true)
}

func exchangeSubnetBlock(o *res.Object) error {
	if id := o.Old.Ptr("ipv6_cidr_block_association_id"); id != nil {
		_, err := conn.EC2(o.Region).DisassociateSubnetCidrBlock(o.Ctx, &ec2.DisassociateSubnetCidrBlockInput{AssociationId: id})
		if err != nil && !conn.Is(err, "InvalidSubnetCidrBlockAssociationID.NotFound") {
			return err
		}
		if err := awaitDropped(o, *id, currentSubnetBlocks); err != nil {
			return err
		}
	}
	in := ec2.AssociateSubnetCidrBlockInput{SubnetId: new(o.ID()), Ipv6CidrBlock: o.Ptr("ipv6_cidr_block")}
	return associate(o, "ipv6_cidr_block_association_id", currentSubnetBlocks, func(ctx context.Context) (string, error) {
		out, err := conn.EC2(o.Region).AssociateSubnetCidrBlock(ctx, &in)
		if err != nil {
			return "", err
		}
		return aws.ToString(out.Ipv6CidrBlockAssociation.AssociationId), nil
	})
}

// modifySubnet sends the changes that turn a setting on, or else those that turn one off. A call takes one.
func modifySubnet(o *res.Object, on bool) error {
	type input = ec2.ModifySubnetAttributeInput
	lni := input{DisableLniAtDeviceIndex: flag(true)}
	if on {
		lni = input{EnableLniAtDeviceIndex: new(o.Int("enable_lni_at_device_index"))}
	}
	owned := input{MapCustomerOwnedIpOnLaunch: flag(o.Bool("map_customer_owned_ip_on_launch")), CustomerOwnedIpv4Pool: o.Ptr("customer_owned_ipv4_pool")}
	changes := func(name string) bool { return o.Known(name) && o.Changed(name) && o.Has(name) == on }
	for _, step := range []struct {
		due bool
		in  input
	}{
		{changes("assign_ipv6_address_on_creation"), input{AssignIpv6AddressOnCreation: flag(on)}},
		{changes("enable_dns64"), input{EnableDns64: flag(on)}},
		{changes("map_public_ip_on_launch"), input{MapPublicIpOnLaunch: flag(on)}},
		{changes("enable_resource_name_dns_a_record_on_launch"), input{EnableResourceNameDnsARecordOnLaunch: flag(on)}},
		{changes("enable_resource_name_dns_aaaa_record_on_launch"), input{EnableResourceNameDnsAAAARecordOnLaunch: flag(on)}},
		{changes("private_dns_hostname_type_on_launch"), input{PrivateDnsHostnameTypeOnLaunch: types.HostnameType(o.Str("private_dns_hostname_type_on_launch"))}},
		{changes("enable_lni_at_device_index"), lni},
		{on && o.Changed("map_customer_owned_ip_on_launch", "customer_owned_ipv4_pool"), owned},
	} {
		if step.in.SubnetId = new(o.ID()); !step.due {
			continue
		}
		if err := afterCreate(o, func() error { return res.Err(conn.EC2(o.Region).ModifySubnetAttribute(o.Ctx, &step.in)) }, noSubnet, noSubnetToo); err != nil {
			return err
		}
	}
	return nil
}
