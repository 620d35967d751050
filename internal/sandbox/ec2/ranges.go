package ec2

import (
	"net"
	"net/netip"
	"slices"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// parseRange returns the canonical form of a CIDR block, in which EC2 keeps it.
func parseRange(c *api.Call, text string, ipv6 bool) (netip.Prefix, error) {
	block, err := netip.ParsePrefix(text)
	if err != nil || block.Addr().Is6() != ipv6 {
		return block, c.Invalid("Value (%s) is not a valid CIDR block of this address family.", text)
	}
	return block.Masked(), nil
}

func covers(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

// freeRange returns the first block of a size that lies in one of spaces and overlaps nothing taken.
func freeRange(spaces, taken []netip.Prefix, bits int) (netip.Prefix, bool) {
	for _, space := range spaces {
		for block := netip.PrefixFrom(space.Addr(), bits); covers(space, block); {
			i := slices.IndexFunc(taken, block.Overlaps)
			if i < 0 {
				return block, true
			}
			larger := netip.PrefixFrom(block.Addr(), min(bits, taken[i].Bits())).Masked()
			block = netip.PrefixFrom(lastAddress(larger).Next(), bits)
		}
	}
	return netip.Prefix{}, false
}

func lastAddress(block netip.Prefix) netip.Addr {
	_, last := cidr.AddressRange(&net.IPNet{IP: block.Addr().AsSlice(), Mask: net.CIDRMask(block.Bits(), block.Addr().BitLen())})
	addr, _ := netip.AddrFromSlice(last)
	return addr
}

// rangeRequest is how a call asks for a block of one address family: by naming it, or from an IPAM pool.
type rangeRequest struct {
	ipv6  bool
	block *string
	pool  *string
	bits  *int32
}

func (r rangeRequest) given() bool { return r.block != nil || r.pool != nil || r.bits != nil }

// resolve returns the block that is named, or else the first free one. A size that is not allowed fails with badSize.
func (r rangeRequest) resolve(c *api.Call, spaces, taken []netip.Prefix, allowed func(bits int) bool, badSize string) (netip.Prefix, error) {
	switch {
	case r.pool != nil && !wellFormed("ipam-pool", *r.pool):
		return netip.Prefix{}, api.Errorf("InvalidIpamPoolId.Malformed", "The pool ID '%s' is malformed", *r.pool)
	case r.bits != nil && (r.pool == nil || r.block != nil):
		return netip.Prefix{}, api.Errorf(invalidCombination, "A netmask length needs an IPAM pool, and cannot be used with a CIDR block.")
	case r.block != nil:
		block, err := parseRange(c, *r.block, r.ipv6)
		if err == nil && !allowed(block.Bits()) {
			err = api.Errorf(badSize, "The CIDR '%s' is invalid.", *r.block)
		}
		return block, err
	case r.bits == nil:
		return netip.Prefix{}, c.Invalid("The pool has no default netmask length: give a netmask length or a CIDR block.")
	case !allowed(int(*r.bits)):
		return netip.Prefix{}, api.Errorf(badSize, "The netmask length %d is invalid.", *r.bits)
	}
	block, ok := freeRange(spaces, taken, int(*r.bits))
	if !ok {
		return block, api.Errorf("InsufficientCidrBlocks", "The pool %s has no free block of this size.", *r.pool)
	}
	return block, nil
}

func ipv4Size(bits int) bool { return bits >= 16 && bits <= 28 }

// allocation is a block that came from an IPAM pool. The sandbox has no IPAM itself: every well-formed pool id
// stands for a pool.
type allocation struct {
	Pool  string
	Shown types.IpamPoolAllocation
}

// allocations are keyed by the resource's id and the block.
var allocations = api.Table[allocation]{Name: "ec2/ipam-allocation", Index: func(a *allocation) []string { return []string{a.Pool} }}

func (r rangeRequest) allocated(c *api.Call) []netip.Prefix {
	return api.Map(allocations.Find(c, aws.ToString(r.pool)), func(a *allocation) netip.Prefix { return netip.MustParsePrefix(*a.Shown.Cidr) })
}

func (r rangeRequest) record(c *api.Call, id string, resource types.IpamPoolAllocationResourceType, block netip.Prefix) {
	if r.pool != nil {
		allocations.Put(c, id+" "+block.String(), &allocation{*r.pool, types.IpamPoolAllocation{
			IpamPoolAllocationId: new(c.ID("ipam-pool-alloc")), Cidr: new(block.String()),
			ResourceId: &id, ResourceType: resource, ResourceOwner: new(c.Account), ResourceRegion: new(c.Region),
		}})
	}
}

// release gives back a resource's block, or with "" all of them.
func release(c *api.Call, id, block string) {
	for _, key := range allocations.Keys(c, id+" "+block) {
		allocations.Delete(c, key)
	}
}

func getIpamPoolAllocations(c *api.Call, in *ec2.GetIpamPoolAllocationsInput) (*ec2.GetIpamPoolAllocationsOutput, error) {
	var found []types.IpamPoolAllocation
	for _, a := range allocations.Find(c, *in.IpamPoolId) {
		if in.IpamPoolAllocationId == nil || *in.IpamPoolAllocationId == *a.Shown.IpamPoolAllocationId {
			found = append(found, a.Shown)
		}
	}
	some, next, err := api.Page(c, found, func(a types.IpamPoolAllocation) string { return *a.IpamPoolAllocationId },
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Min: 1000, Max: 100000})
	return &ec2.GetIpamPoolAllocationsOutput{IpamPoolAllocations: some, NextToken: next}, err
}
