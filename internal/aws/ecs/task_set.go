package ecs

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func taskSet() *res.Type {
	fixed := func() *res.Field { return res.String().Required().Replaces().Means(res.LastPart).Respelt() }
	return &res.Type{
		Name: "aws_ecs_task_set", Summary: "A task set of a service with an external deployment controller.",
		ImportID: "ecs-svc/1234567890123456789,my-service,my-cluster",
		Fields: res.Fields{
			"arn":                        res.String().Output().As("TaskSetArn"),
			"task_set_id":                res.String().Output().As("Id"),
			"status":                     res.String().Output(),
			"stability_status":           res.String().Output(),
			"cluster":                    fixed(),
			"service":                    fixed(),
			"task_definition":            fixed(),
			"external_id":                res.String().OrComputed().Replaces(),
			"launch_type":                launchType().Conflicts("capacity_provider_strategy"),
			"platform_version":           res.String().OrComputed().Replaces(),
			"capacity_provider_strategy": res.BlockSet(strategyFields().With(res.Fields{"weight": res.Int().Required().Between(0, 1000)})).Replaces(),
			"network_configuration":      networkConfiguration().Replaces(),
			"service_registries":         serviceRegistries().Replaces(),
			"load_balancer": res.BlockSet(res.Fields{
				"container_name":     res.String().Required(),
				"container_port":     portField(),
				"load_balancer_name": res.String(),
				"target_group_arn":   res.ARNString(),
			}).Replaces(),
			"scale": res.Block(res.Fields{
				"unit":  res.Choice[types.ScaleUnit]().Default("PERCENT"),
				"value": res.Float().Between(0, 100),
			}).OrComputed(),
			"force_delete":              res.Bool().Local(),
			"wait_until_stable":         res.Bool().Default(false).Local(),
			"wait_until_stable_timeout": res.String().Default("10m").Check(res.Duration).Local(),
		},
		Tags: tagging(),
		// The plugin reads the service and the cluster from the id, and would replace a task set whose id spells them otherwise.
		Plan: func(p *res.Planning) error {
			respelt := func(name string) bool { return p.Known(name) && p.Str(name) != p.Old.Str(name) }
			if !p.New() && !p.Changed("service", "cluster") && (respelt("service") || respelt("cluster")) {
				p.SetID(taskSetID(p.Object))
			}
			return nil
		},
		Create: createTaskSet, Read: readTaskSet, Update: updateTaskSet, Delete: deleteTaskSet,
		Import: func(o *res.Object, id string) error {
			parts := strings.Split(id, ",")
			if len(parts) != 3 || slices.Contains(parts, "") {
				return res.ErrImportID
			}
			for i, name := range []string{"task_set_id", "service", "cluster"} {
				o.Set(name, parts[i])
			}
			return nil
		},
		Permissions: []string{
			"ecs:CreateTaskSet", "ecs:DescribeTaskSets", "ecs:UpdateTaskSet", "ecs:DeleteTaskSet", "ecs:TagResource", "ecs:UntagResource", "iam:PassRole",
		},
		Unsent: map[string]string{"CreateTaskSet.loadBalancers.advancedConfiguration": "It serves the blue/green deployments of ECS's own controller, which has no task sets."},
	}
}

func taskSetID(o *res.Object) string {
	return strings.Join([]string{o.Str("task_set_id"), o.Str("service"), o.Str("cluster")}, ",")
}

func taskSetGone(err error) error {
	return res.GoneIf(err, "ClusterNotFoundException", "ServiceNotFoundException", "ServiceNotActiveException", "TaskSetNotFoundException")
}

func findTaskSet(o *res.Object) (types.TaskSet, error) {
	out, err := conn.ECS(o.Region).DescribeTaskSets(o.Ctx, &ecs.DescribeTaskSetsInput{
		Cluster: o.Ptr("cluster"), Service: o.Ptr("service"), TaskSets: []string{o.Str("task_set_id")}, Include: []types.TaskSetField{types.TaskSetFieldTags},
	})
	switch {
	case err != nil:
		return types.TaskSet{}, taskSetGone(err)
	case len(out.TaskSets) > 0:
		return out.TaskSets[0], nil
	case len(out.Failures) > 0 && aws.ToString(out.Failures[0].Reason) != "MISSING":
		return types.TaskSet{}, fmt.Errorf("ECS cannot describe the task set: %s", aws.ToString(out.Failures[0].Reason))
	}
	return types.TaskSet{}, res.ErrGone
}

func readTaskSet(o *res.Object) error {
	set, err := findTaskSet(o)
	if err != nil {
		return err
	}
	o.Take(set)
	return nil
}

func createTaskSet(o *res.Object) error {
	in := ecs.CreateTaskSetInput{ClientToken: new(rand.Text())}
	o.Fill(&in)
	err := o.Retry(res.Propagation, settling, func() error {
		out, err := conn.ECS(o.Region).CreateTaskSet(o.Ctx, &in)
		if err == nil {
			o.Set("task_set_id", out.TaskSet.Id)
			o.SetID(taskSetID(o))
		}
		return err
	})
	if err != nil {
		return err
	}
	return awaitTaskSet(o)
}

func updateTaskSet(o *res.Object) error {
	in := ecs.UpdateTaskSetInput{TaskSet: o.Ptr("task_set_id")}
	o.Fill(&in)
	if _, err := conn.ECS(o.Region).UpdateTaskSet(o.Ctx, &in); err != nil {
		return err
	}
	return awaitTaskSet(o)
}

func awaitTaskSet(o *res.Object) error {
	if !o.Bool("wait_until_stable") {
		return nil
	}
	limit, _ := time.ParseDuration(o.Str("wait_until_stable_timeout")) // validated
	return o.WaitUpTo(limit, "the task set to be stable", func() (bool, error) {
		set, err := findTaskSet(o)
		if res.IsGone(err) && o.New() {
			return false, nil
		}
		return set.StabilityStatus == types.StabilityStatusSteadyState, err
	})
}

func deleteTaskSet(o *res.Object) error {
	in := ecs.DeleteTaskSetInput{TaskSet: o.Ptr("task_set_id"), Force: new(o.Bool("force_delete"))}
	o.Fill(&in)
	if _, err := conn.ECS(o.Region).DeleteTaskSet(o.Ctx, &in); err != nil {
		return taskSetGone(err)
	}
	return o.WaitGone(func() error { return res.Err(findTaskSet(o)) })
}
