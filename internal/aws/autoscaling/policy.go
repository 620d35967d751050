package autoscaling

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

var policies = res.Batch[types.ScalingPolicy]{Size: 50, Fetch: func(o *res.Object, group string, names []string) (map[string]types.ScalingPolicy, error) {
	found, err := res.Pages(func(token *string) ([]types.ScalingPolicy, *string, error) {
		out, err := conn.AutoScaling(o.Region).DescribePolicies(o.Ctx, &autoscaling.DescribePoliciesInput{AutoScalingGroupName: &group, PolicyNames: names, NextToken: token})
		if err != nil {
			return nil, nil, goneWithGroup(o, group, err)
		}
		return out.ScalingPolicies, out.NextToken, nil
	})
	return res.Index(found, func(p types.ScalingPolicy) *string { return p.PolicyName }), err
}}

const simple, step, tracking, predictive = "SimpleScaling", "StepScaling", "TargetTrackingScaling", "PredictiveScaling"

func policy() *res.Type {
	return part[types.ScalingPolicy]{
		nameField: "name", batch: &policies, put: putPolicy, take: takePolicy,
		remove: func(o *res.Object) error {
			return res.Err(conn.AutoScaling(o.Region).DeletePolicy(o.Ctx, &autoscaling.DeletePolicyInput{AutoScalingGroupName: o.Ptr(groupField), PolicyName: new(o.ID())}))
		},
	}.declare(res.Type{
		Name: "aws_autoscaling_policy", Summary: "A scaling policy of an Auto Scaling group.", ImportID: "web/cpu",
		Fields: res.Fields{
			"arn": res.String().Output().As("PolicyARN"), "name": res.String().Required().Length(1, 255).As("PolicyName"),
			"policy_type": res.String().Default(simple).OneOf(simple, step, tracking, predictive), "enabled": res.Bool().Default(true),
			"adjustment_type": res.String(), "cooldown": number(), "estimated_instance_warmup": number(),
			"metric_aggregation_type": res.String().OrComputed(), "min_adjustment_magnitude": res.Int().Between(1, 1<<31-1),
			"scaling_adjustment": res.Int().Conflicts("step_adjustment"),
			"step_adjustment": res.BlockSet(res.Fields{
				"metric_interval_lower_bound": bound(), "metric_interval_upper_bound": bound(), "scaling_adjustment": res.Int().Required(),
			}),
			"target_tracking_configuration": trackingConfiguration(), "predictive_scaling_configuration": predictiveConfiguration(),
		},
		Plan: func(p *res.Planning) error {
			if p.Changed("policy_type") && !p.Config.Written("metric_aggregation_type") {
				p.Unknown("metric_aggregation_type")
			}
			return nil
		},
		Permissions: actions("PutScalingPolicy DescribePolicies DeletePolicy"),
		Unsent: map[string]string{
			"PutScalingPolicy.MinAdjustmentStep": "An older name of MinAdjustmentMagnitude.",
			"PutScalingPolicy.TargetTrackingConfiguration.CustomizedMetricSpecification.Metrics.Period": res.NoArgument,
		},
	})
}

// putPolicy leaves out what the policy's type has no use for, which configurations for hashicorp/aws often have.
func putPolicy(ctx context.Context, o *res.Object) error {
	var in autoscaling.PutScalingPolicyInput
	o.Fill(&in)
	kind := o.Str("policy_type")
	if kind == simple {
		in.ScalingAdjustment = cmp.Or(in.ScalingAdjustment, new(int32(0)))
	} else if !o.Has("cooldown") {
		in.Cooldown = nil
	}
	if kind != step {
		in.MetricAggregationType = nil
	}
	if kind != step && kind != tracking && !o.Has("estimated_instance_warmup") {
		in.EstimatedInstanceWarmup = nil
	}
	if kind == predictive {
		in.AdjustmentType = nil
	}
	return res.Err(conn.AutoScaling(o.Region).PutScalingPolicy(ctx, &in))
}

// takePolicy keeps what putPolicy left out.
func takePolicy(o *res.Object, p types.ScalingPolicy) {
	if kind := o.Str("policy_type"); p.PolicyType != nil && *p.PolicyType == kind && kind != step {
		p.MetricAggregationType = o.Ptr("metric_aggregation_type")
		if kind == predictive {
			p.AdjustmentType = o.Ptr("adjustment_type")
		}
	}
	o.Take(p)
}

// bound is a number in a string, where 0 differs from no bound.
func bound() *res.Field {
	return res.String().Means(func(s string) string {
		if n, err := strconv.ParseFloat(s, 64); err == nil {
			return strconv.FormatFloat(n, 'f', -1, 64)
		}
		return s
	}).Check(func(s string) error {
		if _, err := cty.ParseNumberVal(s); err != nil {
			return errors.New("must be a number")
		}
		return nil
	})
}

func dimension() res.Fields {
	return res.Fields{"name": res.String().Required(), "value": res.String().Required()}
}

// query is a metric or an expression. more adds to its metric_stat.
func query(more res.Fields) res.Fields {
	return res.Fields{
		"id": res.String().Required().Length(1, 255), "expression": res.String(), "label": res.String(), "return_data": res.Bool().Default(true),
		"metric_stat": res.Block(res.Fields{
			"stat": res.String().Required(), "unit": res.String(),
			"metric": res.Block(res.Fields{
				"metric_name": res.String().Required(), "namespace": res.String().Required(), "dimensions": res.BlockSet(dimension()),
			}).Required(),
		}.With(more)),
	}
}

func predefined(choices []string) *res.Field {
	return res.Block(res.Fields{"predefined_metric_type": res.String().Required().OneOf(choices...), "resource_label": res.String()})
}

func trackingConfiguration() *res.Field {
	period := func() *res.Field { return res.Int().Among(10, 30, 60) }
	return res.Block(res.Fields{
		"target_value": res.Float().Required(), "disable_scale_in": res.Bool().Default(false),
		"predefined_metric_specification": predefined(res.Enum[types.MetricType]()).Conflicts("customized_metric_specification"),
		"customized_metric_specification": res.Block(res.Fields{
			"metric_name": res.String(), "namespace": res.String(), "period": period(), "statistic": res.String(), "unit": res.String(),
			"metric_dimension": res.BlockList(dimension()).As("Dimensions"),
			"metrics":          res.BlockSet(query(res.Fields{"period": period()})).Conflicts("metric_dimension", "metric_name", "namespace", "statistic", "unit"),
		}),
	})
}

func predictiveConfiguration() *res.Field {
	customized := func() *res.Field {
		return res.Block(res.Fields{"metric_data_queries": res.BlockList(query(nil)).Required().AtMost(10)})
	}
	return res.Block(res.Fields{
		"mode":                         res.Choice[types.PredictiveScalingMode]().Default("ForecastOnly"),
		"max_capacity_breach_behavior": res.Choice[types.PredictiveScalingMaxCapacityBreachBehavior]().Default("HonorMaxCapacity"),
		"max_capacity_buffer":          res.String().Between(0, 100), "scheduling_buffer_time": res.String().Between(0, 3600),
		"metric_specification": res.Block(res.Fields{
			"target_value": res.Float().Required(),
			"customized_capacity_metric_specification": customized(),
			"customized_load_metric_specification":     customized().Conflicts("predefined_load_metric_specification"),
			"customized_scaling_metric_specification":  customized().Conflicts("predefined_scaling_metric_specification"),
			"predefined_load_metric_specification":     predefined(res.Enum[types.PredefinedLoadMetricType]()),
			"predefined_metric_pair_specification":     predefined(res.Enum[types.PredefinedMetricPairType]()),
			"predefined_scaling_metric_specification":  predefined(res.Enum[types.PredefinedScalingMetricType]()),
		}).Required(),
	})
}
