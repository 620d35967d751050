package ec2

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// What the IPAM pools hand out to VPCs. IPv6 blocks, Amazon's too, come from the range reserved for documentation.
const (
	poolIPv4 = "10.128.0.0/9"
	poolIPv6 = "2001:db8:8000::/33"
)

// Ranges returns a VPC's blocks of both address families.
func Ranges(vpc *types.Vpc) []netip.Prefix {
	var blocks []netip.Prefix
	for _, a := range vpc.CidrBlockAssociationSet {
		blocks = append(blocks, netip.MustParsePrefix(*a.CidrBlock))
	}
	for _, a := range vpc.Ipv6CidrBlockAssociationSet {
		blocks = append(blocks, netip.MustParsePrefix(*a.Ipv6CidrBlock))
	}
	return blocks
}

// vpcRange settles a VPC's next block.
func vpcRange(c *api.Call, vpc *types.Vpc, r rangeRequest, space string, allowed func(int) bool) (*string, error) {
	taken := slices.Concat(Ranges(vpc), r.allocated(c))
	block, err := r.resolve(c, []netip.Prefix{netip.MustParsePrefix(space)}, taken, allowed, "InvalidVpc.Range")
	if err != nil {
		return nil, err
	}
	if block.Addr().IsLinkLocalUnicast() {
		return nil, api.Errorf("InvalidVpc.Range", "The CIDR '%s' is link-local.", block)
	}
	if slices.ContainsFunc(taken, block.Overlaps) {
		return nil, api.Errorf("CidrConflict", "The CIDR '%s' conflicts with a block of the VPC or the pool.", block)
	}
	r.record(c, *vpc.VpcId, types.IpamPoolAllocationResourceTypeVpc, block)
	return new(block.String()), nil
}

func addVpcIPv4(c *api.Call, vpc *types.Vpc, r rangeRequest) error {
	if !r.given() {
		return nil
	}
	block, err := vpcRange(c, vpc, r, poolIPv4, ipv4Size)
	if err != nil {
		return err
	}
	vpc.CidrBlockAssociationSet = append(vpc.CidrBlockAssociationSet, types.VpcCidrBlockAssociation{
		AssociationId: new(c.ID("vpc-cidr-assoc")), CidrBlock: block,
		CidrBlockState: &types.VpcCidrBlockState{State: types.VpcCidrBlockStateCodeAssociated},
	})
	return nil
}

func addVpcIPv6(c *api.Call, vpc *types.Vpc, r rangeRequest, fromAmazon bool, borderGroup *string) (err error) {
	a := types.VpcIpv6CidrBlockAssociation{
		AssociationId: new(c.ID("vpc-cidr-assoc")), NetworkBorderGroup: new(c.Region),
		Ipv6AddressAttribute: types.Ipv6AddressAttributePublic, IpSource: types.IpSourceAmazon,
		Ipv6CidrBlockState: &types.VpcCidrBlockState{State: types.VpcCidrBlockStateCodeAssociated},
	}
	switch {
	case fromAmazon && r.given():
		return api.Errorf(invalidCombination, "An Amazon-provided IPv6 CIDR block cannot be used with a block or a pool of your own.")
	case borderGroup != nil && !fromAmazon:
		return api.Errorf(invalidCombination, "A network border group needs an Amazon-provided IPv6 CIDR block.")
	case borderGroup != nil && *borderGroup != c.Region:
		return c.Invalid("The network border group '%s' is invalid.", *borderGroup)
	case fromAmazon:
		n := c.Next("ec2/amazon-ipv6")
		block := netip.MustParsePrefix(fmt.Sprintf("2001:db8:%x:%02x00::/56", 0x1000+n>>8, n&0xff))
		a.Ipv6CidrBlock, a.Ipv6Pool = new(block.String()), new("Amazon")
	case !r.given():
		return nil
	case r.pool == nil:
		return c.Missing("ipv6Pool or ipv6IpamPoolId")
	default:
		a.Ipv6Pool = new("IPAM Managed")
		if a.Ipv6CidrBlock, err = vpcRange(c, vpc, r, poolIPv6, func(bits int) bool { return bits >= 44 && bits <= 60 && bits%4 == 0 }); err != nil {
			return err
		}
	}
	vpc.Ipv6CidrBlockAssociationSet = append(vpc.Ipv6CidrBlockAssociationSet, a)
	return nil
}

func associateVpcCidrBlock(c *api.Call, in *ec2.AssociateVpcCidrBlockInput) (*ec2.AssociateVpcCidrBlockOutput, error) {
	vpc, err := vpcs.need(c, *in.VpcId)
	if err != nil {
		return nil, err
	}
	v4, v6 := len(vpc.CidrBlockAssociationSet), len(vpc.Ipv6CidrBlockAssociationSet)
	err = cmp.Or(
		addVpcIPv4(c, vpc, rangeRequest{false, in.CidrBlock, in.Ipv4IpamPoolId, in.Ipv4NetmaskLength}),
		addVpcIPv6(c, vpc, rangeRequest{true, in.Ipv6CidrBlock, in.Ipv6IpamPoolId, in.Ipv6NetmaskLength},
			aws.ToBool(in.AmazonProvidedIpv6CidrBlock), in.Ipv6CidrBlockNetworkBorderGroup),
	)
	out := &ec2.AssociateVpcCidrBlockOutput{VpcId: in.VpcId}
	switch {
	case err != nil:
		return nil, err
	case len(Ranges(vpc)) != v4+v6+1:
		return nil, api.Errorf(invalidCombination, "Specify either an IPv4 or an IPv6 CIDR block.")
	case len(vpc.CidrBlockAssociationSet) > v4:
		out.CidrBlockAssociation = &vpc.CidrBlockAssociationSet[v4]
	default:
		out.Ipv6CidrBlockAssociation = &vpc.Ipv6CidrBlockAssociationSet[v6]
	}
	vpcs.Put(c, *in.VpcId, vpc)
	return out, nil
}

func disassociateVpcCidrBlock(c *api.Call, in *ec2.DisassociateVpcCidrBlockInput) (*ec2.DisassociateVpcCidrBlockOutput, error) {
	id := *in.AssociationId
	vpc := vpcs.First(c, id)
	if vpc == nil {
		return nil, api.Errorf("InvalidVpcCidrBlockAssociationID.NotFound", "The vpc CIDR block association ID '%s' does not exist", id)
	}
	out := &ec2.DisassociateVpcCidrBlockOutput{VpcId: vpc.VpcId}
	ending := &types.VpcCidrBlockState{State: types.VpcCidrBlockStateCodeDisassociating}
	var block string
	vpc.CidrBlockAssociationSet = slices.DeleteFunc(vpc.CidrBlockAssociationSet, func(a types.VpcCidrBlockAssociation) bool {
		if *a.AssociationId == id {
			a.CidrBlockState, block, out.CidrBlockAssociation = ending, *a.CidrBlock, &a
		}
		return *a.AssociationId == id
	})
	vpc.Ipv6CidrBlockAssociationSet = slices.DeleteFunc(vpc.Ipv6CidrBlockAssociationSet, func(a types.VpcIpv6CidrBlockAssociation) bool {
		if *a.AssociationId == id {
			a.Ipv6CidrBlockState, block, out.Ipv6CidrBlockAssociation = ending, *a.Ipv6CidrBlock, &a
		}
		return *a.AssociationId == id
	})
	if block == *vpc.CidrBlock {
		return nil, api.Errorf(notPermitted, "The primary CIDR block of a VPC cannot be disassociated.")
	}
	if slices.ContainsFunc(subnetRanges(c, *vpc.VpcId), netip.MustParsePrefix(block).Overlaps) {
		return nil, api.Errorf("InvalidCidrBlock.InUse", "The CIDR block %s of %s has a subnet.", block, *vpc.VpcId)
	}
	release(c, *vpc.VpcId, block)
	vpcs.Put(c, *vpc.VpcId, vpc)
	return out, nil
}
