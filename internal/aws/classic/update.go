package classic

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func update(o *res.Object) error {
	return o.Steps(
		res.On(setListeners, "listener"),
		res.On(setAttributes, "access_logs", "cross_zone_load_balancing", "idle_timeout", "connection_draining", "connection_draining_timeout", "desync_mitigation_mode"),
		res.On(setHealthCheck, "health_check"), res.On(setGroups, "security_groups"),
		res.On(setZones, "availability_zones"), res.On(setSubnets, "subnets"), res.On(setInstances, "instances"),
	)
}

func setListeners(o *res.Object) error {
	added, removed := o.Diff("listener")
	drop, add := elb.DeleteLoadBalancerListenersInput{LoadBalancerName: o.Ptr("id")}, elb.CreateLoadBalancerListenersInput{LoadBalancerName: o.Ptr("id")}
	for _, block := range removed {
		drop.LoadBalancerPorts = append(drop.LoadBalancerPorts, block.Int("lb_port"))
	}
	if len(removed) > 0 {
		if _, err := conn.ClassicELB(o.Region).DeleteLoadBalancerListeners(o.Ctx, &drop); err != nil {
			return err
		}
	}
	if len(added) == 0 {
		return nil
	}
	add.Listeners = make([]types.Listener, len(added))
	for i, block := range added {
		block.Fill(&add.Listeners[i])
	}
	// A listener that was just deleted may hold its port for a moment.
	return o.Retry(0, res.Codes("CertificateNotFound", "DuplicateListener"), func() error {
		return res.Err(conn.ClassicELB(o.Region).CreateLoadBalancerListeners(o.Ctx, &add))
	})
}

func setAttributes(o *res.Object) error {
	all := types.LoadBalancerAttributes{
		AccessLog: &types.AccessLog{}, AdditionalAttributes: []types.AdditionalAttribute{{Key: aws.String(desyncMode), Value: o.Ptr("desync_mitigation_mode")}},
	}
	o.Fill(&all)
	send := func(a types.LoadBalancerAttributes) error {
		return res.Err(conn.ClassicELB(o.Region).ModifyLoadBalancerAttributes(o.Ctx, &elb.ModifyLoadBalancerAttributesInput{LoadBalancerName: o.Ptr("id"), LoadBalancerAttributes: &a}))
	}
	// ELB may keep its old timeout while draining is off, so a new one is first sent with draining on.
	if timeout := all.ConnectionDraining.Timeout; !all.ConnectionDraining.Enabled && o.Changed("connection_draining_timeout") && (!o.New() || aws.ToInt32(timeout) != 300) {
		if err := send(types.LoadBalancerAttributes{ConnectionDraining: &types.ConnectionDraining{Enabled: true, Timeout: timeout}}); err != nil {
			return err
		}
	}
	return send(all)
}

func setHealthCheck(o *res.Object) error {
	in := elb.ConfigureHealthCheckInput{LoadBalancerName: o.Ptr("id")}
	if o.Fill(&in, "health_check"); in.HealthCheck == nil {
		return nil
	}
	return res.Err(conn.ClassicELB(o.Region).ConfigureHealthCheck(o.Ctx, &in))
}

func setGroups(o *res.Object) error {
	return res.Err(conn.ClassicELB(o.Region).ApplySecurityGroupsToLoadBalancer(o.Ctx, &elb.ApplySecurityGroupsToLoadBalancerInput{
		LoadBalancerName: o.Ptr("id"), SecurityGroups: o.Strings("security_groups"),
	}))
}

// unlessEmpty makes a call if there is something to send.
func unlessEmpty(items []string, call func() error) error {
	if len(items) == 0 {
		return nil
	}
	return call()
}

// setZones adds first, since a load balancer must always have a zone.
func setZones(o *res.Object) error {
	if !o.Known("availability_zones") {
		return nil
	}
	added, removed := o.DiffStrings("availability_zones")
	err := unlessEmpty(added, func() error {
		return res.Err(conn.ClassicELB(o.Region).EnableAvailabilityZonesForLoadBalancer(o.Ctx, &elb.EnableAvailabilityZonesForLoadBalancerInput{LoadBalancerName: o.Ptr("id"), AvailabilityZones: added}))
	})
	if err != nil {
		return err
	}
	return unlessEmpty(removed, func() error {
		return res.Err(conn.ClassicELB(o.Region).DisableAvailabilityZonesForLoadBalancer(o.Ctx, &elb.DisableAvailabilityZonesForLoadBalancerInput{LoadBalancerName: o.Ptr("id"), AvailabilityZones: removed}))
	})
}

// setSubnets removes first, since a zone can have only one subnet.
func setSubnets(o *res.Object) error {
	if !o.Known("subnets") {
		return nil
	}
	added, removed := o.DiffStrings("subnets")
	err := unlessEmpty(removed, func() error {
		return res.Err(conn.ClassicELB(o.Region).DetachLoadBalancerFromSubnets(o.Ctx, &elb.DetachLoadBalancerFromSubnetsInput{LoadBalancerName: o.Ptr("id"), Subnets: removed}))
	})
	if err != nil {
		return err
	}
	leaving := func(err error) bool {
		return len(removed) > 0 && res.Says(err, "InvalidConfigurationRequest", "same AZ")
	}
	return unlessEmpty(added, func() error {
		return o.Retry(0, leaving, func() error {
			return res.Err(conn.ClassicELB(o.Region).AttachLoadBalancerToSubnets(o.Ctx, &elb.AttachLoadBalancerToSubnetsInput{LoadBalancerName: o.Ptr("id"), Subnets: added}))
		})
	})
}

func instances(ids []string) []types.Instance {
	return res.Map(ids, func(id string) types.Instance { return types.Instance{InstanceId: &id} })
}

// setInstances adds first, so that there is always one to serve.
func setInstances(o *res.Object) error {
	added, removed := o.DiffStrings("instances")
	err := unlessEmpty(added, func() error {
		return res.Err(conn.ClassicELB(o.Region).RegisterInstancesWithLoadBalancer(o.Ctx, &elb.RegisterInstancesWithLoadBalancerInput{LoadBalancerName: o.Ptr("id"), Instances: instances(added)}))
	})
	if err != nil {
		return err
	}
	return unlessEmpty(removed, func() error {
		return res.Err(conn.ClassicELB(o.Region).DeregisterInstancesFromLoadBalancer(o.Ctx, &elb.DeregisterInstancesFromLoadBalancerInput{LoadBalancerName: o.Ptr("id"), Instances: instances(removed)}))
	})
}
