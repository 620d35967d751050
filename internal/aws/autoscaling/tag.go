package autoscaling

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const taggedType = "auto-scaling-group"

func tagFields() res.Fields {
	return res.Fields{"key": res.String().Required(), "value": res.String().Required(), "propagate_at_launch": res.Bool().Required()}
}

func tagsFor(group string, blocks []res.Values) (tags []types.Tag) {
	for _, block := range blocks {
		tag := types.Tag{ResourceId: &group, ResourceType: new(taggedType)}
		block.Fill(&tag)
		tags = append(tags, tag)
	}
	return tags
}

// readTags leaves the tags that are ignored as they are written. The provider's default_tags do not reach a group.
func readTags(o *res.Object, found []types.TagDescription) {
	var tags []any
	for _, tag := range found {
		if !o.IgnoresTag(aws.ToString(tag.Key)) {
			tags = append(tags, tag)
		}
	}
	for _, block := range o.Blocks("tag") {
		if o.IgnoresTag(block.Str("key")) {
			tags = append(tags, block)
		}
	}
	o.Set("tag", tags)
}

// setTags never deletes a key that stays, or an instance launched meanwhile would lack it.
func setTags(o *res.Object) error {
	added, removed := o.Diff("tag")
	removed = slices.DeleteFunc(removed, func(old res.Values) bool {
		return o.IgnoresTag(old.Str("key")) || slices.ContainsFunc(o.Blocks("tag"), func(next res.Values) bool { return next.Str("key") == old.Str("key") })
	})
	if len(removed) > 0 {
		if err := deleteTags(o, o.ID(), removed); err != nil {
			return err
		}
	}
	if len(added) > 0 {
		return putTags(o, o.ID(), added)
	}
	return nil
}

func putTags(o *res.Object, group string, blocks []res.Values) error {
	return res.Err(conn.AutoScaling(o.Region).CreateOrUpdateTags(o.Ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: tagsFor(group, blocks)}))
}

func deleteTags(o *res.Object, group string, blocks []res.Values) error {
	return res.Err(conn.AutoScaling(o.Region).DeleteTags(o.Ctx, &autoscaling.DeleteTagsInput{Tags: tagsFor(group, blocks)}))
}

// groupTags are by group. One with no tags reads as gone.
var groupTags = res.Batch[[]types.TagDescription]{Size: 100, Fetch: func(o *res.Object, _ string, names []string) (map[string][]types.TagDescription, error) {
	found, err := res.Pages(func(token *string) ([]types.TagDescription, *string, error) {
		out, err := conn.AutoScaling(o.Region).DescribeTags(o.Ctx, &autoscaling.DescribeTagsInput{
			Filters: []types.Filter{{Name: new(taggedType), Values: names}}, MaxRecords: new(int32(100)), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.Tags, out.NextToken, nil
	})
	byGroup := map[string][]types.TagDescription{}
	for _, tag := range found {
		byGroup[aws.ToString(tag.ResourceId)] = append(byGroup[aws.ToString(tag.ResourceId)], tag)
	}
	return byGroup, err
}}

func groupTag() *res.Type {
	put := func(o *res.Object) error {
		err := putTags(o, o.Str(groupField), o.Blocks("tag"))
		if err == nil {
			o.SetID(o.Str(groupField) + "," + o.Block("tag").Str("key"))
		}
		return err
	}
	fields := tagFields()
	fields["key"].Replaces()
	return &res.Type{
		Name: "aws_autoscaling_group_tag", Summary: "One tag of an Auto Scaling group.", ImportID: "web,Team",
		Fields: res.Fields{groupField: groupName(), "tag": res.Block(fields).Required()},
		Create: put, Update: put, Read: readGroupTag,
		Delete: func(o *res.Object) error {
			return goneWithGroup(o, o.Str(groupField), deleteTags(o, o.Str(groupField), o.Blocks("tag")))
		},
		Permissions: actions("CreateOrUpdateTags DescribeTags DeleteTags DescribeAutoScalingGroups"),
	}
}

func readGroupTag(o *res.Object) error {
	group, key := o.Str(groupField), o.Block("tag").Str("key")
	if o.Imported() {
		parts, err := splitID(o.ID(), ",", "GROUP", "KEY")
		if err != nil {
			return err
		}
		group, key = parts[0], parts[1]
	}
	tags, err := groupTags.Get(o, "", group)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tags, func(tag types.TagDescription) bool { return aws.ToString(tag.Key) == key })
	if i < 0 {
		return res.ErrGone
	}
	o.Set(groupField, group)
	o.Set("tag", tags[i])
	return nil
}
