package ec2

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// editNAT changes an available gateway, and returns the addresses that came or went.
func editNAT(c *api.Call, id string, connectivity types.ConnectivityType, edit func(*types.NatGateway) error) ([]types.NatGatewayAddress, error) {
	n, err := natGateways.need(c, id)
	switch {
	case err != nil:
		return nil, err
	case n.State != types.NatGatewayStateAvailable:
		return nil, api.Errorf("IncorrectState", "The NAT gateway %s is %s.", id, n.State)
	case n.ConnectivityType != connectivity:
		return nil, c.Invalid("The NAT gateway %s is not %s.", id, connectivity)
	}
	before := slices.Clone(n.NatGatewayAddresses)
	err = edit(n)
	natGateways.Put(c, id, n)
	return slices.DeleteFunc(slices.Concat(before, n.NatGatewayAddresses), func(a types.NatGatewayAddress) bool {
		return slices.Contains(before, a) && slices.Contains(n.NatGatewayAddresses, a)
	}), err
}

// dropAddresses removes the secondary addresses that have these keys. There are no connections to drain.
func dropAddresses(c *api.Call, keys []string, drain *int32, key func(types.NatGatewayAddress) *string) func(*types.NatGateway) error {
	return func(n *types.NatGateway) error {
		if err := api.Within(c, "MaxDrainDurationSeconds", drain, 1, 4000); err != nil {
			return err
		}
		for _, k := range keys {
			at := slices.IndexFunc(n.NatGatewayAddresses, func(a types.NatGatewayAddress) bool { return *key(a) == k && !aws.ToBool(a.IsPrimary) })
			if at < 0 {
				return c.Invalid("%s is no secondary address of the NAT gateway %s.", k, *n.NatGatewayId)
			}
			a := n.NatGatewayAddresses[at]
			if unbind(c, aws.ToString(a.AssociationId)); a.NetworkInterfaceId != nil {
				dropSecondary(c, *a.NetworkInterfaceId, *a.PrivateIp)
			}
			n.NatGatewayAddresses = slices.Delete(n.NatGatewayAddresses, at, at+1)
		}
		return nil
	}
}

func associateNatGatewayAddress(c *api.Call, in *ec2.AssociateNatGatewayAddressInput) (*ec2.AssociateNatGatewayAddressOutput, error) {
	added, err := editNAT(c, *in.NatGatewayId, types.ConnectivityTypePublic, func(n *types.NatGateway) error {
		if n.SubnetId == nil {
			return addInZone(c, n, types.AvailabilityZoneAddress{AllocationIds: in.AllocationIds, AvailabilityZone: in.AvailabilityZone, AvailabilityZoneId: in.AvailabilityZoneId})
		}
		if given(in.AvailabilityZone, in.AvailabilityZoneId) > 0 {
			return api.Errorf(invalidCombination, "A zone is for a regional NAT gateway.")
		}
		return addPublic(c, n, in.AllocationIds, in.PrivateIpAddresses)
	})
	return &ec2.AssociateNatGatewayAddressOutput{NatGatewayId: in.NatGatewayId, NatGatewayAddresses: added}, err
}

func disassociateNatGatewayAddress(c *api.Call, in *ec2.DisassociateNatGatewayAddressInput) (*ec2.DisassociateNatGatewayAddressOutput, error) {
	removed, err := editNAT(c, *in.NatGatewayId, types.ConnectivityTypePublic,
		dropAddresses(c, in.AssociationIds, in.MaxDrainDurationSeconds, func(a types.NatGatewayAddress) *string { return a.AssociationId }))
	return &ec2.DisassociateNatGatewayAddressOutput{NatGatewayId: in.NatGatewayId, NatGatewayAddresses: removed}, err
}

func assignPrivateNatGatewayAddress(c *api.Call, in *ec2.AssignPrivateNatGatewayAddressInput) (*ec2.AssignPrivateNatGatewayAddressOutput, error) {
	added, err := editNAT(c, *in.NatGatewayId, types.ConnectivityTypePrivate, func(n *types.NatGateway) error {
		return addPrivate(c, n, in.PrivateIpAddresses, in.PrivateIpAddressCount)
	})
	return &ec2.AssignPrivateNatGatewayAddressOutput{NatGatewayId: in.NatGatewayId, NatGatewayAddresses: added}, err
}

func unassignPrivateNatGatewayAddress(c *api.Call, in *ec2.UnassignPrivateNatGatewayAddressInput) (*ec2.UnassignPrivateNatGatewayAddressOutput, error) {
	removed, err := editNAT(c, *in.NatGatewayId, types.ConnectivityTypePrivate,
		dropAddresses(c, in.PrivateIpAddresses, in.MaxDrainDurationSeconds, func(a types.NatGatewayAddress) *string { return a.PrivateIp }))
	return &ec2.UnassignPrivateNatGatewayAddressOutput{NatGatewayId: in.NatGatewayId, NatGatewayAddresses: removed}, err
}
