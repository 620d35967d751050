package ec2

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// updateNAT removes addresses first, which makes room under the quota and frees one that moves.
func updateNAT(o *res.Object) error {
	n, err := findNAT(o)
	if err != nil {
		return err
	}
	var kept, dropped []types.NatGatewayAddress
	for _, a := range n.NatGatewayAddresses {
		switch {
		case aws.ToBool(a.IsPrimary) || !inService(a):
		case lists(o.Old, a) && !lists(o.Values, a):
			dropped = append(dropped, a)
		default:
			kept = append(kept, a)
		}
	}
	if err := dropAddresses(o, dropped); err != nil {
		return err
	}
	missing := func(wanted []string) []string {
		return slices.DeleteFunc(wanted, func(key string) bool {
			return slices.ContainsFunc(kept, func(a types.NatGatewayAddress) bool {
				return key == allocationOf(a) || key == aws.ToString(a.PrivateIp)
			})
		})
	}
	private := missing(o.Strings(secondaryAddresses))
	if n.ConnectivityType == types.ConnectivityTypePrivate {
		return changeAddresses(o, private, true, func() error {
			return res.Err(conn.EC2(o.Region).AssignPrivateNatGatewayAddress(o.Ctx, &ec2.AssignPrivateNatGatewayAddressInput{NatGatewayId: n.NatGatewayId, PrivateIpAddresses: private}))
		})
	}
	calls := []ec2.AssociateNatGatewayAddressInput{{AllocationIds: missing(o.Strings(secondaryAllocations)), PrivateIpAddresses: private}}
	for _, block := range o.Blocks(zoneAddresses) {
		in := ec2.AssociateNatGatewayAddressInput{AllocationIds: missing(block.Strings("allocation_ids"))}
		if in.AvailabilityZone = block.Ptr("availability_zone"); in.AvailabilityZone == nil {
			in.AvailabilityZoneId = block.Ptr("availability_zone_id")
		}
		calls = append(calls, in)
	}
	for _, in := range calls {
		if in.NatGatewayId = n.NatGatewayId; len(in.PrivateIpAddresses) == 0 {
			in.PrivateIpAddresses = nil
		}
		if err := changeAddresses(o, in.AllocationIds, true, func() error { return res.Err(conn.EC2(o.Region).AssociateNatGatewayAddress(o.Ctx, &in)) }); err != nil {
			return err
		}
	}
	return nil
}

// lists reports whether the arguments have a secondary or regional address as it is.
func lists(v res.Values, a types.NatGatewayAddress) bool {
	if v.Str("availability_mode") == string(types.AvailabilityModeRegional) {
		return slices.ContainsFunc(v.Blocks(zoneAddresses), func(block res.Values) bool {
			return inZone(block, a) && slices.Contains(block.Strings("allocation_ids"), allocationOf(a))
		})
	}
	return (a.AllocationId == nil || slices.Contains(v.Strings(secondaryAllocations), *a.AllocationId)) &&
		(!v.Known(secondaryAddresses) || slices.Contains(v.Strings(secondaryAddresses), aws.ToString(a.PrivateIp)))
}

func dropAddresses(o *res.Object, all []types.NatGatewayAddress) error {
	keys := res.Map(all, keyOf)
	return changeAddresses(o, keys, false, func() error {
		if all[0].AllocationId == nil {
			return res.Err(conn.EC2(o.Region).UnassignPrivateNatGatewayAddress(o.Ctx, &ec2.UnassignPrivateNatGatewayAddressInput{NatGatewayId: new(o.ID()), PrivateIpAddresses: keys}))
		}
		ids := res.Map(all, func(a types.NatGatewayAddress) string { return aws.ToString(a.AssociationId) })
		return res.Err(conn.EC2(o.Region).DisassociateNatGatewayAddress(o.Ctx, &ec2.DisassociateNatGatewayAddressInput{NatGatewayId: new(o.ID()), AssociationIds: ids}))
	})
}

// changeAddresses makes a call that adds or removes the addresses with these keys, and waits for its effect.
// A refusal does not count if the change is under way: the call was then the repeat of one whose reply was lost.
func changeAddresses(o *res.Object, keys []string, adding bool, call func() error) error {
	if len(keys) == 0 {
		return nil
	}
	refusal := call()
	return o.Wait("the gateway's addresses", func() (bool, error) {
		n, err := findNAT(o)
		if err != nil {
			return false, err
		}
		var present, serving int
		for _, a := range n.NatGatewayAddresses {
			if !slices.Contains(keys, keyOf(a)) {
				continue
			}
			if a.Status == types.NatGatewayAddressStatusFailed {
				return false, fmt.Errorf("the address %s has failed: %s", keyOf(a), aws.ToString(a.FailureMessage))
			}
			if present++; inService(a) {
				serving++
			}
		}
		if adding && present < len(keys) || !adding && serving > 0 {
			return false, refusal
		}
		return adding && serving == len(keys) || !adding && present == 0, nil
	})
}
