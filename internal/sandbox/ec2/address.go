package ec2

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

var addresses = kind[types.Address]{
	Table: api.Table[types.Address]{Name: "ec2/address", Index: func(a *types.Address) []string {
		return []string{term("public-ip", *a.PublicIp)}
	}},
	prefix: "eipalloc", resource: types.ResourceTypeElasticIp, notFound: "InvalidAllocationID.NotFound", indexed: "public-ip",
	filters: `allocation-id=AllocationId association-id=AssociationId domain=Domain instance-id=InstanceId public-ip=PublicIp
		network-border-group=NetworkBorderGroup network-interface-id=NetworkInterfaceId
		network-interface-owner-id=NetworkInterfaceOwnerId private-ip-address=PrivateIpAddress`,
	view: func(c *api.Call, a *types.Address, tags []types.Tag) {
		a.Tags = tags
		if b := bindings.Get(c, *a.AllocationId); b != nil {
			a.AssociationId, a.InstanceId, a.NetworkInterfaceId, a.PrivateIpAddress = &b.ID, b.Instance, b.Interface, b.PrivateIP
			a.NetworkInterfaceOwnerId = new(c.Account)
		}
	},
}

// binding is the association of an address. Of an instance, which the sandbox does not keep, only the id is known.
type binding struct {
	ID                                  string
	VPC, Instance, Interface, PrivateIP *string
	NAT                                 bool
}

// bindings are by the address's allocation id.
var bindings = api.Table[binding]{Name: "ec2/address-association", Instant: true, Index: func(b *binding) []string {
	return []string{b.ID, term("vpc-id", aws.ToString(b.VPC)), term("interface", aws.ToString(b.Interface)), b.place()}
}}

// place is what can have only one address.
func (b *binding) place() string {
	return term(aws.ToString(cmp.Or(b.Interface, b.Instance, &b.ID)), aws.ToString(b.PrivateIP))
}

func unbind(c *api.Call, which string) {
	for _, id := range bindings.FindKeys(c, which) {
		bindings.Delete(c, id)
	}
}

// publicAddress is the wanted address, or else a new one from the range that is reserved for benchmarks.
func publicAddress(c *api.Call, wanted *string) (string, error) {
	taken := func(ip string) bool { return addresses.First(c, term("public-ip", ip)) != nil }
	if wanted != nil {
		if ip, _ := netip.ParseAddr(*wanted); !ip.Is4() || taken(*wanted) {
			return "", api.Errorf("InvalidAddress.NotFound", "The address '%s' is not available.", *wanted)
		}
		return *wanted, nil
	}
	for {
		n := c.Next("ec2/public-address")
		if ip := netip.AddrFrom4([4]byte{198, 18 + byte(n>>16), byte(n >> 8), byte(n)}).String(); !taken(ip) {
			return ip, nil
		}
	}
}

func allocateAddress(c *api.Call, in *ec2.AllocateAddressInput) (*ec2.AllocateAddressOutput, error) {
	id, group := addresses.newID(c), cmp.Or(aws.ToString(in.NetworkBorderGroup), c.Region)
	if !strings.HasPrefix(group, c.Region) {
		return nil, c.Invalid("The network border group '%s' is not of this region.", group)
	}
	ip, err := publicAddress(c, in.Address)
	a := types.Address{
		AllocationId: &id, Domain: types.DomainTypeVpc, PublicIp: &ip, NetworkBorderGroup: &group,
		PublicIpv4Pool: cmp.Or(in.PublicIpv4Pool, in.IpamPoolId, new("amazon")), CustomerOwnedIpv4Pool: in.CustomerOwnedIpv4Pool,
	}
	if a.CustomerOwnedIpv4Pool != nil {
		a.CustomerOwnedIp = &ip
	}
	addresses.Put(c, id, &a)
	return &ec2.AllocateAddressOutput{
		AllocationId: &id, Domain: a.Domain, PublicIp: &ip, NetworkBorderGroup: &group, PublicIpv4Pool: a.PublicIpv4Pool,
		CustomerOwnedIp: a.CustomerOwnedIp, CustomerOwnedIpv4Pool: a.CustomerOwnedIpv4Pool,
	}, cmp.Or(err, elsewhere(c, "ipam-pool", in.IpamPoolId), addresses.tag(c, id, in.TagSpecifications))
}

func describeAddresses(c *api.Call, in *ec2.DescribeAddressesInput) (*ec2.DescribeAddressesOutput, error) {
	ids := in.AllocationIds
	for _, ip := range in.PublicIps {
		found := addresses.FindKeys(c, term("public-ip", ip))
		if len(found) == 0 {
			return nil, api.Errorf("InvalidAddress.NotFound", "Address '%s' not found.", ip)
		}
		ids = append(ids, found...)
	}
	found, _, err := addresses.describe(c, ids, in.Filters, nil, nil)
	return &ec2.DescribeAddressesOutput{Addresses: found}, err
}

// describeAddressesAttribute lists the addresses that have a reverse record, and nothing here gives them one.
func describeAddressesAttribute(c *api.Call, in *ec2.DescribeAddressesAttributeInput) (*ec2.DescribeAddressesAttributeOutput, error) {
	_, _, err := addresses.describe(c, in.AllocationIds, nil, nil, nil)
	return nil, cmp.Or(api.Within(c, "maxResults", in.MaxResults, 1, 1000), err)
}

// bindingTo checks an interface as the target of an association.
func bindingTo(c *api.Call, id string, privateIP *string) (*binding, error) {
	n, err := interfaces.need(c, id)
	if err != nil {
		return nil, err
	}
	b := &binding{VPC: n.VpcId, Interface: &id, PrivateIP: cmp.Or(privateIP, n.PrivateIpAddress)}
	if !slices.ContainsFunc(n.PrivateIpAddresses, func(a types.NetworkInterfacePrivateIpAddress) bool { return *a.PrivateIpAddress == *b.PrivateIP }) {
		return nil, c.Invalid("The interface %s does not have that private address.", id)
	}
	return b, needGateway(c, *n.VpcId)
}

func notYours(id string) error {
	return api.Errorf("AuthFailure", "You do not have permission to access the association %s, which is a NAT gateway's.", id)
}

func associateAddress(c *api.Call, in *ec2.AssociateAddressInput) (*ec2.AssociateAddressOutput, error) {
	if given(in.InstanceId, in.NetworkInterfaceId) != 1 {
		return nil, api.Errorf(invalidCombination, "Exactly one of instanceId and networkInterfaceId is needed.")
	}
	b, err := &binding{Instance: in.InstanceId, PrivateIP: in.PrivateIpAddress}, elsewhere(c, "i", in.InstanceId)
	if in.NetworkInterfaceId != nil {
		b, err = bindingTo(c, *in.NetworkInterfaceId, in.PrivateIpAddress)
	}
	old := bindings.Get(c, *in.AllocationId)
	switch err = cmp.Or(addresses.check(c, *in.AllocationId), err); {
	case err != nil:
		return nil, err
	case old == nil:
	case old.NAT:
		return nil, notYours(old.ID)
	case old.place() == b.place():
		return &ec2.AssociateAddressOutput{AssociationId: &old.ID}, nil
	case in.AllowReassociation != nil && !*in.AllowReassociation:
		return nil, api.Errorf(alreadyAssociated, "The resource %s is already associated, as %s", *in.AllocationId, old.ID)
	}
	unbind(c, b.place())
	b.ID = c.ID("eipassoc")
	bindings.Put(c, *in.AllocationId, b)
	return &ec2.AssociateAddressOutput{AssociationId: &b.ID}, nil
}

func disassociateAddress(c *api.Call, in *ec2.DisassociateAddressInput) (*ec2.DisassociateAddressOutput, error) {
	if b := bindings.First(c, *in.AssociationId); b != nil && b.NAT {
		return nil, notYours(b.ID)
	}
	unbind(c, *in.AssociationId)
	return nil, elsewhere(c, "eipassoc", in.AssociationId)
}

func releaseAddress(c *api.Call, in *ec2.ReleaseAddressInput) (*ec2.ReleaseAddressOutput, error) {
	switch a, err := addresses.need(c, *in.AllocationId); {
	case err != nil:
		return nil, err
	case in.NetworkBorderGroup != nil && *in.NetworkBorderGroup != *a.NetworkBorderGroup:
		return nil, api.Errorf("InvalidAddress.NotFound", "The address is not in the network border group '%s'.", *in.NetworkBorderGroup)
	case bindings.Has(c, *in.AllocationId):
		return nil, api.Errorf("InvalidIPAddress.InUse", "The address %s is in use.", *a.PublicIp)
	}
	addresses.remove(c, *in.AllocationId)
	return nil, nil
}
