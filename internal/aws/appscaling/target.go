package appscaling

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func target() *res.Type {
	kind := member[types.ScalableTarget]{id: func(o *res.Object) string { return o.Str("resource_id") }, find: findTarget, put: register}
	return kind.declare(&res.Type{
		Name: "aws_appautoscaling_target", ImportID: "ecs/service/my-cluster/my-service/ecs:service:DesiredCount",
		Summary: "The range within which a resource, such as an ECS service, is scaled. AWS moves its capacity into that range at once.",
		Fields: targetFields().With(res.Fields{
			"max_capacity": res.Int().Required(),
			"min_capacity": res.Int().Required(),
			"role_arn":     res.String().OrComputed().Noted("It has no effect where AWS has a service-linked role, as for ECS."),
			"suspended_state": res.Block(res.Fields{
				"dynamic_scaling_in_suspended":  res.Bool().Default(false),
				"dynamic_scaling_out_suspended": res.Bool().Default(false),
				"scheduled_scaling_suspended":   res.Bool().Default(false),
			}).OrComputed(),
		}),
		Tags: &res.Tagging{
			Add: func(o *res.Object, tags map[string]string) error {
				return res.Err(conn.AppScaling(o.Region).TagResource(o.Ctx, &scaling.TagResourceInput{ResourceARN: o.Ptr("arn"), Tags: tags}))
			},
			Remove: func(o *res.Object, keys []string) error {
				return res.Err(conn.AppScaling(o.Region).UntagResource(o.Ctx, &scaling.UntagResourceInput{ResourceARN: o.Ptr("arn"), TagKeys: keys}))
			},
		},
		Read: readTarget,
		Delete: func(o *res.Object) error {
			var in scaling.DeregisterScalableTargetInput
			o.Fill(&in)
			if err := remove(o, func() error { return res.Err(conn.AppScaling(o.Region).DeregisterScalableTarget(o.Ctx, &in)) }); err != nil {
				return err
			}
			return o.WaitGone(func() error { return res.Err(findTarget(o)) })
		},
		Permissions: []string{
			"application-autoscaling:RegisterScalableTarget", "application-autoscaling:DescribeScalableTargets",
			"application-autoscaling:DeregisterScalableTarget", "application-autoscaling:ListTagsForResource",
			"application-autoscaling:TagResource", "application-autoscaling:UntagResource",
		},
	})
}

// targets are grouped by namespace and dimension.
var targets = res.Batch[types.ScalableTarget]{Size: 50, Fetch: func(o *res.Object, group string, ids []string) (map[string]types.ScalableTarget, error) {
	space, dimension := splitGroup(group)
	all, err := res.Pages(func(token *string) ([]types.ScalableTarget, *string, error) {
		out, err := conn.AppScaling(o.Region).DescribeScalableTargets(o.Ctx, &scaling.DescribeScalableTargetsInput{
			ServiceNamespace: space, ScalableDimension: types.ScalableDimension(*dimension), ResourceIds: ids, NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.ScalableTargets, out.NextToken, nil
	})
	return res.Index(all, func(t types.ScalableTarget) *string { return t.ResourceId }), err
}}

func findTarget(o *res.Object) (types.ScalableTarget, error) {
	return targets.Get(o, o.Str("service_namespace")+" "+o.Str("scalable_dimension"), o.Str("resource_id"))
}

func linked(role string) bool { return strings.Contains(role, ":role/aws-service-role/") }

func register(ctx context.Context, o *res.Object) error {
	var in scaling.RegisterScalableTargetInput
	if o.Fill(&in); !o.New() {
		// A role that AWS chose is not sent back, which would take iam:PassRole.
		in.Tags, in.RoleARN = nil, nil
		o.FillChanged(&in, "role_arn")
	}
	return res.Err(conn.AppScaling(o.Region).RegisterScalableTarget(ctx, &in))
}

func readTarget(o *res.Object) error {
	t, err := findTarget(o)
	if err != nil {
		return err
	}
	if linked(aws.ToString(t.RoleARN)) && o.Has("role_arn") {
		t.RoleARN = o.Ptr("role_arn")
	}
	// Targets from before 2023 may have no ARN, and so no tags.
	if o.Take(t); !o.Has("arn") {
		return nil
	}
	out, err := conn.AppScaling(o.Region).ListTagsForResource(o.Ctx, &scaling.ListTagsForResourceInput{ResourceARN: o.Ptr("arn")})
	if err == nil {
		o.Take(out)
	}
	return res.GoneIf(err, "ResourceNotFoundException")
}
