package classic

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/sandbox/api"
)

// tag allows 50, as the user guide does. The SDK's comment still says 10.
func (b *balancer) tag(c *api.Call, list []types.Tag) error {
	tags, err := api.TagsOf(c, list)
	if err != nil {
		return api.Fail[types.DuplicateTagKeysException]("A tag key was specified more than once.")
	}
	return b.Tags.Add(c, tags, "TooManyTags")
}

func retag(c *api.Call, names []string, edit func(*balancer) error) error {
	if len(names) != 1 {
		return c.Invalid("Exactly one load balancer can be tagged at a time.")
	}
	_, err := change(c, names[0], edit)
	return err
}

func addTags(c *api.Call, in *elb.AddTagsInput) (*elb.AddTagsOutput, error) {
	return nil, retag(c, in.LoadBalancerNames, func(b *balancer) error { return b.tag(c, in.Tags) })
}

func removeTags(c *api.Call, in *elb.RemoveTagsInput) (*elb.RemoveTagsOutput, error) {
	return nil, retag(c, in.LoadBalancerNames, func(b *balancer) error {
		maps.DeleteFunc(b.Tags, func(key, _ string) bool {
			return slices.ContainsFunc(in.Tags, func(t types.TagKeyOnly) bool { return aws.ToString(t.Key) == key })
		})
		return nil
	})
}

func describeTags(c *api.Call, in *elb.DescribeTagsInput) (*elb.DescribeTagsOutput, error) {
	found, err := named(c, in.LoadBalancerNames)
	return &elb.DescribeTagsOutput{TagDescriptions: api.Map(found, func(b *balancer) types.TagDescription {
		return types.TagDescription{LoadBalancerName: b.Shown.LoadBalancerName, Tags: api.TagList[types.Tag](b.Tags)}
	})}, err
}
