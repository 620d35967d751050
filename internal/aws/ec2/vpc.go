package ec2

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	noVPC       = "InvalidVpcID.NotFound"
	borderGroup = "ipv6_cidr_block_network_border_group"
)

func vpcFields() res.Fields {
	return res.Fields{
		"arn":                 res.String().Output(),
		"owner_id":            res.String().Output(),
		"dhcp_options_id":     res.String().Output(),
		"cidr_block":          cidr(res.String(), false).Check(vpcSize).OrComputed().Replaces().Conflicts("ipv4_netmask_length"),
		"ipv4_ipam_pool_id":   res.String().Replaces().Unread(),
		"ipv4_netmask_length": res.Int().Between(16, 28).Replaces().Unread(),
		"instance_tenancy": res.String().OneOf("default", "dedicated").Default("default").
			ReplacesIf("unless it goes from dedicated to default", func(_, next cty.Value) bool { return !next.RawEquals(cty.StringVal("default")) }),

		"enable_dns_support":                   res.Bool().Default(true).Manual(),
		"enable_dns_hostnames":                 res.Bool().OrComputed().Manual(),
		"enable_network_address_usage_metrics": res.Bool().OrComputed().Manual(),

		"assign_generated_ipv6_cidr_block": res.Bool().Manual().Conflicts("ipv6_ipam_pool_id"),
		"ipv6_cidr_block":                  cidr(res.String(), true).OrComputed().Conflicts("ipv6_netmask_length", "assign_generated_ipv6_cidr_block"),
		borderGroup:                        res.String().OrComputed().Manual(),
		"ipv6_ipam_pool_id":                res.String().Unread(),
		"ipv6_netmask_length":              res.Int().Between(44, 60).Unread(),
		"ipv6_association_id":              res.String().Output(),

		"default_network_acl_id":    res.String().Output(),
		"default_route_table_id":    res.String().Output(),
		"default_security_group_id": res.String().Output(),
		"main_route_table_id":       res.String().Output(),
	}
}

func vpcSize(s string) error {
	if block, err := netip.ParsePrefix(s); err == nil && (block.Bits() < 16 || block.Bits() > 28) {
		return errors.New("must be between a /16 and a /28")
	}
	return nil
}

func vpc() *res.Type {
	const secondary = "A further IPv4 block is an aws_vpc_ipv4_cidr_block_association."
	return &res.Type{
		Name: "aws_vpc", Version: 1, Summary: "A virtual private cloud.", ImportID: "vpc-0123456789abcdef0",
		Fields: vpcFields(), Tags: tagging(), Identity: res.IdentifiedBy("id"),
		Validate: func(c res.Values) error {
			return errors.Join(
				needs(c, "ipv4_netmask_length", "ipv4_ipam_pool_id"),
				needs(c, "ipv6_netmask_length", "ipv6_ipam_pool_id"),
				needs(c, "ipv6_cidr_block", "ipv6_ipam_pool_id"),
				needs(c, borderGroup, "assign_generated_ipv6_cidr_block"))
		},
		Plan: planVPC, Create: createVPC, Read: readVPC, Update: updateVPC,
		Delete: func(o *res.Object) error {
			return remove(o, func() error {
				return res.Err(conn.EC2(o.Region).DeleteVpc(o.Ctx, &ec2.DeleteVpcInput{VpcId: new(o.ID())}))
			}, noVPC)
		},
		Permissions: []string{
			"ec2:CreateVpc", "ec2:DescribeVpcs", "ec2:DescribeVpcAttribute", "ec2:ModifyVpcAttribute", "ec2:ModifyVpcTenancy", "ec2:DeleteVpc",
			"ec2:AssociateVpcCidrBlock", "ec2:DisassociateVpcCidrBlock", "ec2:CreateTags", "ec2:DeleteTags",
			"ec2:DescribeNetworkAcls", "ec2:DescribeRouteTables", "ec2:DescribeSecurityGroups",
		},
		Dispensable: []string{"ec2:DescribeNetworkAcls", "ec2:DescribeRouteTables", "ec2:DescribeSecurityGroups"},
		Unsent: unsent(map[string]string{
			"*.Ipv6Pool":                              "A block from a pool of one's own addresses is an aws_vpc_ipv6_cidr_block_association.",
			"CreateVpc.VpcEncryptionControl":          "Set by aws_vpc_encryption_control.",
			"AssociateVpcCidrBlock.CidrBlock":         secondary,
			"AssociateVpcCidrBlock.Ipv4IpamPoolId":    secondary,
			"AssociateVpcCidrBlock.Ipv4NetmaskLength": secondary,
		}),
	}
}

// changesIPv6 reports whether the VPC's IPv6 block is to be added, dropped or exchanged.
func changesIPv6(o *res.Object) bool {
	current, _ := netip.ParsePrefix(o.Old.Str("ipv6_cidr_block"))
	return o.Changed("assign_generated_ipv6_cidr_block", borderGroup, "ipv6_cidr_block", "ipv6_ipam_pool_id") ||
		o.Written("ipv6_netmask_length") && int(o.Int("ipv6_netmask_length")) != current.Bits()
}

func planVPC(p *res.Planning) error {
	switch {
	case p.New():
	case changesIPv6(p.Object):
		p.Unknown("ipv6_association_id")
		for _, name := range []string{"ipv6_cidr_block", borderGroup} {
			if !p.Config.Has(name) {
				p.Unknown(name)
			}
		}
	case !p.Has("ipv6_netmask_length"):
		p.Keep("ipv6_netmask_length") // hashicorp/aws stores one that was never written
	}
	return nil
}

// amazonIPv6 returns the members that ask for a block of Amazon's. Only that has a border group to choose.
func amazonIPv6(o *res.Object) (provided *bool, group *string) {
	if !o.Bool("assign_generated_ipv6_cidr_block") {
		return nil, nil
	}
	return new(true), o.Ptr(borderGroup)
}

func createVPC(o *res.Object) error {
	in := ec2.CreateVpcInput{TagSpecifications: tagsOnCreate(o, types.ResourceTypeVpc)}
	o.Fill(&in)
	in.AmazonProvidedIpv6CidrBlock, in.Ipv6CidrBlockNetworkBorderGroup = amazonIPv6(o)
	id, err := o.CreateAmong("vpc "+o.Str("cidr_block"), func() ([]string, error) { return similarVPCs(o) }, func(ctx context.Context) (string, error) {
		out, err := conn.EC2(o.Region).CreateVpc(ctx, &in)
		if err != nil {
			return "", err
		}
		return aws.ToString(out.Vpc.VpcId), nil
	})
	if err != nil {
		return err
	}
	o.SetID(id)
	if err := awaitVPC(o); err != nil {
		return err
	}
	// A new VPC has DNS support and nothing else.
	return setVPCFlags(o, func(name string) bool { return o.Known(name) && o.Bool(name) != (name == "enable_dns_support") })
}

// similarVPCs have the planned block, if that is known, and exactly the planned tags.
func similarVPCs(o *res.Object) ([]string, error) {
	filters := []types.Filter{is("is-default", "false")}
	if o.Has("cidr_block") {
		filters = append(filters, is("cidr", o.Str("cidr_block")))
	}
	found, err := listVPCs(o, filters...)
	found = slices.DeleteFunc(found, func(v types.Vpc) bool { return !hasPlannedTags(o, v.Tags) })
	return res.Map(found, func(v types.Vpc) string { return aws.ToString(v.VpcId) }), err
}

// awaitVPC waits until neither the VPC nor one of its IPv6 blocks is in transition.
func awaitVPC(o *res.Object) error {
	return o.Wait("the VPC to be available", func() (bool, error) {
		v, err := vpcs.Get(o, "", o.ID())
		if res.IsGone(err) && o.New() {
			return false, nil
		}
		return v.State == types.VpcStateAvailable && !slices.ContainsFunc(vpcBlocks(v), ipv6Block.changing), err
	})
}

func setVPCFlags(o *res.Object, differs func(name string) bool) error {
	order := []string{"enable_dns_support", "enable_dns_hostnames", "enable_network_address_usage_metrics"}
	if !o.Bool("enable_dns_support") { // host names rest on DNS support
		slices.Reverse(order)
	}
	for _, name := range order {
		if !differs(name) {
			continue
		}
		in := ec2.ModifyVpcAttributeInput{VpcId: new(o.ID())} // it takes one attribute at a time
		switch value := flag(o.Bool(name)); name {
		case "enable_dns_support":
			in.EnableDnsSupport = value
		case "enable_dns_hostnames":
			in.EnableDnsHostnames = value
		default:
			in.EnableNetworkAddressUsageMetrics = value
		}
		if err := afterCreate(o, func() error { return res.Err(conn.EC2(o.Region).ModifyVpcAttribute(o.Ctx, &in)) }, noVPC); err != nil {
			return err
		}
	}
	return nil
}

func updateVPC(o *res.Object) error {
	if err := setVPCFlags(o, func(name string) bool { return o.Changed(name) }); err != nil {
		return err
	}
	if o.Changed("instance_tenancy") {
		in := ec2.ModifyVpcTenancyInput{VpcId: new(o.ID()), InstanceTenancy: types.VpcTenancyDefault}
		// EC2 refuses the call once the tenancy is the default, as it is after a lost reply.
		if err := res.Unless(res.Err(conn.EC2(o.Region).ModifyVpcTenancy(o.Ctx, &in)), "InvalidTenancy"); err != nil {
			return err
		}
	}
	if o.Known("ipv6_association_id") {
		return nil
	}
	if id := o.Old.Ptr("ipv6_association_id"); id != nil {
		_, err := conn.EC2(o.Region).DisassociateVpcCidrBlock(o.Ctx, &ec2.DisassociateVpcCidrBlockInput{AssociationId: id})
		if err != nil && !conn.Is(err, "InvalidVpcCidrBlockAssociationID.NotFound") {
			return err
		}
		if err := awaitDropped(o, *id, currentVPCBlocks); err != nil {
			return err
		}
	}
	if !o.Bool("assign_generated_ipv6_cidr_block") && !o.Has("ipv6_ipam_pool_id") {
		return nil
	}
	in := ec2.AssociateVpcCidrBlockInput{VpcId: new(o.ID())}
	o.Fill(&in, "ipv6_cidr_block", "ipv6_ipam_pool_id", "ipv6_netmask_length")
	in.AmazonProvidedIpv6CidrBlock, in.Ipv6CidrBlockNetworkBorderGroup = amazonIPv6(o)
	return associate(o, "ipv6_association_id", currentVPCBlocks, func(ctx context.Context) (string, error) {
		out, err := conn.EC2(o.Region).AssociateVpcCidrBlock(ctx, &in)
		if err != nil {
			return "", err
		}
		return aws.ToString(out.Ipv6CidrBlockAssociation.AssociationId), nil
	})
}
