package autoscaling

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func group() *res.Type {
	fields := groupFields()
	return &res.Type{
		Name: "aws_autoscaling_group", Version: 1, Summary: "An Auto Scaling group.", ImportID: "web",
		Fields: fields, NamePrefix: "terraform-", Identity: res.IdentifiedBy("name"),
		Timeouts: res.Timeouts{Update: 10 * time.Minute, Delete: 10 * time.Minute},
		Upgrade:  func(int64, map[string]any) {}, // the next read fills in the defaults that version 0 lacked
		Validate: func(config res.Values) error { return validateGroup(config, fields) },
		Plan:     planGroup, Create: createGroup, Read: readGroup, Update: updateGroup, Delete: deleteGroup,
		Unique: res.UniqueBy("name", func(o *res.Object) (string, error) { return o.Str("name"), res.Err(findGroup(o, o.Str("name"))) }),
		Permissions: append(actions(`CreateAutoScalingGroup UpdateAutoScalingGroup DeleteAutoScalingGroup DescribeAutoScalingGroups
			DescribeScalingActivities SetInstanceProtection CreateOrUpdateTags DeleteTags SuspendProcesses ResumeProcesses
			EnableMetricsCollection DisableMetricsCollection PutWarmPool DeleteWarmPool StartInstanceRefresh CancelInstanceRefresh
			DescribeInstanceRefreshes `+classicActions+targetGroupActions+trafficSourceActions),
			"elasticloadbalancing:DescribeTargetHealth", "elasticloadbalancing:DescribeInstanceHealth", "ec2:RunInstances", "ec2:CreateTags", "iam:PassRole"),
		Unsent: groupUnsent(),
	}
}

func groupUnsent() map[string]string {
	reasons := map[string]string{
		"CreateAutoScalingGroup.Operator":   "Only AWS's services may send it.",
		"CreateAutoScalingGroup.InstanceId": "It would make a launch configuration that nothing manages.",
	}
	for _, member := range []string{
		"*.AvailabilityZoneIds", "*.AvailabilityZoneImpairmentPolicy", "*.DeletionProtection", "*.InstanceLifecyclePolicy", "*.SkipZonalShiftValidation",
		"StartInstanceRefresh.Preferences.BakeTime",
	} {
		reasons[member] = res.NoArgument
	}
	for _, member := range []string{
		"InstancesDistribution.DistributionSegments", "LaunchTemplate.Overrides.ImageId", "LaunchTemplate.Overrides.InstanceRequirements.BaselinePerformanceFactors",
	} {
		reasons["*.MixedInstancesPolicy."+member], reasons["*.DesiredConfiguration.MixedInstancesPolicy."+member] = res.NoArgument, res.NoArgument
	}
	return reasons
}

// groups are without their instances, which are most of a reply; the batch's group "instances" has them.
var groups = res.Batch[types.AutoScalingGroup]{Size: 100, Fetch: func(o *res.Object, with string, names []string) (map[string]types.AutoScalingGroup, error) {
	found, err := res.Pages(func(token *string) ([]types.AutoScalingGroup, *string, error) {
		out, err := conn.AutoScaling(o.Region).DescribeAutoScalingGroups(o.Ctx, &autoscaling.DescribeAutoScalingGroupsInput{
			AutoScalingGroupNames: names, IncludeInstances: new(with == withInstances), MaxRecords: new(int32(100)), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.AutoScalingGroups, out.NextToken, nil
	})
	return res.Index(found, func(g types.AutoScalingGroup) *string { return g.AutoScalingGroupName }), err
}}

const withInstances = "instances"

// findGroup takes a group that is being deleted, the only time that it has a status, as gone.
func findGroup(o *res.Object, name string) (types.AutoScalingGroup, error) {
	g, err := groups.Get(o, "", name)
	if err == nil && aws.ToString(g.Status) != "" {
		err = res.ErrGone
	}
	return g, err
}

func readGroup(o *res.Object) error {
	g, err := findGroup(o, o.ID())
	if err != nil {
		return err
	}
	if !o.Has("termination_policies") && slices.Equal(g.TerminationPolicies, []string{"Default"}) {
		g.TerminationPolicies = nil
	}
	if g.InstanceMaintenancePolicy == nil && o.Block("instance_maintenance_policy").Int("min_healthy_percentage") == -1 {
		g.InstanceMaintenancePolicy = noMaintenancePolicy()
	}
	if g.WarmPoolConfiguration != nil {
		pool := *g.WarmPoolConfiguration
		pool.MaxGroupPreparedCapacity, g.WarmPoolConfiguration = cmp.Or(pool.MaxGroupPreparedCapacity, new(int32(-1))), &pool
	}
	if o.Imported() {
		o.Remember(importedKey, "")
	}
	o.Take(g)
	o.Set("metrics_granularity", "1Minute") // there is no other
	readTags(o, g.Tags)
	return nil
}

func noMaintenancePolicy() *types.InstanceMaintenancePolicy {
	return &types.InstanceMaintenancePolicy{MinHealthyPercentage: new(int32(-1)), MaxHealthyPercentage: new(int32(-1))}
}

// tidyLaunch gives the API what it wants: a launch template's id or its name, not both, and a least size even if it is 0.
func tidyLaunch(plain *types.LaunchTemplateSpecification, mixed *types.MixedInstancesPolicy) {
	// hashicorp/aws sends 0 for what a distribution leaves out, and so asks for Spot Instances where AWS would choose On-Demand.
	if mixed != nil && mixed.InstancesDistribution != nil {
		d := mixed.InstancesDistribution
		d.OnDemandPercentageAboveBaseCapacity = cmp.Or(d.OnDemandPercentageAboveBaseCapacity, new(int32(0)))
	}
	specs := []*types.LaunchTemplateSpecification{plain}
	if mixed != nil && mixed.LaunchTemplate != nil {
		specs = append(specs, mixed.LaunchTemplate.LaunchTemplateSpecification)
		for _, override := range mixed.LaunchTemplate.Overrides {
			specs = append(specs, override.LaunchTemplateSpecification)
			if r := override.InstanceRequirements; r != nil && r.MemoryMiB != nil && r.VCpuCount != nil {
				r.MemoryMiB.Min, r.VCpuCount.Min = cmp.Or(r.MemoryMiB.Min, new(int32(0))), cmp.Or(r.VCpuCount.Min, new(int32(0)))
			}
		}
	}
	for _, spec := range specs {
		if spec != nil && spec.LaunchTemplateId != nil {
			spec.LaunchTemplateName = nil
		}
	}
}

func createGroup(o *res.Object) error {
	name, started := o.Str("name"), time.Now()
	in := autoscaling.CreateAutoScalingGroupInput{Tags: tagsFor(name, o.Blocks("tag"))}
	o.Fill(&in)
	tidyLaunch(in.LaunchTemplate, in.MixedInstancesPolicy)
	err := createNamed(o, name, func() error { return res.Err(groups.Get(o, "", name)) }, func(ctx context.Context) error {
		return res.Err(conn.AutoScaling(o.Region).CreateAutoScalingGroup(ctx, &in))
	})
	if err == nil {
		err = o.Retry(res.Propagation, res.IsGone, func() error { return res.Err(findGroup(o, name)) })
	}
	if err == nil {
		err = awaitCapacity(o, started, cmp.Or(o.Int("wait_for_elb_capacity"), o.Int("min_elb_capacity")))
	}
	if err != nil {
		return err
	}
	// Only now, since a suspended Launch would have kept the group from its capacity.
	return o.Steps(res.On(setProcesses, "suspended_processes"), res.On(setMetrics, "enabled_metrics"), res.On(setWarmPool, "warm_pool"))
}

func updateGroup(o *res.Object) error {
	started := time.Now()
	// Tags and load balancers come first, so that instances which the new settings launch have them.
	err := o.Steps(
		res.On(setTags, "tag"), res.On(setTraffic, "load_balancers", "target_group_arns", "traffic_source"),
		res.On(setProcesses, "suspended_processes"), res.On(setMetrics, "enabled_metrics"),
	)
	if err == nil {
		err = setSettings(o)
	}
	if err != nil {
		return err
	}
	// A trigger that is still unknown is not written, and only follows another argument.
	triggers := slices.DeleteFunc(o.Block("instance_refresh").Strings("triggers"), func(name string) bool { return !o.Known(name) })
	// The refresh comes at once: if a step before it failed, no later plan would ask for it.
	return o.Steps(
		res.On(startRefresh, append(launchSources(), triggers...)...),
		res.On(setWarmPool, "warm_pool"),
		res.On(func(o *res.Object) error { return awaitCapacity(o, started, o.Int("wait_for_elb_capacity")) }, "min_size", "desired_capacity"),
	)
}

// setSettings sends only what has changed: an unchanged desired capacity would undo the scaling since the plan.
func setSettings(o *res.Object) error {
	in := autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: new(o.ID())}
	if !o.FillChanged(&in) {
		return nil
	}
	if !o.Has("launch_configuration") {
		in.LaunchConfigurationName = nil
	}
	if !o.Has("launch_template") {
		in.LaunchTemplate = nil
	}
	if !o.Has("mixed_instances_policy") {
		in.MixedInstancesPolicy = nil
	}
	tidyLaunch(in.LaunchTemplate, in.MixedInstancesPolicy)
	// Each of these has its own way to be cleared.
	if p := in.MixedInstancesPolicy; p != nil && p.InstancesDistribution != nil && o.Old.Block("mixed_instances_policy").Block("instances_distribution").Has("spot_max_price") {
		p.InstancesDistribution.SpotMaxPrice = cmp.Or(p.InstancesDistribution.SpotMaxPrice, new(""))
	}
	if in.DefaultInstanceWarmup != nil && o.Get("default_instance_warmup").IsNull() {
		in.DefaultInstanceWarmup = new(int32(-1))
	}
	if in.InstanceMaintenancePolicy != nil && !o.Has("instance_maintenance_policy") {
		in.InstanceMaintenancePolicy = noMaintenancePolicy()
	}
	if in.TerminationPolicies != nil && len(in.TerminationPolicies) == 0 {
		in.TerminationPolicies = []string{"Default"}
	}
	if in.HealthCheckType != nil {
		in.HealthCheckGracePeriod = new(o.Int("health_check_grace_period")) // the type ELB needs it beside it
	}
	return update(o, &in)
}

func update(o *res.Object, in *autoscaling.UpdateAutoScalingGroupInput) error {
	return spreading(o, func() error {
		return o.Retry(0, res.Codes("ScalingActivityInProgress"), func() error { return res.Err(conn.AutoScaling(o.Region).UpdateAutoScalingGroup(o.Ctx, in)) })
	})
}

// toggle makes no call with an empty list, which would mean everything.
func toggle(o *res.Object, field string, on, off func(names []string) error) error {
	added, removed := o.DiffStrings(field)
	if len(removed) > 0 {
		if err := off(removed); err != nil {
			return err
		}
	}
	if len(added) > 0 {
		return on(added)
	}
	return nil
}

func setProcesses(o *res.Object) error {
	return toggle(o, "suspended_processes", func(names []string) error {
		return res.Err(conn.AutoScaling(o.Region).SuspendProcesses(o.Ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: new(o.ID()), ScalingProcesses: names}))
	}, func(names []string) error {
		return res.Err(conn.AutoScaling(o.Region).ResumeProcesses(o.Ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: new(o.ID()), ScalingProcesses: names}))
	})
}

func setMetrics(o *res.Object) error {
	return toggle(o, "enabled_metrics", func(names []string) error {
		return res.Err(conn.AutoScaling(o.Region).EnableMetricsCollection(o.Ctx, &autoscaling.EnableMetricsCollectionInput{
			AutoScalingGroupName: new(o.ID()), Metrics: names, Granularity: o.Ptr("metrics_granularity"),
		}))
	}, func(names []string) error {
		return res.Err(conn.AutoScaling(o.Region).DisableMetricsCollection(o.Ctx, &autoscaling.DisableMetricsCollectionInput{AutoScalingGroupName: new(o.ID()), Metrics: names}))
	})
}
