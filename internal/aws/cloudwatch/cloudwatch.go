// Package cloudwatch declares CloudWatch's alarms.
package cloudwatch

import (
	"context"
	"errors"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types.
func Types() []*res.Type { return []*res.Type{metricAlarm()} }

const criteria = "evaluation_criteria"

func metricAlarm() *res.Type {
	const lacking = "hashicorp/aws has no argument for it. An update removes one that was set elsewhere."
	return &res.Type{
		Name: "aws_cloudwatch_metric_alarm", Version: 1, Summary: "An alarm on a metric, on metric math or on a PromQL query.",
		ImportID: "my-alarm", Identity: res.IdentifiedBy("alarm_name"), Fields: alarmFields(),
		Tags: &res.Tagging{
			Add: func(o *res.Object, tags map[string]string) error {
				return res.Err(conn.CloudWatch(o.Region).TagResource(o.Ctx, &cloudwatch.TagResourceInput{ResourceARN: o.Ptr("arn"), Tags: res.Pairs[types.Tag](tags)}))
			},
			Remove: func(o *res.Object, keys []string) error {
				return res.Err(conn.CloudWatch(o.Region).UntagResource(o.Ctx, &cloudwatch.UntagResourceInput{ResourceARN: o.Ptr("arn"), TagKeys: keys}))
			},
		},
		Validate: validateAlarm,
		Create: func(o *res.Object) error {
			return o.CreateOnce(func() (string, error) { return findAlarm(o) }, func(ctx context.Context) (string, error) {
				return o.Str("alarm_name"), putAlarm(ctx, o)
			})
		},
		Read:   readAlarm,
		Update: func(o *res.Object) error { return putAlarm(o.Ctx, o) },
		Delete: func(o *res.Object) error {
			return res.GoneIf(res.Err(conn.CloudWatch(o.Region).DeleteAlarms(o.Ctx, &cloudwatch.DeleteAlarmsInput{AlarmNames: []string{o.ID()}})), "ResourceNotFound")
		},
		Unique: res.UniqueBy("alarm_name", findAlarm),
		Permissions: []string{
			"cloudwatch:PutMetricAlarm", "cloudwatch:DescribeAlarms", "cloudwatch:DeleteAlarms",
			"cloudwatch:ListTagsForResource", "cloudwatch:TagResource", "cloudwatch:UntagResource",
		},
		Unsent: map[string]string{
			"PutMetricAlarm.ActionConfiguration": lacking, "PutMetricAlarm.EvaluationWindow": lacking, "PutMetricAlarm.WarmUpConfiguration": lacking,
		},
	}
}

func unit() *res.Field { return res.Choice[types.StandardUnit]() }

func alarmFields() res.Fields {
	actions := func() *res.Field { return res.StringSet().Check(res.ARN) }
	ofOneMetric := func(f *res.Field, others ...string) *res.Field {
		return f.Conflicts(append(others, "metric_query", criteria)...)
	}
	return res.Fields{
		"alarm_name":                res.String().Required().Replaces().Length(1, 255),
		"alarm_description":         res.String().Length(0, 1024),
		"arn":                       res.String().Output().As("AlarmArn"),
		"actions_enabled":           res.Bool().Default(true),
		"alarm_actions":             actions(),
		"insufficient_data_actions": actions(),
		"ok_actions":                actions(),

		"comparison_operator": res.Choice[types.ComparisonOperator](),
		"datapoints_to_alarm": res.Int().Between(1, math.MaxInt32),
		"evaluation_periods":  res.Int().Between(1, math.MaxInt32),
		"threshold":           res.Float().Conflicts("threshold_metric_id"),
		"threshold_metric_id": res.String().Length(1, 255),
		"treat_missing_data":  res.String().Default("missing").Implies("missing").OneOf("breaching", "notBreaching", "ignore", "missing"),

		"evaluate_low_sample_count_percentiles": res.String().OrComputed().OneOf("evaluate", "ignore").As("EvaluateLowSampleCountPercentile"),

		"dimensions":         ofOneMetric(res.StringMap()),
		"extended_statistic": ofOneMetric(res.String()),
		"metric_name":        ofOneMetric(res.String().Length(1, 255)),
		"namespace":          ofOneMetric(res.String().Length(1, 255)),
		"period":             ofOneMetric(res.Int()),
		"statistic":          ofOneMetric(res.Choice[types.Statistic](), "extended_statistic"),
		"unit":               unit(),

		"metric_query": res.BlockSet(res.Fields{
			"account_id":  res.String(),
			"expression":  res.String().Conflicts("metric"),
			"id":          res.String().Required().Length(1, 255),
			"label":       res.String(),
			"period":      res.Int(),
			"return_data": res.Bool().Default(false),
			"metric": res.Block(res.Fields{
				"dimensions":  res.StringMap().As("Metric.Dimensions"),
				"metric_name": res.String().Required().As("Metric.MetricName"),
				"namespace":   res.String().As("Metric.Namespace"),
				"period":      res.Int().Required(),
				"stat":        res.String().Required(),
				"unit":        unit(),
			}).As("MetricStat"),
		}).As("Metrics"),

		"evaluation_interval": res.Int(),
		criteria: res.Block(res.Fields{"promql_criteria": res.Block(res.Fields{
			"pending_period":  res.Int().Between(0, 86400),
			"query":           res.String().Required(),
			"recovery_period": res.Int().Between(0, 86400),
		}).Required()}).Manual(),
	}
}

func validateAlarm(config res.Values) error {
	errs := []error{config.ExactlyOne("metric_name", "metric_query", criteria)}
	if config.Has("metric_name") {
		errs = append(errs, config.ExactlyOne("statistic", "extended_statistic"))
	}
	return errors.Join(errs...)
}

// putAlarm sends everything, since the call replaces all that the alarm had.
func putAlarm(ctx context.Context, o *res.Object) error {
	var in cloudwatch.PutMetricAlarmInput
	if o.Fill(&in); !o.New() {
		in.Tags = nil
	}
	if o.Has(criteria) {
		var promQL types.EvaluationCriteriaMemberPromQLCriteria
		o.Block(criteria).Block("promql_criteria").Fill(&promQL.Value)
		in.EvaluationCriteria = &promQL
	} else if in.Threshold == nil && in.ThresholdMetricId == nil {
		in.Threshold = new(0.0)
	}
	return res.Err(conn.CloudWatch(o.Region).PutMetricAlarm(ctx, &in))
}

var alarms = res.Batch[types.MetricAlarm]{Size: 100, Fetch: func(o *res.Object, _ string, names []string) (map[string]types.MetricAlarm, error) {
	all, err := res.Pages(func(token *string) ([]types.MetricAlarm, *string, error) {
		out, err := conn.CloudWatch(o.Region).DescribeAlarms(o.Ctx, &cloudwatch.DescribeAlarmsInput{AlarmNames: names, MaxRecords: new(int32(100)), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.MetricAlarms, out.NextToken, nil
	})
	return res.Index(all, func(a types.MetricAlarm) *string { return a.AlarmName }), err
}}

func findAlarm(o *res.Object) (string, error) {
	return o.Str("alarm_name"), res.Err(alarms.Get(o, "", o.Str("alarm_name")))
}

func readAlarm(o *res.Object) error {
	a, err := alarms.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	o.Take(a)
	o.Set(criteria, nil)
	if promQL, ok := a.EvaluationCriteria.(*types.EvaluationCriteriaMemberPromQLCriteria); ok {
		o.Set(criteria, map[string]any{"promql_criteria": promQL.Value})
	}
	out, err := conn.CloudWatch(o.Region).ListTagsForResource(o.Ctx, &cloudwatch.ListTagsForResourceInput{ResourceARN: a.AlarmArn})
	if err == nil {
		o.Take(out)
	}
	return res.GoneIf(err, "ResourceNotFoundException")
}
