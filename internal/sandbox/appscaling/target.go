// Package appscaling is the sandbox's Application Auto Scaling. It keeps policies and scheduled actions, and runs none.
package appscaling

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/schemas"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ecs"
)

// Service returns Application Auto Scaling.
func Service() api.Service {
	const names = "ServiceNamespace! ResourceId! ScalableDimension! "
	return api.Service{
		Name: "application-autoscaling", Schema: schemas.AnyScaleFrontendService, Protocol: api.JSON, Invalid: "ValidationException",
		BadToken: "InvalidNextTokenException",
		Ops: []api.Operation{
			api.Op(registerScalableTarget, names+"*"),
			api.Op(describeScalableTargets, "ServiceNamespace! *"),
			api.Op(deregisterScalableTarget, names),
			api.Op(putScalingPolicy, names+"PolicyName! *"),
			api.Op(describeScalingPolicies, "ServiceNamespace! *"),
			api.Op(deleteScalingPolicy, names+"PolicyName!"),
			api.Op(putScheduledAction, names+"ScheduledActionName! *"),
			api.Op(describeScheduledActions, "ServiceNamespace! *"),
			api.Op(deleteScheduledAction, names+"ScheduledActionName!"),
			api.Op(tagResource, "ResourceARN! Tags!"),
			api.Op(untagResource, "ResourceARN! TagKeys!"),
			api.Op(listTagsForResource, "ResourceARN!"),
		},
	}
}

type target struct {
	Shown types.ScalableTarget
	Tags  api.Tags
}

var targets = api.Table[target]{Name: "application-autoscaling/target", Index: func(t *target) []string { return []string{*t.Shown.ScalableTargetARN} }}

// key is a target's key, and the prefix of those of its policies and actions. Without a dimension, or a resource
// too, it is the prefix of several.
func key(namespace types.ServiceNamespace, resource *string, dimension types.ScalableDimension) string {
	text := string(namespace) + "|"
	if resource != nil {
		text += *resource + "|"
	}
	if dimension != "" {
		text += string(dimension) + "|"
	}
	return text
}

func (t *target) save(c *api.Call) {
	targets.Put(c, key(t.Shown.ServiceNamespace, t.Shown.ResourceId, t.Shown.ScalableDimension), t)
}

func needTarget(c *api.Call, key string) error {
	if !targets.Has(c, key) {
		return api.Fail[types.ObjectNotFoundException]("No scalable target is registered for %s.", strings.ReplaceAll(strings.TrimSuffix(key, "|"), "|", ", "))
	}
	return nil
}

func checkFilter(c *api.Call, resources int, dimension types.ScalableDimension, names []string) error {
	if resources == 0 && dimension != "" {
		return c.Invalid("A scalable dimension needs a resource id.")
	}
	if resources > 50 || len(names) > 50 {
		return c.Invalid("A list of names can have at most 50 items.")
	}
	return nil
}

func registerScalableTarget(c *api.Call, in *scaling.RegisterScalableTargetInput) (*scaling.RegisterScalableTargetOutput, error) {
	t := targets.Get(c, key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension))
	switch {
	case t != nil && len(in.Tags) > 0:
		return nil, c.Invalid("The scalable target already exists. Use TagResource to tag it.")
	case t == nil && (in.MinCapacity == nil || in.MaxCapacity == nil):
		return nil, c.Invalid("A new scalable target needs MinCapacity and MaxCapacity.")
	case t == nil:
		t = &target{Shown: types.ScalableTarget{
			ServiceNamespace: in.ServiceNamespace, ResourceId: in.ResourceId, ScalableDimension: in.ScalableDimension, CreationTime: &c.Now,
			ScalableTargetARN: new(c.ARN("application-autoscaling", "scalable-target/"+c.Hex(36))),
			SuspendedState:    &types.SuspendedState{DynamicScalingInSuspended: new(false), DynamicScalingOutSuspended: new(false), ScheduledScalingSuspended: new(false)},
		}}
	}
	v := &t.Shown
	v.MinCapacity, v.MaxCapacity = cmp.Or(in.MinCapacity, v.MinCapacity), cmp.Or(in.MaxCapacity, v.MaxCapacity)
	if given, s := in.SuspendedState, v.SuspendedState; given != nil {
		s.DynamicScalingInSuspended = cmp.Or(given.DynamicScalingInSuspended, s.DynamicScalingInSuspended)
		s.DynamicScalingOutSuspended = cmp.Or(given.DynamicScalingOutSuspended, s.DynamicScalingOutSuspended)
		s.ScheduledScalingSuspended = cmp.Or(given.ScheduledScalingSuspended, s.ScheduledScalingSuspended)
	}
	if err := cmp.Or(checkRange(c, v.MinCapacity, v.MaxCapacity), t.setRole(c, in.RoleARN), t.Tags.Add(c, in.Tags, "TooManyTagsException")); err != nil {
		return nil, err
	}
	t.save(c)
	return &scaling.RegisterScalableTargetOutput{ScalableTargetARN: v.ScalableTargetARN}, confine(c, v)
}

func checkRange(c *api.Call, least, most *int32) error {
	if aws.ToInt32(least) < 0 || most != nil && *most < aws.ToInt32(least) {
		return c.Invalid("The minimum capacity cannot be negative, or more than the maximum.")
	}
	return nil
}

// setRole gives a service-linked role to all but EMR, whichever is asked for.
func (t *target) setRole(c *api.Call, given *string) error {
	namespace := string(t.Shown.ServiceNamespace)
	if t.Shown.ServiceNamespace != types.ServiceNamespaceEmr {
		suffix := cmp.Or(map[string]string{"ecs": "ECSService", "dynamodb": "DynamoDBTable"}[namespace], namespace)
		given = new(c.ARN("iam", "role/aws-service-role/"+namespace+".application-autoscaling.amazonaws.com/AWSServiceRoleForApplicationAutoScaling_"+suffix))
	}
	if t.Shown.RoleARN = cmp.Or(given, t.Shown.RoleARN); t.Shown.RoleARN == nil {
		return c.Missing("RoleARN")
	}
	return nil
}

// confine moves the resource's capacity into the target's range.
func confine(c *api.Call, t *types.ScalableTarget) error {
	if !strings.HasPrefix(string(t.ScalableDimension), string(t.ServiceNamespace)+":") {
		return c.Invalid("%s is no dimension of the namespace %s.", t.ScalableDimension, t.ServiceNamespace)
	}
	if t.ServiceNamespace != types.ServiceNamespaceEcs {
		return c.Text("ResourceId", t.ResourceId, 1, 1600, "*")
	}
	service, ok := strings.CutPrefix(*t.ResourceId, "service/")
	if !ok || strings.Count(service, "/") != 1 {
		return c.Invalid("The resource id of an ECS service has the form service/CLUSTER/NAME.")
	}
	if !ecs.Confine(c, service, *t.MinCapacity, *t.MaxCapacity) {
		return c.Invalid("ECS service doesn't exist: %s", *t.ResourceId)
	}
	return nil
}

func describeScalableTargets(c *api.Call, in *scaling.DescribeScalableTargetsInput) (*scaling.DescribeScalableTargetsOutput, error) {
	if err := checkFilter(c, len(in.ResourceIds), in.ScalableDimension, nil); err != nil {
		return nil, err
	}
	var found []*target
	if len(in.ResourceIds) == 0 {
		found = targets.List(c, key(in.ServiceNamespace, nil, ""))
	}
	for _, id := range api.Unique(in.ResourceIds) {
		found = append(found, targets.List(c, key(in.ServiceNamespace, &id, in.ScalableDimension))...)
	}
	page, next, err := api.Page(c, found, func(t *target) string { return *t.Shown.ScalableTargetARN },
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 50, Max: 50})
	return &scaling.DescribeScalableTargetsOutput{NextToken: next, ScalableTargets: api.Map(page, func(t *target) types.ScalableTarget { return t.Shown })}, err
}

func deregisterScalableTarget(c *api.Call, in *scaling.DeregisterScalableTargetInput) (*scaling.DeregisterScalableTargetOutput, error) {
	at := key(in.ServiceNamespace, in.ResourceId, in.ScalableDimension)
	if err := needTarget(c, at); err != nil {
		return nil, err
	}
	targets.Delete(c, at)
	for _, policy := range policies.Keys(c, at) {
		policies.Delete(c, policy)
	}
	for _, action := range actions.Keys(c, at) {
		actions.Delete(c, action)
	}
	return nil, nil
}

func tagged(c *api.Call, arn *string) (*target, error) {
	if t := targets.First(c, *arn); t != nil {
		return t, nil
	}
	return nil, api.Fail[types.ResourceNotFoundException]("No scalable target has the ARN %s.", *arn)
}

func tagResource(c *api.Call, in *scaling.TagResourceInput) (*scaling.TagResourceOutput, error) {
	t, err := tagged(c, in.ResourceARN)
	if err != nil {
		return nil, err
	}
	defer t.save(c)
	return nil, t.Tags.Add(c, in.Tags, "TooManyTagsException")
}

func untagResource(c *api.Call, in *scaling.UntagResourceInput) (*scaling.UntagResourceOutput, error) {
	t, err := tagged(c, in.ResourceARN)
	if err == nil {
		t.Tags.Remove(in.TagKeys)
		t.save(c)
	}
	return nil, err
}

func listTagsForResource(c *api.Call, in *scaling.ListTagsForResourceInput) (*scaling.ListTagsForResourceOutput, error) {
	t, err := tagged(c, in.ResourceARN)
	if err != nil {
		return nil, err
	}
	return &scaling.ListTagsForResourceOutput{Tags: t.Tags}, nil
}
