package autoscaling

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func hookFields() res.Fields {
	return res.Fields{
		"name":                  res.String().Required().Matches(`[A-Za-z0-9_/-]{1,255}`, "at most 255 letters, digits and these characters: -_/").As("LifecycleHookName"),
		"lifecycle_transition":  res.String().Required().OneOf("autoscaling:EC2_INSTANCE_LAUNCHING", "autoscaling:EC2_INSTANCE_TERMINATING"),
		"default_result":        res.String().OrComputed().OneOf("ABANDON", "CONTINUE"),
		"heartbeat_timeout":     res.Int().Between(30, 7200),
		"notification_metadata": res.String(), "notification_target_arn": res.ARNString(), "role_arn": res.ARNString(),
	}
}

var hooks = res.Batch[types.LifecycleHook]{Size: 50, Fetch: func(o *res.Object, group string, names []string) (map[string]types.LifecycleHook, error) {
	out, err := conn.AutoScaling(o.Region).DescribeLifecycleHooks(o.Ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &group, LifecycleHookNames: names})
	if err != nil {
		return nil, goneWithGroup(o, group, err)
	}
	return res.Index(out.LifecycleHooks, func(h types.LifecycleHook) *string { return h.LifecycleHookName }), nil
}}

func hook() *res.Type {
	const usualHeartbeat = 3600
	fields := hookFields()
	fields["heartbeat_timeout"].Implies(usualHeartbeat)
	return part[types.LifecycleHook]{
		nameField: "name", batch: &hooks,
		put: func(ctx context.Context, o *res.Object) error {
			in := autoscaling.PutLifecycleHookInput{HeartbeatTimeout: new(int32(usualHeartbeat))}
			if o.Fill(&in); o.Old.Has("notification_target_arn") {
				in.NotificationTargetARN = cmp.Or(in.NotificationTargetARN, new("")) // which clears it
			}
			return res.Err(conn.AutoScaling(o.Region).PutLifecycleHook(ctx, &in))
		},
		take: func(o *res.Object, h types.LifecycleHook) { o.Take(h) },
		remove: func(o *res.Object) error {
			return res.Err(conn.AutoScaling(o.Region).DeleteLifecycleHook(o.Ctx, &autoscaling.DeleteLifecycleHookInput{AutoScalingGroupName: o.Ptr(groupField), LifecycleHookName: new(o.ID())}))
		},
	}.declare(res.Type{
		Name: "aws_autoscaling_lifecycle_hook", Summary: "A lifecycle hook of an Auto Scaling group.", ImportID: "web/drain", Fields: fields,
		Plan: func(p *res.Planning) error {
			if p.Old.Has("role_arn") && !p.Written("role_arn") && p.Has("notification_target_arn") && !p.Changed("notification_target_arn") {
				return res.Invalid("role_arn", "AWS keeps the role for as long as the hook has its target. Remove notification_target_arn too.")
			}
			return nil
		},
		Permissions: append(actions("PutLifecycleHook DescribeLifecycleHooks DeleteLifecycleHook"), "iam:PassRole"),
	})
}
