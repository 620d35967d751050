package elb

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

// tagTable holds the tags of every kind, by ARN.
var tagTable = api.Table[api.Tags]{Name: "elb/tags", Instant: true}

func checkTaggable(c *api.Call, id string) error {
	switch {
	case balancers.owns(id):
		return balancers.check(c, id)
	case groups.owns(id):
		return groups.check(c, id)
	case listeners.owns(id):
		return listeners.check(c, id)
	case rules.owns(id):
		return rules.check(c, id)
	}
	return c.Invalid("'%s' is not a valid resource ARN", id)
}

func tagsOf(c *api.Call, id string) *api.Tags { return cmp.Or(tagTable.Get(c, id), &api.Tags{}) }

// tag adds tags, if the request has the member.
func tag(c *api.Call, id string, list []types.Tag) error {
	if !c.Given("Tags") {
		return nil
	}
	if len(list) == 0 {
		return c.Invalid("The list of tags must have at least one member")
	}
	if keys := api.Map(list, func(t types.Tag) string { return aws.ToString(t.Key) }); len(api.Unique(keys)) < len(keys) {
		return api.Fail[types.DuplicateTagKeysException]("A tag key was specified more than once")
	}
	tags := tagsOf(c, id)
	err := api.AddTags(c, tags, list, "TooManyTags")
	tagTable.Put(c, id, tags)
	return err
}

func addTags(c *api.Call, in *elb.AddTagsInput) (*elb.AddTagsOutput, error) {
	for _, id := range in.ResourceArns {
		if err := cmp.Or(checkTaggable(c, id), tag(c, id, in.Tags)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func removeTags(c *api.Call, in *elb.RemoveTagsInput) (*elb.RemoveTagsOutput, error) {
	for _, id := range in.ResourceArns {
		if err := checkTaggable(c, id); err != nil {
			return nil, err
		}
		tags := tagsOf(c, id)
		tags.Remove(in.TagKeys)
		tagTable.Put(c, id, tags)
	}
	return nil, nil
}

func describeTags(c *api.Call, in *elb.DescribeTagsInput) (*elb.DescribeTagsOutput, error) {
	if n := len(in.ResourceArns); n == 0 || n > maxBatch {
		return nil, c.Invalid("You can describe the tags of 1 to %d resources at once", maxBatch)
	}
	out := &elb.DescribeTagsOutput{}
	for _, id := range api.Unique(in.ResourceArns) {
		if err := checkTaggable(c, id); err != nil {
			return nil, err
		}
		out.TagDescriptions = append(out.TagDescriptions, types.TagDescription{ResourceArn: &id, Tags: api.TagList[types.Tag](*tagsOf(c, id))})
	}
	return out, nil
}
