package iam

import (
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func roleData() *res.Type {
	return &res.Type{
		Name: "aws_iam_role", Data: true, Global: true, Summary: "Looks up one role by its name.",
		Fields: role().Fields.Outputs("name_prefix", "force_detach_policies", "managed_policy_arns", "inline_policy").With(res.Fields{
			"name": res.String().Required().As("RoleName"), "tags": res.StringMap().OrComputed(), "assume_role_policy": res.String().Output().Manual(),
			"role_last_used": res.BlockList(res.Fields{"last_used_date": res.String(), "region": res.String()}).Output(),
		}),
		Read: func(o *res.Object) error {
			out, err := conn.IAM(o.Region).GetRole(o.Ctx, &iam.GetRoleInput{RoleName: o.Ptr("name")})
			if err != nil {
				return gone(err)
			}
			o.SetID(o.Str("name"))
			o.Take(out.Role)
			o.Set("name", o.ID())
			o.Set("assume_role_policy", received(out.Role.AssumeRolePolicyDocument))
			o.Set("tags", o.Managed(o.Map("tags")))
			return nil
		},
		Permissions: []string{"iam:GetRole"},
	}
}
