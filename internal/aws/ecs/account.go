package ecs

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func accountSettingDefault() *res.Type {
	put := func(o *res.Object) error { return putSetting(o, o.Str("value")) }
	return &res.Type{
		Name: "aws_ecs_account_setting_default", ImportID: "taskLongArnFormat",
		Summary: "The account's default for one ECS setting. A setting cannot be deleted, so destroying this switches it off.",
		Fields: res.Fields{
			"name":          res.Choice[types.SettingName]().Required().Replaces(),
			"value":         res.String().Required(),
			"principal_arn": res.String().Output(),
		},
		Create: put, Update: put,
		Read: func(o *res.Object) error {
			setting, err := effectiveSetting(o, types.SettingName(cmp.Or(o.Str("name"), o.ID())), nil)
			if err == nil {
				o.Take(setting)
			}
			return err
		},
		Delete: func(o *res.Object) error {
			off := map[string]string{"fargateTaskRetirementWaitPeriod": "14", "defaultLogDriverMode": "non-blocking", "tagResourceAuthorization": "off"}[o.Str("name")]
			err := putSetting(o, cmp.Or(off, "disabled"))
			if res.Says(err, "InvalidParameterException", "no longer disable") {
				return nil
			}
			return err
		},
		Permissions: []string{"ecs:PutAccountSettingDefault", "ecs:ListAccountSettings"},
	}
}

func putSetting(o *res.Object, value string) error {
	_, err := conn.ECS(o.Region).PutAccountSettingDefault(o.Ctx, &ecs.PutAccountSettingDefaultInput{Name: types.SettingName(o.Str("name")), Value: &value})
	if err == nil && o.New() {
		o.SetID(o.Str("name"))
	}
	return err
}

func effectiveSetting(o *res.Object, name types.SettingName, principal *string) (types.Setting, error) {
	settings, err := res.Pages(func(token *string) ([]types.Setting, *string, error) {
		out, err := conn.ECS(o.Region).ListAccountSettings(o.Ctx, &ecs.ListAccountSettingsInput{Name: name, EffectiveSettings: true, PrincipalArn: principal, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.Settings, out.NextToken, nil
	})
	for _, s := range settings {
		if s.Name == name {
			return s, nil
		}
	}
	return types.Setting{}, cmp.Or(err, res.ErrGone)
}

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
