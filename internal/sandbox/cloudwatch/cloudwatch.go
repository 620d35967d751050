// Package cloudwatch is the sandbox's CloudWatch: metric alarms, which have no data to evaluate.
package cloudwatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/schemas"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"plumb/internal/sandbox/api"
)

// Service returns CloudWatch.
func Service() api.Service {
	return api.Service{
		Name: "cloudwatch", Signing: "monitoring", Schema: schemas.GraniteServiceVersion20100801, Protocol: api.JSON, Invalid: "ValidationError",
		BadToken: "InvalidNextToken",
		Ops: []api.Operation{
			api.Like[types.MetricAlarm](api.Op(putMetricAlarm, "AlarmName! *")),
			api.Op(describeAlarms, "AlarmNames AlarmNamePrefix AlarmTypes StateValue MaxRecords NextToken"),
			api.Op(deleteAlarms, "AlarmNames!"),
			api.Op(tagResource, "ResourceARN! Tags!"),
			api.Op(untagResource, "ResourceARN! TagKeys!"),
			api.Op(listTagsForResource, "ResourceARN!"),
		},
	}
}

type alarm struct {
	Shown types.MetricAlarm
	Tags  api.Tags
}

var alarms = api.Table[alarm]{Name: "cloudwatch/alarm"}

func putMetricAlarm(c *api.Call, in *cloudwatch.PutMetricAlarmInput) (*cloudwatch.PutMetricAlarmOutput, error) {
	if err := check(c, in); err != nil {
		return nil, err
	}
	a := alarms.Get(c, *in.AlarmName)
	if a == nil { // an update ignores tags, and keeps the state
		a = &alarm{Shown: types.MetricAlarm{StateValue: types.StateValueInsufficientData, StateUpdatedTimestamp: &c.Now}}
		if in.EvaluationCriteria != nil {
			a.Shown.StateValue = types.StateValueOk
		}
		if err := api.AddTags(c, &a.Tags, in.Tags, "InvalidParameterValue"); err != nil {
			return nil, err
		}
	}
	a.Shown = types.MetricAlarm{
		AlarmName: in.AlarmName, AlarmArn: new(c.ARN("cloudwatch", "alarm:"+*in.AlarmName)), AlarmDescription: in.AlarmDescription,
		StateValue: a.Shown.StateValue, StateUpdatedTimestamp: a.Shown.StateUpdatedTimestamp, AlarmConfigurationUpdatedTimestamp: &c.Now,
		ActionsEnabled: cmp.Or(in.ActionsEnabled, new(true)), ActionConfiguration: in.ActionConfiguration,
		AlarmActions: in.AlarmActions, OKActions: in.OKActions, InsufficientDataActions: in.InsufficientDataActions,
		Namespace: in.Namespace, MetricName: in.MetricName, Dimensions: in.Dimensions, Period: in.Period, Unit: in.Unit,
		Statistic: in.Statistic, ExtendedStatistic: in.ExtendedStatistic, Metrics: in.Metrics,
		ComparisonOperator: in.ComparisonOperator, Threshold: in.Threshold, ThresholdMetricId: in.ThresholdMetricId,
		EvaluationPeriods: in.EvaluationPeriods, DatapointsToAlarm: in.DatapointsToAlarm, TreatMissingData: in.TreatMissingData,
		EvaluateLowSampleCountPercentile: in.EvaluateLowSampleCountPercentile, WarmUpConfiguration: in.WarmUpConfiguration,
		EvaluationCriteria: in.EvaluationCriteria, EvaluationInterval: in.EvaluationInterval, EvaluationWindow: in.EvaluationWindow,
	}
	for i, q := range a.Shown.Metrics {
		a.Shown.Metrics[i].ReturnData = cmp.Or(q.ReturnData, new(true))
	}
	alarms.Put(c, *in.AlarmName, a)
	return nil, nil
}

func describeAlarms(c *api.Call, in *cloudwatch.DescribeAlarmsInput) (*cloudwatch.DescribeAlarmsOutput, error) {
	if len(in.AlarmNames) > 100 || len(in.AlarmNames) > 0 && in.AlarmNamePrefix != nil {
		return nil, c.Invalid("AlarmNames can have at most 100 items, and cannot go with AlarmNamePrefix.")
	}
	names := api.Unique(in.AlarmNames)
	if len(names) == 0 {
		names = alarms.Keys(c, aws.ToString(in.AlarmNamePrefix))
	}
	var found []types.MetricAlarm
	for _, name := range names {
		a := alarms.Get(c, name)
		if a != nil && (in.StateValue == "" || in.StateValue == a.Shown.StateValue) && (len(in.AlarmTypes) == 0 || slices.Contains(in.AlarmTypes, types.AlarmTypeMetricAlarm)) {
			found = append(found, a.Shown)
		}
	}
	page, next, err := api.Page(c, found, func(a types.MetricAlarm) string { return *a.AlarmName }, api.Paging{Token: in.NextToken, Size: in.MaxRecords, Default: 50, Max: 100})
	return &cloudwatch.DescribeAlarmsOutput{MetricAlarms: page, CompositeAlarms: []types.CompositeAlarm{}, NextToken: next}, err
}

func deleteAlarms(c *api.Call, in *cloudwatch.DeleteAlarmsInput) (*cloudwatch.DeleteAlarmsOutput, error) {
	if len(in.AlarmNames) > 100 {
		return nil, c.Invalid("AlarmNames can have at most 100 items.")
	}
	for _, name := range in.AlarmNames {
		alarms.Delete(c, name)
	}
	return nil, nil
}

func tagged(c *api.Call, arn *string) (*alarm, error) {
	if name, ok := strings.CutPrefix(*arn, c.ARN("cloudwatch", "alarm:")); ok {
		if a := alarms.Get(c, name); a != nil {
			return a, nil
		}
	}
	return nil, api.Fail[types.ResourceNotFoundException]("No alarm has the ARN %s.", *arn)
}

func tagResource(c *api.Call, in *cloudwatch.TagResourceInput) (*cloudwatch.TagResourceOutput, error) {
	a, err := tagged(c, in.ResourceARN)
	if err == nil {
		err = api.AddTags(c, &a.Tags, in.Tags, "InvalidParameterValue")
		alarms.Put(c, *a.Shown.AlarmName, a)
	}
	return nil, err
}

func untagResource(c *api.Call, in *cloudwatch.UntagResourceInput) (*cloudwatch.UntagResourceOutput, error) {
	a, err := tagged(c, in.ResourceARN)
	if err == nil {
		a.Tags.Remove(in.TagKeys)
		alarms.Put(c, *a.Shown.AlarmName, a)
	}
	return nil, err
}

func listTagsForResource(c *api.Call, in *cloudwatch.ListTagsForResourceInput) (*cloudwatch.ListTagsForResourceOutput, error) {
	a, err := tagged(c, in.ResourceARN)
	if err != nil {
		return nil, err
	}
	return &cloudwatch.ListTagsForResourceOutput{Tags: api.TagList[types.Tag](a.Tags)}, nil
}
