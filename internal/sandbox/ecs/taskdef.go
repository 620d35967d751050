package ecs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/sts"
)

var taskDefinitions = api.Table[types.TaskDefinition]{Name: "ecs/task-definition", Index: func(d *types.TaskDefinition) []string {
	return []string{string(d.Status), string(d.Status) + "=" + *d.Family}
}}

// revisionKey sorts by family, then revision.
func revisionKey(family string, revision int) string {
	return fmt.Sprintf("%s %010d", family, revision)
}

func splitRevisionKey(key string) (family string, revision int) {
	family, digits, _ := strings.Cut(key, " ")
	return family, number(&digits)
}

func definitionARN(c *api.Call, key string) string {
	family, revision := splitRevisionKey(key)
	return arnOf(c, "task-definition", family+":"+strconv.Itoa(revision))
}

func saveTaskDefinition(c *api.Call, d *types.TaskDefinition) {
	taskDefinitions.Put(c, revisionKey(*d.Family, int(d.Revision)), d)
}

// findTaskDefinition returns the revision that ref names, or its family's latest active one, or nil.
func findTaskDefinition(c *api.Call, ref string) *types.TaskDefinition {
	family, revision, exact := strings.Cut(nameIn(c, "task-definition", ref), ":")
	if exact {
		return taskDefinitions.Get(c, revisionKey(family, number(&revision)))
	}
	if keys := taskDefinitions.FindKeys(c, "ACTIVE="+family); len(keys) > 0 {
		return taskDefinitions.Get(c, keys[len(keys)-1])
	}
	return nil
}

// exactTaskDefinition is for the calls that take no bare family.
func exactTaskDefinition(c *api.Call, ref string) (*types.TaskDefinition, error) {
	if !strings.Contains(nameIn(c, "task-definition", ref), ":") {
		return nil, invalid("The task definition must be given with its revision.")
	}
	if d := findTaskDefinition(c, ref); d != nil {
		return d, nil
	}
	return nil, refused("The specified task definition does not exist.")
}

// activeTaskDefinition returns the ARN of a revision that new tasks may use.
func activeTaskDefinition(c *api.Call, ref string) (*string, error) {
	switch d := findTaskDefinition(c, ref); {
	case d == nil:
		return nil, refused("TaskDefinition not found.")
	case d.Status != types.TaskDefinitionStatusActive:
		return nil, refused("TaskDefinition is inactive.")
	default:
		return d.TaskDefinitionArn, nil
	}
}

func registerTaskDefinition(c *api.Call, in *ecs.RegisterTaskDefinitionInput) (*ecs.RegisterTaskDefinitionOutput, error) {
	d := &types.TaskDefinition{
		Family: in.Family, ContainerDefinitions: in.ContainerDefinitions, Cpu: in.Cpu, Memory: in.Memory,
		EnableFaultInjection: in.EnableFaultInjection, EphemeralStorage: in.EphemeralStorage,
		ExecutionRoleArn: in.ExecutionRoleArn, TaskRoleArn: in.TaskRoleArn, InferenceAccelerators: in.InferenceAccelerators, //nolint:staticcheck // the API still has it
		IpcMode: in.IpcMode, PidMode: in.PidMode, NetworkMode: in.NetworkMode, PlacementConstraints: in.PlacementConstraints,
		ProxyConfiguration: in.ProxyConfiguration, RequiresCompatibilities: in.RequiresCompatibilities, RuntimePlatform: in.RuntimePlatform,
		TrustedExecutionConfiguration: in.TrustedExecutionConfiguration, Volumes: in.Volumes,
		Status: types.TaskDefinitionStatusActive, RegisteredAt: &c.Now, RegisteredBy: new(sts.Caller(c)),
	}
	if err := fillTaskDefinition(d); err != nil {
		return nil, err
	}
	if err := checkTaskDefinition(d); err != nil {
		return nil, err
	}
	d.Revision = int32(c.Next("ecs/revision/" + *d.Family))
	d.TaskDefinitionArn = new(definitionARN(c, revisionKey(*d.Family, int(d.Revision))))
	saveTaskDefinition(c, d)
	return &ecs.RegisterTaskDefinitionOutput{TaskDefinition: d, Tags: in.Tags}, addTags(c, *d.TaskDefinitionArn, in.Tags)
}

func describeTaskDefinition(c *api.Call, in *ecs.DescribeTaskDefinitionInput) (*ecs.DescribeTaskDefinitionOutput, error) {
	d := findTaskDefinition(c, *in.TaskDefinition)
	if d == nil {
		return nil, refused("Unable to describe task definition.")
	}
	return &ecs.DescribeTaskDefinitionOutput{TaskDefinition: d, Tags: includedTags(c, *d.TaskDefinitionArn, in.Include)}, nil
}

func deregisterTaskDefinition(c *api.Call, in *ecs.DeregisterTaskDefinitionInput) (*ecs.DeregisterTaskDefinitionOutput, error) {
	d, err := exactTaskDefinition(c, *in.TaskDefinition)
	if err != nil {
		return nil, err
	}
	if d.Status == types.TaskDefinitionStatusDeleteInProgress {
		return nil, refused("The task definition is in the process of being deleted.")
	}
	d.Status, d.DeregisteredAt = types.TaskDefinitionStatusInactive, cmp.Or(d.DeregisteredAt, &c.Now)
	saveTaskDefinition(c, d)
	return &ecs.DeregisterTaskDefinitionOutput{TaskDefinition: d}, nil
}

func deleteTaskDefinitions(c *api.Call, in *ecs.DeleteTaskDefinitionsInput) (*ecs.DeleteTaskDefinitionsOutput, error) {
	out := &ecs.DeleteTaskDefinitionsOutput{TaskDefinitions: []types.TaskDefinition{}, Failures: []types.Failure{}}
	for _, ref := range in.TaskDefinitions {
		fail := func(reason string) {
			out.Failures = append(out.Failures, types.Failure{Arn: new(arnOf(c, "task-definition", ref)), Reason: &reason})
		}
		switch d, err := exactTaskDefinition(c, ref); {
		case err != nil:
			fail("The task definition revision does not exist.")
		case d.Status == types.TaskDefinitionStatusActive:
			fail("The task definition is still ACTIVE. Deregister it first.")
		default:
			d.Status, d.DeleteRequestedAt = types.TaskDefinitionStatusDeleteInProgress, &c.Now
			saveTaskDefinition(c, d)
			out.TaskDefinitions = append(out.TaskDefinitions, *d)
		}
	}
	purgeTaskDefinitions(c)
	return out, batch("taskDefinitions", in.TaskDefinitions, 10)
}

// purgeTaskDefinitions finishes the deletion of the revisions that nothing uses any longer.
func purgeTaskDefinitions(c *api.Call) {
	for _, key := range taskDefinitions.FindKeys(c, string(types.TaskDefinitionStatusDeleteInProgress)) {
		if arn := definitionARN(c, key); services.First(c, "definition="+arn) == nil {
			taskDefinitions.Delete(c, key)
			tags.Delete(c, arn)
		}
	}
}

func listTaskDefinitions(c *api.Call, in *ecs.ListTaskDefinitionsInput) (*ecs.ListTaskDefinitionsOutput, error) {
	term := string(cmp.Or(in.Status, types.TaskDefinitionStatusActive))
	if family := aws.ToString(in.FamilyPrefix); family != "" {
		term += "=" + family // despite its name, the member is a whole family
	}
	order := func(key string) string { return key }
	if in.Sort == types.SortOrderDesc {
		order = descending
	}
	page, next, err := api.Page(c, taskDefinitions.FindKeys(c, term), order, api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 100})
	return &ecs.ListTaskDefinitionsOutput{TaskDefinitionArns: api.Map(page, func(key string) string { return definitionARN(c, key) }), NextToken: next}, err
}

// descending maps ASCII keys, none a prefix of another, to ones that sort the other way.
func descending(key string) string {
	return strings.Map(func(r rune) rune { return math.MaxInt8 - r }, key)
}

func listTaskDefinitionFamilies(c *api.Call, in *ecs.ListTaskDefinitionFamiliesInput) (*ecs.ListTaskDefinitionFamiliesOutput, error) {
	families := slices.Compact(api.Map(taskDefinitions.Keys(c, aws.ToString(in.FamilyPrefix)), func(key string) string {
		family, _ := splitRevisionKey(key)
		return family
	}))
	if in.Status != "" && in.Status != types.TaskDefinitionFamilyStatusAll {
		families = slices.DeleteFunc(families, func(family string) bool {
			return (len(taskDefinitions.FindKeys(c, "ACTIVE="+family)) > 0) != (in.Status == types.TaskDefinitionFamilyStatusActive)
		})
	}
	page, next, err := api.PageKeys(c, families, api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 100})
	return &ecs.ListTaskDefinitionFamiliesOutput{Families: page, NextToken: next}, err
}
