package appscaling

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"plumb/internal/sandbox/api"
)

type policy struct{ Shown types.ScalingPolicy }

// policies are by their target's key and their name.
var policies = api.Table[policy]{Name: "application-autoscaling/policy"}

func childARN(c *api.Call, kind string, namespace types.ServiceNamespace, resource, name string) *string {
	return new(c.ARN("autoscaling", kind+":"+c.UUID()+":resource/"+string(namespace)+"/"+resource+":"+name))
}

func putScalingPolicy(c *api.Call, in *scaling.PutScalingPolicyInput) (*scaling.PutScalingPolicyOutput, error) {
	at := key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension)
	if err := cmp.Or(c.Text("PolicyName", in.PolicyName, 1, 256, "*"), needTarget(c, at)); err != nil {
		return nil, err
	}
	p := cmp.Or(policies.Get(c, at+*in.PolicyName), &policy{types.ScalingPolicy{
		PolicyName: in.PolicyName, ServiceNamespace: in.ServiceNamespace, ResourceId: in.ResourceId, ScalableDimension: in.ScalableDimension,
		CreationTime: &c.Now, PolicyARN: childARN(c, "scalingPolicy", in.ServiceNamespace, *in.ResourceId, "policyName/"+*in.PolicyName),
	}})
	v := &p.Shown
	v.PolicyType, v.Alarms = cmp.Or(in.PolicyType, v.PolicyType), []types.Alarm{}
	step, tracking, predictive := in.StepScalingPolicyConfiguration, in.TargetTrackingScalingPolicyConfiguration, in.PredictiveScalingPolicyConfiguration
	var err error
	switch {
	case api.Count(step != nil, tracking != nil, predictive != nil) != 1:
		err = c.Invalid("A policy needs exactly one configuration.")
	case !supports(in.ServiceNamespace, v.PolicyType):
		err = c.Invalid("The namespace %s does not support the policy type %s.", in.ServiceNamespace, v.PolicyType)
	case v.PolicyType == types.PolicyTypeStepScaling && step != nil:
		err = checkSteps(c, step)
	case v.PolicyType == types.PolicyTypeTargetTrackingScaling && tracking != nil:
		err, v.Alarms = checkTracking(c, tracking), alarms(c, *in.ResourceId, aws.ToBool(tracking.DisableScaleIn))
	case v.PolicyType == types.PolicyTypePredictiveScaling && predictive != nil:
		err = completePredictive(c, predictive)
	default:
		err = c.Invalid("The configuration is not that of the policy type %q.", v.PolicyType)
	}
	v.StepScalingPolicyConfiguration, v.TargetTrackingScalingPolicyConfiguration, v.PredictiveScalingPolicyConfiguration = step, tracking, predictive
	policies.Put(c, at+*in.PolicyName, p)
	return &scaling.PutScalingPolicyOutput{PolicyARN: v.PolicyARN, Alarms: v.Alarms}, err
}

func supports(namespace types.ServiceNamespace, kind types.PolicyType) bool {
	switch kind {
	case types.PolicyTypePredictiveScaling:
		return namespace == types.ServiceNamespaceEcs
	case types.PolicyTypeStepScaling:
		return !slices.Contains(strings.Fields("dynamodb comprehend lambda cassandra kafka elasticache neptune"), string(namespace))
	default:
		return namespace != types.ServiceNamespaceEmr
	}
}

// alarms names the alarms of a target tracking policy, which are new at each change.
func alarms(c *api.Call, resource string, highOnly bool) []types.Alarm {
	return api.Map([]string{"High", "Low"}[:2-api.Count(highOnly)], func(side string) types.Alarm {
		name := "TargetTracking-" + resource + "-Alarm" + side + "-" + c.UUID()
		return types.Alarm{AlarmName: &name, AlarmARN: new(c.ARN("cloudwatch", "alarm:"+name))}
	})
}

func checkSteps(c *api.Call, config *types.StepScalingPolicyConfiguration) error {
	if config.AdjustmentType == "" || len(config.StepAdjustments) == 0 {
		return c.Invalid("A step scaling policy needs AdjustmentType and at least one step adjustment.")
	}
	if config.MinAdjustmentMagnitude != nil && config.AdjustmentType != types.AdjustmentTypePercentChangeInCapacity {
		return c.Invalid("MinAdjustmentMagnitude is only for PercentChangeInCapacity.")
	}
	lower := func(s types.StepAdjustment) float64 { return *cmp.Or(s.MetricIntervalLowerBound, new(math.Inf(-1))) }
	upper := func(s types.StepAdjustment) float64 { return *cmp.Or(s.MetricIntervalUpperBound, new(math.Inf(1))) }
	steps := slices.SortedFunc(slices.Values(config.StepAdjustments), func(a, b types.StepAdjustment) int { return cmp.Compare(lower(a), lower(b)) })
	for i, s := range steps {
		switch {
		case s.ScalingAdjustment == nil:
			return c.Missing("ScalingAdjustment")
		case *s.ScalingAdjustment < 0 && config.AdjustmentType == types.AdjustmentTypeExactCapacity:
			return c.Invalid("An exact capacity cannot be negative.")
		case s.MetricIntervalLowerBound == nil && s.MetricIntervalUpperBound == nil || lower(s) >= upper(s):
			return c.Invalid("A step adjustment needs a bound, and its lower bound must be less than its upper one.")
		case i > 0 && lower(s) != upper(steps[i-1]):
			return c.Invalid("The ranges of step adjustments cannot overlap or have a gap.")
		}
	}
	if first, last := steps[0], steps[len(steps)-1]; aws.ToFloat64(first.MetricIntervalLowerBound) < 0 || aws.ToFloat64(last.MetricIntervalUpperBound) > 0 {
		return c.Invalid("A negative lower bound needs a step with no lower bound, and a positive upper bound one with no upper bound.")
	}
	return nil
}

func checkTracking(c *api.Call, config *types.TargetTrackingScalingPolicyConfiguration) error {
	known, custom := config.PredefinedMetricSpecification, config.CustomizedMetricSpecification
	switch {
	case config.TargetValue == nil:
		return c.Missing("TargetValue")
	case (known == nil) == (custom == nil):
		return c.Invalid("A target tracking policy needs either a predefined or a customized metric.")
	case known != nil:
		if (known.PredefinedMetricType == types.MetricTypeALBRequestCountPerTarget) != (known.ResourceLabel != nil) {
			return c.Invalid("ALBRequestCountPerTarget needs a ResourceLabel, and no other metric takes one.")
		}
		return nil
	}
	if plain := api.Count(custom.MetricName != nil, custom.Namespace != nil, custom.Statistic != ""); plain != 3*api.Count(len(custom.Metrics) == 0) {
		return c.Invalid("A customized metric needs either Metrics, or MetricName, Namespace and Statistic.")
	}
	if slices.ContainsFunc(custom.Metrics, func(q types.TargetTrackingMetricDataQuery) bool {
		return (q.Expression == nil) == (q.MetricStat == nil)
	}) {
		return c.Invalid("A metric data query needs either Expression or MetricStat.")
	}
	return nil
}

func completePredictive(c *api.Call, config *types.PredictiveScalingPolicyConfiguration) error {
	if len(config.MetricSpecifications) != 1 {
		return c.Invalid("A predictive scaling policy needs exactly one metric specification.")
	}
	m := config.MetricSpecifications[0]
	pair := m.PredefinedMetricPairSpecification != nil
	if api.Count(pair, m.PredefinedLoadMetricSpecification != nil, m.CustomizedLoadMetricSpecification != nil) != 1 ||
		api.Count(pair, m.PredefinedScalingMetricSpecification != nil, m.CustomizedScalingMetricSpecification != nil) != 1 {
		return c.Invalid("A metric specification needs a metric pair, or one scaling metric and one load metric.")
	}
	if (config.MaxCapacityBreachBehavior == types.PredictiveScalingMaxCapacityBreachBehaviorIncreaseMaxCapacity) != (config.MaxCapacityBuffer != nil) {
		return c.Invalid("IncreaseMaxCapacity needs MaxCapacityBuffer, and no other behavior takes it.")
	}
	config.Mode = cmp.Or(config.Mode, types.PredictiveScalingModeForecastOnly)
	config.SchedulingBufferTime = cmp.Or(config.SchedulingBufferTime, new(int32(300)))
	return cmp.Or(api.Within(c, "MaxCapacityBuffer", config.MaxCapacityBuffer, 0, 100), api.Within(c, "SchedulingBufferTime", config.SchedulingBufferTime, 0, 3600))
}

func describeScalingPolicies(c *api.Call, in *scaling.DescribeScalingPoliciesInput) (*scaling.DescribeScalingPoliciesOutput, error) {
	if err := checkFilter(c, api.Count(in.ResourceId != nil), in.ScalableDimension, in.PolicyNames); err != nil {
		return nil, err
	}
	page, next, err := policies.Page(c, key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension),
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 10, Max: 10},
		func(p *policy) bool {
			return len(in.PolicyNames) == 0 || slices.Contains(in.PolicyNames, *p.Shown.PolicyName)
		})
	return &scaling.DescribeScalingPoliciesOutput{NextToken: next, ScalingPolicies: api.Map(page, func(p *policy) types.ScalingPolicy { return p.Shown })}, err
}

func remove[Row any](c *api.Call, table api.Table[Row], target, name string) error {
	if !table.Has(c, target+name) {
		return api.Fail[types.ObjectNotFoundException]("The scalable target has no %s named %s.", table.Name[strings.Index(table.Name, "/")+1:], name)
	}
	table.Delete(c, target+name)
	return nil
}

func deleteScalingPolicy(c *api.Call, in *scaling.DeleteScalingPolicyInput) (*scaling.DeleteScalingPolicyOutput, error) {
	return nil, remove(c, policies, key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension), *in.PolicyName)
}
