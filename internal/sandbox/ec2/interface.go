package ec2

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

var interfaces = kind[types.NetworkInterface]{
	Table: api.Table[types.NetworkInterface]{Name: "ec2/network-interface", Index: func(n *types.NetworkInterface) []string {
		terms := []string{term("subnet-id", *n.SubnetId), term("vpc-id", *n.VpcId)}
		for _, a := range n.PrivateIpAddresses {
			terms = append(terms, term(*n.SubnetId, *a.PrivateIpAddress))
		}
		for _, g := range n.Groups {
			terms = append(terms, term("group-id", *g.GroupId))
		}
		return terms
	}},
	prefix: "eni", resource: types.ResourceTypeNetworkInterface, notFound: "InvalidNetworkInterfaceID.NotFound", malformed: "InvalidNetworkInterfaceId.Malformed",
	indexed: "subnet-id vpc-id group-id",
	filters: `network-interface-id=NetworkInterfaceId subnet-id=SubnetId vpc-id=VpcId group-id=Groups.GroupId
		group-name=Groups.GroupName description=Description availability-zone=AvailabilityZone
		availability-zone-id=AvailabilityZoneId interface-type=InterfaceType mac-address=MacAddress owner-id=OwnerId
		private-ip-address=PrivateIpAddress private-dns-name=PrivateDnsName requester-id=RequesterId
		requester-managed=RequesterManaged source-dest-check=SourceDestCheck status=Status
		addresses.private-ip-address=PrivateIpAddresses.PrivateIpAddress addresses.primary=PrivateIpAddresses.Primary
		ipv6-addresses.ipv6-address=Ipv6Addresses.Ipv6Address association.public-ip=Association.PublicIp
		association.allocation-id=Association.AllocationId attachment.attachment-id=Attachment.AttachmentId
		attachment.instance-id=Attachment.InstanceId attachment.instance-owner-id=Attachment.InstanceOwnerId
		attachment.device-index=Attachment.DeviceIndex attachment.status=Attachment.Status
		attachment.delete-on-termination=Attachment.DeleteOnTermination
		association.association-id=Association.AssociationId association.ip-owner-id=Association.IpOwnerId
		association.public-dns-name addresses.association.owner-id addresses.association.public-ip
		attachment.attach-time operator.managed operator.principal`,
	view: func(c *api.Call, n *types.NetworkInterface, tags []types.Tag) {
		n.TagSet = tags
		for _, id := range bindings.FindKeys(c, (&binding{Interface: n.NetworkInterfaceId, PrivateIP: n.PrivateIpAddress}).place()) {
			if a := addresses.Get(c, id); a != nil {
				n.Association = &types.NetworkInterfaceAssociation{AllocationId: &id, AssociationId: &bindings.Get(c, id).ID, PublicIp: a.PublicIp, IpOwnerId: n.OwnerId}
			}
		}
	},
}

// Attachment is another service's request for a network interface.
type Attachment struct {
	Subnet      string
	Groups      []string // none is the VPC's default group, except for a Type that can do without
	Description string
	Requester   string                     // such as amazon-elb
	Type        types.NetworkInterfaceType // "" is an ordinary interface
	Address     string                     // the private IPv4 address; "" is any that is free
}

// Attach makes an interface that is in use, and keeps its subnet and groups from being deleted, until Detach.
func Attach(c *api.Call, a Attachment) (types.NetworkInterface, error) {
	n, err := newInterface(c, a)
	if err != nil {
		return types.NetworkInterface{}, err
	}
	n.Status, n.RequesterManaged, n.RequesterId = types.NetworkInterfaceStatusInUse, new(true), &a.Requester
	n.Attachment = &types.NetworkInterfaceAttachment{
		AttachmentId: new(c.ID("eni-attach")), AttachTime: new(c.Now), DeviceIndex: new(int32(1)),
		InstanceOwnerId: &a.Requester, DeleteOnTermination: new(false), Status: types.AttachmentStatusAttached,
	}
	interfaces.Put(c, *n.NetworkInterfaceId, n)
	return *n, nil
}

// Detach deletes an interface, if it exists.
func Detach(c *api.Call, id string) {
	n := interfaces.Get(c, id)
	if n == nil {
		return
	}
	freeAddresses(c, *n.SubnetId, len(n.PrivateIpAddresses))
	unbind(c, term("interface", id))
	interfaces.remove(c, id)
}

func freeAddresses(c *api.Call, subnet string, count int) {
	s := subnets.Get(c, subnet)
	*s.AvailableIpAddressCount += int32(count)
	subnets.Put(c, subnet, s)
}

// newInterface takes an address for an interface, which the caller stores.
func newInterface(c *api.Call, a Attachment) (*types.NetworkInterface, error) {
	s, err := subnets.need(c, a.Subnet)
	if err != nil {
		return nil, err
	}
	mac := c.Hex(10)
	n := &types.NetworkInterface{
		NetworkInterfaceId: new(interfaces.newID(c)), InterfaceType: cmp.Or(a.Type, types.NetworkInterfaceTypeInterface),
		SubnetId: s.SubnetId, VpcId: s.VpcId, AvailabilityZone: s.AvailabilityZone, AvailabilityZoneId: s.AvailabilityZoneId,
		Description: &a.Description, OwnerId: new(c.Account), Status: types.NetworkInterfaceStatusAvailable,
		RequesterManaged: new(false), SourceDestCheck: new(true),
		MacAddress: new(strings.Join([]string{"02", mac[:2], mac[2:4], mac[4:6], mac[6:8], mac[8:]}, ":")),
	}
	if len(a.Groups) == 0 && a.Type == "" {
		a.Groups = []string{DefaultGroup(c, *s.VpcId)}
	}
	for _, id := range api.Unique(a.Groups) {
		g, err := groups.need(c, id)
		if err != nil {
			return nil, err
		}
		if *g.VpcId != *s.VpcId {
			return nil, api.Errorf(groups.notFound, "The security group '%s' does not exist in VPC '%s'", id, *s.VpcId)
		}
		n.Groups = append(n.Groups, types.GroupIdentifier{GroupId: g.GroupId, GroupName: g.GroupName})
	}
	if *s.AssignIpv6AddressOnCreation && len(s.Ipv6CidrBlockAssociationSet) > 0 {
		address := netip.MustParsePrefix(*s.Ipv6CidrBlockAssociationSet[0].Ipv6CidrBlock).Addr().As16()
		binary.BigEndian.PutUint64(address[8:], uint64(reservedFirst+c.Next("ec2/ipv6-address")))
		n.Ipv6Addresses = []types.NetworkInterfaceIpv6Address{{Ipv6Address: new(netip.AddrFrom16(address).String())}}
	}
	if s.CidrBlock == nil {
		return n, nil
	}
	address, err := takeAddress(c, s, a.Address)
	n.PrivateIpAddress, n.PrivateDnsName = &address, new(privateName(c, address))
	n.PrivateIpAddresses = []types.NetworkInterfacePrivateIpAddress{{Primary: new(true), PrivateIpAddress: &address, PrivateDnsName: n.PrivateDnsName}}
	return n, err
}

func privateName(c *api.Call, address string) string {
	domain := c.Region + ".compute"
	if c.Region == "us-east-1" {
		domain = "ec2"
	}
	return fmt.Sprintf("ip-%s.%s.internal", strings.ReplaceAll(address, ".", "-"), domain)
}

// takeAddress takes the wanted IPv4 address of a subnet, or else the next free one in turn.
func takeAddress(c *api.Call, s *types.Subnet, wanted string) (string, error) {
	if *s.AvailableIpAddressCount == 0 {
		return "", api.Errorf(subnetFull, "The subnet %s has no free address.", *s.SubnetId)
	}
	block := netip.MustParsePrefix(*s.CidrBlock)
	nth := func(n int64) netip.Addr {
		b := block.Addr().As4()
		binary.BigEndian.PutUint32(b[:], binary.BigEndian.Uint32(b[:])+uint32(reservedFirst+n%int64(usableAddresses(block))))
		return netip.AddrFrom4(b)
	}
	used := func(address string) bool { return len(interfaces.FindKeys(c, term(*s.SubnetId, address))) > 0 }
	if wanted != "" {
		address, _ := netip.ParseAddr(wanted)
		if !block.Contains(address) || address.Less(nth(0)) || address == lastAddress(block) {
			return "", c.Invalid("The address %s is not in the usable range of the subnet %s.", wanted, *s.SubnetId)
		}
		if used(wanted) {
			return "", api.Errorf("InvalidIPAddress.InUse", "The address %s is already in use.", wanted)
		}
	}
	for wanted == "" || used(wanted) {
		wanted = nth(c.Next("ec2/address/"+*s.SubnetId) - 1).String()
	}
	*s.AvailableIpAddressCount--
	subnets.Put(c, *s.SubnetId, s)
	return wanted, nil
}

func createNetworkInterface(c *api.Call, in *ec2.CreateNetworkInterfaceInput) (*ec2.CreateNetworkInterfaceOutput, error) {
	return once(c, in.ClientToken, func() (*ec2.CreateNetworkInterfaceOutput, error) {
		n, err := newInterface(c, Attachment{
			Subnet: *in.SubnetId, Groups: in.Groups, Description: aws.ToString(in.Description), Address: aws.ToString(in.PrivateIpAddress),
		})
		if err != nil {
			return nil, err
		}
		id := *n.NetworkInterfaceId
		interfaces.Put(c, id, n)
		err = interfaces.tag(c, id, in.TagSpecifications)
		return &ec2.CreateNetworkInterfaceOutput{NetworkInterface: interfaces.show(c, id), ClientToken: in.ClientToken}, err
	})
}

func describeNetworkInterfaces(c *api.Call, in *ec2.DescribeNetworkInterfacesInput) (*ec2.DescribeNetworkInterfacesOutput, error) {
	found, next, err := interfaces.describe(c, in.NetworkInterfaceIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeNetworkInterfacesOutput{NetworkInterfaces: found, NextToken: next}, err
}

func deleteNetworkInterface(c *api.Call, in *ec2.DeleteNetworkInterfaceInput) (*ec2.DeleteNetworkInterfaceOutput, error) {
	n, err := interfaces.need(c, *in.NetworkInterfaceId)
	if err != nil {
		return nil, err
	}
	if n.Attachment != nil {
		return nil, api.Errorf("InvalidNetworkInterface.InUse", "The network interface '%s' is currently in use.", *in.NetworkInterfaceId)
	}
	Detach(c, *in.NetworkInterfaceId)
	return nil, nil
}
