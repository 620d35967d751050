package ecs

import (
	"cmp"
	"errors"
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

// rollout follows one deployment.
type rollout struct {
	*res.Object
	deployment string
	began      time.Time // when the deployment did, by ECS's clock
	since      time.Time
	shown      map[string]bool // events and tasks
	failed     int32
	reasons    []string
	current    types.Service
}

func lastEvent(s types.Service) (last time.Time) {
	for _, e := range s.Events {
		if at := aws.ToTime(e.CreatedAt); at.After(last) {
			last = at
		}
	}
	return last
}

// awaitSteadyState follows the deployment in the reply to a create or update, and shows the events after since.
func awaitSteadyState(o *res.Object, reply *types.Service, since time.Time) error {
	if !o.Bool("wait_for_steady_state") {
		return nil
	}
	r := &rollout{Object: o, deployment: aws.ToString(primary(reply).Id), began: aws.ToTime(primary(reply).CreatedAt), since: since, shown: map[string]bool{}}
	err := o.Wait("the service to reach a steady state", r.steady)
	if errors.Is(err, res.ErrInterrupted) && o.Bool("sigint_rollback") && r.current.CurrentServiceDeployment != nil {
		_, failed := conn.ECS(o.Region).StopServiceDeployment(o.Ctx, &ecs.StopServiceDeploymentInput{
			ServiceDeploymentArn: r.current.CurrentServiceDeployment, StopType: types.StopServiceDeploymentStopTypeRollback,
		})
		return cmp.Or(failed, errors.New("interrupted, so ECS is rolling the deployment back"))
	}
	if err != nil && len(r.reasons) > 0 {
		return fmt.Errorf("%w.\n\nIts tasks stopped for these reasons:\n- %s", err, strings.Join(r.reasons, "\n- "))
	}
	return err
}

func (r *rollout) steady() (bool, error) {
	s, err := activeService(r.Object)
	if res.IsGone(err) && r.New() && r.current.ServiceArn == nil {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	r.current = s
	for _, e := range slices.Backward(s.Events) {
		if id := aws.ToString(e.Id); aws.ToTime(e.CreatedAt).After(r.since) && !r.shown[id] {
			r.shown[id] = true
			r.Say(aws.ToString(e.Message))
		}
	}
	if r.deployment == "" {
		return s.RunningCount == s.DesiredCount, nil
	}
	i := slices.IndexFunc(s.Deployments, func(d types.Deployment) bool { return aws.ToString(d.Id) == r.deployment })
	lead := primary(&s)
	if i < 0 && !r.shown[r.deployment] && aws.ToTime(lead.UpdatedAt).Before(r.began) {
		return false, nil // a reply from before the update; a rollback would have touched the old deployment
	}
	r.shown[r.deployment] = true
	var ours types.Deployment
	if i >= 0 {
		ours = s.Deployments[i]
	}
	overtaken := aws.ToString(lead.Id) != r.deployment
	if ours.FailedTasks > r.failed || overtaken || ours.RunningCount < ours.DesiredCount {
		r.failed = ours.FailedTasks
		r.explainStops()
	}
	switch {
	case overtaken:
		return false, fmt.Errorf("the deployment was rolled back or overtaken, and the service runs %s. %s",
			res.LastPart(aws.ToString(lead.TaskDefinition)), strings.TrimSuffix(aws.ToString(cmp.Or(ours.RolloutStateReason, lead.RolloutStateReason)), "."))
	case ours.RolloutState == types.DeploymentRolloutStateFailed:
		return false, fmt.Errorf("the deployment failed. %s", strings.TrimSuffix(aws.ToString(ours.RolloutStateReason), "."))
	}
	// With early success criteria a deployment is complete before it has all its tasks.
	if ours.RolloutState == types.DeploymentRolloutStateCompleted && r.Block("deployment_early_success_criteria").Bool("enable") {
		return true, nil
	}
	return len(s.Deployments) == 1 && s.RunningCount == s.DesiredCount && ours.RolloutState != types.DeploymentRolloutStateInProgress, nil
}

// explainStops shows why the deployment's tasks have stopped. It only informs, so a refusal is passed over.
func (r *rollout) explainStops() {
	listed, err := conn.ECS(r.Region).ListTasks(r.Ctx, &ecs.ListTasksInput{
		Cluster: r.current.ClusterArn, ServiceName: r.current.ServiceName, DesiredStatus: types.DesiredStatusStopped,
	})
	if err != nil {
		return
	}
	// One page is as many as DescribeTasks takes, and enough to say why.
	arns := slices.DeleteFunc(listed.TaskArns, func(arn string) bool { return r.shown[arn] })
	if len(arns) == 0 {
		return
	}
	out, err := conn.ECS(r.Region).DescribeTasks(r.Ctx, &ecs.DescribeTasksInput{Cluster: r.current.ClusterArn, Tasks: arns})
	if err != nil {
		return
	}
	for _, task := range out.Tasks {
		r.shown[aws.ToString(task.TaskArn)] = true
		if aws.ToString(task.StartedBy) != r.deployment {
			continue
		}
		reason := stopReason(task)
		r.Say(fmt.Sprintf("task %s stopped: %s", res.LastPart(aws.ToString(task.TaskArn)), reason))
		if !slices.Contains(r.reasons, reason) {
			r.reasons = append(r.reasons, reason)
		}
	}
}

func stopReason(task types.Task) string {
	parts := []string{strings.TrimSuffix(aws.ToString(task.StoppedReason), ".")}
	for _, c := range task.Containers {
		if c.Reason != nil {
			parts = append(parts, fmt.Sprintf("%s: %s", aws.ToString(c.Name), *c.Reason))
		} else if aws.ToInt32(c.ExitCode) != 0 {
			parts = append(parts, fmt.Sprintf("%s exited with %d", aws.ToString(c.Name), *c.ExitCode))
		}
	}
	return strings.Join(parts, "; ")
}
