package appscaling

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"plumb/internal/sandbox/api"
)

type action struct{ Shown types.ScheduledAction }

// actions are by their target's key and their name.
var actions = api.Table[action]{Name: "application-autoscaling/action"}

var schedule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(at\(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\)|rate\([1-9]\d* (minute|hour|day)s?\)|cron\(\S+( \S+){5,6}\))$`)
})

func putScheduledAction(c *api.Call, in *scaling.PutScheduledActionInput) (*scaling.PutScheduledActionOutput, error) {
	at, name := key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension), in.ScheduledActionName
	if err := cmp.Or(c.Text("ScheduledActionName", name, 1, 256, "*"), needTarget(c, at)); err != nil {
		return nil, err
	}
	if strings.ContainsAny(*name, ":/|") || strings.ContainsFunc(*name, unicode.IsControl) || strings.Trim(*name, " ") != *name {
		return nil, c.Invalid("ScheduledActionName cannot hold :, /, | or control characters, or have a space at either end.")
	}
	a := cmp.Or(actions.Get(c, at+*name), &action{types.ScheduledAction{
		ScheduledActionName: name, ServiceNamespace: in.ServiceNamespace, ResourceId: in.ResourceId, ScalableDimension: in.ScalableDimension,
		CreationTime: &c.Now, ScheduledActionARN: childARN(c, "scheduledAction", in.ServiceNamespace, *in.ResourceId, "scheduledActionName/"+*name),
	}})
	v := &a.Shown
	v.Schedule, v.Timezone, v.StartTime, v.EndTime = cmp.Or(in.Schedule, v.Schedule), cmp.Or(in.Timezone, v.Timezone), in.StartTime, in.EndTime
	v.ScalableTargetAction = cmp.Or(in.ScalableTargetAction, v.ScalableTargetAction, &types.ScalableTargetAction{})
	switch to := v.ScalableTargetAction; {
	case v.Schedule == nil || !schedule().MatchString(*v.Schedule):
		return nil, c.Invalid("Schedule must be at(yyyy-mm-ddThh:mm:ss), rate(value unit) or cron(fields).")
	case to.MinCapacity == nil && to.MaxCapacity == nil:
		return nil, c.Invalid("A scheduled action needs a minimum or a maximum capacity.")
	case v.StartTime != nil && v.EndTime != nil && !v.StartTime.Before(*v.EndTime):
		return nil, c.Invalid("StartTime must be before EndTime.")
	}
	actions.Put(c, at+*name, a)
	return nil, checkRange(c, v.ScalableTargetAction.MinCapacity, v.ScalableTargetAction.MaxCapacity)
}

func describeScheduledActions(c *api.Call, in *scaling.DescribeScheduledActionsInput) (*scaling.DescribeScheduledActionsOutput, error) {
	names := in.ScheduledActionNames
	if err := checkFilter(c, api.Count(in.ResourceId != nil), in.ScalableDimension, names); err != nil {
		return nil, err
	}
	page, next, err := actions.Page(c, key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension),
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 50, Max: 50},
		func(a *action) bool { return len(names) == 0 || slices.Contains(names, *a.Shown.ScheduledActionName) })
	return &scaling.DescribeScheduledActionsOutput{NextToken: next, ScheduledActions: api.Map(page, func(a *action) types.ScheduledAction { return a.Shown })}, err
}

func deleteScheduledAction(c *api.Call, in *scaling.DeleteScheduledActionInput) (*scaling.DeleteScheduledActionOutput, error) {
	return nil, remove(c, actions, key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension), *in.ScheduledActionName)
}
