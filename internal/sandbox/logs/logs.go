// Package logs is the sandbox's CloudWatch Logs: log groups, with no streams or events.
package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	logs "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/schemas"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"plumb/internal/sandbox/api"
)

// Service returns CloudWatch Logs.
func Service() api.Service {
	return api.Service{
		Name: "logs", Schema: schemas.Logs_20140328, Protocol: api.JSON, Invalid: "InvalidParameterException",
		Ops: []api.Operation{
			api.Op(createLogGroup, "LogGroupName! KmsKeyId LogGroupClass DeletionProtectionEnabled Tags"),
			api.Op(describeLogGroups, "LogGroupNamePrefix LogGroupNamePattern LogGroupIdentifiers LogGroupClass Limit NextToken"),
			api.Op(deleteLogGroup, "LogGroupName!"),
			api.Op(putRetentionPolicy, "LogGroupName! RetentionInDays!"),
			api.Op(deleteRetentionPolicy, "LogGroupName!"),
			api.Op(associateKmsKey, "LogGroupName! KmsKeyId!"),
			api.Op(disassociateKmsKey, "LogGroupName!"),
			api.Op(putLogGroupDeletionProtection, "LogGroupIdentifier! DeletionProtectionEnabled!"),
			api.Op(tagResource, "ResourceArn! Tags!"),
			api.Op(untagResource, "ResourceArn! TagKeys!"),
			api.Op(listTagsForResource, "ResourceArn!"),
		},
	}
}

type group struct {
	Group types.LogGroup
	Tags  api.Tags
}

var groups = api.Table[group]{Name: "logs/group"}

func checkName(c *api.Call, member string, name *string) error {
	return c.Text(member, name, 1, 512, "._-/#")
}

// nameOf takes a name, or an ARN without the ":*".
func nameOf(c *api.Call, identifier string) string {
	return strings.TrimPrefix(identifier, c.ARN("logs", "log-group:"))
}

func find(c *api.Call, name string) (*group, error) {
	if err := checkName(c, "logGroupName", &name); err != nil {
		return nil, err
	}
	if g := groups.Get(c, name); g != nil {
		return g, nil
	}
	return nil, api.Fail[types.ResourceNotFoundException]("The specified log group does not exist.")
}

func edit(c *api.Call, name string, change func(*group) error) error {
	g, err := find(c, name)
	if err != nil {
		return err
	}
	err = change(g)
	groups.Put(c, name, g)
	return err
}

func createLogGroup(c *api.Call, in *logs.CreateLogGroupInput) (*logs.CreateLogGroupOutput, error) {
	name := *in.LogGroupName
	groupARN := c.ARN("logs", "log-group:"+name)
	g := &group{Group: types.LogGroup{
		LogGroupName: &name, LogGroupArn: &groupARN, Arn: new(groupARN + ":*"), CreationTime: new(c.Now.UnixMilli()),
		LogGroupClass: cmp.Or(in.LogGroupClass, types.LogGroupClassStandard), StoredBytes: new(int64), MetricFilterCount: new(int32),
		DeletionProtectionEnabled: new(aws.ToBool(in.DeletionProtectionEnabled)),
	}}
	if in.LogGroupClass == types.LogGroupClassDelivery {
		g.Group.RetentionInDays = new(int32(1))
	}
	switch err := cmp.Or(checkName(c, "logGroupName", &name), g.encrypt(c, in.KmsKeyId), g.tag(c, in.Tags)); {
	case err != nil:
		return nil, err
	case strings.HasPrefix(name, "aws/"):
		return nil, c.Invalid("Log groups starting with aws/ are reserved for AWS.")
	case groups.Has(c, name):
		return nil, api.Fail[types.ResourceAlreadyExistsException]("The specified log group already exists")
	}
	groups.Put(c, name, g)
	return nil, nil
}

func (g *group) encrypt(c *api.Call, key *string) error {
	if g.Group.KmsKeyId = key; key == nil {
		return nil
	}
	if a, err := arn.Parse(*key); err != nil || a.Service != "kms" || len(*key) > 256 {
		return c.Invalid("kmsKeyId must be the ARN of a KMS key.")
	}
	return nil
}

func (g *group) tag(c *api.Call, tags map[string]string) error {
	if tags != nil && len(tags) == 0 {
		return c.Invalid("tags must have at least one entry.")
	}
	return g.Tags.Add(c, tags, "TooManyTagsException")
}

func describeLogGroups(c *api.Call, in *logs.DescribeLogGroupsInput) (*logs.DescribeLogGroupsOutput, error) {
	err := cmp.Or(checkName(c, "logGroupNamePrefix", in.LogGroupNamePrefix), c.Text("logGroupNamePattern", in.LogGroupNamePattern, 0, 512, "._-/#"))
	paging := api.Paging{Token: in.NextToken, Size: in.Limit, Default: 50, Max: 50}
	var page []*group
	var next *string
	switch {
	case err != nil:
	case in.LogGroupNamePrefix != nil && in.LogGroupNamePattern != nil:
		err = c.Invalid("logGroupNamePrefix and logGroupNamePattern are mutually exclusive.")
	case in.LogGroupIdentifiers == nil:
		page, next, err = groups.Page(c, aws.ToString(in.LogGroupNamePrefix), paging, func(g *group) bool {
			return strings.Contains(*g.Group.LogGroupName, aws.ToString(in.LogGroupNamePattern)) &&
				(in.LogGroupClass == "" || featureSet(in.LogGroupClass) == featureSet(g.Group.LogGroupClass))
		})
	case in.LogGroupNamePrefix != nil || in.LogGroupNamePattern != nil || in.LogGroupClass != "":
		err = c.Invalid("logGroupIdentifiers cannot be combined with another filter.")
	case len(in.LogGroupIdentifiers) == 0 || len(in.LogGroupIdentifiers) > 50:
		err = c.Invalid("logGroupIdentifiers must have between 1 and 50 items.")
	default:
		page, next, err = api.Page(c, identified(c, in.LogGroupIdentifiers), func(g *group) string { return *g.Group.LogGroupName }, paging)
	}
	return &logs.DescribeLogGroupsOutput{NextToken: next, LogGroups: api.Map(page, func(g *group) types.LogGroup {
		if in.LogGroupNamePattern != nil {
			return types.LogGroup{Arn: g.Group.Arn, CreationTime: g.Group.CreationTime, LogGroupName: g.Group.LogGroupName}
		}
		return g.Group
	})}, err
}

// featureSet joins the two classes that a filter does not tell apart.
func featureSet(class types.LogGroupClass) types.LogGroupClass {
	if class == types.LogGroupClassEssentials {
		return types.LogGroupClassInfrequentAccess
	}
	return class
}

func identified(c *api.Call, identifiers []string) (found []*group) {
	names := api.Map(identifiers, func(id string) string { return nameOf(c, id) })
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if g := groups.Get(c, name); g != nil {
			found = append(found, g)
		}
	}
	return found
}

func deleteLogGroup(c *api.Call, in *logs.DeleteLogGroupInput) (*logs.DeleteLogGroupOutput, error) {
	g, err := find(c, *in.LogGroupName)
	if err != nil {
		return nil, err
	}
	if *g.Group.DeletionProtectionEnabled {
		return nil, api.Fail[types.ValidationException]("The log group has deletion protection enabled.")
	}
	groups.Delete(c, *in.LogGroupName)
	return nil, nil
}

func retain(c *api.Call, name string, days *int32) error {
	return edit(c, name, func(g *group) error {
		if g.Group.LogGroupClass == types.LogGroupClassDelivery {
			return c.Invalid("The retention of a log group of the class DELIVERY cannot be changed.")
		}
		g.Group.RetentionInDays = days
		return nil
	})
}

func putRetentionPolicy(c *api.Call, in *logs.PutRetentionPolicyInput) (*logs.PutRetentionPolicyOutput, error) {
	allowed := []int32{1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653}
	if !slices.Contains(allowed, *in.RetentionInDays) {
		return nil, c.Invalid("retentionInDays must be one of %v.", allowed)
	}
	return nil, retain(c, *in.LogGroupName, in.RetentionInDays)
}

func deleteRetentionPolicy(c *api.Call, in *logs.DeleteRetentionPolicyInput) (*logs.DeleteRetentionPolicyOutput, error) {
	return nil, retain(c, *in.LogGroupName, nil)
}

func associateKmsKey(c *api.Call, in *logs.AssociateKmsKeyInput) (*logs.AssociateKmsKeyOutput, error) {
	return nil, edit(c, *in.LogGroupName, func(g *group) error { return g.encrypt(c, in.KmsKeyId) })
}

func disassociateKmsKey(c *api.Call, in *logs.DisassociateKmsKeyInput) (*logs.DisassociateKmsKeyOutput, error) {
	return nil, edit(c, *in.LogGroupName, func(g *group) error { return g.encrypt(c, nil) })
}

func putLogGroupDeletionProtection(c *api.Call, in *logs.PutLogGroupDeletionProtectionInput) (*logs.PutLogGroupDeletionProtectionOutput, error) {
	return nil, edit(c, nameOf(c, *in.LogGroupIdentifier), func(g *group) error {
		g.Group.DeletionProtectionEnabled = in.DeletionProtectionEnabled
		return nil
	})
}

// tagged returns the name in an ARN. The tagging calls take no bare name, and no ARN that ends in ":*".
func tagged(c *api.Call, resource string) (string, error) {
	if name := nameOf(c, resource); name != resource && checkName(c, "", &name) == nil {
		return name, nil
	}
	return "", api.Fail[types.ValidationException]("Invalid resourceArn")
}

func editTags(c *api.Call, resource string, change func(*group) error) error {
	name, err := tagged(c, resource)
	if err != nil {
		return err
	}
	return edit(c, name, change)
}

func tagResource(c *api.Call, in *logs.TagResourceInput) (*logs.TagResourceOutput, error) {
	return nil, editTags(c, *in.ResourceArn, func(g *group) error { return g.tag(c, in.Tags) })
}

func untagResource(c *api.Call, in *logs.UntagResourceInput) (*logs.UntagResourceOutput, error) {
	return nil, editTags(c, *in.ResourceArn, func(g *group) error {
		g.Tags.Remove(in.TagKeys)
		return nil
	})
}

func listTagsForResource(c *api.Call, in *logs.ListTagsForResourceInput) (*logs.ListTagsForResourceOutput, error) {
	name, err := tagged(c, *in.ResourceArn)
	if err != nil {
		return nil, err
	}
	g, err := find(c, name)
	if err != nil {
		return nil, err
	}
	return &logs.ListTagsForResourceOutput{Tags: g.Tags}, nil
}
