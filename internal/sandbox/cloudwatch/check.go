package cloudwatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"plumb/internal/sandbox/api"
)

func check(c *api.Call, in *cloudwatch.PutMetricAlarmInput) error {
	for _, actions := range [][]string{in.AlarmActions, in.OKActions, in.InsufficientDataActions} {
		if len(actions) > 5 || slices.ContainsFunc(actions, func(a string) bool { return !arn.IsARN(a) }) {
			return c.Invalid("A state can have at most 5 actions, each an ARN.")
		}
		if in.ThresholdMetricId != nil && slices.ContainsFunc(actions, func(a string) bool { return strings.Split(a, ":")[2] == "autoscaling" }) {
			return c.Invalid("An alarm on anomaly detection cannot have Auto Scaling actions.")
		}
	}
	return cmp.Or(
		c.Text("AlarmName", in.AlarmName, 1, 255, "*"), c.Text("AlarmDescription", in.AlarmDescription, 0, 1024, "*"),
		oneOf(c, "TreatMissingData", in.TreatMissingData, "breaching notBreaching ignore missing"),
		oneOf(c, "EvaluateLowSampleCountPercentile", in.EvaluateLowSampleCountPercentile, "evaluate ignore"),
		checkKind(c, in), checkSpan(c, in), api.Within(c, "EvaluationInterval", in.EvaluationInterval, 10, 3600),
	)
}

func oneOf(c *api.Call, member string, given *string, choices string) error {
	if given != nil && !slices.Contains(strings.Fields(choices), *given) {
		return c.Invalid("%s must be one of: %s", member, choices)
	}
	return nil
}

// checkKind wants the members of exactly one kind of alarm: on a PromQL query, on metric math, or on one metric.
func checkKind(c *api.Call, in *cloudwatch.PutMetricAlarmInput) error {
	const ofOneMetric = "MetricName Namespace Period Unit Statistic ExtendedStatistic"
	plain := slices.ContainsFunc(strings.Fields(ofOneMetric), c.Given) || len(in.Dimensions) > 0
	switch {
	case in.EvaluationCriteria != nil:
		const ofThresholds = "Threshold ComparisonOperator ThresholdMetricId EvaluationPeriods DatapointsToAlarm"
		if plain || len(in.Metrics) > 0 || slices.ContainsFunc(strings.Fields(ofThresholds), c.Given) {
			return c.Invalid("EvaluationCriteria cannot go with any of: Dimensions Metrics %s %s", ofOneMetric, ofThresholds)
		}
		return checkPeriod(c, "EvaluationInterval", in.EvaluationInterval)
	case in.EvaluationInterval != nil:
		return c.Invalid("EvaluationInterval is only for an alarm with EvaluationCriteria.")
	case len(in.Metrics) > 0 && plain:
		return c.Invalid("Metrics cannot go with any of: Dimensions %s", ofOneMetric)
	case len(in.Metrics) > 0:
		return cmp.Or(checkQueries(c, in.Metrics, in.ThresholdMetricId), checkThreshold(c, in))
	case in.MetricName == nil || in.Namespace == nil || in.ThresholdMetricId != nil:
		return c.Invalid("An alarm needs MetricName and Namespace, or Metrics, or EvaluationCriteria. ThresholdMetricId needs Metrics.")
	case (in.Statistic == "") == (in.ExtendedStatistic == nil):
		return c.Invalid("An alarm on one metric needs either Statistic or ExtendedStatistic.")
	case len(in.Dimensions) > 30:
		return c.Invalid("A metric can have at most 30 dimensions.")
	}
	return cmp.Or(checkPeriod(c, "Period", in.Period), checkThreshold(c, in))
}

func checkPeriod(c *api.Call, member string, seconds *int32) error {
	if n := aws.ToInt32(seconds); n <= 0 || n%60 != 0 && n != 10 && n != 20 && n != 30 {
		return c.Invalid("%s must be 10, 20, 30 or a multiple of 60.", member)
	}
	return nil
}

// checkSpan limits the time that an alarm on one metric looks back.
func checkSpan(c *api.Call, in *cloudwatch.PutMetricAlarmInput) error {
	const hour, day = 3600, 86400
	period := int64(aws.ToInt32(in.Period))
	if span := period * int64(aws.ToInt32(in.EvaluationPeriods)); span > 7*day || period < hour && span > day {
		return c.Invalid("Period times EvaluationPeriods can be at most seven days, or one day if Period is less than an hour.")
	}
	return nil
}

func checkThreshold(c *api.Call, in *cloudwatch.PutMetricAlarmInput) error {
	band := strings.Contains(string(in.ComparisonOperator), "Lower") || strings.Contains(string(in.ComparisonOperator), "Upper")
	switch {
	case in.ComparisonOperator == "" || aws.ToInt32(in.EvaluationPeriods) < 1:
		return c.Invalid("The alarm needs ComparisonOperator, and EvaluationPeriods of at least 1.")
	case band != (in.ThresholdMetricId != nil) || band == (in.Threshold != nil):
		return c.Invalid("An operator of anomaly detection needs ThresholdMetricId, and any other Threshold. They cannot go together.")
	}
	return api.Within(c, "DatapointsToAlarm", in.DatapointsToAlarm, 1, *in.EvaluationPeriods)
}

func checkQueries(c *api.Call, queries []types.MetricDataQuery, band *string) error {
	ids, watched, expressions := map[string]bool{}, 0, 0
	for _, q := range queries {
		id := aws.ToString(q.Id)
		if id == "" || id[0] < 'a' || id[0] > 'z' || c.Text("Id", q.Id, 1, 255, "_") != nil || ids[id] {
			return c.Invalid("Each query needs an id of its own, of letters, digits and underscores, that starts with a lowercase letter.")
		}
		if (q.Expression == nil) == (q.MetricStat == nil) {
			return c.Invalid("The query %s needs either Expression or MetricStat.", id)
		}
		if q.Expression != nil {
			expressions++
		}
		if ids[id] = true; id != aws.ToString(band) && *cmp.Or(q.ReturnData, new(true)) {
			watched++
		}
	}
	if expressions > 10 || len(queries)-expressions > 10 {
		return c.Invalid("An alarm can have at most 10 metrics and 10 expressions.")
	}
	if watched != 1 || band != nil && !ids[*band] {
		return c.Invalid("Exactly one query must return data, apart from the one that ThresholdMetricId names.")
	}
	return nil
}
