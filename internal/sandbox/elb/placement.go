package elb

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

// An Application Load Balancer needs this many free addresses in a subnet, to grow into.
const freeAddressesNeeded = 8

// place sets a load balancer's zones, and its VPC if it has none yet.
func place(c *api.Call, lb *types.LoadBalancer, subnets []string, mappings []types.SubnetMapping) error {
	if (len(subnets) == 0) == (len(mappings) == 0) {
		return c.Invalid("You must specify either subnets or subnet mappings, but not both")
	}
	for _, id := range api.Unique(subnets) {
		mappings = append(mappings, types.SubnetMapping{SubnetId: &id})
	}
	var zones []types.AvailabilityZone
	for _, m := range mappings {
		zone, err := zoneFor(c, lb, m)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(zones, func(z types.AvailabilityZone) bool { return *z.ZoneName == *zone.ZoneName }) {
			return misconfigured("A load balancer cannot be attached to multiple subnets in the same Availability Zone")
		}
		zones = append(zones, zone)
	}
	if lb.Type == application && len(zones) < 2 && zones[0].OutpostId == nil {
		return c.Invalid("At least two subnets in two different Availability Zones must be specified")
	}
	slices.SortFunc(zones, func(a, b types.AvailabilityZone) int { return strings.Compare(*a.ZoneName, *b.ZoneName) })
	lb.AvailabilityZones = zones
	return nil
}

func zoneIn(zones []types.AvailabilityZone, subnet *string) *types.AvailabilityZone {
	if i := slices.IndexFunc(zones, func(z types.AvailabilityZone) bool { return *z.SubnetId == *subnet }); i >= 0 {
		return &zones[i]
	}
	return nil
}

func zoneFor(c *api.Call, lb *types.LoadBalancer, m types.SubnetMapping) (zone types.AvailabilityZone, err error) {
	s, ok := ec2.Subnet(c, aws.ToString(m.SubnetId))
	if !ok {
		return zone, api.Fail[types.SubnetNotFoundException]("The subnet ID '%s' is not valid", aws.ToString(m.SubnetId))
	}
	if lb.VpcId = cmp.Or(lb.VpcId, s.VpcId); *lb.VpcId != *s.VpcId {
		return zone, misconfigured("The subnets of a load balancer must be in one VPC")
	}
	if lb.Type == application && zoneIn(lb.AvailabilityZones, s.SubnetId) == nil && *s.AvailableIpAddressCount < freeAddressesNeeded {
		return zone, api.Fail[types.InvalidSubnetException]("The subnet %s needs at least %d free IP addresses", *s.SubnetId, freeAddressesNeeded)
	}
	zone = types.AvailabilityZone{SubnetId: s.SubnetId, ZoneName: s.AvailabilityZone, LoadBalancerAddresses: []types.LoadBalancerAddress{}}
	if s.OutpostArn != nil {
		zone.OutpostId = new(path(*s.OutpostArn))
	}
	if m.AllocationId != nil || m.PrivateIPv4Address != nil || m.IPv6Address != nil {
		zone.LoadBalancerAddresses = []types.LoadBalancerAddress{{AllocationId: m.AllocationId, PrivateIPv4Address: m.PrivateIPv4Address, IPv6Address: m.IPv6Address}}
		err = checkMapping(c, lb, m, s)
	}
	return zone, cmp.Or(err, c.Refuse("SubnetMappings.SourceNatIpv6Prefix"))
}

func checkMapping(c *api.Call, lb *types.LoadBalancer, m types.SubnetMapping, s ec2types.Subnet) error {
	inSubnetIPv6 := func(a ec2types.SubnetIpv6CidrBlockAssociation) bool { return holds(a.Ipv6CidrBlock, m.IPv6Address) }
	switch {
	case lb.Type != network:
		return c.Invalid("Only a network load balancer can be given addresses in its subnet mappings")
	case m.AllocationId != nil && lb.Scheme == internal:
		return c.Invalid("Elastic IP addresses cannot be specified for an internal load balancer")
	case m.AllocationId != nil && !strings.HasPrefix(*m.AllocationId, "eipalloc-"):
		return api.Fail[types.AllocationIdNotFoundException]("The allocation ID '%s' was not found", *m.AllocationId)
	case m.PrivateIPv4Address != nil && lb.Scheme != internal:
		return c.Invalid("Private IPv4 addresses can only be specified for an internal load balancer")
	case m.PrivateIPv4Address != nil && !holds(s.CidrBlock, m.PrivateIPv4Address):
		return c.Invalid("The address %s is not in the subnet %s", *m.PrivateIPv4Address, *s.SubnetId)
	case m.IPv6Address != nil && (lb.IpAddressType == types.IpAddressTypeIpv4 || !slices.ContainsFunc(s.Ipv6CidrBlockAssociationSet, inSubnetIPv6)):
		return c.Invalid("The address %s must be in the subnet %s, and the load balancer must be dualstack", *m.IPv6Address, *s.SubnetId)
	}
	return nil
}

func holds(block, address *string) bool {
	prefix, _ := netip.ParsePrefix(aws.ToString(block))
	addr, _ := netip.ParseAddr(*address)
	return prefix.Contains(addr)
}

// checkAddressing fails if the address settings do not suit the load balancer's type, scheme or subnets.
func checkAddressing(c *api.Call, lb *types.LoadBalancer) error {
	public := lb.Type == application && lb.Scheme != internal
	switch {
	case lb.IpAddressType == types.IpAddressTypeDualstackWithoutPublicIpv4 && !public:
		return c.Invalid("The IP address type '%s' is only for internet-facing application load balancers", lb.IpAddressType)
	case lb.IpamPools != nil && (!public || !strings.HasPrefix(aws.ToString(lb.IpamPools.Ipv4IpamPoolId), "ipam-pool-")):
		return c.Invalid("IPAM pools need a valid pool ID and an internet-facing application load balancer")
	case lb.CustomerOwnedIpv4Pool != nil && (lb.Type != application || lb.AvailabilityZones[0].OutpostId == nil):
		return c.Invalid("A customer-owned address pool is only for application load balancers on Outposts")
	case lb.EnablePrefixForIpv6SourceNat == types.EnablePrefixForIpv6SourceNatEnumOn && (lb.Type != network || lb.IpAddressType == types.IpAddressTypeIpv4):
		return c.Invalid("IPv6 prefixes for source NAT are only for dualstack network load balancers")
	}
	for _, zone := range lb.AvailabilityZones {
		if s, _ := ec2.Subnet(c, *zone.SubnetId); lb.IpAddressType != types.IpAddressTypeIpv4 && len(s.Ipv6CidrBlockAssociationSet) == 0 {
			return c.Invalid("You must specify subnets with an associated IPv6 CIDR block")
		}
	}
	return nil
}

// secure checks the security groups. An Application Load Balancer that is given none gets the VPC's default.
func secure(c *api.Call, lb *types.LoadBalancer) error {
	if lb.Type == gateway && len(lb.SecurityGroups) > 0 {
		return misconfigured("Security groups are not supported for gateway load balancers")
	}
	if lb.Type == application && len(lb.SecurityGroups) == 0 {
		lb.SecurityGroups = []string{ec2.DefaultGroup(c, *lb.VpcId)}
	}
	for _, id := range lb.SecurityGroups {
		if vpc, _ := ec2.GroupVPC(c, id); vpc != *lb.VpcId {
			return api.Fail[types.InvalidSecurityGroupException]("The security group '%s' does not exist in the VPC of the load balancer", id)
		}
	}
	return nil
}

// connect gives the load balancer a network interface in each subnet, in place of those it had, and stores it.
func (b *balancer) connect(c *api.Call) error {
	b.disconnect(c)
	lb := b.Shown
	a := ec2.Attachment{Groups: lb.SecurityGroups, Description: "ELB " + path(*lb.LoadBalancerArn), Requester: "amazon-elb"}
	if lb.Type != application {
		a.Requester, a.Type = "amazon-aws", ec2types.NetworkInterfaceType(lb.Type+"_load_balancer")
	}
	for _, zone := range lb.AvailabilityZones {
		a.Subnet, a.Address = *zone.SubnetId, aws.ToString(cmp.Or(zone.LoadBalancerAddresses...).PrivateIPv4Address)
		n, err := ec2.Attach(c, a)
		if err != nil {
			return api.Fail[types.InvalidSubnetException]("The subnet %s cannot be used: %v", a.Subnet, err)
		}
		b.Interfaces = append(b.Interfaces, *n.NetworkInterfaceId)
	}
	balancers.Put(c, *lb.LoadBalancerArn, b)
	return nil
}

func (b *balancer) disconnect(c *api.Call) {
	for _, id := range b.Interfaces {
		ec2.Detach(c, id)
	}
	b.Interfaces = nil
}

// rewire changes a load balancer, checks the result and connects it anew.
func rewire(c *api.Call, id *string, edit func(*types.LoadBalancer) error) (types.LoadBalancer, error) {
	b, err := balancers.need(c, *id)
	if err == nil {
		err = edit(&b.Shown)
	}
	if err == nil {
		err = cmp.Or(secure(c, &b.Shown), checkAddressing(c, &b.Shown))
	}
	if err != nil {
		return types.LoadBalancer{}, err
	}
	return b.Shown, b.connect(c)
}

func setSubnets(c *api.Call, in *elb.SetSubnetsInput) (*elb.SetSubnetsOutput, error) {
	lb, err := rewire(c, in.LoadBalancerArn, func(lb *types.LoadBalancer) error {
		before := lb.AvailabilityZones
		lb.IpAddressType = cmp.Or(in.IpAddressType, lb.IpAddressType)
		lb.EnablePrefixForIpv6SourceNat = cmp.Or(in.EnablePrefixForIpv6SourceNat, lb.EnablePrefixForIpv6SourceNat)
		if err := place(c, lb, in.Subnets, in.SubnetMappings); err != nil {
			return err
		}
		for _, old := range before {
			switch kept := zoneIn(lb.AvailabilityZones, old.SubnetId); {
			case kept == nil && lb.Type == gateway:
				return c.Invalid("The subnet %s cannot be removed from a gateway load balancer", *old.SubnetId)
			case kept != nil && !sameSettings(*kept, old):
				return c.Invalid("The addresses in the subnet %s cannot be changed", *old.SubnetId)
			}
		}
		return nil
	})
	return &elb.SetSubnetsOutput{
		AvailabilityZones: lb.AvailabilityZones, IpAddressType: lb.IpAddressType, EnablePrefixForIpv6SourceNat: lb.EnablePrefixForIpv6SourceNat,
	}, err
}

func setSecurityGroups(c *api.Call, in *elb.SetSecurityGroupsInput) (*elb.SetSecurityGroupsOutput, error) {
	enforce := in.EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic
	lb, err := rewire(c, in.LoadBalancerArn, func(lb *types.LoadBalancer) error {
		switch {
		case len(lb.SecurityGroups) == 0:
			return misconfigured("A load balancer that was created without security groups cannot be given any")
		case len(in.SecurityGroups) == 0:
			return c.Invalid("At least one security group must be specified")
		case enforce != "" && lb.Type != network:
			return misconfigured("Only a network load balancer has a setting for PrivateLink traffic")
		case enforce != "":
			lb.EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic = new(string(enforce))
		}
		lb.SecurityGroups = api.Unique(in.SecurityGroups)
		return nil
	})
	return &elb.SetSecurityGroupsOutput{SecurityGroupIds: lb.SecurityGroups, EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic: enforce}, err
}

func setIPAddressType(c *api.Call, in *elb.SetIpAddressTypeInput) (*elb.SetIpAddressTypeOutput, error) {
	lb, err := rewire(c, in.LoadBalancerArn, func(lb *types.LoadBalancer) error {
		lb.IpAddressType = in.IpAddressType
		return nil
	})
	return &elb.SetIpAddressTypeOutput{IpAddressType: lb.IpAddressType}, err
}

func modifyIPPools(c *api.Call, in *elb.ModifyIpPoolsInput) (*elb.ModifyIpPoolsOutput, error) {
	if (in.IpamPools == nil) == (len(in.RemoveIpamPools) == 0) {
		return nil, c.Invalid("Specify either IpamPools or RemoveIpamPools")
	}
	lb, err := rewire(c, in.LoadBalancerArn, func(lb *types.LoadBalancer) error {
		lb.IpamPools = in.IpamPools
		return nil
	})
	return &elb.ModifyIpPoolsOutput{IpamPools: lb.IpamPools}, err
}
