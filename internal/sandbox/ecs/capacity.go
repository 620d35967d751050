package ecs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/autoscaling"
)

var capacityProviders = api.Table[types.CapacityProvider]{Name: "ecs/capacity-provider", Index: func(p *types.CapacityProvider) []string {
	switch {
	case p.Status != types.CapacityProviderStatusActive:
	case p.Cluster != nil:
		return []string{"cluster=" + *p.Cluster}
	case p.AutoScalingGroupProvider != nil:
		return []string{"group=" + *p.AutoScalingGroupProvider.AutoScalingGroupArn}
	}
	return nil
}}

func newCapacityProvider(c *api.Call, name string, kind types.CapacityProviderType) *types.CapacityProvider {
	return &types.CapacityProvider{
		Name: &name, CapacityProviderArn: new(arnOf(c, "capacity-provider", name)), Status: types.CapacityProviderStatusActive, Type: kind,
	}
}

func seedCapacityProviders(c *api.Call) {
	for _, kind := range []types.CapacityProviderType{types.CapacityProviderTypeFargate, types.CapacityProviderTypeFargateSpot} {
		capacityProviders.Put(c, string(kind), newCapacityProvider(c, string(kind), kind))
	}
}

func isFargate(provider string) bool { return provider == "FARGATE" || provider == "FARGATE_SPOT" }

// offers reports whether a provider is associated with the cluster, or belongs to it.
func offers(c *api.Call, cl *types.Cluster, provider string) bool {
	return slices.Contains(cl.CapacityProviders, provider) || slices.Contains(capacityProviders.FindKeys(c, "cluster="+*cl.ClusterName), provider)
}

func checkStrategy(c *api.Call, cl *types.Cluster, strategy []types.CapacityProviderStrategyItem) error {
	var bases, fargates int
	for _, item := range strategy {
		name := aws.ToString(item.CapacityProvider)
		if !isFargate(name) && !offers(c, cl, name) {
			return invalid("The capacity provider %s is not associated with the cluster.", name)
		}
		if outside(&item.Base, 0, 100000) || outside(&item.Weight, 0, 1000) {
			return invalid("A capacity provider's base must be 0 to 100000, and its weight 0 to 1000.")
		}
		bases, fargates = bases+api.Count(item.Base > 0), fargates+api.Count(isFargate(name))
	}
	_, twice := repeated(strategy, func(item types.CapacityProviderStrategyItem) string { return aws.ToString(item.CapacityProvider) })
	switch {
	case twice || len(strategy) > 20:
		return invalid("A capacity provider strategy can name at most 20 providers, each once.")
	case bases > 1:
		return invalid("Only one capacity provider in a strategy can have a base.")
	case fargates > 0 && fargates < len(strategy):
		return invalid("A capacity provider strategy cannot mix Fargate with other capacity providers.")
	}
	return nil
}

func createCapacityProvider(c *api.Call, in *ecs.CreateCapacityProviderInput) (*ecs.CreateCapacityProviderOutput, error) {
	name := *in.Name
	reserved := slices.ContainsFunc([]string{"aws", "ecs", "fargate"}, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(name), prefix) })
	if !validName(name) || reserved {
		return nil, invalid("A capacity provider's name must be 1 to 255 letters, digits, hyphens and underscores, and not start with aws, ecs or fargate.")
	}
	if old := capacityProviders.Get(c, name); old != nil && old.Status == types.CapacityProviderStatusActive {
		return nil, refused("The capacity provider %s already exists.", name)
	}
	var (
		p   *types.CapacityProvider
		err error
	)
	switch {
	case in.AutoScalingGroupProvider != nil && in.ManagedInstancesProvider == nil && in.Cluster == nil:
		p, err = newGroupProvider(c, name, in.AutoScalingGroupProvider)
	case in.ManagedInstancesProvider != nil && in.AutoScalingGroupProvider == nil && in.Cluster != nil:
		p, err = newInstancesProvider(c, in)
	default:
		err = invalid("Give either autoScalingGroupProvider, or managedInstancesProvider and cluster.")
	}
	if err != nil {
		return nil, err
	}
	if err := addTags(c, *p.CapacityProviderArn, in.Tags); err != nil {
		return nil, err
	}
	return &ecs.CreateCapacityProviderOutput{CapacityProvider: saveCapacityProvider(c, p)}, nil
}

func saveCapacityProvider(c *api.Call, p *types.CapacityProvider) *types.CapacityProvider {
	capacityProviders.Put(c, *p.Name, p)
	p.Tags = tagList(c, *p.CapacityProviderArn)
	return p
}

func newGroupProvider(c *api.Call, name string, in *types.AutoScalingGroupProvider) (*types.CapacityProvider, error) {
	found, ok := autoscaling.Group(c, aws.ToString(in.AutoScalingGroupArn))
	if !ok {
		return nil, refused("The Auto Scaling group %q does not exist.", aws.ToString(in.AutoScalingGroupArn))
	}
	if err := autoscaling.Mark(c, *found.AutoScalingGroupName, "AmazonECSManaged"); err != nil {
		return nil, err
	}
	group := *found.AutoScalingGroupARN
	if other := capacityProviders.First(c, "group="+group); other != nil {
		return nil, refused("The Auto Scaling group is already used by the capacity provider %s.", *other.Name)
	}
	p := newCapacityProvider(c, name, types.CapacityProviderTypeEc2Autoscaling)
	p.AutoScalingGroupProvider = &types.AutoScalingGroupProvider{
		AutoScalingGroupArn: &group, ManagedDraining: types.ManagedDrainingEnabled,
		ManagedTerminationProtection: types.ManagedTerminationProtectionDisabled, ManagedScaling: &types.ManagedScaling{},
	}
	return p, configureGroup(c, p.AutoScalingGroupProvider, &types.AutoScalingGroupProviderUpdate{
		ManagedDraining: in.ManagedDraining, ManagedScaling: in.ManagedScaling, ManagedTerminationProtection: in.ManagedTerminationProtection,
	})
}

func configureGroup(c *api.Call, g *types.AutoScalingGroupProvider, in *types.AutoScalingGroupProviderUpdate) error {
	g.ManagedDraining = cmp.Or(in.ManagedDraining, g.ManagedDraining)
	g.ManagedTerminationProtection = cmp.Or(in.ManagedTerminationProtection, g.ManagedTerminationProtection)
	g.ManagedScaling = cmp.Or(in.ManagedScaling, g.ManagedScaling)
	s := g.ManagedScaling
	s.Status = cmp.Or(s.Status, types.ManagedScalingStatusDisabled)
	fill(&s.InstanceWarmupPeriod, 300)
	fill(&s.MinimumScalingStepSize, 1)
	fill(&s.MaximumScalingStepSize, 10000)
	fill(&s.TargetCapacity, 100)
	switch group, _ := autoscaling.Group(c, *g.AutoScalingGroupArn); {
	case g.ManagedTerminationProtection == types.ManagedTerminationProtectionEnabled && !aws.ToBool(group.NewInstancesProtectedFromScaleIn):
		return refused("Managed termination protection needs a group whose new instances are protected from scale in.")
	case outside(s.TargetCapacity, 1, 100):
		return invalid("targetCapacity must be 1 to 100.")
	case outside(s.InstanceWarmupPeriod, 0, 10000):
		return invalid("instanceWarmupPeriod must be 0 to 10000.")
	case outside(s.MinimumScalingStepSize, 1, *s.MaximumScalingStepSize) || outside(s.MaximumScalingStepSize, 1, 10000):
		return invalid("The scaling step sizes must be 1 to 10000, the minimum not above the maximum.")
	}
	return nil
}

func newInstancesProvider(c *api.Call, in *ecs.CreateCapacityProviderInput) (*types.CapacityProvider, error) {
	cl, err := activeCluster(c, in.Cluster)
	if err != nil {
		return nil, err
	}
	m := in.ManagedInstancesProvider
	p := newCapacityProvider(c, *in.Name, types.CapacityProviderTypeManagedInstances)
	p.Cluster, p.UpdateStatus = cl.ClusterName, types.CapacityProviderUpdateStatusCreateComplete
	p.ManagedInstancesProvider = &types.ManagedInstancesProvider{
		AutoRepairConfiguration: m.AutoRepairConfiguration, InfrastructureOptimization: m.InfrastructureOptimization,
		InfrastructureRoleArn: m.InfrastructureRoleArn, InstanceLaunchTemplate: m.InstanceLaunchTemplate, PropagateTags: m.PropagateTags,
	}
	return p, checkInstances(c, p.ManagedInstancesProvider)
}

func checkInstances(c *api.Call, m *types.ManagedInstancesProvider) error {
	t := m.InstanceLaunchTemplate
	if m.InfrastructureRoleArn == nil || t == nil || t.Ec2InstanceProfileArn == nil || t.NetworkConfiguration == nil {
		return invalid("managedInstancesProvider needs infrastructureRoleArn, and a launch template with an instance profile and a network.")
	}
	t.CapacityOptionType = cmp.Or(t.CapacityOptionType, types.CapacityOptionTypeOnDemand)
	if o := m.InfrastructureOptimization; o != nil && outside(o.ScaleInAfter, -1, 3600) {
		return invalid("scaleInAfter must be -1 to 3600.")
	}
	return checkSubnets(c, t.NetworkConfiguration.Subnets, t.NetworkConfiguration.SecurityGroups)
}

func configureInstances(c *api.Call, m *types.ManagedInstancesProvider, in *types.UpdateManagedInstancesProviderConfiguration) error {
	t, u := m.InstanceLaunchTemplate, in.InstanceLaunchTemplate
	if u == nil {
		return c.Missing("instanceLaunchTemplate")
	}
	m.InfrastructureRoleArn = in.InfrastructureRoleArn
	m.AutoRepairConfiguration = cmp.Or(in.AutoRepairConfiguration, m.AutoRepairConfiguration)
	m.InfrastructureOptimization = cmp.Or(in.InfrastructureOptimization, m.InfrastructureOptimization)
	m.PropagateTags = cmp.Or(in.PropagateTags, m.PropagateTags)
	t.CapacityReservations = cmp.Or(u.CapacityReservations, t.CapacityReservations)
	t.Ec2InstanceProfileArn = cmp.Or(u.Ec2InstanceProfileArn, t.Ec2InstanceProfileArn)
	t.InstanceMetadataTagsPropagation = cmp.Or(u.InstanceMetadataTagsPropagation, t.InstanceMetadataTagsPropagation)
	t.InstanceRequirements = cmp.Or(u.InstanceRequirements, t.InstanceRequirements)
	t.LocalStorageConfiguration = cmp.Or(u.LocalStorageConfiguration, t.LocalStorageConfiguration)
	t.Monitoring = cmp.Or(u.Monitoring, t.Monitoring)
	t.NetworkConfiguration = cmp.Or(u.NetworkConfiguration, t.NetworkConfiguration)
	t.StorageConfiguration = cmp.Or(u.StorageConfiguration, t.StorageConfiguration)
	return checkInstances(c, m)
}

// ownCapacityProvider finds a provider that may be changed.
func ownCapacityProvider(c *api.Call, ref string, cluster *string) (*types.CapacityProvider, error) {
	p := capacityProviders.Get(c, nameIn(c, "capacity-provider", ref))
	switch {
	case p == nil || p.Status != types.CapacityProviderStatusActive || (cluster != nil && p.Cluster != nil && *p.Cluster != clusterName(c, cluster)):
		return nil, refused("The specified capacity provider does not exist.")
	case isFargate(*p.Name):
		return nil, invalid("The capacity provider %s is reserved.", *p.Name)
	}
	return p, nil
}

func updateCapacityProvider(c *api.Call, in *ecs.UpdateCapacityProviderInput) (*ecs.UpdateCapacityProviderOutput, error) {
	p, err := ownCapacityProvider(c, *in.Name, in.Cluster)
	switch {
	case err != nil:
	case p.AutoScalingGroupProvider != nil && in.AutoScalingGroupProvider != nil && in.ManagedInstancesProvider == nil:
		err = configureGroup(c, p.AutoScalingGroupProvider, in.AutoScalingGroupProvider)
	case p.ManagedInstancesProvider != nil && in.ManagedInstancesProvider != nil && in.AutoScalingGroupProvider == nil:
		err = configureInstances(c, p.ManagedInstancesProvider, in.ManagedInstancesProvider)
	default:
		err = invalid("The update must be for a capacity provider of type %s.", p.Type)
	}
	if err != nil {
		return nil, err
	}
	p.UpdateStatus = types.CapacityProviderUpdateStatusUpdateComplete
	return &ecs.UpdateCapacityProviderOutput{CapacityProvider: saveCapacityProvider(c, p)}, nil
}

func deleteCapacityProvider(c *api.Call, in *ecs.DeleteCapacityProviderInput) (*ecs.DeleteCapacityProviderOutput, error) {
	p, err := ownCapacityProvider(c, *in.CapacityProvider, in.Cluster)
	if err != nil {
		return nil, err
	}
	if s := services.First(c, "provider="+*p.Name); s != nil {
		return nil, refused("The capacity provider is in the strategy of the service %s.", *s.Shown.ServiceName)
	}
	if cl := clusters.First(c, "provider="+*p.Name); cl != nil {
		return nil, refused("The capacity provider is associated with the cluster %s.", *cl.ClusterName)
	}
	p.Status, p.UpdateStatus = types.CapacityProviderStatusInactive, types.CapacityProviderUpdateStatusDeleteComplete
	tags.Delete(c, *p.CapacityProviderArn)
	return &ecs.DeleteCapacityProviderOutput{CapacityProvider: saveCapacityProvider(c, p)}, nil
}

func describeCapacityProviders(c *api.Call, in *ecs.DescribeCapacityProvidersInput) (*ecs.DescribeCapacityProvidersOutput, error) {
	if len(in.CapacityProviders) > 100 {
		return nil, invalid("capacityProviders can have at most 100 items.")
	}
	out := &ecs.DescribeCapacityProvidersOutput{Failures: []types.Failure{}}
	var found []*types.CapacityProvider
	for _, ref := range in.CapacityProviders {
		if p := capacityProviders.Get(c, nameIn(c, "capacity-provider", ref)); p != nil {
			found = append(found, p)
		} else {
			out.Failures = append(out.Failures, missing(arnOf(c, "capacity-provider", ref)))
		}
	}
	if len(in.CapacityProviders) == 0 {
		found = slices.DeleteFunc(capacityProviders.List(c, ""), func(p *types.CapacityProvider) bool {
			return p.Status != types.CapacityProviderStatusActive
		})
	}
	if in.Cluster != nil {
		cl, err := findCluster(c, in.Cluster)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(p *types.CapacityProvider) bool {
			return aws.ToString(p.Cluster) != *cl.ClusterName && !slices.Contains(cl.CapacityProviders, *p.Name)
		})
	}
	page, next, err := api.Page(c, found, func(p *types.CapacityProvider) string { return *p.Name },
		api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 10, Max: 10})
	out.NextToken = next
	out.CapacityProviders = api.Map(page, func(p *types.CapacityProvider) types.CapacityProvider {
		p.Tags = includedTags(c, *p.CapacityProviderArn, in.Include)
		return *p
	})
	return out, err
}
