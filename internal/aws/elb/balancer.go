package elb

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func balancer() *res.Type {
	const noSourceNAT = "hashicorp/aws has no argument for source NAT of IPv6."
	return &res.Type{
		Name: "aws_lb", Summary: "An Application, Network or Gateway Load Balancer.", ImportID: examplePrefix + "loadbalancer/app/web/50dc6c495c0c9188",
		Fields: balancerFields(), NamePrefix: "tf-lb-", Tags: tagging(), Identity: res.IdentifiedBy("arn"),
		Timeouts: res.Timeouts{Create: 10 * time.Minute, Update: 10 * time.Minute, Delete: 10 * time.Minute},
		Validate: validateBalancer, Plan: planBalancer, Import: importARN("loadbalancer"), Unique: res.UniqueBy("name", balancerNamed),
		Create: func(o *res.Object) error {
			return steps(o, createBalancer, awaitBalancer, setBalancerAttributes, setSecurityGroups, reserveCapacity)
		},
		Read: func(o *res.Object) error {
			return steps(o, readBalancer, readTags, readBalancerAttributes, readCapacity)
		},
		Update: func(o *res.Object) error {
			return steps(o, setBalancerAttributes, setSecurityGroups, setSubnets, setAddressType, setPools, awaitBalancer, reserveCapacity)
		},
		Delete: deleteBalancer,
		Permissions: []string{
			"CreateLoadBalancer", "DescribeLoadBalancers", "DescribeLoadBalancerAttributes", "DescribeCapacityReservation", "DescribeTags",
			"ModifyLoadBalancerAttributes", "ModifyCapacityReservation", "ModifyIpPools", "SetSecurityGroups", "SetSubnets", "SetIpAddressType",
			"DeleteLoadBalancer", "AddTags", "RemoveTags",
		},
		Unsent: map[string]string{"*.EnablePrefixForIpv6SourceNat": noSourceNAT, "*.SubnetMappings.SourceNatIpv6Prefix": noSourceNAT},
	}
}

func balancerARN(lb types.LoadBalancer) *string { return lb.LoadBalancerArn }

var (
	balancers      = res.Batch[types.LoadBalancer]{Size: batchSize, NotFound: []string{noBalancer}, Fetch: fetchBalancers}
	namedBalancers = res.Batch[types.LoadBalancer]{Size: pageSize, Least: 2, Fetch: fetchNamedBalancers}
)

func listBalancers(o *res.Object, in elb.DescribeLoadBalancersInput) ([]types.LoadBalancer, error) {
	return res.Pages(func(marker *string) ([]types.LoadBalancer, *string, error) {
		in.Marker = marker
		out, err := conn.ELB(o.Region).DescribeLoadBalancers(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return out.LoadBalancers, out.NextMarker, nil
	})
}

func fetchBalancers(o *res.Object, _ string, arns []string) (map[string]types.LoadBalancer, error) {
	found, err := listBalancers(o, elb.DescribeLoadBalancersInput{LoadBalancerArns: arns})
	if err != nil {
		return nil, err
	}
	return complete(arns, found, balancerARN)
}

func fetchNamedBalancers(o *res.Object, _ string, _ []string) (map[string]types.LoadBalancer, error) {
	found, err := listBalancers(o, elb.DescribeLoadBalancersInput{})
	return res.Index(found, func(lb types.LoadBalancer) *string { return lb.LoadBalancerName }), err
}

func balancerNamed(o *res.Object) (string, error) {
	return named(o, &namedBalancers, noBalancer, balancerARN, func(name string) ([]types.LoadBalancer, error) {
		return listBalancers(o, elb.DescribeLoadBalancersInput{Names: []string{name}})
	})
}

func readBalancer(o *res.Object) error {
	lb, err := byARN(o, &balancers, o.ID())
	if err != nil {
		return err
	}
	o.Take(lb)
	o.Set("arn_suffix", strings.TrimPrefix(suffix(o.ID()), "loadbalancer/"))
	o.Set("internal", lb.Scheme == types.LoadBalancerSchemeEnumInternal)
	subnets, mappings := []*string{}, []map[string]any{}
	for _, zone := range lb.AvailabilityZones {
		mapping := map[string]any{"subnet_id": zone.SubnetId, "outpost_id": zone.OutpostId}
		for _, a := range zone.LoadBalancerAddresses {
			for name, value := range map[string]*string{"allocation_id": a.AllocationId, "private_ipv4_address": a.PrivateIPv4Address, "ipv6_address": a.IPv6Address} {
				if value != nil {
					mapping[name] = value
				}
			}
		}
		subnets, mappings = append(subnets, zone.SubnetId), append(mappings, mapping)
	}
	o.Set("subnets", subnets)
	o.Set("subnet_mapping", mappings)
	return nil
}

func readBalancerAttributes(o *res.Object) error {
	out, err := conn.ELB(o.Region).DescribeLoadBalancerAttributes(o.Ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerArn: o.Ptr("id")})
	if err != nil {
		return res.GoneIf(err, noBalancer)
	}
	balancerAttributes().take(o.Values, attributeMap(out.Attributes, func(a types.LoadBalancerAttribute) (_, _ *string) { return a.Key, a.Value }))
	return nil
}

func describeCapacity(o *res.Object) (*elb.DescribeCapacityReservationOutput, error) {
	out, err := conn.ELB(o.Region).DescribeCapacityReservation(o.Ctx, &elb.DescribeCapacityReservationInput{LoadBalancerArn: o.Ptr("id")})
	return out, res.GoneIf(err, noBalancer)
}

func readCapacity(o *res.Object) error {
	if o.Str("load_balancer_type") == gateway {
		return nil
	}
	out, err := describeCapacity(o)
	if err == nil {
		o.Take(out)
	}
	return err
}

func createBalancer(o *res.Object) error {
	var in elb.CreateLoadBalancerInput
	if o.Fill(&in); o.Bool("internal") {
		in.Scheme = types.LoadBalancerSchemeEnumInternal
	}
	return o.CreateOnce(func() (string, error) { return balancerNamed(o) }, func(ctx context.Context) (string, error) {
		out, err := conn.ELB(o.Region).CreateLoadBalancer(ctx, &in)
		if err != nil {
			return "", err
		}
		return arnOf(out.LoadBalancers, balancerARN)
	})
}

func awaitBalancer(o *res.Object) error {
	return o.Wait("the load balancer to be active", func() (bool, error) {
		lb, err := byARN(o, &balancers, o.ID())
		switch {
		case res.IsGone(err) && o.New():
			return false, nil
		case err != nil || lb.State == nil:
			return false, err
		case lb.State.Code == types.LoadBalancerStateEnumFailed:
			return false, fmt.Errorf("the load balancer could not be set up: %s", aws.ToString(lb.State.Reason))
		}
		return lb.State.Code != types.LoadBalancerStateEnumProvisioning, nil
	})
}

const attributesPerCall = 20

func setBalancerAttributes(o *res.Object) error {
	changes := balancerAttributes().changes(map[string]string{}, o.Old, o.Values)
	if o.Str("load_balancer_type") == application {
		delete(changes, crossZone) // always on
	}
	// The keys of a log must go together, and in sorted order all of them fall in the first call.
	for some := range slices.Chunk(res.Pairs[types.LoadBalancerAttribute](changes), attributesPerCall) {
		in := elb.ModifyLoadBalancerAttributesInput{LoadBalancerArn: o.Ptr("id"), Attributes: some}
		if err := afterCreate(o, noBalancer, func() error { return res.Err(conn.ELB(o.Region).ModifyLoadBalancerAttributes(o.Ctx, &in)) }); err != nil {
			return err
		}
	}
	return nil
}

func setSecurityGroups(o *res.Object) error {
	if (!o.Has(enforceRules) || !o.Changed(enforceRules)) && (o.New() || !o.Changed("security_groups")) {
		return nil
	}
	in := elb.SetSecurityGroupsInput{LoadBalancerArn: o.Ptr("id"), SecurityGroups: o.Strings("security_groups")}
	o.Fill(&in, enforceRules)
	return res.Err(conn.ELB(o.Region).SetSecurityGroups(o.Ctx, &in))
}

func setSubnets(o *res.Object) error {
	written := "subnets"
	if o.Config.Has("subnet_mapping") {
		written = "subnet_mapping"
	}
	if !o.Changed(written) {
		return nil
	}
	// New subnets may be what a new address type needs, or the reverse, so both change in one call.
	in := elb.SetSubnetsInput{LoadBalancerArn: o.Ptr("id")}
	o.Fill(&in, written)
	o.FillChanged(&in, "ip_address_type")
	return res.Err(conn.ELB(o.Region).SetSubnets(o.Ctx, &in))
}

func setAddressType(o *res.Object) error {
	in := elb.SetIpAddressTypeInput{LoadBalancerArn: o.Ptr("id")}
	if !o.FillChanged(&in, "ip_address_type") {
		return nil
	}
	return res.Err(conn.ELB(o.Region).SetIpAddressType(o.Ctx, &in))
}

func setPools(o *res.Object) error {
	if !o.Changed("ipam_pools") {
		return nil
	}
	in := elb.ModifyIpPoolsInput{LoadBalancerArn: o.Ptr("id")}
	if o.Fill(&in, "ipam_pools"); in.IpamPools == nil {
		in.RemoveIpamPools = []types.RemoveIpamPoolEnum{types.RemoveIpamPoolEnumIpv4}
	}
	return res.Err(conn.ELB(o.Region).ModifyIpPools(o.Ctx, &in))
}

func reserveCapacity(o *res.Object) error {
	if !o.Changed(capacity) {
		return nil
	}
	in := elb.ModifyCapacityReservationInput{LoadBalancerArn: o.Ptr("id")}
	if o.Fill(&in, capacity); !o.Block(capacity).Has("capacity_units") {
		in.MinimumLoadBalancerCapacity, in.ResetCapacityReservation = nil, new(true)
	}
	if _, err := conn.ELB(o.Region).ModifyCapacityReservation(o.Ctx, &in); err != nil {
		return err
	}
	return o.Wait("the capacity to be provisioned", func() (bool, error) {
		out, err := describeCapacity(o)
		if err != nil {
			return false, err
		}
		for _, zone := range out.CapacityReservationState {
			switch {
			case zone.State == nil || zone.State.Code == types.CapacityReservationStateEnumProvisioned:
			case zone.State.Code == types.CapacityReservationStateEnumFailed:
				return false, fmt.Errorf("the capacity could not be reserved in %s: %s", aws.ToString(zone.AvailabilityZone), aws.ToString(zone.State.Reason))
			default:
				return false, nil
			}
		}
		return true, nil
	})
}

func deleteBalancer(o *res.Object) error {
	if _, err := conn.ELB(o.Region).DeleteLoadBalancer(o.Ctx, &elb.DeleteLoadBalancerInput{LoadBalancerArn: o.Ptr("id")}); err != nil {
		return res.GoneIf(err, noBalancer)
	}
	return o.WaitGone(func() error { return res.Err(byARN(o, &balancers, o.ID())) })
}
