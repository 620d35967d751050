package autoscaling

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/sandbox/api"
)

const (
	processes = "Launch Terminate AddToLoadBalancer AlarmNotification AZRebalance HealthCheck InstanceRefresh ReplaceUnhealthy ScheduledActions"
	metrics   = `GroupMinSize GroupMaxSize GroupDesiredCapacity GroupInServiceInstances GroupPendingInstances GroupStandbyInstances
		GroupTerminatingInstances GroupTotalInstances GroupInServiceCapacity GroupPendingCapacity GroupStandbyCapacity
		GroupTerminatingCapacity GroupTotalCapacity WarmPoolDesiredCapacity WarmPoolWarmedCapacity WarmPoolPendingCapacity
		WarmPoolTerminatingCapacity WarmPoolTotalCapacity GroupAndWarmPoolDesiredCapacity GroupAndWarmPoolTotalCapacity`
)

// toggle switches the named entries of a list on or off; with no names, all that there are.
func toggle[T any](list *[]T, names []string, all string, on bool, nameOf func(T) *string, entry func(name *string) T) error {
	if len(names) == 0 {
		names = strings.Fields(all)
	}
	for _, name := range names {
		if err := oneOf(name, &name, all); err != nil {
			return err
		}
		if *list = slices.DeleteFunc(*list, func(has T) bool { return *nameOf(has) == name }); on {
			*list = append(*list, entry(&name))
		}
	}
	return nil
}

func (g *group) suspended(process string) bool {
	return slices.ContainsFunc(g.Shown.SuspendedProcesses, func(p types.SuspendedProcess) bool { return *p.ProcessName == process })
}

func suspend(c *api.Call, name *string, names []string, on bool) error {
	return change(c, name, func(g *group) error {
		return toggle(&g.Shown.SuspendedProcesses, names, processes, on, func(p types.SuspendedProcess) *string { return p.ProcessName },
			func(name *string) types.SuspendedProcess {
				return types.SuspendedProcess{ProcessName: name, SuspensionReason: new("User suspended")}
			})
	})
}

func suspendProcesses(c *api.Call, in *autoscaling.SuspendProcessesInput) (*autoscaling.SuspendProcessesOutput, error) {
	return nil, suspend(c, in.AutoScalingGroupName, in.ScalingProcesses, true)
}

func resumeProcesses(c *api.Call, in *autoscaling.ResumeProcessesInput) (*autoscaling.ResumeProcessesOutput, error) {
	return nil, suspend(c, in.AutoScalingGroupName, in.ScalingProcesses, false)
}

func collect(c *api.Call, name *string, names []string, on bool) error {
	return change(c, name, func(g *group) error {
		return toggle(&g.Shown.EnabledMetrics, names, metrics, on, func(m types.EnabledMetric) *string { return m.Metric },
			func(name *string) types.EnabledMetric {
				return types.EnabledMetric{Metric: name, Granularity: new("1Minute")}
			})
	})
}

func enableMetrics(c *api.Call, in *autoscaling.EnableMetricsCollectionInput) (*autoscaling.EnableMetricsCollectionOutput, error) {
	return nil, cmp.Or(oneOf("Granularity", in.Granularity, "1Minute"), collect(c, in.AutoScalingGroupName, in.Metrics, true))
}

func disableMetrics(c *api.Call, in *autoscaling.DisableMetricsCollectionInput) (*autoscaling.DisableMetricsCollectionOutput, error) {
	return nil, collect(c, in.AutoScalingGroupName, in.Metrics, false)
}

const taggedType = "auto-scaling-group"

func (g *group) untag(key *string) {
	g.Shown.Tags = slices.DeleteFunc(g.Shown.Tags, func(t types.TagDescription) bool { return *t.Key == aws.ToString(key) })
}

func (g *group) tag(c *api.Call, tags ...types.Tag) error {
	for _, t := range tags {
		key := aws.ToString(t.Key)
		err := cmp.Or(c.Text("A tag's key", &key, 1, 128, "*"), c.Text("A tag's value", t.Value, 0, 256, "*"), oneOf("ResourceType", t.ResourceType, taggedType))
		if err != nil {
			return err
		}
		if strings.HasPrefix(key, "aws:") {
			return invalid("Tag keys starting with 'aws:' are reserved for internal use.")
		}
		g.untag(&key)
		g.Shown.Tags = append(g.Shown.Tags, types.TagDescription{
			Key: &key, Value: cmp.Or(t.Value, new("")), PropagateAtLaunch: cmp.Or(t.PropagateAtLaunch, new(true)),
			ResourceId: g.Shown.AutoScalingGroupName, ResourceType: new(taggedType),
		})
	}
	if len(g.Shown.Tags) > 50 {
		return api.Fail[types.LimitExceededFault]("A group can have at most 50 tags.")
	}
	return nil
}

// Mark gives a group another service's tag, with no value, unless it has that key.
func Mark(c *api.Call, name, key string) error {
	return change(c, &name, func(g *group) error {
		if slices.ContainsFunc(g.Shown.Tags, func(t types.TagDescription) bool { return *t.Key == key }) {
			return nil
		}
		return g.tag(c, types.Tag{Key: &key})
	})
}

func eachTag(c *api.Call, tags []types.Tag, edit func(*group, types.Tag) error) error {
	for _, t := range tags {
		if t.ResourceId == nil || t.ResourceType == nil {
			return invalid("Incomplete tags information for these tags.")
		}
		if err := change(c, t.ResourceId, func(g *group) error { return edit(g, t) }); err != nil {
			return err
		}
	}
	return nil
}

func createOrUpdateTags(c *api.Call, in *autoscaling.CreateOrUpdateTagsInput) (*autoscaling.CreateOrUpdateTagsOutput, error) {
	return nil, eachTag(c, in.Tags, func(g *group, t types.Tag) error { return g.tag(c, t) })
}

func deleteTags(c *api.Call, in *autoscaling.DeleteTagsInput) (*autoscaling.DeleteTagsOutput, error) {
	return nil, eachTag(c, in.Tags, func(g *group, t types.Tag) error {
		g.untag(t.Key)
		return nil
	})
}

func describeTags(c *api.Call, in *autoscaling.DescribeTagsInput) (*autoscaling.DescribeTagsOutput, error) {
	var names []string
	for _, f := range in.Filters {
		if err := oneOf("A filter's name", new(aws.ToString(f.Name)), taggedType+" key value propagate-at-launch"); err != nil {
			return nil, err
		}
		if *f.Name == taggedType {
			names = api.Unique(f.Values)
		}
	}
	if names == nil {
		names = groups.Keys(c, "")
	}
	var found []types.TagDescription
	for _, name := range names {
		for _, t := range cmp.Or(groups.Get(c, name), &group{}).Shown.Tags {
			has := map[string]string{taggedType: name, "key": *t.Key, "value": *t.Value, "propagate-at-launch": strconv.FormatBool(*t.PropagateAtLaunch)}
			if !slices.ContainsFunc(in.Filters, func(f types.Filter) bool { return !slices.Contains(f.Values, has[*f.Name]) }) {
				found = append(found, t)
			}
		}
	}
	page, next, err := api.Page(c, found, func(t types.TagDescription) string { return *t.ResourceId + ":" + *t.Key }, paging(in.NextToken, in.MaxRecords))
	return &autoscaling.DescribeTagsOutput{Tags: page, NextToken: next}, err
}
