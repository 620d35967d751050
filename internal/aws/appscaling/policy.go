package appscaling

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	step       = "step_scaling_policy_configuration"
	tracking   = "target_tracking_scaling_policy_configuration"
	predictive = "predictive_scaling_policy_configuration"
)

func policy() *res.Type {
	kind := member[types.ScalingPolicy]{
		named: true, put: putPolicy,
		id:   func(o *res.Object) string { return o.Str("name") },
		find: func(o *res.Object) (types.ScalingPolicy, error) { return among(o, &policies) },
	}
	return kind.declare(&res.Type{
		Name: "aws_appautoscaling_policy", Summary: "A policy that scales a scalable target by a metric.",
		ImportID: "ecs/service/my-cluster/my-service/ecs:service:DesiredCount/my-policy",
		Identity: &res.Identity{Fields: []string{"service_namespace", "resource_id", "scalable_dimension", "name"}, Join: "/"},
		Fields: targetFields().With(res.Fields{
			"alarm_arns":  res.Via(res.StringList().Output().As("Alarms"), nil, alarmARNs),
			"name":        res.String().Required().Replaces().Length(1, 255).As("PolicyName"),
			"policy_type": res.Choice[types.PolicyType]().Default("StepScaling"),
			step:          stepFields().Conflicts(tracking, predictive),
			tracking:      trackingFields().Conflicts(predictive),
			predictive:    predictiveFields(),
		}),
		Plan: func(p *res.Planning) error {
			if p.Changed(tracking, "policy_type") {
				p.Unknown("alarm_arns") // AWS makes its alarms anew
			}
			return nil
		},
		Read: kind.read,
		Delete: func(o *res.Object) error {
			var in scaling.DeleteScalingPolicyInput
			o.Fill(&in)
			return remove(o, func() error { return res.Err(conn.AppScaling(o.Region).DeleteScalingPolicy(o.Ctx, &in)) })
		},
		Permissions: []string{
			"application-autoscaling:PutScalingPolicy", "application-autoscaling:DescribeScalingPolicies", "application-autoscaling:DeleteScalingPolicy",
		},
	})
}

func alarmARNs(alarms []types.Alarm) cty.Value {
	if len(alarms) == 0 {
		return cty.ListValEmpty(cty.String)
	}
	return cty.ListVal(res.Map(alarms, func(a types.Alarm) cty.Value { return cty.StringVal(aws.ToString(a.AlarmARN)) }))
}

// decimal is a string that holds a number, so that 0 differs from none.
func decimal() *res.Field {
	return res.String().Means(func(text string) string {
		n, _ := strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(n, 'g', -1, 64)
	}).Check(func(text string) error {
		if n, err := cty.ParseNumberVal(text); err != nil || n.AsBigFloat().IsInf() {
			return errors.New("must be a number")
		}
		return nil
	})
}

func stepFields() *res.Field {
	return res.Block(res.Fields{
		"adjustment_type":          res.Choice[types.AdjustmentType](),
		"cooldown":                 res.Int(),
		"metric_aggregation_type":  res.Choice[types.MetricAggregationType](),
		"min_adjustment_magnitude": res.Int(),
		"step_adjustment": res.BlockSet(res.Fields{
			"metric_interval_lower_bound": decimal(),
			"metric_interval_upper_bound": decimal(),
			"scaling_adjustment":          res.Int().Required(),
		}),
	})
}

func dimensions() *res.Field {
	return res.BlockSet(res.Fields{"name": res.String().Required(), "value": res.String().Required()})
}

func predefined() *res.Field {
	return res.Block(res.Fields{"predefined_metric_type": res.String().Required(), "resource_label": res.String().Length(0, 1023)})
}

func query(metric res.Fields, returnData *res.Field) res.Fields {
	return res.Fields{
		"expression":  res.String(),
		"id":          res.String().Required(),
		"label":       res.String(),
		"return_data": returnData,
		"metric_stat": res.Block(res.Fields{"metric": res.Block(metric).Required(), "stat": res.String().Required(), "unit": res.String()}),
	}
}

func trackingFields() *res.Field {
	metric := res.Fields{"dimensions": dimensions(), "metric_name": res.String().Required(), "namespace": res.String().Required()}
	return res.Block(res.Fields{
		"disable_scale_in":                res.Bool().Default(false),
		"scale_in_cooldown":               res.Int(),
		"scale_out_cooldown":              res.Int(),
		"target_value":                    res.Float().Required(),
		"predefined_metric_specification": predefined().Conflicts("customized_metric_specification"),
		"customized_metric_specification": res.Block(res.Fields{
			"dimensions":  dimensions(),
			"metric_name": res.String(),
			"namespace":   res.String(),
			"statistic":   res.Choice[types.MetricStatistic](),
			"unit":        res.String(),
			"metrics":     res.BlockSet(query(metric, res.Bool().Default(true))).Conflicts("dimensions", "metric_name", "namespace", "statistic", "unit"),
		}),
	})
}

func predictiveFields() *res.Field {
	customized := func() *res.Field {
		metric := res.Fields{"dimension": dimensions(), "metric_name": res.String(), "namespace": res.String()}
		return res.Block(res.Fields{"metric_data_query": res.BlockList(query(metric, res.Bool().Default(false))).Required().As("MetricDataQueries")})
	}
	return res.Block(res.Fields{
		"max_capacity_breach_behavior": res.Choice[types.PredictiveScalingMaxCapacityBreachBehavior]().Implies("HonorMaxCapacity"),
		"max_capacity_buffer":          res.Int().Between(0, 100),
		"mode":                         res.Choice[types.PredictiveScalingMode]().OrComputed(),
		"scheduling_buffer_time":       res.Int().OrComputed().Between(0, 3600),
		"metric_specification": res.BlockList(res.Fields{
			"target_value": decimal().Required(),
			"customized_capacity_metric_specification": customized(),
			"customized_load_metric_specification":     customized(),
			"customized_scaling_metric_specification":  customized(),
			"predefined_load_metric_specification":     predefined(),
			"predefined_metric_pair_specification":     predefined(),
			"predefined_scaling_metric_specification":  predefined(),
		}).Required(),
	})
}

// putPolicy sends 0 for a cooldown that is not written, as the plugin does. AWS would otherwise choose one.
func putPolicy(ctx context.Context, o *res.Object) error {
	var in scaling.PutScalingPolicyInput
	o.Fill(&in)
	if c := in.StepScalingPolicyConfiguration; c != nil {
		c.Cooldown = new(aws.ToInt32(c.Cooldown))
	}
	if c := in.TargetTrackingScalingPolicyConfiguration; c != nil {
		c.ScaleInCooldown, c.ScaleOutCooldown = new(aws.ToInt32(c.ScaleInCooldown)), new(aws.ToInt32(c.ScaleOutCooldown))
	}
	if c, written := in.PredictiveScalingPolicyConfiguration, o.Config.Block(predictive); c != nil {
		for name, member := range map[string]**int32{"max_capacity_buffer": &c.MaxCapacityBuffer, "scheduling_buffer_time": &c.SchedulingBufferTime} {
			if written.Get(name).RawEquals(cty.Zero) {
				*member = new(int32)
			}
		}
	}
	return res.Err(conn.AppScaling(o.Region).PutScalingPolicy(ctx, &in))
}

var policies = res.Batch[types.ScalingPolicy]{Size: math.MaxInt, Fetch: func(o *res.Object, group string, _ []string) (map[string]types.ScalingPolicy, error) {
	space, resource := splitGroup(group)
	all, err := res.Pages(func(token *string) ([]types.ScalingPolicy, *string, error) {
		out, err := conn.AppScaling(o.Region).DescribeScalingPolicies(o.Ctx, &scaling.DescribeScalingPoliciesInput{ServiceNamespace: space, ResourceId: resource, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.ScalingPolicies, out.NextToken, nil
	})
	return res.Index(all, func(p types.ScalingPolicy) *string { return keyOf(p.ScalableDimension, p.PolicyName) }), err
}}
