package iam

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/sandbox/api"
)

func addTags(c *api.Call, to *api.Tags, list []types.Tag) error {
	return api.AddTags(c, to, list, "LimitExceeded")
}

// tagList is nil without tags, since IAM then leaves the member out.
func tagList(tags api.Tags) []types.Tag {
	if len(tags) == 0 {
		return nil
	}
	return api.TagList[types.Tag](tags)
}

func pageOfTags(c *api.Call, tags api.Tags, p api.Paging) ([]types.Tag, *string, error) {
	return api.Page(c, tagList(tags), func(t types.Tag) string { return *t.Key }, p)
}

// removeFold removes tags whatever the case of their keys, which does not count on roles.
func removeFold(tags api.Tags, keys []string) {
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return slices.ContainsFunc(keys, func(k string) bool { return strings.EqualFold(k, key) })
	})
}

func (r *role) addTags(c *api.Call, list []types.Tag) error {
	more, err := api.TagsOf(c, list)
	keys := slices.Collect(maps.Keys(more))
	if err != nil || len(api.Unique(api.Map(keys, strings.ToLower))) < len(keys) {
		return api.Fail[types.InvalidInputException]("Duplicate tag keys found. The case of a role's tag keys does not count.")
	}
	removeFold(r.Tags, keys)
	return addTags(c, &r.Tags, list)
}

func tagRole(c *api.Call, in *iam.TagRoleInput) (*iam.TagRoleOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error { return r.addTags(c, in.Tags) })
}

func untagRole(c *api.Call, in *iam.UntagRoleInput) (*iam.UntagRoleOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error {
		removeFold(r.Tags, in.TagKeys)
		return nil
	})
}

func listRoleTags(c *api.Call, in *iam.ListRoleTagsInput) (*iam.ListRoleTagsOutput, error) {
	found, err := findRole(c, in.RoleName)
	if err != nil {
		return nil, err
	}
	page, next, err := pageOfTags(c, found.Tags, paging(in.Marker, in.MaxItems))
	return &iam.ListRoleTagsOutput{Tags: page, Marker: next, IsTruncated: next != nil}, err
}

func tagPolicy(c *api.Call, in *iam.TagPolicyInput) (*iam.TagPolicyOutput, error) {
	return nil, editPolicy(c, in.PolicyArn, func(p *policy) error { return addTags(c, &p.Tags, in.Tags) })
}

func untagPolicy(c *api.Call, in *iam.UntagPolicyInput) (*iam.UntagPolicyOutput, error) {
	return nil, editPolicy(c, in.PolicyArn, func(p *policy) error {
		p.Tags.Remove(in.TagKeys)
		return nil
	})
}

func listPolicyTags(c *api.Call, in *iam.ListPolicyTagsInput) (*iam.ListPolicyTagsOutput, error) {
	found, err := findPolicy(c, in.PolicyArn)
	if err != nil {
		return nil, err
	}
	page, next, err := pageOfTags(c, found.Tags, paging(in.Marker, in.MaxItems))
	return &iam.ListPolicyTagsOutput{Tags: page, Marker: next, IsTruncated: next != nil}, err
}

func tagInstanceProfile(c *api.Call, in *iam.TagInstanceProfileInput) (*iam.TagInstanceProfileOutput, error) {
	return nil, editProfile(c, in.InstanceProfileName, func(p *profile) error { return addTags(c, &p.Tags, in.Tags) })
}

func untagInstanceProfile(c *api.Call, in *iam.UntagInstanceProfileInput) (*iam.UntagInstanceProfileOutput, error) {
	return nil, editProfile(c, in.InstanceProfileName, func(p *profile) error {
		p.Tags.Remove(in.TagKeys)
		return nil
	})
}

func listInstanceProfileTags(c *api.Call, in *iam.ListInstanceProfileTagsInput) (*iam.ListInstanceProfileTagsOutput, error) {
	found, err := findProfile(c, in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	page, next, err := pageOfTags(c, found.Tags, paging(in.Marker, in.MaxItems))
	return &iam.ListInstanceProfileTagsOutput{Tags: page, Marker: next, IsTruncated: next != nil}, err
}
