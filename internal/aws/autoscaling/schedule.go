package autoscaling

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

type action = types.ScheduledUpdateGroupAction

var schedules = res.Batch[action]{Size: 50, Fetch: func(o *res.Object, group string, names []string) (map[string]action, error) {
	found, err := res.Pages(func(token *string) ([]action, *string, error) {
		out, err := conn.AutoScaling(o.Region).DescribeScheduledActions(o.Ctx, &autoscaling.DescribeScheduledActionsInput{
			AutoScalingGroupName: &group, ScheduledActionNames: names, NextToken: token,
		})
		if err != nil {
			return nil, nil, goneWithGroup(o, group, err)
		}
		return out.ScheduledUpdateGroupActions, out.NextToken, nil
	})
	return res.Index(found, func(a action) *string { return a.ScheduledActionName }), err
}}

// untouched is the size by which an action leaves that of its group as it is.
const untouched = -1

func schedule() *res.Type {
	size := func() *res.Field {
		return res.Int().OrComputed().Manual().Noted("-1 leaves the group's as it is. If it is not written, a new action sets it to 0, as with hashicorp/aws.")
	}
	return part[action]{
		nameField: "scheduled_action_name", batch: &schedules, put: putSchedule, take: takeSchedule,
		remove: func(o *res.Object) error {
			return res.Err(conn.AutoScaling(o.Region).DeleteScheduledAction(o.Ctx, &autoscaling.DeleteScheduledActionInput{AutoScalingGroupName: o.Ptr(groupField), ScheduledActionName: new(o.ID())}))
		},
	}.declare(res.Type{
		Name: "aws_autoscaling_schedule", Summary: "A scheduled change of an Auto Scaling group's size.", ImportID: "web/nightly",
		Fields: res.Fields{
			"arn": res.String().Output().As("ScheduledActionARN"), "scheduled_action_name": res.String().Required().Length(1, 255),
			"min_size": size(), "max_size": size(), "desired_capacity": size(),
			"start_time": res.Timestamp().OrComputed(), "end_time": res.Timestamp().OrComputed(),
			"recurrence": res.String().OrComputed(), "time_zone": res.String().OrComputed(),
		},
		Plan: func(p *res.Planning) error {
			// Unless it is written, it is the next run of the old recurrence.
			if !p.Config.Written("start_time") && p.Changed("recurrence", "time_zone") && p.Written("recurrence") {
				p.Unknown("start_time")
			}
			return nil
		},
		Permissions: actions("PutScheduledUpdateGroupAction DescribeScheduledActions DeleteScheduledAction"),
		Unsent:      map[string]string{"PutScheduledUpdateGroupAction.Time": "AWS no longer uses it."},
	})
}

// underWay reports whether a recurring action is past its start. AWS then reports its next run as the start, and refuses the old one.
func underWay(o *res.Object) bool {
	start, err := time.Parse(time.RFC3339, o.Str("start_time"))
	return err == nil && o.Has("recurrence") && start.Before(time.Now())
}

func putSchedule(ctx context.Context, o *res.Object) error {
	var in autoscaling.PutScheduledUpdateGroupActionInput
	if o.Fill(&in); underWay(o) && !o.Changed("start_time") {
		in.StartTime = nil
	}
	for name, member := range map[string]**int32{"min_size": &in.MinSize, "max_size": &in.MaxSize, "desired_capacity": &in.DesiredCapacity} {
		if o.Int(name) != untouched {
			*member = new(o.Int(name))
		}
	}
	return res.Err(conn.AutoScaling(o.Region).PutScheduledUpdateGroupAction(ctx, &in))
}

func takeSchedule(o *res.Object, a action) {
	start, keep := o.Get("start_time"), underWay(o) && aws.ToString(a.Recurrence) == o.Str("recurrence")
	if o.Take(a); keep {
		o.Set("start_time", start)
	}
	for name, size := range map[string]*int32{"min_size": a.MinSize, "max_size": a.MaxSize, "desired_capacity": a.DesiredCapacity} {
		if o.Set(name, size); size == nil {
			o.Set(name, untouched)
		}
	}
}
