// Package ecs is the sandbox's Elastic Container Service. It runs nothing: a deployment ends within the call that
// starts it, and fails if an image of its task definition has the tag "sandbox-fail".
package ecs

import (
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ecs/schemas"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	"github.com/aws/smithy-go"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/shape"
)

// Service returns the API.
func Service() api.Service {
	return api.Service{
		Name: "ecs", Schema: schemas.AmazonEC2ContainerServiceV20141113, Protocol: api.JSON, Invalid: "InvalidParameterException",
		Seed: seedCapacityProviders,
		Ops: []api.Operation{
			api.Op(createCluster, "ClusterName CapacityProviders Configuration DefaultCapacityProviderStrategy ServiceConnectDefaults Settings Tags"),
			api.Op(updateCluster, "Cluster! Configuration ServiceConnectDefaults Settings"),
			api.Op(updateClusterSettings, "Cluster! Settings!"),
			api.Op(putClusterCapacityProviders, "Cluster! CapacityProviders! DefaultCapacityProviderStrategy!"),
			api.Op(deleteCluster, "Cluster!"),
			api.Op(describeClusters, "Clusters Include"),
			api.Op(listClusters, "MaxResults NextToken"),

			api.Op(createCapacityProvider, "Name! AutoScalingGroupProvider Cluster ManagedInstancesProvider Tags"),
			api.Op(updateCapacityProvider, "Name! AutoScalingGroupProvider Cluster ManagedInstancesProvider"),
			api.Op(deleteCapacityProvider, "CapacityProvider! Cluster"),
			api.Op(describeCapacityProviders, "CapacityProviders Cluster Include MaxResults NextToken"),

			api.Op(registerTaskDefinition, "Family! ContainerDefinitions! Cpu EnableFaultInjection EphemeralStorage ExecutionRoleArn "+
				"InferenceAccelerators IpcMode Memory NetworkMode PidMode PlacementConstraints ProxyConfiguration RequiresCompatibilities "+
				"RuntimePlatform Tags TaskRoleArn TrustedExecutionConfiguration Volumes"),
			api.Op(describeTaskDefinition, "TaskDefinition! Include"),
			api.Op(deregisterTaskDefinition, "TaskDefinition!"),
			api.Op(deleteTaskDefinitions, "TaskDefinitions!"),
			api.Op(listTaskDefinitions, "FamilyPrefix MaxResults NextToken Sort Status"),
			api.Op(listTaskDefinitionFamilies, "FamilyPrefix MaxResults NextToken Status"),

			api.Op(createService, "ServiceName! ClientToken LaunchType Role SchedulingStrategy Tags "+serviceMembers),
			api.Op(updateService, "Service! ForceNewDeployment "+serviceMembers),
			api.Op(deleteService, "Service! Cluster Force"),
			api.Op(describeServices, "Services! Cluster Include"),
			api.Op(listServices, "Cluster LaunchType MaxResults NextToken SchedulingStrategy"),

			api.Op(listServiceDeployments, "Service! Cluster CreatedAt MaxResults NextToken Status"),
			api.Op(describeServiceDeployments, "ServiceDeploymentArns!"),
			api.Op(describeServiceRevisions, "ServiceRevisionArns!"),
			api.Op(stopServiceDeployment, "ServiceDeploymentArn! StopType"),
			api.Op(listTasks, "Cluster DesiredStatus Family LaunchType MaxResults NextToken ServiceName StartedBy"),
			api.Op(describeTasks, "Tasks! Cluster Include"),

			api.Op(createTaskSet, "Cluster! Service! TaskDefinition! CapacityProviderStrategy ClientToken ExternalId LaunchType "+
				"LoadBalancers NetworkConfiguration PlatformVersion Scale ServiceRegistries Tags"),
			api.Op(updateTaskSet, "Cluster! Service! TaskSet! Scale!"),
			api.Op(updateServicePrimaryTaskSet, "Cluster! Service! PrimaryTaskSet!"),
			api.Op(deleteTaskSet, "Cluster! Service! TaskSet! Force"),
			api.Op(describeTaskSets, "Cluster! Service! Include TaskSets"),

			api.Op(putAccountSetting, "Name! Value! PrincipalArn"),
			api.Op(putAccountSettingDefault, "Name! Value!"),
			api.Op(deleteAccountSetting, "Name! PrincipalArn"),
			api.Op(listAccountSettings, "EffectiveSettings MaxResults Name NextToken PrincipalArn Value"),

			api.Op(tagResource, "ResourceArn! Tags!"),
			api.Op(untagResource, "ResourceArn! TagKeys!"),
			api.Op(listTagsForResource, "ResourceArn!"),
		},
	}
}

// serviceMembers are those that CreateService and UpdateService share.
const serviceMembers = "AvailabilityZoneRebalancing CapacityProviderStrategy Cluster DeploymentConfiguration DeploymentController " +
	"DesiredCount EnableECSManagedTags EnableExecuteCommand GatewayConnectors HealthCheckGracePeriodSeconds LoadBalancers Monitoring " +
	"NetworkConfiguration PlacementConstraints PlacementStrategy PlatformVersion PropagateTags ServiceConnectConfiguration " +
	"ServiceRegistries TaskDefinition VolumeConfigurations VpcLatticeConfigurations"

// The statuses that the SDK has no constants for.
const (
	active   = "ACTIVE"
	inactive = "INACTIVE"
	draining = "DRAINING"
	primary  = "PRIMARY"
	running  = "RUNNING"
	stopped  = "STOPPED"
)

func invalid(format string, args ...any) error {
	return api.Fail[types.InvalidParameterException](format, args...)
}

func refused(format string, args ...any) error {
	return api.Fail[types.ClientException](format, args...)
}

func missing(arn string) types.Failure { return types.Failure{Arn: &arn, Reason: new("MISSING")} }

// batch fails unless a list has between one and most items.
func batch(member string, items []string, most int) error {
	if len(items) == 0 || len(items) > most {
		return invalid("%s must have 1 to %d items.", member, most)
	}
	return nil
}

// nameIn returns what follows "KIND/" in an ARN of this account and region. Anything else is returned as it is: a name,
// or an ARN that no table has.
func nameIn(c *api.Call, kind, ref string) string {
	return strings.TrimPrefix(ref, c.ARN("ecs", kind+"/"))
}

// arnOf is the reverse of nameIn.
func arnOf(c *api.Call, kind, ref string) string {
	if strings.HasPrefix(ref, "arn:") {
		return ref
	}
	return c.ARN("ecs", kind+"/"+ref)
}

func validName(s string) bool {
	return s != "" && len(s) <= 255 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") == ""
}

func same(a, b smithy.Serializable) bool {
	x, _ := shape.Tree(a)
	y, _ := shape.Tree(b)
	return reflect.DeepEqual(x, y)
}

func outside[N int32 | float64](n *N, least, most N) bool {
	return n != nil && (*n < least || *n > most)
}

// fill gives a member its default.
func fill[T any](member **T, value T) {
	if *member == nil {
		*member = &value
	}
}

// present makes an empty list show in a reply.
func present[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// setList replaces a list if the request has one; an empty one clears it.
func setList[T any](list *[]T, given []T) {
	if given != nil {
		*list = append([]T(nil), given...)
	}
}

func find[T any](list []T, match func(T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return &list[i]
	}
	return nil
}

// repeated returns a name, other than "", that two items have.
func repeated[T any](list []T, name func(T) string) (string, bool) {
	seen := map[string]bool{}
	for _, item := range list {
		if seen[name(item)] {
			return name(item), true
		}
		seen[name(item)] = name(item) != ""
	}
	return "", false
}
