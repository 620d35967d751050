package elb

import (
	"cmp"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

func describeCapacityReservation(c *api.Call, in *elb.DescribeCapacityReservationInput) (*elb.DescribeCapacityReservationOutput, error) {
	b, err := balancers.need(c, *in.LoadBalancerArn)
	if err != nil {
		return nil, err
	}
	return b.reservation(), nil
}

func (b *balancer) reservation() *elb.DescribeCapacityReservationOutput {
	out := &elb.DescribeCapacityReservationOutput{LastModifiedTime: b.ReservedAt}
	if b.Capacity > 0 {
		out.MinimumLoadBalancerCapacity = &types.MinimumLoadBalancerCapacity{CapacityUnits: &b.Capacity}
	}
	out.CapacityReservationState = api.Map(b.Shown.AvailabilityZones, func(z types.AvailabilityZone) types.ZonalCapacityReservationState {
		return types.ZonalCapacityReservationState{
			AvailabilityZone: z.ZoneName, EffectiveCapacityUnits: new(float64(b.Capacity) / float64(len(b.Shown.AvailabilityZones))),
			State: &types.CapacityReservationStatus{Code: types.CapacityReservationStateEnumProvisioned},
		}
	})
	return out
}

func modifyCapacityReservation(c *api.Call, in *elb.ModifyCapacityReservationInput) (*elb.ModifyCapacityReservationOutput, error) {
	b, err := balancers.need(c, *in.LoadBalancerArn)
	if err != nil {
		return nil, err
	}
	units := cmp.Or(in.MinimumLoadBalancerCapacity, &types.MinimumLoadBalancerCapacity{}).CapacityUnits
	if reset := in.ResetCapacityReservation != nil && *in.ResetCapacityReservation; reset == (units != nil) {
		return nil, c.Invalid("Specify either MinimumLoadBalancerCapacity or ResetCapacityReservation")
	}
	if b.Capacity, b.ReservedAt = *cmp.Or(units, new(int32)), new(c.Now); b.Capacity < 0 {
		return nil, c.Invalid("The capacity units cannot be negative")
	}
	balancers.Put(c, *in.LoadBalancerArn, b)
	r := b.reservation()
	return &elb.ModifyCapacityReservationOutput{
		CapacityReservationState: r.CapacityReservationState, LastModifiedTime: r.LastModifiedTime,
		MinimumLoadBalancerCapacity: r.MinimumLoadBalancerCapacity,
	}, nil
}
