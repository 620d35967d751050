package ec2

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	secondaryAllocations = "secondary_allocation_ids"
	secondaryAddresses   = "secondary_private_ip_addresses"
	secondaryCount       = "secondary_private_ip_address_count"
	zoneAddresses        = "availability_zone_address"
	autoMode             = "regional_nat_gateway_auto_mode"
)

// natGateways includes the deleted ones, which linger for about an hour.
var natGateways = res.Batch[types.NatGateway]{Size: batchSize, Fetch: func(o *res.Object, _ string, ids []string) (map[string]types.NatGateway, error) {
	found, err := res.Pages(func(token *string) ([]types.NatGateway, *string, error) {
		out, err := conn.EC2(o.Region).DescribeNatGateways(o.Ctx, &ec2.DescribeNatGatewaysInput{Filter: []types.Filter{is("nat-gateway-id", ids...)}, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.NatGateways, out.NextToken, nil
	})
	return res.Index(found, func(n types.NatGateway) *string { return n.NatGatewayId }), err
}}

func natFields() res.Fields {
	reported := res.Fields{}
	for _, name := range []string{"allocation_id", "association_id", "availability_zone", "availability_zone_id", "network_interface_id", "public_ip", "status"} {
		reported[name] = res.String()
	}
	fields := res.Fields{
		"allocation_id":      res.String().Replaces(),
		"availability_mode":  res.Choice[types.AvailabilityMode]().OrComputed().Replaces(),
		"connectivity_type":  res.Choice[types.ConnectivityType]().Default("public").Replaces(),
		"private_ip":         res.String().OrComputed().Replaces().As("PrivateIp", "PrivateIpAddress"),
		"subnet_id":          res.String().Replaces(),
		"vpc_id":             res.String().OrComputed().Replaces(),
		secondaryAllocations: res.StringSet().OrComputed(),
		secondaryAddresses:   res.StringSet().OrComputed().Conflicts(secondaryCount),
		secondaryCount:       res.Int().OrComputed().Noted("A change replaces the gateway."),
		zoneAddresses: res.BlockSet(res.Fields{
			"allocation_ids": res.StringSet(), "availability_zone": res.String(),
			"availability_zone_id": res.String().OrComputed().Conflicts("availability_zone"),
		}).As("AvailabilityZoneAddresses").Noted("Adding the first or removing the last replaces the gateway."),
		"regional_nat_gateway_address": res.BlockSet(reported).Output(),
	}
	for _, name := range []string{"association_id", "auto_provision_zones", "auto_scaling_ips", "network_interface_id", "public_ip", autoMode, "route_table_id"} {
		fields[name] = res.String().Output()
	}
	return fields
}

func natGateway() *res.Type {
	return &res.Type{
		Name: "aws_nat_gateway", Summary: "A NAT gateway, in one subnet or for a whole VPC.", ImportID: "nat-0123456789abcdef0",
		Fields: natFields(), Tags: tagging(), Identity: res.IdentifiedBy("id"),
		Timeouts: res.Timeouts{Create: 10 * time.Minute, Update: 10 * time.Minute, Delete: 30 * time.Minute},
		Validate: checkNAT, Plan: planNAT, Create: createNAT, Read: readNAT, Update: updateNAT,
		Delete: func(o *res.Object) error {
			if _, err := conn.EC2(o.Region).DeleteNatGateway(o.Ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: new(o.ID())}); err != nil {
				return res.GoneIf(err, "NatGatewayNotFound", "InvalidNatGatewayID.NotFound")
			}
			return o.WaitGone(func() error { return res.Err(findNAT(o)) })
		},
		Permissions: []string{
			"ec2:CreateNatGateway", "ec2:DescribeNatGateways", "ec2:DeleteNatGateway", "ec2:AssociateNatGatewayAddress", "ec2:DisassociateNatGatewayAddress",
			"ec2:AssignPrivateNatGatewayAddress", "ec2:UnassignPrivateNatGatewayAddress", "ec2:CreateTags", "ec2:DeleteTags",
		},
		Unsent: unsent(map[string]string{
			"*.MaxDrainDurationSeconds": res.NoArgument, "AssignPrivateNatGatewayAddress.PrivateIpAddressCount": "Another count replaces the gateway.",
		}),
	}
}

func checkNAT(c res.Values) error {
	switch private := c.Str("connectivity_type") == "private"; {
	case private && c.Has(secondaryAllocations):
		return res.Invalid(secondaryAllocations, "A private NAT gateway has no Elastic IP addresses. Remove %s.", secondaryAllocations)
	case !private && c.Known("connectivity_type") && c.Has(secondaryCount):
		return res.Invalid(secondaryCount, "A public NAT gateway has a private address for each of %s. Remove %s.", secondaryAllocations, secondaryCount)
	}
	for _, block := range c.Blocks(zoneAddresses) {
		if !block.Written("allocation_ids") {
			return res.Invalid(zoneAddresses, "A zone needs at least one of allocation_ids. Add one, or remove the block.")
		}
	}
	return oneInEach(c, zoneAddresses, "availability_zone", "availability_zone_id")
}

func planNAT(p *res.Planning) error {
	if p.New() {
		return nil
	}
	if p.Changed(secondaryCount) {
		p.Replace(secondaryCount)
	}
	if p.Changed(secondaryAllocations, secondaryAddresses) {
		for _, name := range []string{secondaryCount, secondaryAddresses} {
			if p.Config.Get(name).IsNull() {
				p.Unknown(name)
			}
		}
	}
	if sameZones(p.Config, p.Old) {
		p.Keep(zoneAddresses)
	} else {
		p.Unknown("regional_nat_gateway_address")
		if !p.Config.Known(zoneAddresses) && len(p.Blocks(zoneAddresses)) == len(p.Old.Blocks(zoneAddresses)) {
			p.Unknown(zoneAddresses) // they may yet be the same, and are then kept as they are stored
		}
		if p.Old.Has(zoneAddresses) != p.Written(zoneAddresses) && p.Old.Str("availability_mode") == "regional" {
			p.Unknown(autoMode)
			p.Replace(autoMode)
		}
	}
	return nil
}

// sameZones reports whether the blocks differ at most in how they give a zone: a stored one may have both name and id.
func sameZones(config, old res.Values) bool {
	blocks, stored := config.Blocks(zoneAddresses), old.Blocks(zoneAddresses)
	return config.Known(zoneAddresses) && len(blocks) == len(stored) && !slices.ContainsFunc(stored, func(was res.Values) bool {
		zone := types.NatGatewayAddress{AvailabilityZone: was.Ptr("availability_zone"), AvailabilityZoneId: was.Ptr("availability_zone_id")}
		return !slices.ContainsFunc(blocks, func(block res.Values) bool {
			return inZone(block, zone) && slices.Equal(block.Strings("allocation_ids"), was.Strings("allocation_ids"))
		})
	})
}

func createNAT(o *res.Object) error {
	in := ec2.CreateNatGatewayInput{TagSpecifications: tagsOnCreate(o, types.ResourceTypeNatgateway)}
	o.Fill(&in)
	out, err := conn.EC2(o.Region).CreateNatGateway(o.Ctx, &in)
	if err != nil {
		return err
	}
	o.Set("id", out.NatGateway.NatGatewayId)
	return o.Wait("the gateway to be available", func() (bool, error) {
		n, err := natGateways.Get(o, "", o.ID())
		if err != nil || n.State == types.NatGatewayStatePending || n.State == types.NatGatewayStateAvailable {
			return n.State == types.NatGatewayStateAvailable, res.SkipGone(err)
		}
		return false, fmt.Errorf("%s is %s: %s (%s)", o.ID(), n.State, aws.ToString(n.FailureMessage), aws.ToString(n.FailureCode))
	})
}

// findNAT takes a gateway that has failed for gone, since EC2 deletes it by itself.
func findNAT(o *res.Object) (types.NatGateway, error) {
	n, err := natGateways.Get(o, "", o.ID())
	if n.State == types.NatGatewayStateDeleted || n.State == types.NatGatewayStateFailed {
		return n, res.ErrGone
	}
	return n, err
}

func readNAT(o *res.Object) error {
	n, err := findNAT(o)
	if err != nil {
		return err
	}
	o.Take(n)
	// One that is draining or has failed carries no new connections.
	live := slices.DeleteFunc(slices.Clone(n.NatGatewayAddresses), func(a types.NatGatewayAddress) bool { return !inService(a) })
	if n.AvailabilityMode == types.AvailabilityModeRegional {
		o.Set("regional_nat_gateway_address", n.NatGatewayAddresses)
		o.Set(autoMode, n.AutoProvisionZones)
		if n.AutoProvisionZones == types.AutoProvisionZonesStateEnabled {
			live = nil
		}
		takeZones(o, live)
		return nil
	}
	var allocations, private []*string
	for _, a := range live {
		if aws.ToBool(a.IsPrimary) || len(n.NatGatewayAddresses) == 1 {
			o.Take(a)
			continue
		}
		if private = append(private, a.PrivateIp); a.AllocationId != nil {
			allocations = append(allocations, a.AllocationId)
		}
	}
	o.Set(secondaryAllocations, allocations)
	o.Set(secondaryAddresses, private)
	o.Set(secondaryCount, len(private))
	return nil
}

func inService(a types.NatGatewayAddress) bool {
	return a.Status == types.NatGatewayAddressStatusSucceeded || a.Status == "" || aws.ToBool(a.IsPrimary)
}

// inZone reports whether a block is for an address's zone, which it may give by name or by id.
func inZone(block res.Values, a types.NatGatewayAddress) bool {
	if block.Has("availability_zone") {
		return block.Str("availability_zone") == aws.ToString(a.AvailabilityZone)
	}
	return block.Str("availability_zone_id") == aws.ToString(a.AvailabilityZoneId)
}

// takeZones names a zone unless its known block has only the id.
func takeZones(o *res.Object, live []types.NatGatewayAddress) {
	byZone, blocks := map[string][]types.NatGatewayAddress{}, []any{}
	for _, a := range live {
		byZone[aws.ToString(a.AvailabilityZoneId)] = append(byZone[aws.ToString(a.AvailabilityZoneId)], a)
	}
	for id, all := range byZone {
		block := map[string]any{"availability_zone_id": id, "allocation_ids": res.Map(all, allocationOf)}
		if !slices.ContainsFunc(o.Blocks(zoneAddresses), func(known res.Values) bool { return !known.Has("availability_zone") && inZone(known, all[0]) }) {
			block["availability_zone"] = all[0].AvailabilityZone
		}
		blocks = append(blocks, block)
	}
	o.Set(zoneAddresses, blocks)
}

func allocationOf(a types.NatGatewayAddress) string { return aws.ToString(a.AllocationId) }

// keyOf is what names an address in the configuration: its allocation, or on a private gateway the address itself.
func keyOf(a types.NatGatewayAddress) string {
	return aws.ToString(cmp.Or(a.AllocationId, a.PrivateIp))
}
