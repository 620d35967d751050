package appscaling

import (
	"context"
	"math"

	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func scheduledAction() *res.Type {
	kind := member[types.ScheduledAction]{
		named: true,
		id: func(o *res.Object) string {
			return o.Str("name") + "-" + o.Str("service_namespace") + "-" + o.Str("resource_id")
		},
		find: func(o *res.Object) (types.ScheduledAction, error) { return among(o, &actions) },
		put: func(ctx context.Context, o *res.Object) error {
			var in scaling.PutScheduledActionInput
			o.Fill(&in) // all of it, since a time that is left out is deleted
			return res.Err(conn.AppScaling(o.Region).PutScheduledAction(ctx, &in))
		},
	}
	return kind.declare(&res.Type{
		Name: "aws_appautoscaling_scheduled_action", Summary: "A change of a scalable target's range, on a schedule.",
		ImportID: "ecs/service/my-cluster/my-service/ecs:service:DesiredCount/my-action",
		Fields: targetFields().With(res.Fields{
			"name":       res.String().Required().Replaces().As("ScheduledActionName"),
			"schedule":   res.String().Required(),
			"start_time": res.Timestamp(),
			"end_time":   res.Timestamp(),
			"timezone":   res.String().Default("UTC").Implies("UTC"),
			"scalable_target_action": res.Block(res.Fields{
				"max_capacity": res.String().Between(0, math.MaxInt32),
				"min_capacity": res.String().Between(0, math.MaxInt32),
			}).Required(),
		}),
		Read: kind.read,
		Delete: func(o *res.Object) error {
			var in scaling.DeleteScheduledActionInput
			o.Fill(&in)
			return remove(o, func() error { return res.Err(conn.AppScaling(o.Region).DeleteScheduledAction(o.Ctx, &in)) })
		},
		Permissions: []string{
			"application-autoscaling:PutScheduledAction", "application-autoscaling:DescribeScheduledActions", "application-autoscaling:DeleteScheduledAction",
		},
	})
}

var actions = res.Batch[types.ScheduledAction]{Size: math.MaxInt, Fetch: func(o *res.Object, group string, _ []string) (map[string]types.ScheduledAction, error) {
	space, resource := splitGroup(group)
	all, err := res.Pages(func(token *string) ([]types.ScheduledAction, *string, error) {
		out, err := conn.AppScaling(o.Region).DescribeScheduledActions(o.Ctx, &scaling.DescribeScheduledActionsInput{ServiceNamespace: space, ResourceId: resource, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.ScheduledActions, out.NextToken, nil
	})
	return res.Index(all, func(a types.ScheduledAction) *string { return keyOf(a.ScalableDimension, a.ScheduledActionName) }), err
}}
