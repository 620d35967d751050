package ecs

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/classic"
	"plumb/internal/sandbox/discovery"
	"plumb/internal/sandbox/ec2"
	"plumb/internal/sandbox/elb"
)

// A spec is what the tasks of a deployment or a task set are made from. A service revision has just those members.
type spec = types.ServiceRevision

func chooseCapacity(cl *types.Cluster, s *spec, launch types.LaunchType, strategy []types.CapacityProviderStrategyItem) error {
	switch {
	case launch != "" && len(strategy) > 0:
		return invalid("Specifying both a launch type and a capacity provider strategy is not supported.")
	case launch == types.LaunchTypeManagedInstances:
		return invalid("Managed instances are used through a capacity provider strategy, not a launch type.")
	case len(strategy) > 0:
		s.CapacityProviderStrategy = strategy
	case launch == "" && len(cl.DefaultCapacityProviderStrategy) > 0:
		s.CapacityProviderStrategy = cl.DefaultCapacityProviderStrategy
	default:
		s.LaunchType = cmp.Or(launch, types.LaunchTypeEc2)
	}
	return nil
}

func onFargate(s *spec) bool {
	return s.LaunchType == types.LaunchTypeFargate ||
		(len(s.CapacityProviderStrategy) > 0 && isFargate(aws.ToString(s.CapacityProviderStrategy[0].CapacityProvider)))
}

func setPlatform(s *spec, given *string) error {
	version := aws.ToString(given)
	switch {
	case !onFargate(s) && version != "":
		return invalid("A platform version can be given only for Fargate.")
	case !onFargate(s):
		s.PlatformVersion, s.PlatformFamily = nil, nil
	case !slices.Contains([]string{"", "LATEST", "1.4.0", "1.3.0", "1.0.0"}, version):
		return api.Fail[types.PlatformUnknownException]("The platform version %s does not exist.", version)
	default:
		s.PlatformVersion, s.PlatformFamily = new(cmp.Or(version, aws.ToString(s.PlatformVersion), "LATEST")), new("Linux")
	}
	return nil
}

// actualPlatform is the version that deployments and tasks show.
func actualPlatform(s *spec) *string {
	if aws.ToString(s.PlatformVersion) == "LATEST" {
		return new("1.4.0")
	}
	return s.PlatformVersion
}

func filledNetwork(n *types.NetworkConfiguration) *types.NetworkConfiguration {
	if n == nil || n.AwsvpcConfiguration == nil {
		return nil
	}
	v := n.AwsvpcConfiguration
	v.AssignPublicIp, v.SecurityGroups = cmp.Or(v.AssignPublicIp, types.AssignPublicIpDisabled), present(v.SecurityGroups)
	return n
}

// checkSpec checks a spec against its task definition, its cluster and the objects that it names.
func checkSpec(c *api.Call, cl *types.Cluster, s *spec) error {
	d := findTaskDefinition(c, *s.TaskDefinition)
	weighted := slices.ContainsFunc(s.CapacityProviderStrategy, func(item types.CapacityProviderStrategyItem) bool { return item.Weight > 0 })
	switch {
	case onFargate(s) && !slices.Contains(d.Compatibilities, types.CompatibilityFargate):
		return invalid("The task definition does not support the launch type FARGATE.")
	case len(s.CapacityProviderStrategy) > 1 && !weighted:
		return invalid("At least one capacity provider of the strategy must have a weight above 0.")
	case len(s.LoadBalancers) > 5 || len(s.ServiceRegistries) > 1 || len(s.GatewayConnectors) > 1 || len(s.VolumeConfigurations) > 1:
		return invalid("A service can have at most 5 load balancers, one service registry, one gateway connector and one volume configuration.")
	}
	errs := []error{checkStrategy(c, cl, s.CapacityProviderStrategy), checkNetwork(c, s, d), checkConnect(c, cl, s.ServiceConnectConfiguration, d)}
	for _, lb := range s.LoadBalancers {
		errs = append(errs, checkLoadBalancer(c, lb, d))
	}
	for _, r := range s.ServiceRegistries {
		errs = append(errs, checkRegistry(c, r, d))
	}
	for _, l := range s.VpcLatticeConfigurations {
		errs = append(errs, checkPortName(d, l.PortName))
	}
	for _, v := range s.VolumeConfigurations {
		if declared := volume(d, aws.ToString(v.Name)); declared == nil || !aws.ToBool(declared.ConfiguredAtLaunch) {
			errs = append(errs, invalid("The task definition has no volume %q that is configured at launch.", aws.ToString(v.Name)))
		}
		if ebs := v.ManagedEBSVolume; ebs != nil && ebs.SnapshotId == nil && (ebs.SizeInGiB == nil || ebs.VolumeInitializationRate != nil) {
			errs = append(errs, invalid("A volume with no snapshotId needs sizeInGiB, and takes no volumeInitializationRate."))
		}
	}
	for _, m := range cmp.Or(s.Monitoring, &types.MonitoringConfiguration{}).MetricConfigurations {
		if seconds := aws.ToInt32(m.ResolutionSeconds); seconds != 20 && seconds != 60 {
			errs = append(errs, invalid("resolutionSeconds must be 20 or 60."))
		}
	}
	return cmp.Or(errs...)
}

func checkRegistry(c *api.Call, r types.ServiceRegistry, d *types.TaskDefinition) error {
	srv, exists := discovery.Registry(c, aws.ToString(r.RegistryArn))
	switch container := r.ContainerName != nil && r.ContainerPort != nil; {
	case !exists:
		return invalid("The service registry %s does not exist.", aws.ToString(r.RegistryArn))
	case container && r.Port != nil:
		return invalid("A service registry takes either a port, or a containerName and a containerPort.")
	case container:
		return checkContainerPort(d, r.ContainerName, r.ContainerPort)
	case d.NetworkMode != types.NetworkModeAwsvpc:
		return invalid("In the bridge and host network modes a service registry needs a containerName and a containerPort.")
	case srv && r.Port == nil:
		return invalid("A service registry with SRV records needs a port, or a containerName and a containerPort.")
	}
	return nil
}

func checkNetwork(c *api.Call, s *spec, d *types.TaskDefinition) error {
	switch awsvpc := d.NetworkMode == types.NetworkModeAwsvpc; {
	case awsvpc && s.NetworkConfiguration == nil:
		return invalid("Network Configuration must be provided when networkMode 'awsvpc' is specified.")
	case !awsvpc && s.NetworkConfiguration != nil:
		return invalid("Network Configuration is not valid for the given networkMode of this task definition.")
	case !awsvpc:
		return nil
	}
	v := s.NetworkConfiguration.AwsvpcConfiguration
	if v.AssignPublicIp == types.AssignPublicIpEnabled && !onFargate(s) {
		return invalid("Assign public IP is not supported for this launch type.")
	}
	return checkSubnets(c, v.Subnets, v.SecurityGroups)
}

func checkSubnets(c *api.Call, subnets, groups []string) error {
	if len(subnets) == 0 || len(subnets) > 16 || len(groups) > 5 {
		return invalid("There must be 1 to 16 subnets and at most 5 security groups.")
	}
	vpcs := map[string]bool{}
	for _, id := range subnets {
		subnet, ok := ec2.Subnet(c, id)
		if !ok {
			return invalid("The subnet ID '%s' does not exist.", id)
		}
		vpcs[*subnet.VpcId] = true
	}
	for _, id := range groups {
		vpc, ok := ec2.GroupVPC(c, id)
		if !ok {
			return invalid("The security group '%s' does not exist.", id)
		}
		vpcs[vpc] = true
	}
	if len(vpcs) > 1 {
		return invalid("The subnets and security groups must be in one VPC.")
	}
	return nil
}

func checkLoadBalancer(c *api.Call, lb types.LoadBalancer, d *types.TaskDefinition) error {
	if err := checkContainerPort(d, lb.ContainerName, lb.ContainerPort); err != nil {
		return err
	}
	arn, awsvpc := aws.ToString(lb.TargetGroupArn), d.NetworkMode == types.NetworkModeAwsvpc
	group, exists := elb.TargetGroup(c, arn)
	switch {
	case (arn == "") == (aws.ToString(lb.LoadBalancerName) == ""):
		return invalid("A load balancer needs either targetGroupArn or loadBalancerName.")
	case arn == "" && awsvpc:
		return invalid("Classic Load Balancers are not supported with the awsvpc network mode.")
	case arn == "" && !classic.Exists(c, *lb.LoadBalancerName):
		return invalid("The load balancer %s does not exist.", *lb.LoadBalancerName)
	case arn == "":
		return nil
	case !exists:
		return invalid("The target group %s does not exist.", arn)
	case len(group.LoadBalancerArns) == 0:
		return invalid("The target group with targetGroupArn %s does not have an associated load balancer.", arn)
	case (group.TargetType == elbtypes.TargetTypeEnumIp) != awsvpc:
		return invalid("The target group %s has the target type %s, which is incompatible with the network mode of the task definition.", arn, group.TargetType)
	case lb.AdvancedConfiguration == nil:
		return nil
	}
	a := lb.AdvancedConfiguration
	if _, ok := elb.TargetGroup(c, aws.ToString(a.AlternateTargetGroupArn)); !ok && a.AlternateTargetGroupArn != nil {
		return invalid("The alternate target group %s does not exist.", *a.AlternateTargetGroupArn)
	}
	for _, rule := range []*string{a.ProductionListenerRule, a.TestListenerRule} {
		if aws.ToString(rule) != "" && !elb.HasRule(c, *rule) {
			return invalid("The listener rule %s does not exist.", *rule)
		}
	}
	return nil
}

func checkContainerPort(d *types.TaskDefinition, name *string, port *int32) error {
	found := container(d, aws.ToString(name))
	if found == nil {
		return invalid("The container %s does not exist in the task definition.", aws.ToString(name))
	}
	if port == nil || !slices.ContainsFunc(found.PortMappings, func(p types.PortMapping) bool { return aws.ToInt32(p.ContainerPort) == *port }) {
		return invalid("The container %s did not have a container port %d defined.", *name, aws.ToInt32(port))
	}
	return nil
}

func checkPortName(d *types.TaskDefinition, name *string) error {
	if name == nil || !slices.ContainsFunc(portMappings(d), func(p types.PortMapping) bool { return aws.ToString(p.Name) == *name }) {
		return invalid("portName(%s) does not refer to any named port mapping in the container definitions.", aws.ToString(name))
	}
	return nil
}
