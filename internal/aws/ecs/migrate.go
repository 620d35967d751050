package ecs

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Nobody can write arn. Review puts the long one there under -ecs-short-arn=migrate,
// so that the request travels in the plan.

func planMigration(p *res.Planning) error {
	long := p.Config.Str("arn")
	if long == "" || long == p.Old.Str("arn") {
		return nil
	}
	s, err := activeService(p.Object)
	if err != nil {
		return err
	}
	for _, name := range []types.SettingName{types.SettingNameServiceLongArnFormat, types.SettingNameTaskLongArnFormat} {
		if err := needSetting(p.Object, name, nil); err != nil {
			return err
		}
		if creator := aws.ToString(s.CreatedBy); creator == "" || creator == p.CallerARN {
			continue
		}
		// Only the root user and the principal itself may read a principal's settings.
		if err := needSetting(p.Object, name, s.CreatedBy); conn.Is(err, "AccessDeniedException", "ClientException", "InvalidParameterException") {
			p.Warn(fmt.Errorf("the migration also needs %s enabled for %s, who created the service, and that could not be checked", name, *s.CreatedBy))
		} else if err != nil {
			return err
		}
	}
	p.Set("arn", long)
	p.SetID(long)
	return nil
}

func needSetting(o *res.Object, name types.SettingName, principal *string) error {
	setting, err := effectiveSetting(o, name, principal)
	if err != nil && !res.IsGone(err) || aws.ToString(setting.Value) == "enabled" {
		return err
	}
	whom := "these credentials"
	if principal != nil {
		whom = *principal + ", who created the service"
	}
	return fmt.Errorf("the service's ARN cannot be migrated while the account setting %s is off for %s. Enable it in an apply of its own, then plan again", name, whom)
}

// migrateARN tags the long ARN, which is how ECS is told to migrate.
func migrateARN(o *res.Object) error {
	if !o.Changed("arn") {
		return nil
	}
	return addTags(o, o.Str("arn"), o.Tags())
}
