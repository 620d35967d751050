package ec2

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

var subnets = kind[types.Subnet]{
	Table: api.Table[types.Subnet]{Name: "ec2/subnet", Index: func(s *types.Subnet) []string {
		terms := []string{term("vpc-id", *s.VpcId)}
		for _, a := range s.Ipv6CidrBlockAssociationSet {
			terms = append(terms, *a.AssociationId)
		}
		return terms
	}},
	prefix: "subnet", resource: types.ResourceTypeSubnet, notFound: "InvalidSubnetID.NotFound", malformed: "InvalidSubnetID.Malformed", indexed: "vpc-id",
	filters: `subnet-id=SubnetId vpc-id=VpcId availability-zone,availabilityZone=AvailabilityZone
		availability-zone-id,availabilityZoneId=AvailabilityZoneId available-ip-address-count=AvailableIpAddressCount
		cidr-block,cidr,cidrBlock=CidrBlock customer-owned-ipv4-pool=CustomerOwnedIpv4Pool
		default-for-az,defaultForAz=DefaultForAz enable-dns64=EnableDns64 enable-lni-at-device-index=EnableLniAtDeviceIndex
		ipv6-native=Ipv6Native map-customer-owned-ip-on-launch=MapCustomerOwnedIpOnLaunch
		map-public-ip-on-launch=MapPublicIpOnLaunch outpost-arn=OutpostArn owner-id=OwnerId state=State subnet-arn=SubnetArn
		private-dns-name-options-on-launch.hostname-type=PrivateDnsNameOptionsOnLaunch.HostnameType
		private-dns-name-options-on-launch.enable-resource-name-dns-a-record=PrivateDnsNameOptionsOnLaunch.EnableResourceNameDnsARecord
		private-dns-name-options-on-launch.enable-resource-name-dns-aaaa-record=PrivateDnsNameOptionsOnLaunch.EnableResourceNameDnsAAAARecord
		` + ipv6Filters,
	view: func(_ *api.Call, s *types.Subnet, tags []types.Tag) { s.Tags = tags },
}

// AWS keeps the first four addresses of a subnet, and the last.
const (
	reservedFirst = 4
	reserved      = 5
)

func usableAddresses(block netip.Prefix) int32 { return 1<<(32-block.Bits()) - reserved }

// Subnet returns a subnet, without its tags.
func Subnet(c *api.Call, id string) (types.Subnet, bool) {
	s := subnets.Get(c, id)
	return *cmp.Or(s, &types.Subnet{}), s != nil
}

// DefaultSubnet returns the id of the default VPC's subnet in a zone, or "".
func DefaultSubnet(c *api.Call, zone string) string {
	if vpc, err := vpcOrDefault(c, nil); err == nil {
		for _, s := range subnets.Find(c, term("vpc-id", *vpc.VpcId)) {
			if *s.DefaultForAz && *s.AvailabilityZone == zone {
				return *s.SubnetId
			}
		}
	}
	return ""
}

// ZoneOf returns the zone of the subnet of a VPC that an address lies in, or "".
func ZoneOf(c *api.Call, vpc string, address netip.Addr) string {
	for _, s := range subnets.Find(c, term("vpc-id", vpc)) {
		if slices.ContainsFunc(rangesOf(s), func(block netip.Prefix) bool { return block.Contains(address) }) {
			return *s.AvailabilityZone
		}
	}
	return ""
}

func rangesOf(s *types.Subnet) []netip.Prefix {
	var blocks []netip.Prefix
	if s.CidrBlock != nil {
		blocks = append(blocks, netip.MustParsePrefix(*s.CidrBlock))
	}
	for _, a := range s.Ipv6CidrBlockAssociationSet {
		blocks = append(blocks, netip.MustParsePrefix(*a.Ipv6CidrBlock))
	}
	return blocks
}

func subnetRanges(c *api.Call, vpc string) []netip.Prefix {
	return slices.Concat(api.Map(subnets.Find(c, term("vpc-id", vpc)), rangesOf)...)
}

// subnetRange settles a subnet's block, which lies in the VPC and in no other subnet.
func subnetRange(c *api.Call, s *types.Subnet, r rangeRequest, allowed func(int) bool) (netip.Prefix, error) {
	spaces := slices.DeleteFunc(Ranges(vpcs.Get(c, *s.VpcId)), func(space netip.Prefix) bool { return space.Addr().Is6() != r.ipv6 })
	taken := subnetRanges(c, *s.VpcId)
	block, err := r.resolve(c, spaces, taken, allowed, "InvalidSubnet.Range")
	switch {
	case err != nil:
		return block, err
	case !slices.ContainsFunc(spaces, func(space netip.Prefix) bool { return covers(space, block) }):
		return block, api.Errorf("InvalidSubnet.Range", "The CIDR '%s' is not within a block of the VPC.", block)
	case slices.ContainsFunc(taken, block.Overlaps):
		return block, api.Errorf("InvalidSubnet.Conflict", "The CIDR '%s' conflicts with another subnet", block)
	}
	r.record(c, *s.SubnetId, types.IpamPoolAllocationResourceTypeSubnet, block)
	return block, nil
}

func addSubnetIPv4(c *api.Call, s *types.Subnet, r rangeRequest) error {
	if !r.given() {
		return nil
	}
	block, err := subnetRange(c, s, r, ipv4Size)
	if err == nil {
		s.CidrBlock, s.AvailableIpAddressCount = new(block.String()), new(usableAddresses(block))
	}
	return err
}

func addSubnetIPv6(c *api.Call, s *types.Subnet, r rangeRequest) error {
	if !r.given() {
		return nil
	}
	block, err := subnetRange(c, s, r, func(bits int) bool { return bits >= 44 && bits <= 64 && bits%4 == 0 })
	if err == nil {
		s.Ipv6CidrBlockAssociationSet = []types.SubnetIpv6CidrBlockAssociation{{
			AssociationId: new(c.ID("subnet-cidr-assoc")), Ipv6CidrBlock: new(block.String()),
			Ipv6AddressAttribute: types.Ipv6AddressAttributePublic, IpSource: types.IpSourceAmazon,
			Ipv6CidrBlockState: &types.SubnetCidrBlockState{State: types.SubnetCidrBlockStateCodeAssociated},
		}}
	}
	return err
}

func subnetZone(c *api.Call, in *ec2.CreateSubnetInput) (zone types.AvailabilityZone, err error) {
	named := cmp.Or(in.AvailabilityZone, in.AvailabilityZoneId)
	switch {
	case in.AvailabilityZone != nil && in.AvailabilityZoneId != nil:
		return zone, api.Errorf(invalidCombination, "Specify either an availability zone or its ID.")
	case in.OutpostArn != nil && (named == nil || !arn.IsARN(*in.OutpostArn)):
		return zone, c.Invalid("A subnet on an Outpost needs the Outpost's ARN and its availability zone.")
	case named == nil:
		return zones(c)[0], nil
	}
	return findZone(c, *named)
}

func createSubnet(c *api.Call, in *ec2.CreateSubnetInput) (*ec2.CreateSubnetOutput, error) {
	zone, err := subnetZone(c, in)
	if err = cmp.Or(vpcs.check(c, *in.VpcId), err); err != nil {
		return nil, err
	}
	v4 := rangeRequest{false, in.CidrBlock, in.Ipv4IpamPoolId, in.Ipv4NetmaskLength}
	v6 := rangeRequest{true, in.Ipv6CidrBlock, in.Ipv6IpamPoolId, in.Ipv6NetmaskLength}
	native, hostnames := aws.ToBool(in.Ipv6Native), types.HostnameTypeIpName
	switch {
	case native && v4.given():
		return nil, api.Errorf(invalidCombination, "An IPv6-only subnet cannot have an IPv4 CIDR block.")
	case native && !v6.given():
		return nil, c.Missing("ipv6CidrBlock")
	case native:
		hostnames = types.HostnameTypeResourceName
	case !v4.given():
		return nil, c.Missing("cidrBlock")
	}
	id := subnets.newID(c)
	s := &types.Subnet{
		SubnetId: &id, SubnetArn: new(c.ARN("ec2", "subnet/"+id)), VpcId: in.VpcId, OwnerId: new(c.Account),
		AvailabilityZone: zone.ZoneName, AvailabilityZoneId: zone.ZoneId, OutpostArn: in.OutpostArn,
		State: types.SubnetStateAvailable, AvailableIpAddressCount: new(int32(0)), DefaultForAz: new(false),
		Ipv6Native: &native, AssignIpv6AddressOnCreation: &native, EnableDns64: new(false),
		MapPublicIpOnLaunch: new(false), MapCustomerOwnedIpOnLaunch: new(false),
		PrivateDnsNameOptionsOnLaunch: &types.PrivateDnsNameOptionsOnLaunch{
			HostnameType: hostnames, EnableResourceNameDnsARecord: new(false), EnableResourceNameDnsAAAARecord: &native,
		},
	}
	if err := cmp.Or(addSubnetIPv4(c, s, v4), addSubnetIPv6(c, s, v6), subnets.tag(c, id, in.TagSpecifications)); err != nil {
		return nil, err
	}
	subnets.Put(c, id, s)
	return &ec2.CreateSubnetOutput{Subnet: subnets.show(c, id)}, nil
}

func describeSubnets(c *api.Call, in *ec2.DescribeSubnetsInput) (*ec2.DescribeSubnetsOutput, error) {
	found, next, err := subnets.describe(c, in.SubnetIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeSubnetsOutput{Subnets: found, NextToken: next}, err
}

func modifySubnetAttribute(c *api.Call, in *ec2.ModifySubnetAttributeInput) (*ec2.ModifySubnetAttributeOutput, error) {
	s, err := subnets.need(c, *in.SubnetId)
	if err != nil {
		return nil, err
	}
	var n switches
	var disableLni bool
	dns := s.PrivateDnsNameOptionsOnLaunch
	n.set(s.AssignIpv6AddressOnCreation, in.AssignIpv6AddressOnCreation)
	n.set(s.EnableDns64, in.EnableDns64)
	n.set(s.MapPublicIpOnLaunch, in.MapPublicIpOnLaunch)
	n.set(s.MapCustomerOwnedIpOnLaunch, in.MapCustomerOwnedIpOnLaunch)
	n.set(dns.EnableResourceNameDnsARecord, in.EnableResourceNameDnsARecordOnLaunch)
	n.set(dns.EnableResourceNameDnsAAAARecord, in.EnableResourceNameDnsAAAARecordOnLaunch)
	n.set(&disableLni, in.DisableLniAtDeviceIndex)
	if in.MapCustomerOwnedIpOnLaunch != nil { // with the pool, it counts as one attribute
		s.CustomerOwnedIpv4Pool = in.CustomerOwnedIpv4Pool
	}
	if in.PrivateDnsHostnameTypeOnLaunch != "" {
		dns.HostnameType = in.PrivateDnsHostnameTypeOnLaunch
		n++
	}
	if in.EnableLniAtDeviceIndex != nil {
		s.EnableLniAtDeviceIndex = in.EnableLniAtDeviceIndex
		n++
	} else if disableLni {
		s.EnableLniAtDeviceIndex = nil
	}
	subnets.Put(c, *in.SubnetId, s)
	return nil, cmp.Or(n.exactlyOne(), checkSubnet(c, s))
}

// checkSubnet fails if an attribute needs something that the subnet lacks.
func checkSubnet(c *api.Call, s *types.Subnet) error {
	dns := s.PrivateDnsNameOptionsOnLaunch
	switch {
	case len(s.Ipv6CidrBlockAssociationSet) == 0 && (*s.AssignIpv6AddressOnCreation || *s.EnableDns64 || *dns.EnableResourceNameDnsAAAARecord):
		return c.Invalid("IPv6 addresses on creation, DNS64 and AAAA records need a subnet with an IPv6 CIDR block.")
	case *s.Ipv6Native && (dns.HostnameType == types.HostnameTypeIpName || *dns.EnableResourceNameDnsARecord || *s.MapPublicIpOnLaunch):
		return c.Invalid("Public IPv4 addresses, A records and ip-name hostnames need a subnet with an IPv4 CIDR block.")
	case *s.MapCustomerOwnedIpOnLaunch && aws.ToString(s.CustomerOwnedIpv4Pool) == "":
		return c.Missing("customerOwnedIpv4Pool")
	case s.OutpostArn == nil && (*s.MapCustomerOwnedIpOnLaunch || s.EnableLniAtDeviceIndex != nil):
		return c.Invalid("Customer-owned addresses and local network interfaces need a subnet on an Outpost.")
	case s.EnableLniAtDeviceIndex != nil && *s.EnableLniAtDeviceIndex < 1:
		return c.Invalid("A local network interface cannot be the primary network interface.")
	}
	return nil
}

func associateSubnetCidrBlock(c *api.Call, in *ec2.AssociateSubnetCidrBlockInput) (*ec2.AssociateSubnetCidrBlockOutput, error) {
	s, err := subnets.need(c, *in.SubnetId)
	r := rangeRequest{true, in.Ipv6CidrBlock, in.Ipv6IpamPoolId, in.Ipv6NetmaskLength}
	switch {
	case err != nil:
		return nil, err
	case !r.given():
		return nil, c.Missing("ipv6CidrBlock")
	case len(s.Ipv6CidrBlockAssociationSet) > 0:
		return nil, api.Errorf("CidrLimitExceeded", "The subnet %s already has an IPv6 CIDR block.", *in.SubnetId)
	}
	if err := addSubnetIPv6(c, s, r); err != nil {
		return nil, err
	}
	subnets.Put(c, *in.SubnetId, s)
	return &ec2.AssociateSubnetCidrBlockOutput{SubnetId: in.SubnetId, Ipv6CidrBlockAssociation: &s.Ipv6CidrBlockAssociationSet[0]}, nil
}

func disassociateSubnetCidrBlock(c *api.Call, in *ec2.DisassociateSubnetCidrBlockInput) (*ec2.DisassociateSubnetCidrBlockOutput, error) {
	s := subnets.First(c, *in.AssociationId)
	if s == nil {
		return nil, api.Errorf("InvalidSubnetCidrBlockAssociationID.NotFound", "The subnet CIDR block association ID '%s' does not exist", *in.AssociationId)
	}
	if *s.Ipv6Native {
		return nil, api.Errorf(notPermitted, "An IPv6-only subnet cannot be without its IPv6 CIDR block.")
	}
	a := s.Ipv6CidrBlockAssociationSet[0]
	a.Ipv6CidrBlockState.State, s.Ipv6CidrBlockAssociationSet = types.SubnetCidrBlockStateCodeDisassociating, nil
	release(c, *s.SubnetId, *a.Ipv6CidrBlock)
	subnets.Put(c, *s.SubnetId, s)
	return &ec2.DisassociateSubnetCidrBlockOutput{SubnetId: s.SubnetId, Ipv6CidrBlockAssociation: &a}, nil
}

func deleteSubnet(c *api.Call, in *ec2.DeleteSubnetInput) (*ec2.DeleteSubnetOutput, error) {
	id := *in.SubnetId
	if err := subnets.check(c, id); err != nil {
		return nil, err
	}
	if interfaces.First(c, term("subnet-id", id)) != nil {
		return nil, inUse(id)
	}
	release(c, id, "")
	dissociate(c, term("association.subnet-id", id))
	movedSubnets.Delete(c, id)
	subnets.remove(c, id)
	return nil, nil
}
