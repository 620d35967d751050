package ecs

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func tag() *res.Type {
	put := func(o *res.Object) error {
		err := addTags(o, o.Str("resource_arn"), map[string]string{o.Str("key"): o.Str("value")})
		if err == nil {
			o.SetID(o.Str("resource_arn") + "," + o.Str("key"))
		}
		return err
	}
	return &res.Type{
		Name: "aws_ecs_tag", Summary: "One tag of an ECS resource that something else manages.",
		ImportID: "arn:aws:ecs:us-east-1:123456789012:cluster/main,team",
		Fields: res.Fields{
			"resource_arn": res.ARNString().Required().Replaces(),
			"key":          res.String().Required().Replaces().Length(1, 128),
			"value":        res.String().Required().Length(0, 256),
		},
		Create: put, Update: put, Read: readTag,
		Delete: func(o *res.Object) error {
			return ownerGone(removeTags(o, o.Str("resource_arn"), []string{o.Str("key")}))
		},
		Import: func(o *res.Object, id string) error {
			arn, key, _ := strings.Cut(id, ",")
			if res.ARN(arn) != nil || key == "" {
				return res.ErrImportID
			}
			o.Set("resource_arn", arn)
			o.Set("key", key)
			return nil
		},
		Permissions: []string{"ecs:TagResource", "ecs:UntagResource", "ecs:ListTagsForResource"},
	}
}

func ownerGone(err error) error {
	if res.Says(err, "InvalidParameterException", "is inactive", "does not exist", "not found", "not be found") {
		return res.ErrGone
	}
	return res.GoneIf(err, "ClusterNotFoundException", "ResourceNotFoundException")
}

func readTag(o *res.Object) error {
	out, err := conn.ECS(o.Region).ListTagsForResource(o.Ctx, &ecs.ListTagsForResourceInput{ResourceArn: o.Ptr("resource_arn")})
	if err != nil {
		return ownerGone(err)
	}
	for _, t := range out.Tags {
		if aws.ToString(t.Key) == o.Str("key") {
			o.Take(t)
			return nil
		}
	}
	return res.ErrGone
}
