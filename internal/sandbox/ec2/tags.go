package ec2

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// tagTable holds the tags of every kind, by id.
var tagTable = api.Table[api.Tags]{Name: "ec2/tags", Instant: true}

// taggable is what the tag calls need of a kind.
type taggable interface {
	owns(id string) (types.ResourceType, bool)
	check(c *api.Call, id string) error
}

func (k *kind[T]) owns(id string) (types.ResourceType, bool) {
	return k.resource, strings.HasPrefix(id, k.prefix+"-")
}

// kindOf returns the kind whose ids look like this one, or nil. A new kind must be listed here.
func kindOf(id string) (taggable, types.ResourceType) {
	for _, k := range []taggable{&vpcs, &subnets, &groups, &rules, &interfaces, &acls, &routeTables, &gateways, &addresses, &natGateways, &templates} {
		if resource, ok := k.owns(id); ok {
			return k, resource
		}
	}
	return nil, ""
}

func checkTaggable(c *api.Call, ids []string) error {
	if len(ids) > 1000 {
		return c.Invalid("At most 1000 resources can be named.")
	}
	return cmp.Or(api.Map(ids, func(id string) error {
		if k, _ := kindOf(id); k != nil {
			return k.check(c, id)
		}
		return api.Errorf("InvalidID", "The ID '%s' is not valid", id)
	})...)
}

func tagsOf(c *api.Call, id string) api.Tags {
	if tags := tagTable.Get(c, id); tags != nil {
		return *tags
	}
	return nil
}

func addTags(c *api.Call, id string, list []types.Tag) error {
	tags := tagsOf(c, id)
	if err := api.AddTags(c, &tags, list, "TagLimitExceeded"); err != nil {
		return err
	}
	tagTable.Put(c, id, &tags)
	return nil
}

func createTags(c *api.Call, in *ec2.CreateTagsInput) (*ec2.CreateTagsOutput, error) {
	if err := checkTaggable(c, in.Resources); err != nil {
		return nil, err
	}
	for _, id := range in.Resources {
		if err := addTags(c, id, in.Tags); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// deleteTags removes every tag if none is named, and a tag that is named with a value only if it has that value.
func deleteTags(c *api.Call, in *ec2.DeleteTagsInput) (*ec2.DeleteTagsOutput, error) {
	if err := checkTaggable(c, in.Resources); err != nil {
		return nil, err
	}
	for _, id := range in.Resources {
		tags := tagsOf(c, id)
		maps.DeleteFunc(tags, func(key, value string) bool {
			return len(in.Tags) == 0 || slices.ContainsFunc(in.Tags, func(t types.Tag) bool {
				return aws.ToString(t.Key) == key && (t.Value == nil || *t.Value == value)
			})
		})
		tagTable.Put(c, id, &tags)
	}
	return nil, nil
}

const tagFilters filterSet = "resource-id=ResourceId resource-type=ResourceType key=Key value=Value"

func describeTags(c *api.Call, in *ec2.DescribeTagsInput) (*ec2.DescribeTagsOutput, error) {
	if err := tagFilters.check(c, in.Filters, true); err != nil {
		return nil, err
	}
	var found []types.TagDescription
	for id, tags := range tagTable.Scan(c, "") {
		_, resource := kindOf(id)
		for key, value := range *tags {
			d := types.TagDescription{ResourceId: &id, ResourceType: resource, Key: &key, Value: &value}
			if tagFilters.match(d, api.Tags{key: value}, in.Filters) {
				found = append(found, d)
			}
		}
	}
	key := func(d types.TagDescription) string { return *d.ResourceId + " " + *d.Key }
	some, next, err := api.Page(c, found, key, paging(in.NextToken, in.MaxResults))
	return &ec2.DescribeTagsOutput{Tags: some, NextToken: next}, err
}
