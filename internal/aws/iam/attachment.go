package iam

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func rolePolicyAttachment() *res.Type {
	return &res.Type{
		Name: "aws_iam_role_policy_attachment", Summary: "Attaches a managed policy to a role.",
		ImportID: "my-role/arn:aws:iam::123456789012:policy/my-policy",
		Global:   true, Identity: &res.Identity{Fields: []string{"role", "policy_arn"}, Join: "/"},
		Fields: res.Fields{
			"role":       roleField().Required().Replaces(),
			"policy_arn": res.ARNString().Required().Replaces(),
		},
		Create: func(o *res.Object) error {
			err := attach(o, o.Str("role"), o.Str("policy_arn"))
			if err == nil {
				o.SetID(o.Str("role") + "/" + o.Str("policy_arn"))
			}
			return err
		},
		// The id is no guide: that of an older plugin ends in a time.
		Read: func(o *res.Object) error {
			attached, err := attachedTo(o, o.Str("role"))
			if err == nil && !slices.ContainsFunc(attached, func(arn string) bool { return strings.EqualFold(arn, o.Str("policy_arn")) }) {
				return res.ErrGone
			}
			return err
		},
		Delete: func(o *res.Object) error { return detach(o, o.Str("role"), o.Str("policy_arn")) },
		Import: func(o *res.Object, id string) error {
			role, arn, _ := strings.Cut(id, "/")
			if role == "" || res.ARN(arn) != nil {
				return res.ErrImportID
			}
			o.Set("role", role)
			o.Set("policy_arn", arn)
			return nil
		},
		Permissions: []string{"iam:AttachRolePolicy", "iam:ListAttachedRolePolicies", "iam:DetachRolePolicy"},
	}
}

// attachments lets all that ask about one role share a listing. The role is both the group and its only key,
// so a batch is never full, and waits for company.
var attachments = res.Batch[[]string]{Size: 2, NotFound: []string{noSuchEntity}, Fetch: func(o *res.Object, role string, _ []string) (map[string][]string, error) {
	policies, err := res.Pages(func(marker *string) ([]types.AttachedPolicy, *string, error) {
		out, err := conn.IAM(o.Region).ListAttachedRolePolicies(o.Ctx, &iam.ListAttachedRolePoliciesInput{RoleName: &role, Marker: marker})
		if err != nil {
			return nil, nil, err
		}
		return out.AttachedPolicies, out.Marker, nil
	})
	return map[string][]string{role: res.Map(policies, func(p types.AttachedPolicy) string { return aws.ToString(p.PolicyArn) })}, err
}}

func attachedTo(o *res.Object, role string) ([]string, error) { return attachments.Get(o, role, role) }

func attach(o *res.Object, role string, arns ...string) error {
	for _, arn := range arns {
		in := iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: &arn}
		if err := write(o, func() error { return res.Err(conn.IAM(o.Region).AttachRolePolicy(o.Ctx, &in)) }); err != nil {
			return err
		}
	}
	return nil
}

func detach(o *res.Object, role string, arns ...string) error {
	return removeAll(o, arns, func(arn string) error {
		return res.Err(conn.IAM(o.Region).DetachRolePolicy(o.Ctx, &iam.DetachRolePolicyInput{RoleName: &role, PolicyArn: &arn}))
	})
}
