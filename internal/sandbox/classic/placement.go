package classic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

func defaultSubnets(c *api.Call, zones []string) ([]string, error) {
	var ids []string
	for _, zone := range zones {
		id := ec2.DefaultSubnet(c, zone)
		if id == "" {
			return nil, c.Invalid("There is no default subnet in the Availability Zone %s.", zone)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// place puts the load balancer in these subnets and groups, with a network interface in each subnet.
func (b *balancer) place(c *api.Call, subnets, groups []string) error {
	lb := &b.Shown
	if len(subnets) == 0 {
		return conflict("A load balancer needs at least one Availability Zone.")
	}
	lb.Subnets, lb.AvailabilityZones = api.Unique(subnets), nil
	for _, id := range lb.Subnets {
		switch s, exists := ec2.Subnet(c, id); {
		case !exists:
			return api.Fail[types.SubnetNotFoundException]("The subnet '%s' does not exist.", id)
		case *cmp.Or(lb.VPCId, s.VpcId) != *s.VpcId:
			return conflict("The subnets of a load balancer must be in one VPC.")
		case slices.Contains(lb.AvailabilityZones, *s.AvailabilityZone):
			return conflict("ELB cannot be attached to multiple subnets in the same AZ.")
		default:
			lb.VPCId, lb.AvailabilityZones = s.VpcId, append(lb.AvailabilityZones, *s.AvailabilityZone)
		}
	}
	if lb.SecurityGroups = groups; len(groups) == 0 {
		lb.SecurityGroups = []string{ec2.DefaultGroup(c, *lb.VPCId)}
	}
	for _, id := range lb.SecurityGroups {
		if vpc, _ := ec2.GroupVPC(c, id); vpc != *lb.VPCId {
			return api.Fail[types.InvalidSecurityGroupException]("The security group '%s' does not exist in %s.", id, *lb.VPCId)
		}
	}
	lb.SourceSecurityGroup = &types.SourceSecurityGroup{OwnerAlias: new(c.Account), GroupName: new(ec2.GroupName(c, lb.SecurityGroups[0]))}
	return b.connect(c)
}

func (b *balancer) connect(c *api.Call) error {
	for _, id := range b.Interfaces {
		ec2.Detach(c, id)
	}
	b.Interfaces = nil
	for _, subnet := range b.Shown.Subnets {
		n, err := ec2.Attach(c, ec2.Attachment{Subnet: subnet, Groups: b.Shown.SecurityGroups, Description: "ELB " + *b.Shown.LoadBalancerName, Requester: "amazon-elb"})
		if err != nil {
			return api.Fail[types.InvalidSubnetException]("%v", err)
		}
		b.Interfaces = append(b.Interfaces, *n.NetworkInterfaceId)
	}
	return nil
}

func move(c *api.Call, name *string, added, removed []string) (types.LoadBalancerDescription, error) {
	return change(c, *name, func(b *balancer) error {
		kept := slices.DeleteFunc(b.Shown.Subnets, func(id string) bool { return slices.Contains(removed, id) })
		return b.place(c, append(kept, added...), b.Shown.SecurityGroups)
	})
}

func attachSubnets(c *api.Call, in *elb.AttachLoadBalancerToSubnetsInput) (*elb.AttachLoadBalancerToSubnetsOutput, error) {
	lb, err := move(c, in.LoadBalancerName, in.Subnets, nil)
	return &elb.AttachLoadBalancerToSubnetsOutput{Subnets: lb.Subnets}, err
}

func detachSubnets(c *api.Call, in *elb.DetachLoadBalancerFromSubnetsInput) (*elb.DetachLoadBalancerFromSubnetsOutput, error) {
	lb, err := move(c, in.LoadBalancerName, nil, in.Subnets)
	return &elb.DetachLoadBalancerFromSubnetsOutput{Subnets: lb.Subnets}, err
}

func enableZones(c *api.Call, in *elb.EnableAvailabilityZonesForLoadBalancerInput) (*elb.EnableAvailabilityZonesForLoadBalancerOutput, error) {
	subnets, unknown := defaultSubnets(c, in.AvailabilityZones)
	lb, err := move(c, in.LoadBalancerName, subnets, nil)
	return &elb.EnableAvailabilityZonesForLoadBalancerOutput{AvailabilityZones: lb.AvailabilityZones}, cmp.Or(err, unknown)
}

func disableZones(c *api.Call, in *elb.DisableAvailabilityZonesForLoadBalancerInput) (*elb.DisableAvailabilityZonesForLoadBalancerOutput, error) {
	subnets, unknown := defaultSubnets(c, in.AvailabilityZones)
	lb, err := move(c, in.LoadBalancerName, nil, subnets)
	return &elb.DisableAvailabilityZonesForLoadBalancerOutput{AvailabilityZones: lb.AvailabilityZones}, cmp.Or(err, unknown)
}

func applySecurityGroups(c *api.Call, in *elb.ApplySecurityGroupsToLoadBalancerInput) (*elb.ApplySecurityGroupsToLoadBalancerOutput, error) {
	lb, err := change(c, *in.LoadBalancerName, func(b *balancer) error { return b.place(c, b.Shown.Subnets, in.SecurityGroups) })
	return &elb.ApplySecurityGroupsToLoadBalancerOutput{SecurityGroups: lb.SecurityGroups}, err
}

// Register adds an instance to a load balancer, if that exists.
func Register(c *api.Call, name, instance string) {
	_, _ = enrol(c, name, []types.Instance{{InstanceId: &instance}}, true)
}

// Deregister takes an instance out of a load balancer, if that exists.
func Deregister(c *api.Call, name, instance string) {
	_, _ = enrol(c, name, []types.Instance{{InstanceId: &instance}}, false)
}

// enrol takes any id that starts like an instance's, since the sandbox's EC2 keeps none.
func enrol(c *api.Call, name string, instances []types.Instance, in bool) ([]types.Instance, error) {
	lb, err := change(c, name, func(b *balancer) error {
		for _, instance := range instances {
			id := aws.ToString(instance.InstanceId)
			if !strings.HasPrefix(id, "i-") {
				return api.Fail[types.InvalidEndPointException]("The instance '%s' does not exist.", id)
			}
			b.Shown.Instances = slices.DeleteFunc(b.Shown.Instances, func(has types.Instance) bool { return *has.InstanceId == id })
			if in {
				b.Shown.Instances = append(b.Shown.Instances, instance)
			}
		}
		return nil
	})
	return lb.Instances, err
}

func registerInstances(c *api.Call, in *elb.RegisterInstancesWithLoadBalancerInput) (*elb.RegisterInstancesWithLoadBalancerOutput, error) {
	all, err := enrol(c, *in.LoadBalancerName, in.Instances, true)
	return &elb.RegisterInstancesWithLoadBalancerOutput{Instances: all}, err
}

func deregisterInstances(c *api.Call, in *elb.DeregisterInstancesFromLoadBalancerInput) (*elb.DeregisterInstancesFromLoadBalancerOutput, error) {
	left, err := enrol(c, *in.LoadBalancerName, in.Instances, false)
	return &elb.DeregisterInstancesFromLoadBalancerOutput{Instances: left}, err
}

func describeInstanceHealth(c *api.Call, in *elb.DescribeInstanceHealthInput) (*elb.DescribeInstanceHealthOutput, error) {
	b, err := find(c, *in.LoadBalancerName)
	if err != nil {
		return nil, err
	}
	if len(in.Instances) == 0 {
		in.Instances = b.Shown.Instances
	}
	return &elb.DescribeInstanceHealthOutput{InstanceStates: api.Map(in.Instances, func(asked types.Instance) types.InstanceState {
		if slices.ContainsFunc(b.Shown.Instances, func(has types.Instance) bool { return *has.InstanceId == aws.ToString(asked.InstanceId) }) {
			return types.InstanceState{InstanceId: asked.InstanceId, State: new("InService"), ReasonCode: new("N/A"), Description: new("N/A")}
		}
		return types.InstanceState{
			InstanceId: asked.InstanceId, State: new("OutOfService"), ReasonCode: new("Instance"),
			Description: new("Instance is not currently registered with the LoadBalancer."),
		}
	})}, nil
}
