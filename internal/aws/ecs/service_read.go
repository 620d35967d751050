package ecs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// A deleted service that ECS has purged may fail the whole call.
var services = res.Batch[types.Service]{Size: 10, Fetch: fetchServices, NotFound: []string{"ServiceNotFoundException"}}

func fetchServices(o *res.Object, cluster string, names []string) (map[string]types.Service, error) {
	out, err := conn.ECS(o.Region).DescribeServices(o.Ctx, &ecs.DescribeServicesInput{
		Cluster: &cluster, Services: names, Include: []types.ServiceField{types.ServiceFieldTags},
	})
	if conn.Is(err, "ClusterNotFoundException") {
		return map[string]types.Service{}, nil
	}
	if err != nil {
		return nil, err
	}
	// A deleted service may be listed beside its successor, which must win.
	slices.SortStableFunc(out.Services, func(a, b types.Service) int { return liveness(a) - liveness(b) })
	return byName(names, out.Services, out.Failures, func(s types.Service) *string { return s.ServiceName })
}

func liveness(s types.Service) int {
	return slices.Index([]string{"INACTIVE", "DRAINING", "ACTIVE"}, aws.ToString(s.Status))
}

// findService also finds one that is draining.
func findService(o *res.Object, cluster, name string) (types.Service, error) {
	s, err := services.Get(o, cluster, name)
	if err == nil && aws.ToString(s.Status) == "INACTIVE" {
		return types.Service{}, res.ErrGone
	}
	return s, err
}

func activeService(o *res.Object) (types.Service, error) {
	s, err := findService(o, clusterOf(o), o.Str("name"))
	if err == nil && aws.ToString(s.Status) == "DRAINING" {
		return types.Service{}, res.ErrGone
	}
	return s, err
}

func primary(s *types.Service) types.Deployment {
	for _, d := range s.Deployments {
		if aws.ToString(d.Status) == "PRIMARY" {
			return d
		}
	}
	return types.Deployment{}
}

func readService(o *res.Object) error {
	s, err := activeService(o)
	if err != nil {
		return err
	}
	before := o.Copy()
	o.Take(s)
	if s.DeploymentConfiguration == nil { // the member is optional, and its absence says nothing
		for name := range deploymentFields() {
			if name != "deployment_controller" {
				o.Set(name, before.Get(name))
			}
		}
	}
	o.SetID(o.Str("arn"))
	o.Set("cluster", spelled(o.Str("cluster"), s.ClusterArn))
	o.Set("task_definition", spelled(before.Str("task_definition"), s.TaskDefinition))
	o.Set("iam_role", roleName(aws.ToString(s.RoleArn)))
	// With neither a strategy nor a launch type, ECS copies the cluster's default onto the service.
	if !before.Has("capacity_provider_strategy") && o.Has("capacity_provider_strategy") && o.Stands("default_strategy", o.Get("capacity_provider_strategy").GoString(), false) {
		o.Set("capacity_provider_strategy", nil)
	}
	takeDeployment(o, primary(&s))
	return takeRevision(o, s)
}

// roleName is a role's name, with its path if it has one.
func roleName(arn string) string {
	_, path, _ := strings.Cut(arn, ":role")
	if strings.Count(path, "/") == 1 {
		return path[1:]
	}
	return path
}

// takeDeployment reads the settings that ECS reports only on the primary deployment.
func takeDeployment(o *res.Object, d types.Deployment) {
	if d.Id == nil {
		return // CodeDeploy and external controllers have none
	}
	o.Set("volume_configuration", d.VolumeConfigurations)
	o.Set("vpc_lattice_configurations", d.VpcLatticeConfigurations)
	const name = "service_connect_configuration"
	written := o.Block(name)
	if c := d.ServiceConnectConfiguration; c == nil || !c.Enabled {
		// ECS does not report a configuration that is switched off.
		if written.Bool("enabled") {
			o.Set(name, nil)
		}
		return
	}
	o.Set(name, d.ServiceConnectConfiguration)
	// ECS answers a namespace's name with its ARN, and looking that up would take another permission.
	if now := o.Block(name); written.Has("namespace") && res.ARN(written.Str("namespace")) != nil &&
		res.ARN(now.Str("namespace")) == nil && o.Stands("namespace", now.Str("namespace"), true) {
		now.Set("namespace", written.Str("namespace"))
		o.Set(name, now)
	}
}

const usualResolution = 60

// plainRevision remembers the last revision that is known to have no monitoring and no gateway.
const plainRevision = "plain_revision"

var revisions = res.Batch[types.ServiceRevision]{Size: 20, Fetch: fetchRevisions}

func fetchRevisions(o *res.Object, _ string, arns []string) (map[string]types.ServiceRevision, error) {
	out, err := conn.ECS(o.Region).DescribeServiceRevisions(o.Ctx, &ecs.DescribeServiceRevisionsInput{ServiceRevisionArns: arns})
	if err != nil {
		return nil, err
	}
	return res.Index(out.ServiceRevisions, func(r types.ServiceRevision) *string { return r.ServiceRevisionArn }), nil
}

// takeRevision reads what only the service's revision tells. The plugin needs no permission for that call, so
// it is made only for a service that uses those settings, or that somebody else has deployed.
func takeRevision(o *res.Object, s types.Service) error {
	arn := currentRevision(s)
	uses := func() bool { return o.Has("monitoring") || o.Has("gateway_connector") }
	if arn == "" || !uses() && o.Stands(plainRevision, arn, !o.Imported()) {
		return nil
	}
	r, err := revisions.Get(o, "", arn)
	switch {
	case err != nil && !uses():
		return nil
	case res.IsGone(err):
		return fmt.Errorf("ECS does not describe the service's revision, %s", arn)
	case err != nil:
		return err
	}
	o.Set("gateway_connector", r.GatewayConnectors)
	unusual := func(c types.MetricConfiguration) bool { return aws.ToInt32(c.ResolutionSeconds) != usualResolution }
	if m := r.Monitoring; m != nil && (o.Has("monitoring") && len(m.MetricConfigurations) > 0 || slices.ContainsFunc(m.MetricConfigurations, unusual)) {
		o.Set("monitoring", m)
	} else {
		o.Set("monitoring", nil)
	}
	if uses() {
		arn = "" // the plugin drops those settings from the state, and they must then be read again
	}
	o.Remember(plainRevision, arn)
	return nil
}

// currentRevision is that of the primary deployment, whose number its ARN ends with, or else the only one.
func currentRevision(s types.Service) string {
	for _, r := range s.CurrentServiceRevisions {
		if arn := aws.ToString(r.Arn); len(s.CurrentServiceRevisions) == 1 || res.LastPart(arn) == res.LastPart(aws.ToString(primary(&s).Id)) {
			return arn
		}
	}
	return ""
}

func serviceData() *res.Type {
	fields := serviceFields()
	deployment := fields["deployment_configuration"].Fields.With(res.Fields{
		"maximum_percent":            res.Int(),
		"minimum_healthy_percent":    res.Int(),
		"deployment_circuit_breaker": fields["deployment_circuit_breaker"].As("DeploymentCircuitBreaker"),
		"alarms":                     res.Block(res.Fields{"alarm_names": res.StringList(), "enable": res.Bool(), "rollback": res.Bool()}),
	})
	progress := func() res.Fields {
		return res.Fields{
			"id": res.String(), "status": res.String(), "task_definition": res.String(), "created_at": res.String(), "updated_at": res.String(),
			"pending_count": res.Int(), "running_count": res.Int(),
		}
	}
	fields.With(res.Fields{
		"deployment_configuration": res.Block(deployment),
		"deployments":              res.BlockList(progress().With(res.Fields{"desired_count": res.Int()})),
		"task_sets":                res.BlockList(progress().With(res.Fields{"arn": res.String().As("TaskSetArn"), "stability_status": res.String()})),
		"events":                   res.BlockList(res.Fields{"id": res.String(), "created_at": res.String(), "message": res.String()}),
		"iam_role":                 res.String().As("RoleArn"),
		"created_at":               res.String(), "created_by": res.String(), "platform_family": res.String(), "status": res.String(),
		"pending_count": res.Int(), "running_count": res.Int(),
	})
	return &res.Type{
		Name: "aws_ecs_service", Data: true, Summary: "Looks up an ECS service.",
		Fields: fields.Outputs(
			"name", "cluster", "alarms", "deployment_circuit_breaker", "deployment_maximum_percent", "deployment_minimum_healthy_percent",
			"force_delete", "force_new_deployment", "sigint_rollback", "triggers", "wait_for_steady_state",
			"service_connect_configuration", "volume_configuration", "vpc_lattice_configurations",
		).With(res.Fields{
			"cluster_arn":  res.String().Required().Manual(),
			"service_name": res.String().Required().Manual(),
			"tags":         res.StringMap().OrComputed(),
		}),
		Read: func(o *res.Object) error {
			s, err := findService(o, res.LastPart(o.Str("cluster_arn")), res.LastPart(o.Str("service_name")))
			if err == nil {
				o.Take(s)
				o.Set("tags", o.Managed(o.Map("tags")))
				o.SetID(o.Str("arn"))
			}
			return err
		},
		Permissions: []string{"ecs:DescribeServices"},
	}
}
