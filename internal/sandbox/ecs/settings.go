package ecs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/sts"
)

// settings are by principal and name. Those of the root user are the account's defaults.
var settings = api.Table[types.Setting]{Name: "ecs/setting", Instant: true}

func settingKey(principal string, name types.SettingName) string {
	return principal + " " + string(name)
}

// settingValues lists what a setting can be, starting with what a new account has.
func settingValues(name types.SettingName) []string {
	switch name {
	case types.SettingNameServiceLongArnFormat, types.SettingNameTaskLongArnFormat, types.SettingNameContainerInstanceLongArnFormat:
		return []string{"enabled", "disabled"}
	case types.SettingNameContainerInsights:
		return []string{"disabled", "enabled", "enhanced"}
	case types.SettingNameTagResourceAuthorization:
		return []string{"on", "off"}
	case types.SettingNameFargateTaskRetirementWaitPeriod:
		return []string{"7", "0", "14"}
	case types.SettingNameGuardDutyActivate:
		return []string{"off"}
	case types.SettingNameDefaultLogDriverMode:
		return []string{"non-blocking", "blocking"}
	default:
		return []string{"disabled", "enabled"}
	}
}

func effectiveSetting(c *api.Call, principal string, name types.SettingName) types.Setting {
	root := c.ARN("iam", "root")
	initial := &types.Setting{Name: name, PrincipalArn: &root, Type: types.SettingTypeUser, Value: &settingValues(name)[0]}
	if name == types.SettingNameGuardDutyActivate {
		initial.Type = types.SettingTypeAwsManaged
	}
	return *cmp.Or(settings.Get(c, settingKey(principal, name)), settings.Get(c, settingKey(root, name)), initial)
}

func enabled(c *api.Call, principal string, name types.SettingName) bool {
	return *effectiveSetting(c, principal, name).Value == "enabled"
}

func principalOf(c *api.Call, given *string) string {
	return cmp.Or(aws.ToString(given), sts.Caller(c))
}

func putSetting(c *api.Call, principal string, name types.SettingName, value string) (*types.Setting, error) {
	switch values := settingValues(name); {
	case !strings.HasPrefix(principal, c.ARN("iam", "")):
		return nil, invalid("%s is not a principal of this account.", principal)
	case name == types.SettingNameGuardDutyActivate:
		return nil, invalid("The setting %s is read-only.", name)
	case !slices.Contains(values, value):
		return nil, invalid("The setting %s must be one of: %s.", name, strings.Join(values, ", "))
	}
	s := &types.Setting{Name: name, PrincipalArn: &principal, Type: types.SettingTypeUser, Value: &value}
	settings.Put(c, settingKey(principal, name), s)
	return s, nil
}

func putAccountSetting(c *api.Call, in *ecs.PutAccountSettingInput) (*ecs.PutAccountSettingOutput, error) {
	s, err := putSetting(c, principalOf(c, in.PrincipalArn), in.Name, *in.Value)
	return &ecs.PutAccountSettingOutput{Setting: s}, err
}

func putAccountSettingDefault(c *api.Call, in *ecs.PutAccountSettingDefaultInput) (*ecs.PutAccountSettingDefaultOutput, error) {
	s, err := putSetting(c, c.ARN("iam", "root"), in.Name, *in.Value)
	return &ecs.PutAccountSettingDefaultOutput{Setting: s}, err
}

func deleteAccountSetting(c *api.Call, in *ecs.DeleteAccountSettingInput) (*ecs.DeleteAccountSettingOutput, error) {
	principal := principalOf(c, in.PrincipalArn)
	old := effectiveSetting(c, principal, in.Name)
	settings.Delete(c, settingKey(principal, in.Name))
	return &ecs.DeleteAccountSettingOutput{Setting: &old}, nil
}

func listAccountSettings(c *api.Call, in *ecs.ListAccountSettingsInput) (*ecs.ListAccountSettingsOutput, error) {
	if in.Value != nil && in.Name == "" {
		return nil, invalid("A value can be given only with a name.")
	}
	principal := principalOf(c, in.PrincipalArn)
	var found []types.Setting
	for _, name := range in.Name.Values() {
		s := effectiveSetting(c, principal, name)
		if cmp.Or(in.Name, name) == name && *cmp.Or(in.Value, s.Value) == *s.Value && (in.EffectiveSettings || settings.Has(c, settingKey(principal, name))) {
			found = append(found, s)
		}
	}
	page, next, err := api.Page(c, found, func(s types.Setting) string { return string(s.Name) },
		api.Paging{Token: in.NextToken, Size: new(cmp.Or(in.MaxResults, 10)), Max: 10})
	return &ecs.ListAccountSettingsOutput{Settings: page, NextToken: next}, err
}
