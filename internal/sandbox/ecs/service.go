package ecs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/iam"
	"plumb/internal/sandbox/sts"
)

type service struct {
	Cluster string
	Shown   types.Service         // what DescribeServices returns, but for tags
	Spec    types.ServiceRevision // what new tasks are made from
	Rollout string                // the key of the latest service deployment

	Endpoints map[string]string // the ARNs of its Cloud Map services, by endpointKeys
}

// services are by "CLUSTER/NAME". Only active ones are indexed.
var services = api.Table[service]{Name: "ecs/service", Index: func(s *service) []string {
	if !s.active() {
		return nil
	}
	terms := []string{"cluster=" + s.Cluster, "definition=" + aws.ToString(s.Spec.TaskDefinition)}
	for _, d := range s.Shown.Deployments {
		terms = append(terms, "definition="+*d.TaskDefinition)
	}
	for _, set := range s.Shown.TaskSets {
		terms = append(terms, "definition="+*set.TaskDefinition)
	}
	for _, item := range s.Spec.CapacityProviderStrategy {
		terms = append(terms, "provider="+*item.CapacityProvider)
	}
	return terms
}}

func (s *service) key() string  { return s.Cluster + "/" + *s.Shown.ServiceName }
func (s *service) active() bool { return *s.Shown.Status == active }
func (s *service) daemon() bool { return s.Shown.SchedulingStrategy == types.SchedulingStrategyDaemon }

func (s *service) controller() types.DeploymentControllerType {
	return s.Shown.DeploymentController.Type
}

func (s *service) save(c *api.Call) {
	s.releaseEndpoints(c)
	services.Put(c, s.key(), s)
	purgeTaskDefinitions(c)
}

// shown copies the service as it is now. ECS tells no rollout state behind a Classic Load Balancer.
func (s *service) shown() types.Service {
	shown := s.Shown
	shown.Deployments, shown.TaskSets = slices.Clone(shown.Deployments), slices.Clone(shown.TaskSets)
	if s.behindClassic() {
		for i := range shown.Deployments {
			shown.Deployments[i].RolloutState, shown.Deployments[i].RolloutStateReason = "", nil
		}
	}
	return shown
}

// reply is the answer to a write, which comes before its deployment has run, as that of ECS does.
func (s *service) reply(c *api.Call) *types.Service {
	shown := s.shown()
	shown.Tags = tagList(c, *shown.ServiceArn)
	return &shown
}

// serviceKey takes a name, a short ARN or a long one.
func serviceKey(c *api.Call, cluster, ref string) (string, error) {
	name := nameIn(c, "service", ref)
	owner, rest, long := strings.Cut(name, "/")
	switch {
	case strings.HasPrefix(name, "arn:"):
		return "", invalid("%s is not the ARN of a service of this account and region.", ref)
	case long && owner != cluster:
		return "", invalid("Invalid identifier: it is for the cluster %s, and the request is for %s.", owner, cluster)
	case long:
		name = rest
	}
	return cluster + "/" + name, nil
}

func findService(c *api.Call, cluster *string, ref string) (*types.Cluster, *service, error) {
	cl, err := findCluster(c, cluster)
	if err != nil {
		return nil, nil, err
	}
	key, err := serviceKey(c, *cl.ClusterName, ref)
	if err != nil {
		return nil, nil, err
	}
	if s := services.Get(c, key); s != nil {
		return cl, s, nil
	}
	return nil, nil, api.Fail[types.ServiceNotFoundException]("Service not found.")
}

func activeService(c *api.Call, cluster *string, ref string) (*types.Cluster, *service, error) {
	cl, s, err := findService(c, cluster, ref)
	if err == nil && !s.active() {
		err = api.Fail[types.ServiceNotActiveException]("Service was not ACTIVE.")
	}
	return cl, s, err
}

func errNotIdempotent() error { return invalid("Creation of service was not idempotent.") }

func checkToken(token *string) error {
	if t := aws.ToString(token); len(t) > 36 || strings.ContainsFunc(t, func(r rune) bool { return r < '!' || r > '~' }) {
		return invalid("clientToken can have up to 36 ASCII characters in the range 33 to 126.")
	}
	return nil
}

func createService(c *api.Call, in *ecs.CreateServiceInput) (*ecs.CreateServiceOutput, error) {
	return api.Once(c, in.ClientToken, errNotIdempotent(), func() (*ecs.CreateServiceOutput, error) {
		cl, err := activeCluster(c, in.Cluster)
		if err = cmp.Or(err, checkToken(in.ClientToken)); err != nil {
			return nil, err
		}
		s, err := newService(c, cl, in)
		if err != nil {
			return nil, err
		}
		if err := s.configure(c, cl, asUpdate(in), true); err != nil {
			return nil, err
		}
		if err := cmp.Or(s.setRole(c, in.Role), addTags(c, *s.Shown.ServiceArn, in.Tags)); err != nil {
			return nil, err
		}
		s.deploy(c)
		out := &ecs.CreateServiceOutput{Service: s.reply(c)}
		s.settle(c)
		return out, nil
	})
}

// newService checks and sets what UpdateService cannot change.
func newService(c *api.Call, cl *types.Cluster, in *ecs.CreateServiceInput) (*service, error) {
	s := &service{Cluster: *cl.ClusterName, Shown: types.Service{
		ServiceName: in.ServiceName, ClusterArn: cl.ClusterArn, Status: new(active), CreatedAt: &c.Now, CreatedBy: new(sts.Caller(c)),
		SchedulingStrategy:   cmp.Or(in.SchedulingStrategy, types.SchedulingStrategyReplica),
		DeploymentController: cmp.Or(in.DeploymentController, &types.DeploymentController{Type: types.DeploymentControllerTypeEcs}),
		PropagateTags:        types.PropagateTagsNone, HealthCheckGracePeriodSeconds: aws.Int32(0),
		ResourceManagementType: types.ResourceManagementTypeCustomer, Deployments: []types.Deployment{}, Events: []types.ServiceEvent{},
	}}
	s.Shown.DeploymentConfiguration = initialDeploymentConfiguration(s.daemon())
	long, external := enabled(c, sts.Caller(c), types.SettingNameServiceLongArnFormat), s.controller() == types.DeploymentControllerTypeExternal
	switch old := services.Get(c, s.key()); {
	case !validName(*in.ServiceName):
		return nil, invalid("A service's name must be 1 to 255 letters, digits, hyphens and underscores.")
	case old != nil && old.active():
		return nil, errNotIdempotent()
	case !long && len(in.Tags) > 0:
		return nil, invalid("The new ARN and resource ID format must be enabled to add tags to the service.")
	case in.DesiredCount == nil && !s.daemon() && !external:
		return nil, invalid("desiredCount is required with the REPLICA scheduling strategy.")
	}
	s.Shown.ServiceArn = new(arnOf(c, "service", *in.ServiceName))
	if long {
		s.Shown.ServiceArn = new(arnOf(c, "service", s.key()))
	}
	for _, key := range rollouts.Keys(c, s.key()+"/") { // those of an earlier service of this name
		rollouts.Delete(c, key)
	}
	return s, chooseCapacity(cl, &s.Spec, in.LaunchType, in.CapacityProviderStrategy)
}

// asUpdate returns the members that both calls have, but for the capacity provider strategy.
func asUpdate(in *ecs.CreateServiceInput) *ecs.UpdateServiceInput {
	return &ecs.UpdateServiceInput{
		AvailabilityZoneRebalancing: in.AvailabilityZoneRebalancing, DeploymentConfiguration: in.DeploymentConfiguration,
		DesiredCount: in.DesiredCount, EnableECSManagedTags: &in.EnableECSManagedTags, EnableExecuteCommand: &in.EnableExecuteCommand,
		GatewayConnectors: in.GatewayConnectors, HealthCheckGracePeriodSeconds: in.HealthCheckGracePeriodSeconds,
		LoadBalancers: in.LoadBalancers, Monitoring: in.Monitoring, NetworkConfiguration: in.NetworkConfiguration,
		PlacementConstraints: in.PlacementConstraints, PlacementStrategy: in.PlacementStrategy, PlatformVersion: in.PlatformVersion,
		PropagateTags: in.PropagateTags, ServiceConnectConfiguration: in.ServiceConnectConfiguration, ServiceRegistries: in.ServiceRegistries,
		TaskDefinition: in.TaskDefinition, VolumeConfigurations: in.VolumeConfigurations, VpcLatticeConfigurations: in.VpcLatticeConfigurations,
	}
}

func (s *service) setRole(c *api.Call, given *string) error {
	const linked = "aws-service-role/ecs.amazonaws.com/AWSServiceRoleForECS"
	s.Shown.RoleArn = new(c.ARN("iam", "role/"+linked))
	role := aws.ToString(given)
	if role == "" || strings.HasSuffix(role, linked) {
		return nil
	}
	if len(s.Spec.LoadBalancers) != 1 || s.Spec.NetworkConfiguration != nil || len(s.Spec.ServiceRegistries) > 0 {
		return invalid("A role is permitted only for a service with one load balancer, no awsvpc network and no service registry.")
	}
	found, ok := iam.Role(c, role[strings.LastIndex(role, "/")+1:])
	if !ok {
		return invalid("Unable to assume role %s and validate the load balancer.", role)
	}
	s.Shown.RoleArn = found.Arn
	return nil
}

func updateService(c *api.Call, in *ecs.UpdateServiceInput) (*ecs.UpdateServiceOutput, error) {
	cl, s, err := activeService(c, in.Cluster, *in.Service)
	if err != nil {
		return nil, err
	}
	before, controller := s.Spec, s.controller()
	s.Shown.DeploymentController = cmp.Or(in.DeploymentController, s.Shown.DeploymentController)
	switched := s.controller() != controller
	if err := s.configure(c, cl, in, switched); err != nil {
		return nil, err
	}
	changed := !same(&before, &s.Spec)
	switch {
	case switched:
		s.stopAll(c)
		s.deploy(c)
	case controller != types.DeploymentControllerTypeEcs && (changed || in.ForceNewDeployment):
		return nil, invalid("The tasks of a service with the %s deployment controller cannot be changed by UpdateService.", controller)
	case changed || in.ForceNewDeployment:
		s.deploy(c)
	}
	out := &ecs.UpdateServiceOutput{Service: s.reply(c)}
	s.settle(c)
	return out, nil
}

func deleteService(c *api.Call, in *ecs.DeleteServiceInput) (*ecs.DeleteServiceOutput, error) {
	_, s, err := findService(c, in.Cluster, *in.Service)
	switch {
	case err != nil:
		return nil, err
	case !s.active():
		return &ecs.DeleteServiceOutput{Service: s.reply(c)}, nil
	case s.Shown.DesiredCount > 0 && !aws.ToBool(in.Force):
		return nil, invalid("The service cannot be stopped while it is scaled above 0.")
	}
	s.Shown.Status, s.Shown.DesiredCount = new(draining), 0
	out := &ecs.DeleteServiceOutput{Service: s.reply(c)}
	s.stopAll(c)
	s.Shown.Status = new(inactive)
	tags.Delete(c, *s.Shown.ServiceArn)
	s.save(c)
	return out, nil
}

func describeServices(c *api.Call, in *ecs.DescribeServicesInput) (*ecs.DescribeServicesOutput, error) {
	cl, err := findCluster(c, in.Cluster)
	if err = cmp.Or(batch("services", in.Services, 10), err); err != nil {
		return nil, err
	}
	out := &ecs.DescribeServicesOutput{Services: []types.Service{}, Failures: []types.Failure{}}
	for _, ref := range in.Services {
		key, err := serviceKey(c, *cl.ClusterName, ref)
		if err != nil {
			return nil, err
		}
		if s := services.Get(c, key); s != nil {
			s.Shown.Tags = includedTags(c, *s.Shown.ServiceArn, in.Include)
			out.Services = append(out.Services, s.shown())
		} else {
			out.Failures = append(out.Failures, missing(arnOf(c, "service", ref)))
		}
	}
	return out, nil
}

func listServices(c *api.Call, in *ecs.ListServicesInput) (*ecs.ListServicesOutput, error) {
	cl, err := findCluster(c, in.Cluster)
	if err != nil {
		return nil, err
	}
	page, next, err := services.Page(c, *cl.ClusterName+"/", api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 10, Max: 100},
		func(s *service) bool {
			return s.active() && matches(in.LaunchType, s.Shown.LaunchType) && matches(in.SchedulingStrategy, s.Shown.SchedulingStrategy)
		})
	return &ecs.ListServicesOutput{ServiceArns: api.Map(page, func(s *service) string { return *s.Shown.ServiceArn }), NextToken: next}, err
}

// matches applies a filter that may be absent.
func matches[T ~string](filter, value T) bool { return filter == "" || filter == value }

// Confine moves the desired count of the service "CLUSTER/NAME" into a range. It reports whether that service is active.
func Confine(c *api.Call, key string, least, most int32) bool {
	s := services.Get(c, key)
	if s == nil || !s.active() {
		return false
	}
	if count := min(max(s.Shown.DesiredCount, least), most); count != s.Shown.DesiredCount && !s.daemon() {
		s.Shown.DesiredCount = count
		s.settle(c)
	}
	return true
}
