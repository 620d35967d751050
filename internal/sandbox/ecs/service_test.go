package ecs_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/document"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	classic "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	classictypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
)

func balanced(group *string) []types.LoadBalancer {
	return []types.LoadBalancer{{TargetGroupArn: group, ContainerName: new("app"), ContainerPort: aws.Int32(80)}}
}

func TestServiceLife(t *testing.T) {
	w := newWorld(t)
	group, in := w.targetGroup("web", true), w.request()
	targets := func() int {
		return len(must(elb.NewFromConfig(w.cfg).DescribeTargetHealth(w.ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: group})).TargetHealthDescriptions)
	}
	in.LoadBalancers, in.ClientToken = balanced(group), new("first")
	created := must(w.CreateService(w.ctx, in)).Service
	w.equal("in the reply", string(created.Deployments[0].RolloutState), "IN_PROGRESS")
	w.equal("the same token", must(w.CreateService(w.ctx, in)).Service, created)
	in.ClientToken = new("second")
	w.equal("another token", code(w.CreateService(w.ctx, in)), "InvalidParameterException")
	s := w.service()
	w.equal("settled", []any{s.RunningCount, string(s.Deployments[0].RolloutState), targets()}, []any{int32(2), "COMPLETED", 2})

	must(w.update(ecs.UpdateServiceInput{DesiredCount: aws.Int32(3), TaskDefinition: new("web:1")}))
	w.equal("scaling deploys nothing", []any{w.history(), w.service().LoadBalancers, targets()}, []any{[]string{"SUCCESSFUL"}, in.LoadBalancers, 3})
	must(w.update(ecs.UpdateServiceInput{LoadBalancers: []types.LoadBalancer{}}))
	w.equal("an empty list clears", []any{len(w.history()), len(w.service().LoadBalancers), targets()}, []any{2, 0, 0})

	remove := &ecs.DeleteServiceInput{Service: new("web")}
	w.equal("deleting the cluster", code(w.DeleteCluster(w.ctx, &ecs.DeleteClusterInput{Cluster: new("default")})), "ClusterContainsServicesException")
	w.equal("deleting while scaled", code(w.DeleteService(w.ctx, remove)), "InvalidParameterException")
	remove.Force = new(true)
	w.equal("statuses", []string{*must(w.DeleteService(w.ctx, remove)).Service.Status, *w.service().Status}, []string{"DRAINING", "INACTIVE"})
	w.equal("updating", code(w.update(ecs.UpdateServiceInput{})), "ServiceNotActiveException")
	must(w.CreateService(w.ctx, in))
	w.equal("a new service has a new history", len(w.history()), 1)
}

func TestTasksHoldTheirSubnet(t *testing.T) {
	w := newWorld(t)
	remove := func() string {
		return code(ec2.NewFromConfig(w.cfg).DeleteSubnet(w.ctx, &ec2.DeleteSubnetInput{SubnetId: &w.subnets[0]}))
	}
	must(w.CreateService(w.ctx, w.request()))
	w.equal("with tasks", remove(), "DependencyViolation")
	must(w.update(ecs.UpdateServiceInput{DesiredCount: aws.Int32(0)}))
	w.equal("without", remove(), "")
}

func TestServiceRules(t *testing.T) {
	type input = ecs.CreateServiceInput
	const invalid = "InvalidParameterException"
	w := newWorld(t)
	attached, loose := w.targetGroup("attached", true), w.targetGroup("loose", false)
	for name, c := range map[string]struct {
		edit func(*input)
		want string
	}{
		"cluster":             {func(in *input) { in.Cluster = new("other") }, "ClusterNotFoundException"},
		"task definition":     {func(in *input) { in.TaskDefinition = new("web:9") }, "ClientException"},
		"platform":            {func(in *input) { in.PlatformVersion = new("9.9.9") }, "PlatformUnknownException"},
		"no count":            {func(in *input) { in.DesiredCount = nil }, invalid},
		"no network":          {func(in *input) { in.NetworkConfiguration = nil }, invalid},
		"subnet":              {func(in *input) { in.NetworkConfiguration.AwsvpcConfiguration.Subnets = []string{"subnet-1"} }, invalid},
		"security group":      {func(in *input) { in.NetworkConfiguration.AwsvpcConfiguration.SecurityGroups = []string{"sg-1"} }, invalid},
		"loose target group":  {func(in *input) { in.LoadBalancers = balanced(loose) }, invalid},
		"container":           {func(in *input) { in.LoadBalancers = balanced(attached); in.LoadBalancers[0].ContainerName = new("x") }, invalid},
		"port":                {func(in *input) { in.LoadBalancers = balanced(attached); *in.LoadBalancers[0].ContainerPort = 81 }, invalid},
		"daemon on Fargate":   {func(in *input) { in.SchedulingStrategy, in.DesiredCount = "DAEMON", nil }, invalid},
		"exec without a role": {func(in *input) { in.EnableExecuteCommand = true }, invalid},
		"circuit breaker under CodeDeploy": {func(in *input) {
			in.LoadBalancers, in.DeploymentController = balanced(attached), &types.DeploymentController{Type: "CODE_DEPLOY"}
			in.DeploymentConfiguration = &types.DeploymentConfiguration{DeploymentCircuitBreaker: &types.DeploymentCircuitBreaker{Enable: true}}
		}, invalid},
		"pause while traffic shifts": {func(in *input) {
			in.DeploymentConfiguration = &types.DeploymentConfiguration{LifecycleHooks: []types.DeploymentLifecycleHook{
				{TargetType: "PAUSE", LifecycleStages: []types.DeploymentLifecycleHookStage{"TEST_TRAFFIC_SHIFT"}},
			}}
		}, invalid},
		"resolution": {func(in *input) {
			in.Monitoring = &types.MonitoringConfiguration{MetricConfigurations: []types.MetricConfiguration{
				{MetricNames: []string{"CPUUtilization"}, ResolutionSeconds: aws.Int32(30)},
			}}
		}, invalid},
		"launch type and strategy": {func(in *input) {
			in.CapacityProviderStrategy = []types.CapacityProviderStrategyItem{{CapacityProvider: new("FARGATE")}}
		}, invalid},
		"namespace": {func(in *input) {
			in.ServiceConnectConfiguration = &types.ServiceConnectConfiguration{Enabled: true, Namespace: new("none")}
		}, "NamespaceNotFoundException"},
	} {
		in := w.request()
		c.edit(in)
		w.equal(name, code(w.CreateService(w.ctx, in)), c.want)
	}
	w.equal("unedited", code(w.CreateService(w.ctx, w.request())), "")
}

func TestBehindAClassicLoadBalancer(t *testing.T) {
	w := newWorld(t)
	must(classic.NewFromConfig(w.cfg).CreateLoadBalancer(w.ctx, &classic.CreateLoadBalancerInput{
		LoadBalancerName: new("old"), AvailabilityZones: []string{"us-east-1a"},
		Listeners: []classictypes.Listener{{Protocol: new("HTTP"), LoadBalancerPort: 80, InstancePort: aws.Int32(80)}},
	}))
	bridged := definition("web:2")
	bridged.NetworkMode, bridged.RequiresCompatibilities = "bridge", nil
	must(w.RegisterTaskDefinition(w.ctx, bridged))
	in := w.request()
	in.LaunchType, in.NetworkConfiguration = "EC2", nil
	in.LoadBalancers = []types.LoadBalancer{{LoadBalancerName: new("old"), ContainerName: new("app"), ContainerPort: aws.Int32(80)}}
	must(w.CreateService(w.ctx, in))
	w.equal("rollout state", string(w.service().Deployments[0].RolloutState), "")
	w.equal("rebalancing", string(w.service().AvailabilityZoneRebalancing), "DISABLED")
	w.equal("enabling it", code(w.update(ecs.UpdateServiceInput{AvailabilityZoneRebalancing: "ENABLED"})), "InvalidParameterException")
	w.equal("enabling it without", code(w.update(ecs.UpdateServiceInput{AvailabilityZoneRebalancing: "ENABLED", LoadBalancers: []types.LoadBalancer{}})), "")
}

func TestServiceConnectAndHooks(t *testing.T) {
	w := newWorld(t)
	must(w.UpdateCluster(w.ctx, &ecs.UpdateClusterInput{Cluster: new("default"), ServiceConnectDefaults: &types.ClusterServiceConnectDefaultsRequest{Namespace: new("apps")}}))
	in := w.request()
	in.ServiceConnectConfiguration = &types.ServiceConnectConfiguration{Enabled: true, Services: []types.ServiceConnectService{
		{PortName: new("http"), ClientAliases: []types.ServiceConnectClientAlias{{Port: aws.Int32(80)}}},
	}}
	in.DeploymentConfiguration = &types.DeploymentConfiguration{LifecycleHooks: []types.DeploymentLifecycleHook{
		{HookTargetArn: new("arn:aws:lambda:us-east-1:123456789012:function:f"), LifecycleStages: []types.DeploymentLifecycleHookStage{"PRE_SCALE_UP"},
			HookDetails: document.NewLazyDocument(map[string]string{"a": "b"})},
	}}
	must(w.CreateService(w.ctx, in))
	must(w.update(ecs.UpdateServiceInput{ForceNewDeployment: true, DeploymentConfiguration: &types.DeploymentConfiguration{MaximumPercent: aws.Int32(150)}}))
	s := w.service()
	revision := must(w.DescribeServiceRevisions(w.ctx, &ecs.DescribeServiceRevisionsInput{ServiceRevisionArns: []string{*s.CurrentServiceRevisions[0].Arn}}))
	w.equal("alias", *s.Deployments[0].ServiceConnectConfiguration.Services[0].ClientAliases[0].DnsName, "http.apps")
	w.equal("revision", revision.ServiceRevisions[0].ServiceConnectConfiguration, s.Deployments[0].ServiceConnectConfiguration)
	w.equal("hook", string(must(s.DeploymentConfiguration.LifecycleHooks[0].HookDetails.MarshalSmithyDocument())), `{"a":"b"}`)

	in.ServiceName = new("second")
	w.equal("the discovery name is taken", code(w.CreateService(w.ctx, in)), "InvalidParameterException")
	must(w.update(ecs.UpdateServiceInput{ServiceConnectConfiguration: &types.ServiceConnectConfiguration{}}))
	w.equal("disabled is absent", w.service().Deployments[0].ServiceConnectConfiguration == nil, true)
	w.equal("the name is free", code(w.CreateService(w.ctx, in)), "")
}

func TestFailedDeployment(t *testing.T) {
	for name, c := range map[string]struct {
		breaker                 types.DeploymentCircuitBreaker
		stop                    bool
		status, state, revision string
	}{
		"no breaker":  {types.DeploymentCircuitBreaker{}, false, "IN_PROGRESS", "IN_PROGRESS", "web:2"},
		"stopped":     {types.DeploymentCircuitBreaker{}, true, "ROLLBACK_SUCCESSFUL", "COMPLETED", "web:1"},
		"no rollback": {types.DeploymentCircuitBreaker{Enable: true}, false, "STOPPED", "FAILED", "web:2"},
		"rollback":    {types.DeploymentCircuitBreaker{Enable: true, Rollback: true}, false, "ROLLBACK_SUCCESSFUL", "COMPLETED", "web:1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			must(w.CreateService(w.ctx, w.request()))
			reply := must(w.update(ecs.UpdateServiceInput{
				TaskDefinition: w.register("web:sandbox-fail"), DeploymentConfiguration: &types.DeploymentConfiguration{DeploymentCircuitBreaker: &c.breaker},
			})).Service
			if c.stop {
				must(w.StopServiceDeployment(w.ctx, &ecs.StopServiceDeploymentInput{ServiceDeploymentArn: reply.CurrentServiceDeployment, StopType: "ROLLBACK"}))
			}
			s := w.service()
			w.equal("history", w.history(), []string{c.status, "SUCCESSFUL"})
			w.equal("service", []any{string(s.Deployments[0].RolloutState), *s.TaskDefinition, s.RunningCount}, []any{c.state, prefix + "task-definition/" + c.revision, int32(2)})
			arns := must(w.ListTasks(w.ctx, &ecs.ListTasksInput{StartedBy: reply.Deployments[0].Id, DesiredStatus: "STOPPED"})).TaskArns
			reason, _, _ := strings.Cut(*must(w.DescribeTasks(w.ctx, &ecs.DescribeTasksInput{Tasks: arns})).Tasks[0].StoppedReason, ":")
			w.equal("reason", reason, "CannotPullContainerError")

			must(w.update(ecs.UpdateServiceInput{TaskDefinition: w.register("web:3")}))
			running := must(w.ListTasks(w.ctx, &ecs.ListTasksInput{ServiceName: new("web")})).TaskArns
			w.equal("repaired", []any{w.history()[0], len(w.service().Deployments), len(running)}, []any{"SUCCESSFUL", 1, 2})
		})
	}
}

func TestFirstDeploymentHasNothingToRollBackTo(t *testing.T) {
	w := newWorld(t)
	in := w.request()
	in.TaskDefinition = w.register("web:sandbox-fail")
	in.DeploymentConfiguration = &types.DeploymentConfiguration{DeploymentCircuitBreaker: &types.DeploymentCircuitBreaker{Enable: true, Rollback: true}}
	must(w.CreateService(w.ctx, in))
	w.equal("outcome", []any{w.history(), w.service().RunningCount}, []any{[]string{"ROLLBACK_FAILED"}, int32(0)})
}

func TestShortARN(t *testing.T) {
	const short, long, invalid = prefix + "service/web", prefix + "service/default/web", "InvalidParameterException"
	w, tags := newWorld(t), []types.Tag{{Key: new("a"), Value: new("b")}}
	tag := func(arn string) string {
		return code(w.TagResource(w.ctx, &ecs.TagResourceInput{ResourceArn: &arn, Tags: tags}))
	}
	must(w.PutAccountSetting(w.ctx, &ecs.PutAccountSettingInput{Name: "serviceLongArnFormat", Value: new("disabled")}))
	in := w.request()
	in.Tags = tags
	w.equal("creating with tags", code(w.CreateService(w.ctx, in)), invalid)
	w.equal("ARN", *must(w.CreateService(w.ctx, w.request())).Service.ServiceArn, short)
	w.equal("listing tags", code(w.ListTagsForResource(w.ctx, &ecs.ListTagsForResourceInput{ResourceArn: new(short)})), invalid)
	w.equal("the creator has not opted in", tag(long), invalid)

	must(w.DeleteAccountSetting(w.ctx, &ecs.DeleteAccountSettingInput{Name: "serviceLongArnFormat"}))
	must(w.PutAccountSettingDefault(w.ctx, &ecs.PutAccountSettingDefaultInput{Name: "taskLongArnFormat", Value: new("disabled")}))
	effective := must(w.ListAccountSettings(w.ctx, &ecs.ListAccountSettingsInput{Name: "taskLongArnFormat", EffectiveSettings: true})).Settings[0]
	w.equal("the default", []string{*effective.Value, *effective.PrincipalArn}, []string{"disabled", "arn:aws:iam::123456789012:root"})
	w.equal("tasks have short ARNs", tag(long), invalid)

	must(w.PutAccountSetting(w.ctx, &ecs.PutAccountSettingInput{Name: "taskLongArnFormat", Value: new("enabled")}))
	w.equal("the short ARN", []string{tag(short), *w.service().ServiceArn}, []string{invalid, short})
	w.equal("the long ARN", []any{tag(long), *w.service().ServiceArn, w.service().Tags}, []any{"", long, tags})
	must(w.UntagResource(w.ctx, &ecs.UntagResourceInput{ResourceArn: new(long), TagKeys: []string{"a"}}))
	w.equal("untagged", []any{*w.service().ServiceArn, len(w.service().Tags)}, []any{long, 0})
}

func TestTaskSet(t *testing.T) {
	w, cluster, name := newWorld(t), new("default"), new("web")
	must(w.CreateService(w.ctx, &ecs.CreateServiceInput{ServiceName: name, DesiredCount: aws.Int32(3), DeploymentController: &types.DeploymentController{Type: "EXTERNAL"}}))
	set := must(w.CreateTaskSet(w.ctx, &ecs.CreateTaskSetInput{
		Cluster: cluster, Service: name, TaskDefinition: name, LaunchType: "FARGATE", NetworkConfiguration: w.network(),
	})).TaskSet
	must(w.TagResource(w.ctx, &ecs.TagResourceInput{ResourceArn: set.TaskSetArn, Tags: []types.Tag{{Key: new("a"), Value: new("b")}}}))
	must(w.UpdateTaskSet(w.ctx, &ecs.UpdateTaskSetInput{Cluster: cluster, Service: name, TaskSet: set.Id, Scale: &types.Scale{Unit: "PERCENT", Value: 50}}))
	must(w.UpdateServicePrimaryTaskSet(w.ctx, &ecs.UpdateServicePrimaryTaskSetInput{Cluster: cluster, Service: name, PrimaryTaskSet: set.TaskSetArn}))
	describe := &ecs.DescribeTaskSetsInput{Cluster: cluster, Service: name, TaskSets: []string{*set.Id}, Include: []types.TaskSetField{"TAGS"}}
	got := must(w.DescribeTaskSets(w.ctx, describe)).TaskSets[0]
	w.equal("task set", []any{*got.Status, got.RunningCount, string(got.StabilityStatus), len(got.Tags)}, []any{"PRIMARY", int32(2), "STEADY_STATE", 1})
	w.equal("service", w.service().TaskDefinition, set.TaskDefinition)

	remove := &ecs.DeleteTaskSetInput{Cluster: cluster, Service: name, TaskSet: set.Id}
	w.equal("deleting while scaled", code(w.DeleteTaskSet(w.ctx, remove)), "InvalidParameterException")
	remove.Force = new(true)
	must(w.DeleteTaskSet(w.ctx, remove))
	w.equal("gone", []any{*must(w.DescribeTaskSets(w.ctx, describe)).Failures[0].Reason, w.service().RunningCount}, []any{"MISSING", int32(0)})
}
