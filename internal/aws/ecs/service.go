package ecs

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func service() *res.Type {
	const timeout = 20 * time.Minute
	return &res.Type{
		Name: "aws_ecs_service", Version: 1, Summary: "An ECS service.", ImportID: "my-cluster/my-service",
		Fields: serviceFields(), Tags: tagging(),
		Timeouts: res.Timeouts{Create: timeout, Update: timeout, Delete: timeout},
		Identity: &res.Identity{Fields: []string{"cluster", "name"}, Join: "/"},
		Validate: validateService, Plan: planService,
		Create: createService, Read: readService, Update: updateService, Delete: deleteService,
		Import: func(o *res.Object, id string) error {
			// The id may also be the service's long ARN, or the cluster's ARN and the name.
			parts := strings.Split(id, "/")
			if len(parts) == 3 && res.ARN(id) == nil {
				parts = parts[1:]
			}
			if len(parts) != 2 || strings.Contains(parts[0], ":") {
				return res.ErrImportID
			}
			o.Set("cluster", o.ARN("ecs", "cluster/"+parts[0]))
			o.Set("name", parts[1])
			return nil
		},
		// hashicorp/aws 4.67 has version 0, and 5.82 version 1. Every attribute has kept its name and type.
		Upgrade: func(int64, map[string]any) {},
		Unique: &res.Unique{Attribute: "name", With: []string{"cluster"}, Find: func(o *res.Object) (string, string, error) {
			s, err := activeService(o)
			return aws.ToString(s.ServiceArn), clusterOf(o) + "/" + o.Str("name"), err
		}},
		Permissions: []string{
			"ecs:CreateService", "ecs:DescribeServices", "ecs:UpdateService", "ecs:DeleteService", "ecs:TagResource", "ecs:UntagResource", "iam:PassRole",
			"ecs:ListTasks", "ecs:DescribeTasks", "ecs:StopServiceDeployment", "ecs:DescribeServiceRevisions", "ecs:ListAccountSettings",
		},
	}
}

func clusterOf(o *res.Object) string { return cmp.Or(res.LastPart(o.Str("cluster")), "default") }

func isDaemon(v res.Values) bool { return v.Str("scheduling_strategy") == "DAEMON" }

func validateService(c res.Values) error {
	for _, s := range c.Block("service_connect_configuration").Blocks("service") {
		rules := s.Block("client_alias").Blocks("test_traffic_rules")
		if len(rules) > 1 || len(rules) == 1 && rules[0].Known("header") && !rules[0].Has("header") {
			return res.Invalid("service_connect_configuration", "ECS takes one test_traffic_rules block for each client_alias, with a header block in it.")
		}
	}
	return nil
}

func planService(p *res.Planning) error {
	// ECS counts a daemon's tasks, and has other defaults for it.
	for name, usual := range map[string]int32{"desired_count": p.Int("desired_count"), "deployment_maximum_percent": 200, "deployment_minimum_healthy_percent": 100} {
		if p.Known(name) && p.Int(name) == usual {
			p.If(p.Known("scheduling_strategy"), isDaemon(p.Values), p.Disregard(name))
		}
	}
	if controller := p.Block("deployment_controller"); p.Known("task_definition", "deployment_controller") && !p.Has("task_definition") && controller.Str("type") != "EXTERNAL" {
		return res.Invalid("task_definition", "task_definition is required, unless the deployment controller is EXTERNAL.")
	}
	if name := p.Str("task_definition"); name != "" && withoutRevision(name) == name {
		p.Warn(res.Invalid("task_definition", "task_definition names no revision, so every plan updates this service to the latest one. Use the task definition's arn."))
	}
	if p.New() {
		return nil
	}
	p.If(p.Known("force_new_deployment"), !p.Bool("force_new_deployment"), p.Disregard("triggers"))
	if p.Changed("capacity_provider_strategy") && !p.Config.Has("launch_type") && p.Config.Known("launch_type") {
		// ECS moves the service between a strategy and a launch type by itself.
		p.Unknown("launch_type")
		p.InPlace("launch_type")
	}
	if connect := "service_connect_configuration"; !p.Old.Has(connect) {
		// ECS keeps nothing of one that is switched off.
		p.If(p.Get(connect).IsKnown() && p.Block(connect).Known("enabled"), !p.Block(connect).Bool("enabled"), p.Disregard(connect))
	}
	planStrategy(p)
	return planMigration(p)
}

// planStrategy lets ECS choose the settings of a new deployment strategy, and drop those of the old one.
func planStrategy(p *res.Planning) {
	const name = "deployment_configuration"
	next, written := p.Block(name), p.Config.Block(name)
	if !p.Has(name) || next.Known("strategy") && next.Str("strategy") == p.Old.Block(name).Str("strategy") {
		return
	}
	for _, setting := range []string{"canary_configuration", "linear_configuration", "bake_time_in_minutes"} {
		if !written.Has(setting) {
			next.Unknown(setting)
		}
	}
	p.Set(name, next)
}

// settling is how ECS refuses a service while a role, a load balancer, a capacity provider or its predecessor is on its way.
func settling(err error) bool {
	return lacksLinkedRole(err) || res.Says(err, "InvalidParameterException",
		"verify that the ECS service role being passed has the proper permissions", "does not have an associated load balancer", "still draining",
		"not associated with the cluster")
}

func createService(o *res.Object) error {
	in := ecs.CreateServiceInput{ClientToken: new(rand.Text())}
	o.Fill(&in)
	if !isDaemon(o.Values) && o.Block("deployment_controller").Str("type") != "EXTERNAL" {
		in.DesiredCount = new(o.Int("desired_count"))
	}
	completeDeployment(in.DeploymentConfiguration)
	var made *types.Service
	err := o.CreateOnce(func() (string, error) {
		s, err := activeService(o)
		made = &s
		return aws.ToString(s.ServiceArn), err
	}, func(context.Context) (arn string, err error) {
		err = o.Retry(res.Propagation, settling, func() error {
			out, err := conn.ECS(o.Region).CreateService(o.Ctx, &in) // the token makes any retry safe
			if err == nil {
				made, arn = out.Service, aws.ToString(out.Service.ServiceArn)
			}
			return err
		})
		return arn, err
	})
	if err != nil {
		return err
	}
	o.Set("arn", o.ID())
	return awaitSteadyState(o, made, time.Time{})
}

// completeDeployment adds the members that the API requires, and drops the empty ones that the schema does.
func completeDeployment(d *types.DeploymentConfiguration) {
	if d == nil {
		return
	}
	if d.Alarms != nil && d.Alarms.AlarmNames == nil {
		d.Alarms.AlarmNames = []string{}
	}
	if b := d.DeploymentCircuitBreaker; b != nil && b.ThresholdConfiguration != nil {
		t := b.ThresholdConfiguration
		t.Type, t.Value = cmp.Or(t.Type, types.ThresholdTypeBoundedPercent), cmp.Or(t.Value, usualThreshold)
	}
	for i := range d.LifecycleHooks {
		for _, arn := range []**string{&d.LifecycleHooks[i].HookTargetArn, &d.LifecycleHooks[i].RoleArn} {
			if aws.ToString(*arn) == "" {
				*arn = nil
			}
		}
	}
}

func updateService(o *res.Object) error {
	if err := migrateARN(o); err != nil {
		return err
	}
	in := ecs.UpdateServiceInput{Service: o.Ptr("name"), Cluster: new(clusterOf(o))}
	changed := o.FillChanged(&in)
	// ECS refuses another strategy without a new deployment.
	in.ForceNewDeployment = o.Bool("force_new_deployment") || o.Changed("capacity_provider_strategy")
	if !changed && (!in.ForceNewDeployment || !o.Changed("force_new_deployment", "triggers")) {
		return nil
	}
	clearRemoved(o, &in)
	completeDeployment(in.DeploymentConfiguration)
	before, err := activeService(o)
	if err != nil {
		return err
	}
	var out *ecs.UpdateServiceOutput
	err = o.Retry(res.Propagation, settling, func() (err error) {
		out, err = conn.ECS(o.Region).UpdateService(o.Ctx, &in)
		return err
	})
	if err != nil {
		return err
	}
	return awaitSteadyState(o, out.Service, lastEvent(before))
}

// clearRemoved says in the API's ways that a setting is gone, since an omitted one stays as it is.
func clearRemoved(o *res.Object, in *ecs.UpdateServiceInput) {
	if in.DeploymentConfiguration != nil {
		// Restate the rest of it, so that nothing depends on how ECS merges a part.
		o.Fill(in, "alarms", "deployment_circuit_breaker", "deployment_early_success_criteria")
		if !isDaemon(o.Values) {
			o.Fill(in, "deployment_maximum_percent", "deployment_minimum_healthy_percent")
		}
		if o.Config.Has("deployment_configuration") {
			o.Fill(in, "deployment_configuration")
		}
		if !o.Block("deployment_configuration").Has("lifecycle_hook") && o.Old.Block("deployment_configuration").Has("lifecycle_hook") {
			in.DeploymentConfiguration.LifecycleHooks = []types.DeploymentLifecycleHook{}
		}
	}
	if c := in.DeploymentController; c != nil {
		c.Type = cmp.Or(c.Type, types.DeploymentControllerTypeEcs)
	}
	if in.NetworkConfiguration != nil && !o.Has("network_configuration") {
		in.NetworkConfiguration.AwsvpcConfiguration = nil
	}
	if in.ServiceConnectConfiguration != nil && !o.Has("service_connect_configuration") {
		in.ServiceConnectConfiguration = &types.ServiceConnectConfiguration{Enabled: false}
	}
	if in.Monitoring != nil && !o.Has("monitoring") {
		in.Monitoring.MetricConfigurations = []types.MetricConfiguration{{MetricNames: serviceMetrics(), ResolutionSeconds: new(int32(usualResolution))}}
	}
}

func deleteService(o *res.Object) error {
	s, err := findService(o, clusterOf(o), o.Str("name"))
	if err != nil {
		return err
	}
	if aws.ToString(s.Status) == "ACTIVE" {
		if !o.Bool("force_delete") && s.SchedulingStrategy != types.SchedulingStrategyDaemon && s.DesiredCount > 0 {
			_, err = conn.ECS(o.Region).UpdateService(o.Ctx, &ecs.UpdateServiceInput{Service: s.ServiceName, Cluster: s.ClusterArn, DesiredCount: new(int32(0))})
		}
		if err == nil {
			err = o.Retry(0, stillDeploying, func() error {
				return res.Err(conn.ECS(o.Region).DeleteService(o.Ctx, &ecs.DeleteServiceInput{Service: s.ServiceName, Cluster: s.ClusterArn, Force: new(o.Bool("force_delete"))}))
			})
		}
		if err != nil && !conn.Is(err, "ServiceNotFoundException", "ServiceNotActiveException", "ClusterNotFoundException") {
			return err
		}
	}
	return o.WaitGone(func() error { return res.Err(findService(o, clusterOf(o), o.Str("name"))) })
}

func stillDeploying(err error) bool {
	return res.Says(err, "InvalidParameterException", "while deployments are active")
}
