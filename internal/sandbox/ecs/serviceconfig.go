package ecs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
)

// configure applies a request, in which what is omitted stays as it is, and checks the outcome. What the tasks refer to
// is checked only if they will be replaced, so that a service can be scaled in after its target group has gone.
func (s *service) configure(c *api.Call, cl *types.Cluster, in *ecs.UpdateServiceInput, fresh bool) error {
	before := s.Spec
	if err := s.setSpec(c, in); err != nil {
		return err
	}
	switch controller := s.controller(); {
	case controller == "":
		return c.Missing("deploymentController.type")
	case controller == types.DeploymentControllerTypeExternal:
		if in.TaskDefinition != nil || in.NetworkConfiguration != nil || len(in.LoadBalancers)+len(in.ServiceRegistries) > 0 {
			return invalid("With the EXTERNAL deployment controller, the task definition, network, load balancers and registries belong to task sets.")
		}
	case controller == types.DeploymentControllerTypeCodeDeploy && len(s.Spec.LoadBalancers) == 0:
		return invalid("A service with the CODE_DEPLOY deployment controller needs a load balancer.")
	case controller == types.DeploymentControllerTypeCodeDeploy && s.behindClassic():
		return invalid("The CODE_DEPLOY deployment controller does not support Classic Load Balancers.")
	case s.Spec.TaskDefinition == nil:
		return invalid("TaskDefinition can not be blank.")
	case fresh || in.ForceNewDeployment || !same(&before, &s.Spec):
		if err := checkSpec(c, cl, &s.Spec); err != nil {
			return err
		}
		if err := s.claimEndpoints(c); err != nil {
			return err
		}
	}
	s.setSettings(in)
	s.showSpec()
	// Only a request that asks for rebalancing is held to this, so a service that has it can always be scaled in.
	if in.AvailabilityZoneRebalancing == types.AvailabilityZoneRebalancingEnabled && !s.spreadsOverZones() {
		return invalid("Availability Zone rebalancing supports no Classic Load Balancer, EXTERNAL launch type or constraint on the zone, " +
			"and the first placement strategy must spread over the zones.")
	}
	return cmp.Or(s.checkSettings(c), s.checkPlacement(), checkDeploymentConfiguration(s.Shown.DeploymentConfiguration), s.checkDeploymentRequest(in.DeploymentConfiguration))
}

// setSpec takes the members whose change starts a deployment.
func (s *service) setSpec(c *api.Call, in *ecs.UpdateServiceInput) (err error) {
	spec := &s.Spec
	if in.TaskDefinition != nil {
		if spec.TaskDefinition, err = activeTaskDefinition(c, *in.TaskDefinition); err != nil {
			return err
		}
		if findTaskDefinition(c, *spec.TaskDefinition).NetworkMode != types.NetworkModeAwsvpc {
			spec.NetworkConfiguration = nil
		}
	}
	if in.NetworkConfiguration != nil {
		spec.NetworkConfiguration = filledNetwork(in.NetworkConfiguration)
	}
	if connect := in.ServiceConnectConfiguration; connect != nil {
		if spec.ServiceConnectConfiguration = connect; !connect.Enabled {
			spec.ServiceConnectConfiguration = nil
		}
	}
	spec.Monitoring = cmp.Or(in.Monitoring, spec.Monitoring)
	setList(&spec.GatewayConnectors, in.GatewayConnectors)
	setList(&spec.LoadBalancers, in.LoadBalancers)
	setList(&spec.ServiceRegistries, in.ServiceRegistries)
	setList(&spec.VolumeConfigurations, in.VolumeConfigurations)
	setList(&spec.VpcLatticeConfigurations, in.VpcLatticeConfigurations)
	if err := s.setStrategy(c, in); err != nil {
		return err
	}
	return setPlatform(spec, in.PlatformVersion)
}

func (s *service) setStrategy(c *api.Call, in *ecs.UpdateServiceInput) error {
	spec, strategy := &s.Spec, in.CapacityProviderStrategy
	unchanged := slices.EqualFunc(strategy, spec.CapacityProviderStrategy, func(a, b types.CapacityProviderStrategyItem) bool { return same(&a, &b) })
	switch {
	case strategy == nil || unchanged:
	case !in.ForceNewDeployment:
		return invalid("To change the capacity provider strategy of a service, you must force a new deployment.")
	case len(strategy) > 0:
		spec.CapacityProviderStrategy, spec.LaunchType = strategy, ""
	default:
		spec.CapacityProviderStrategy, spec.LaunchType = nil, types.LaunchTypeEc2
		if d := findTaskDefinition(c, aws.ToString(spec.TaskDefinition)); d != nil && slices.Contains(d.RequiresCompatibilities, types.CompatibilityFargate) {
			spec.LaunchType = types.LaunchTypeFargate
		}
	}
	return nil
}

// showSpec copies the part of the spec that shows in the service itself.
func (s *service) showSpec() {
	v, spec := &s.Shown, &s.Spec
	v.TaskDefinition, v.LaunchType, v.CapacityProviderStrategy = spec.TaskDefinition, spec.LaunchType, spec.CapacityProviderStrategy
	v.NetworkConfiguration, v.PlatformVersion, v.PlatformFamily = spec.NetworkConfiguration, spec.PlatformVersion, spec.PlatformFamily
	v.LoadBalancers, v.ServiceRegistries = present(spec.LoadBalancers), present(spec.ServiceRegistries)
}

// setSettings takes the members that start no deployment.
func (s *service) setSettings(in *ecs.UpdateServiceInput) {
	v := &s.Shown
	v.DesiredCount = *cmp.Or(in.DesiredCount, &v.DesiredCount)
	v.EnableECSManagedTags = *cmp.Or(in.EnableECSManagedTags, &v.EnableECSManagedTags)
	v.EnableExecuteCommand = *cmp.Or(in.EnableExecuteCommand, &v.EnableExecuteCommand)
	v.HealthCheckGracePeriodSeconds = cmp.Or(in.HealthCheckGracePeriodSeconds, v.HealthCheckGracePeriodSeconds)
	v.PropagateTags = cmp.Or(in.PropagateTags, v.PropagateTags)
	setList(&v.PlacementConstraints, in.PlacementConstraints)
	setList(&v.PlacementStrategy, in.PlacementStrategy)
	v.PlacementConstraints, v.PlacementStrategy = present(v.PlacementConstraints), present(v.PlacementStrategy)
	if in.DeploymentConfiguration != nil {
		mergeDeploymentConfiguration(v.DeploymentConfiguration, in.DeploymentConfiguration)
	}
	initial := types.AvailabilityZoneRebalancingDisabled
	if s.canRebalance() && s.spreadsOverZones() {
		initial = types.AvailabilityZoneRebalancingEnabled
	}
	v.AvailabilityZoneRebalancing = cmp.Or(in.AvailabilityZoneRebalancing, v.AvailabilityZoneRebalancing, initial)
}

func (s *service) canRebalance() bool {
	return !s.daemon() && *s.Shown.DeploymentConfiguration.MaximumPercent > 100
}

// spreadsOverZones reports whether nothing ties the service's tasks to where they are.
func (s *service) spreadsOverZones() bool {
	const zone = "attribute:ecs.availability-zone"
	v := &s.Shown
	if len(v.PlacementStrategy) > 0 && (v.PlacementStrategy[0].Type != types.PlacementStrategyTypeSpread || aws.ToString(v.PlacementStrategy[0].Field) != zone) {
		return false
	}
	return s.Spec.LaunchType != types.LaunchTypeExternal && !s.behindClassic() &&
		!slices.ContainsFunc(v.PlacementConstraints, func(p types.PlacementConstraint) bool { return strings.Contains(aws.ToString(p.Expression), zone) })
}

func (s *service) behindClassic() bool {
	return slices.ContainsFunc(s.Spec.LoadBalancers, func(lb types.LoadBalancer) bool { return aws.ToString(lb.LoadBalancerName) != "" })
}

func (s *service) checkSettings(c *api.Call) error {
	v := &s.Shown
	switch {
	case outside(&v.DesiredCount, 0, 5000):
		return invalid("desiredCount must be 0 to 5000.")
	case *v.HealthCheckGracePeriodSeconds < 0:
		return invalid("healthCheckGracePeriodSeconds cannot be negative.")
	case v.AvailabilityZoneRebalancing == types.AvailabilityZoneRebalancingEnabled && !s.canRebalance():
		return invalid("Availability Zone rebalancing supports neither the DAEMON strategy nor a maximumPercent of 100 or less.")
	case s.daemon() && (v.DesiredCount != 0 || *v.DeploymentConfiguration.MaximumPercent != 100 || len(v.PlacementStrategy) > 0):
		return invalid("The DAEMON scheduling strategy takes no desired count and no placement strategy, and its maximumPercent must be 100.")
	case s.daemon() && (onFargate(&s.Spec) || s.controller() != types.DeploymentControllerTypeEcs):
		return invalid("The DAEMON scheduling strategy supports neither Fargate nor another deployment controller than ECS.")
	case s.daemon() && len(s.Spec.VolumeConfigurations) > 0:
		return invalid("The DAEMON scheduling strategy takes no volume configuration.")
	case v.EnableExecuteCommand && v.TaskDefinition != nil && findTaskDefinition(c, *v.TaskDefinition).TaskRoleArn == nil:
		return invalid("enableExecuteCommand needs a task definition with a taskRoleArn.")
	}
	return nil
}

func (s *service) checkPlacement() error {
	v := &s.Shown
	if len(v.PlacementConstraints) > 10 || len(v.PlacementStrategy) > 5 {
		return invalid("A service can have at most 10 placement constraints and 5 placement strategies.")
	}
	if onFargate(&s.Spec) && len(v.PlacementConstraints)+len(v.PlacementStrategy) > 0 {
		return invalid("Placement constraints and strategies are not supported with Fargate.")
	}
	for _, p := range v.PlacementConstraints {
		if (p.Type == types.PlacementConstraintTypeMemberOf) != (aws.ToString(p.Expression) != "") {
			return invalid("A memberOf constraint needs an expression, and distinctInstance takes none.")
		}
	}
	for _, p := range v.PlacementStrategy {
		field := strings.ToLower(aws.ToString(p.Field))
		if (p.Type == types.PlacementStrategyTypeRandom) != (field == "") || (p.Type == types.PlacementStrategyTypeBinpack && field != "cpu" && field != "memory") {
			return invalid("The random strategy takes no field, spread needs one, and binpack needs cpu or memory.")
		}
	}
	return nil
}

func initialDeploymentConfiguration(daemon bool) *types.DeploymentConfiguration {
	d := &types.DeploymentConfiguration{
		MaximumPercent: aws.Int32(200), MinimumHealthyPercent: aws.Int32(100), Strategy: types.DeploymentStrategyRolling,
		BakeTimeInMinutes: aws.Int32(0), DeploymentCircuitBreaker: &types.DeploymentCircuitBreaker{},
	}
	if daemon {
		d.MaximumPercent, d.MinimumHealthyPercent = aws.Int32(100), aws.Int32(0)
	}
	return d
}

func mergeDeploymentConfiguration(d, in *types.DeploymentConfiguration) {
	d.Alarms = cmp.Or(in.Alarms, d.Alarms)
	d.BakeTimeInMinutes = cmp.Or(in.BakeTimeInMinutes, d.BakeTimeInMinutes)
	d.DeploymentCircuitBreaker = cmp.Or(in.DeploymentCircuitBreaker, d.DeploymentCircuitBreaker)
	d.EarlySuccessCriteria = cmp.Or(in.EarlySuccessCriteria, d.EarlySuccessCriteria)
	d.MaximumPercent = cmp.Or(in.MaximumPercent, d.MaximumPercent)
	d.MinimumHealthyPercent = cmp.Or(in.MinimumHealthyPercent, d.MinimumHealthyPercent)
	setList(&d.LifecycleHooks, in.LifecycleHooks)
	if in.Strategy != "" && in.Strategy != d.Strategy {
		d.Strategy, d.CanaryConfiguration, d.LinearConfiguration = in.Strategy, nil, nil
	}
	d.CanaryConfiguration = cmp.Or(in.CanaryConfiguration, d.CanaryConfiguration)
	d.LinearConfiguration = cmp.Or(in.LinearConfiguration, d.LinearConfiguration)
	if d.Strategy == types.DeploymentStrategyCanary {
		fill(&d.CanaryConfiguration, types.CanaryConfiguration{})
		fill(&d.CanaryConfiguration.CanaryBakeTimeInMinutes, 10)
		fill(&d.CanaryConfiguration.CanaryPercent, 5)
	}
	if d.Strategy == types.DeploymentStrategyLinear {
		fill(&d.LinearConfiguration, types.LinearConfiguration{})
		fill(&d.LinearConfiguration.StepBakeTimeInMinutes, 6)
		fill(&d.LinearConfiguration.StepPercent, 10)
	}
}

func checkDeploymentConfiguration(d *types.DeploymentConfiguration) error {
	canary, linear := d.CanaryConfiguration, d.LinearConfiguration
	switch {
	case outside(d.MinimumHealthyPercent, 0, 100) || *d.MaximumPercent < 100:
		return invalid("minimumHealthyPercent must be 0 to 100, and maximumPercent at least 100.")
	case *d.MinimumHealthyPercent == *d.MaximumPercent:
		return invalid("maximumPercent and minimumHealthyPercent cannot both be 100, which would block deployments.")
	case outside(d.BakeTimeInMinutes, 0, 1440):
		return invalid("bakeTimeInMinutes must be 0 to 1440.")
	case (canary != nil && d.Strategy != types.DeploymentStrategyCanary) || (linear != nil && d.Strategy != types.DeploymentStrategyLinear):
		return invalid("canaryConfiguration and linearConfiguration are valid only with their own strategy.")
	case canary != nil && (outside(canary.CanaryPercent, 0.1, 100) || outside(canary.CanaryBakeTimeInMinutes, 0, 1440)):
		return invalid("canaryPercent must be 0.1 to 100, and canaryBakeTimeInMinutes 0 to 1440.")
	case linear != nil && (outside(linear.StepPercent, 3, 100) || outside(linear.StepBakeTimeInMinutes, 0, 1440)):
		return invalid("stepPercent must be 3 to 100, and stepBakeTimeInMinutes 0 to 1440.")
	}
	return nil
}

// checkDeploymentRequest checks the parts of a deployment configuration that a request replaces whole.
func (s *service) checkDeploymentRequest(in *types.DeploymentConfiguration) error {
	if in == nil {
		return nil
	}
	d, early := s.Shown.DeploymentConfiguration, in.EarlySuccessCriteria
	watched := in.Alarms != nil && in.Alarms.Enable || in.DeploymentCircuitBreaker != nil && in.DeploymentCircuitBreaker.Enable
	switch {
	case watched && s.controller() != types.DeploymentControllerTypeEcs:
		return invalid("Alarms and the circuit breaker need the ECS deployment controller.")
	case early == nil || !early.Enable:
	case d.Strategy != types.DeploymentStrategyRolling:
		return invalid("Early success criteria are only for the ROLLING strategy.")
	case early.HealthyPercent == nil || early.SourceServiceRevisionCleanup == "" || outside(early.HealthyPercent, *d.MinimumHealthyPercent, 100):
		return invalid("Early success criteria need sourceServiceRevisionCleanup, and a healthyPercent from minimumHealthyPercent to 100.")
	}
	return cmp.Or(api.Map(in.LifecycleHooks, checkHook)...)
}

func checkHook(h types.DeploymentLifecycleHook) error {
	pause := h.TargetType == types.DeploymentLifecycleHookTargetTypePause
	shifts := slices.Contains(h.LifecycleStages, types.DeploymentLifecycleHookStageTestTrafficShift) ||
		slices.Contains(h.LifecycleStages, types.DeploymentLifecycleHookStageProductionTrafficShift)
	switch {
	case len(h.LifecycleStages) == 0 || !pause && h.HookTargetArn == nil:
		return invalid("A lifecycle hook needs its stages and, unless it pauses, hookTargetArn.")
	case pause && shifts:
		return invalid("A PAUSE hook cannot be at TEST_TRAFFIC_SHIFT or PRODUCTION_TRAFFIC_SHIFT.")
	case h.TimeoutConfiguration != nil && outside(h.TimeoutConfiguration.TimeoutInMinutes, 1, 20160):
		return invalid("A hook's timeoutInMinutes must be 1 to 20160.")
	}
	return nil
}
