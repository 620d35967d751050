package ecs

import (
	"cmp"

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
