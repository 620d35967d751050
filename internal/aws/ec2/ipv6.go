package ec2

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/res"
)

// ipv6Block is the association of an IPv6 block with a VPC or a subnet.
type ipv6Block struct{ id, cidr, state, pool, borderGroup string }

func (b ipv6Block) associated() bool { return b.state == "associated" }
func (b ipv6Block) changing() bool   { return b.state == "associating" || b.state == "disassociating" }

func vpcBlocks(v types.Vpc) []ipv6Block {
	return res.Map(v.Ipv6CidrBlockAssociationSet, func(a types.VpcIpv6CidrBlockAssociation) ipv6Block {
		return ipv6Block{
			aws.ToString(a.AssociationId), aws.ToString(a.Ipv6CidrBlock), string(a.Ipv6CidrBlockState.State),
			aws.ToString(a.Ipv6Pool), aws.ToString(a.NetworkBorderGroup),
		}
	})
}

func subnetBlocks(s types.Subnet) []ipv6Block {
	return res.Map(s.Ipv6CidrBlockAssociationSet, func(a types.SubnetIpv6CidrBlockAssociation) ipv6Block {
		return ipv6Block{id: aws.ToString(a.AssociationId), cidr: aws.ToString(a.Ipv6CidrBlock), state: string(a.Ipv6CidrBlockState.State)}
	})
}

func currentVPCBlocks(o *res.Object) ([]ipv6Block, error) {
	v, err := vpcs.Get(o, "", o.ID())
	return vpcBlocks(v), err
}

func currentSubnetBlocks(o *res.Object) ([]ipv6Block, error) {
	s, err := subnets.Get(o, "", o.ID())
	return subnetBlocks(s), err
}

// chosenBlock is the association with this id while it lasts, else the first, else none.
func chosenBlock(blocks []ipv6Block, id string) (chosen ipv6Block) {
	for _, b := range blocks {
		if b.associated() && (b.id == id || chosen.id == "") {
			chosen = b
		}
	}
	return chosen
}

// awaitBlock waits for an association's state, which is "" while it is not listed.
func awaitBlock(o *res.Object, id string, current func(*res.Object) ([]ipv6Block, error), states ...string) error {
	return o.Wait("the IPv6 block to be "+states[0], func() (bool, error) {
		blocks, err := current(o)
		var state string
		if i := slices.IndexFunc(blocks, func(b ipv6Block) bool { return b.id == id }); i >= 0 {
			state = blocks[i].state
		}
		if state == "failed" {
			err = fmt.Errorf("the association %s of an IPv6 block has failed", id)
		}
		return slices.Contains(states, state), err
	})
}

func awaitDropped(o *res.Object, id string, current func(*res.Object) ([]ipv6Block, error)) error {
	return awaitBlock(o, id, current, "disassociated", "")
}

// associate adds a block, and sets the field that holds its association's id.
func associate(o *res.Object, field string, current func(*res.Object) ([]ipv6Block, error), call func(context.Context) (string, error)) error {
	id, err := o.CreateAmong("block "+o.ID(), func() ([]string, error) {
		blocks, err := current(o)
		return res.Map(blocks, func(b ipv6Block) string { return b.id }), err
	}, call)
	if err != nil {
		return err
	}
	o.Set(field, id)
	return awaitBlock(o, id, current, "associated")
}
