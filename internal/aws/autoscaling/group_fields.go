package autoscaling

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/ec2"
	"plumb/internal/aws/res"
)

func groupFields() res.Fields {
	return res.Fields{
		"arn":         res.String().Output().As("AutoScalingGroupARN"),
		"name":        res.Name(`[^:]{1,255}`, "at most 255 characters, without a colon").As("AutoScalingGroupName"),
		"name_prefix": res.NamePrefix(`[^:]{1,229}`, "at most 229 characters, without a colon"),

		"min_size": res.Int().Required(), "max_size": res.Int().Required(), "desired_capacity": res.Int().OrComputed().Exact(),
		"desired_capacity_type": res.String().Implies("units").OneOf("units", "vcpu", "memory-mib"),
		"predicted_capacity":    res.Int().Output(), "warm_pool_size": res.Int().Output(),

		"capacity_rebalance": res.Bool(), "context": res.String(), "placement_group": res.String(),
		"default_cooldown": res.Int().OrComputed().Exact(), "default_instance_warmup": number(), "max_instance_lifetime": res.Int(),
		"health_check_grace_period": res.Int().Default(300), "health_check_type": res.String().OrComputed(),
		"protect_from_scale_in":   res.Bool().Default(false).As("NewInstancesProtectedFromScaleIn"),
		"service_linked_role_arn": res.String().OrComputed(), "termination_policies": res.StringList(),
		"enabled_metrics":     res.StringSet().Each("Metric"),
		"metrics_granularity": res.String().Default("1Minute").OneOf("1Minute").Manual(),
		"suspended_processes": res.StringSet().Each("ProcessName"),
		"tag":                 res.BlockSet(tagFields()).Manual(),

		"availability_zones":  res.StringSet().OrComputed().Conflicts("vpc_zone_identifier"),
		"vpc_zone_identifier": res.Via(res.StringSet().OrComputed(), joinSubnets, splitSubnets),
		"availability_zone_distribution": res.Block(res.Fields{
			"capacity_distribution_strategy": res.Choice[types.CapacityDistributionStrategy]().Default("balanced-best-effort"),
		}).OrComputed(),
		"capacity_reservation_specification": res.Block(res.Fields{
			"capacity_reservation_preference": res.Choice[types.CapacityReservationPreference]().OrComputed(),
			"capacity_reservation_target": res.Block(res.Fields{
				"capacity_reservation_ids":                 res.StringList().Conflicts("capacity_reservation_resource_group_arns"),
				"capacity_reservation_resource_group_arns": res.StringList().Check(res.ARN),
			}).EmptyIsAbsent(),
		}).OrComputed(),
		"instance_maintenance_policy": res.Block(res.Fields{
			"min_healthy_percentage": res.Int().Required().Between(-1, 100), "max_healthy_percentage": res.Int().Required().Between(-1, 200),
		}),

		"load_balancers":    res.StringSet().OrComputed().As("LoadBalancerNames").Conflicts("traffic_source"),
		"target_group_arns": res.StringSet().OrComputed().Conflicts("traffic_source"),
		"traffic_source": res.BlockSet(res.Fields{
			"identifier": res.String().Required().Length(1, 2048),
			// An ARN says itself what it is.
			"type": res.String().Implies("elbv2").Means(func(s string) string { return strings.Replace(s, "vpc-lattice", "elbv2", 1) }),
		}).OrComputed(),

		"launch_configuration":   res.String().As("LaunchConfigurationName"),
		"launch_template":        templateReference(""),
		"mixed_instances_policy": mixedInstances(),
		"initial_lifecycle_hook": res.BlockSet(hookFields()).Replaces().Unread().As("LifecycleHookSpecificationList"),
		"warm_pool": res.Block(res.Fields{
			"max_group_prepared_capacity": res.Int().Default(-1), "min_size": res.Int().Default(0),
			"pool_state":            res.Choice[types.WarmPoolState]().Default("Stopped"),
			"instance_reuse_policy": res.Block(res.Fields{"reuse_on_scale_in": res.Bool().Default(false)}),
		}).As("WarmPoolConfiguration"),

		"instance_refresh": instanceRefresh().Local().Noted("Plumb starts the refresh, and does not wait for it."),
		"force_delete":     res.Bool().Default(false).Local(), "force_delete_warm_pool": res.Bool().Default(false).Local(),
		"ignore_failed_scaling_activities": res.Bool().Default(false).Local(),
		"wait_for_capacity_timeout":        res.String().Default("10m").Check(res.Duration).Local(),
		"min_elb_capacity":                 res.Int().Local(), "wait_for_elb_capacity": res.Int().Local(),
	}
}

func joinSubnets(set cty.Value) *string {
	var ids []string
	for _, id := range set.Elements() {
		if !id.IsNull() {
			ids = append(ids, id.AsString())
		}
	}
	return new(strings.Join(ids, ","))
}

func splitSubnets(list *string) cty.Value {
	ids := cty.NewValueSet(cty.String)
	for id := range strings.FieldsSeq(strings.ReplaceAll(*list, ",", " ")) {
		ids.Add(cty.StringVal(id))
	}
	return cty.SetValFromValueSet(ids)
}

// specPrefix starts the names of id and name inside a mixed instances policy.
const specPrefix = "launch_template_"

func templateReference(prefix string) *res.Field {
	return res.Block(res.Fields{
		prefix + "id": res.String().OrComputed().As("LaunchTemplateId"), prefix + "name": res.String().OrComputed().As("LaunchTemplateName"),
		"version": res.String().OrComputed().Length(1, 255),
	})
}

func mixedInstances() *res.Field {
	return res.Block(res.Fields{
		"instances_distribution": res.Block(res.Fields{
			"on_demand_allocation_strategy": res.String().OrComputed(), "on_demand_base_capacity": res.Int().OrComputed().Exact(),
			"on_demand_percentage_above_base_capacity": res.Int().OrComputed().Exact().Between(0, 100).
				Noted("If a new block leaves it out it is 0, as with hashicorp/aws. Without the block it is 100."),
			"spot_allocation_strategy": res.String().OrComputed(), "spot_instance_pools": res.Int().OrComputed(), "spot_max_price": res.String(),
		}).OrComputed(),
		"launch_template": res.Block(res.Fields{
			"launch_template_specification": templateReference(specPrefix).Required(),
			"override": res.BlockList(res.Fields{
				"instance_type": res.String(), "weighted_capacity": res.String().Between(1, 999),
				"instance_requirements": ec2.InstanceRequirements(false), "launch_template_specification": templateReference(specPrefix),
			}).OrComputed(),
		}).Required(),
	})
}

func instanceRefresh() *res.Field {
	return res.Block(res.Fields{
		"strategy": res.Choice[types.RefreshStrategy]().Required(),
		"triggers": res.StringSet(),
		"preferences": res.Block(res.Fields{
			"auto_rollback": res.Bool(), "skip_matching": res.Bool().Default(false),
			"checkpoint_delay": res.String().Between(0, 172800), "checkpoint_percentages": res.Of(cty.List(cty.Number)).Between(1, 100),
			"instance_warmup":              res.String().Between(0, 1<<31-1),
			"max_healthy_percentage":       res.Int().Default(100).Between(100, 200),
			"min_healthy_percentage":       res.Int().Default(90).Between(0, 100),
			"scale_in_protected_instances": res.Choice[types.ScaleInProtectedInstances]().Default("Ignore"),
			"standby_instances":            res.Choice[types.StandbyInstances]().Default("Ignore"),
			"alarm_specification":          res.Block(res.Fields{"alarms": res.StringList()}),
		}),
	})
}
