// Package autoscaling is the sandbox's Amazon EC2 Auto Scaling: groups and what belongs to them, and launch configurations.
//
// A group reaches its capacity within the call that changes it. Its instances exist only here: each holds a
// network interface, and is registered with the group's load balancers.
package autoscaling

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/schemas"

	"plumb/internal/sandbox/api"
)

// Service returns the API.
func Service() api.Service {
	const (
		name     = "AutoScalingGroupName! "
		paged    = " MaxRecords NextToken"
		settings = " AvailabilityZoneDistribution AvailabilityZones CapacityRebalance CapacityReservationSpecification Context " +
			"DefaultCooldown DefaultInstanceWarmup DeletionProtection DesiredCapacity DesiredCapacityType HealthCheckGracePeriod " +
			"HealthCheckType InstanceMaintenancePolicy LaunchConfigurationName LaunchTemplate MaxInstanceLifetime " +
			"MixedInstancesPolicy NewInstancesProtectedFromScaleIn PlacementGroup ServiceLinkedRoleARN TerminationPolicies VPCZoneIdentifier"
	)
	return api.Service{
		Name: "autoscaling", Schema: schemas.AutoScaling_2011_01_01, Protocol: api.Query, Invalid: validationError,
		Ops: []api.Operation{
			api.Op(createGroup, name+"MinSize! MaxSize! LifecycleHookSpecificationList LoadBalancerNames TargetGroupARNs TrafficSources Tags"+settings),
			api.Op(updateGroup, name+"MinSize MaxSize"+settings),
			api.Op(setDesiredCapacity, name+"DesiredCapacity! HonorCooldown"),
			api.Op(deleteGroup, name+"ForceDelete"),
			api.Op(describeGroups, "AutoScalingGroupNames IncludeInstances"+paged),
			api.Op(describeScalingActivities, name+paged),
			api.Op(setInstanceProtection, name+"InstanceIds! ProtectedFromScaleIn!"),
			api.Op(suspendProcesses, name+"ScalingProcesses"),
			api.Op(resumeProcesses, name+"ScalingProcesses"),
			api.Op(enableMetrics, name+"Granularity! Metrics"),
			api.Op(disableMetrics, name+"Metrics"),

			api.Op(createOrUpdateTags, "Tags!"),
			api.Op(deleteTags, "Tags!"),
			api.Op(describeTags, "Filters"+paged),

			api.Op(attachTrafficSources, name+"TrafficSources!"),
			api.Op(detachTrafficSources, name+"TrafficSources!"),
			api.Op(describeTrafficSources, name+"TrafficSourceType"+paged),
			api.Op(attachTargetGroups, name+"TargetGroupARNs!"),
			api.Op(detachTargetGroups, name+"TargetGroupARNs!"),
			api.Op(describeTargetGroups, name+paged),
			api.Op(attachLoadBalancers, name+"LoadBalancerNames!"),
			api.Op(detachLoadBalancers, name+"LoadBalancerNames!"),
			api.Op(describeLoadBalancers, name+paged),

			api.Op(putWarmPool, name+"*"),
			api.Op(describeWarmPool, name+paged),
			api.Op(deleteWarmPool, name+"ForceDelete"),
			api.Op(startInstanceRefresh, name+"*"),
			api.Op(cancelInstanceRefresh, name+"WaitForTransitioningInstances"),
			api.Op(describeInstanceRefreshes, name+"InstanceRefreshIds"+paged),

			api.Op(putPolicy, name+"PolicyName! * -MinAdjustmentStep"),
			api.Op(describePolicies, "AutoScalingGroupName PolicyNames PolicyTypes"+paged),
			api.Op(deletePolicy, name+"PolicyName!"),
			api.Op(putAction, name+"ScheduledActionName! * -Time"),
			api.Op(describeActions, "AutoScalingGroupName ScheduledActionNames"+paged),
			api.Op(deleteAction, name+"ScheduledActionName!"),
			api.Op(putHook, name+"LifecycleHookName! *"),
			api.Op(describeHooks, name+"LifecycleHookNames"),
			api.Op(deleteHook, name+"LifecycleHookName!"),

			api.Op(createConfiguration, "LaunchConfigurationName! ImageId! InstanceType! * -InstanceId -ClassicLinkVPCId -ClassicLinkVPCSecurityGroups"),
			api.Op(describeConfigurations, "LaunchConfigurationNames"+paged),
			api.Op(deleteConfiguration, "LaunchConfigurationName!"),
		},
	}
}

const validationError = "ValidationError"

func invalid(format string, args ...any) error { return api.Errorf(validationError, format, args...) }

// oneOf checks a member that the API's model does not make an enum. choices are separated by spaces.
func oneOf(member string, value *string, choices string) error {
	if value != nil && !slices.Contains(strings.Fields(choices), *value) {
		return invalid("%s must be one of: %s", member, choices)
	}
	return nil
}

func paging(token *string, size *int32) api.Paging {
	return api.Paging{Token: token, Size: size, Default: 50, Max: 100}
}

// named returns one page of the rows under prefix: those with the names, where an unknown one is no error, or else all.
func named[T any](c *api.Call, table api.Table[T], prefix string, names []string, most int, p api.Paging) ([]T, *string, error) {
	if len(names) > most {
		return nil, nil, invalid("At most %d names can be given.", most)
	}
	keys := api.Map(api.Unique(names), func(name string) string { return prefix + name })
	if len(names) == 0 {
		keys = table.Keys(c, prefix)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return !table.Has(c, key) })
	page, next, err := api.PageKeys(c, keys, p)
	return api.Map(page, func(key string) T { return *table.Get(c, key) }), next, err
}
