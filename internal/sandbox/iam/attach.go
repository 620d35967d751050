package iam

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/sandbox/api"
)

// maxAttached is as far as the quota can be raised.
const maxAttached = 25

func attachRolePolicy(c *api.Call, in *iam.AttachRolePolicyInput) (*iam.AttachRolePolicyOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error {
		p, err := findAttachable(c, in.PolicyArn)
		switch {
		case err != nil:
			return err
		case slices.Contains(r.Attached, *p.Policy.Arn):
			return nil
		case len(r.Attached) == maxAttached:
			return overLimit("PoliciesPerRole", maxAttached)
		}
		r.Attached = append(r.Attached, *p.Policy.Arn)
		return nil
	})
}

func detachRolePolicy(c *api.Call, in *iam.DetachRolePolicyInput) (*iam.DetachRolePolicyOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error {
		i := slices.IndexFunc(r.Attached, func(arn string) bool { return strings.EqualFold(arn, *in.PolicyArn) })
		if i < 0 {
			return noSuch("Policy %s was not found.", *in.PolicyArn)
		}
		r.Attached = slices.Delete(r.Attached, i, i+1)
		return nil
	})
}

func listAttachedRolePolicies(c *api.Call, in *iam.ListAttachedRolePoliciesInput) (*iam.ListAttachedRolePoliciesOutput, error) {
	r, err := findRole(c, in.RoleName)
	if err != nil {
		return nil, err
	}
	var all []types.AttachedPolicy
	for _, arn := range r.Attached {
		if path, name := splitARN(arn); under(&path, in.PathPrefix) {
			all = append(all, types.AttachedPolicy{PolicyArn: &arn, PolicyName: &name})
		}
	}
	page, next, err := api.Page(c, all, func(p types.AttachedPolicy) string { return *p.PolicyArn }, paging(in.Marker, in.MaxItems))
	return &iam.ListAttachedRolePoliciesOutput{AttachedPolicies: page, Marker: next, IsTruncated: next != nil}, err
}

// splitARN returns the path and the name in an entity's ARN.
func splitARN(arn string) (path, name string) {
	last := strings.LastIndex(arn, "/") + 1
	return arn[strings.Index(arn, "/"):last], arn[last:]
}

func listEntitiesForPolicy(c *api.Call, in *iam.ListEntitiesForPolicyInput) (*iam.ListEntitiesForPolicyOutput, error) {
	p, err := findPolicy(c, in.PolicyArn)
	if err != nil {
		return nil, err
	}
	var users []*role
	if in.PolicyUsageFilter != types.PolicyUsageTypePermissionsBoundary {
		users = roles.Find(c, "policy="+*p.Policy.Arn)
	}
	if in.PolicyUsageFilter != types.PolicyUsageTypePermissionsPolicy {
		users = append(users, slices.DeleteFunc(roles.Find(c, "boundary="+*p.Policy.Arn), func(r *role) bool {
			return in.PolicyUsageFilter == "" && slices.Contains(r.Attached, r.Boundary) // listed already
		})...)
	}
	users = slices.DeleteFunc(users, func(r *role) bool {
		return !under(r.Role.Path, in.PathPrefix) || in.EntityFilter != "" && in.EntityFilter != types.EntityTypeRole
	})
	page, next, err := api.Page(c, users, func(r *role) string { return *r.Role.RoleName }, paging(in.Marker, in.MaxItems))
	return &iam.ListEntitiesForPolicyOutput{
		PolicyRoles: api.Map(page, func(r *role) types.PolicyRole {
			return types.PolicyRole{RoleId: r.Role.RoleId, RoleName: r.Role.RoleName}
		}),
		PolicyGroups: []types.PolicyGroup{}, PolicyUsers: []types.PolicyUser{},
		Marker: next, IsTruncated: next != nil,
	}, err
}
