package iam

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/sandbox/api"
)

type role struct {
	Role     types.Role // as lists show it
	Boundary string
	Tags     api.Tags
	Inline   map[string]inlinePolicy // by key
	Attached []string                // ARNs
}

var roles = api.Table[role]{Name: "iam/role", Global: true, Index: func(r *role) []string {
	terms := api.Map(r.Attached, func(arn string) string { return "policy=" + arn })
	return append(terms, "boundary="+r.Boundary)
}}

// Role returns the role that has this name or ARN.
func Role(c *api.Call, nameOrARN string) (types.Role, bool) {
	r := roles.Get(c, keyOf(nameOrARN))
	if r == nil || strings.Contains(nameOrARN, "/") && !strings.EqualFold(nameOrARN, *r.Role.Arn) {
		return types.Role{}, false
	}
	return r.Role, true
}

// RoleExists reports whether a role has this name or ARN.
func RoleExists(c *api.Call, nameOrARN string) bool {
	_, ok := Role(c, nameOrARN)
	return ok
}

func findRole(c *api.Call, name *string) (*role, error) {
	if err := checkName(c, "RoleName", name, 64); err != nil {
		return nil, err
	}
	if r := roles.Get(c, keyOf(*name)); r != nil {
		return r, nil
	}
	return nil, noSuch("The role with name %s cannot be found.", *name)
}

func editRole(c *api.Call, name *string, edit func(*role) error) error {
	r, err := findRole(c, name)
	if err != nil {
		return err
	}
	err = edit(r)
	roles.Put(c, keyOf(*name), r)
	return err
}

func (r *role) detailed() *types.Role {
	out := r.Role
	out.Tags, out.RoleLastUsed = tagList(r.Tags), &types.RoleLastUsed{}
	if r.Boundary != "" {
		// IAM answers "Policy", which the model's enum lacks.
		out.PermissionsBoundary = &types.AttachedPermissionsBoundary{PermissionsBoundaryArn: &r.Boundary, PermissionsBoundaryType: "Policy"}
	}
	return &out
}

func createRole(c *api.Call, in *iam.CreateRoleInput) (*iam.CreateRoleOutput, error) {
	path, err := pathOf(c, in.Path)
	r := &role{Role: types.Role{
		RoleName: in.RoleName, RoleId: new(NewID("AROA")), Path: &path, Arn: new(c.ARN("iam", "role"+path+*in.RoleName)),
		CreateDate: &c.Now, MaxSessionDuration: new(int32(3600)),
	}}
	err = cmp.Or(err,
		checkName(c, "RoleName", in.RoleName, 64),
		r.set(c, in.Description, in.MaxSessionDuration, in.MaxSigninSessionDuration),
		r.trust(c, *in.AssumeRolePolicyDocument),
		r.bound(c, in.PermissionsBoundary),
		r.addTags(c, in.Tags))
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(path, "/aws-service-role/"):
		return nil, api.Fail[types.InvalidInputException]("The path %s is reserved for service-linked roles.", path)
	case roles.Has(c, keyOf(*in.RoleName)):
		return nil, api.Fail[types.EntityAlreadyExistsException]("Role with name %s already exists.", *in.RoleName)
	}
	roles.Put(c, keyOf(*in.RoleName), r)
	return &iam.CreateRoleOutput{Role: r.detailed()}, nil
}

func (r *role) set(c *api.Call, description *string, session, signin *int32) error {
	r.Role.Description = cmp.Or(description, r.Role.Description)
	r.Role.MaxSessionDuration = cmp.Or(session, r.Role.MaxSessionDuration)
	r.Role.MaxSigninSessionDuration = cmp.Or(signin, r.Role.MaxSigninSessionDuration)
	if strings.ContainsFunc(aws.ToString(description), func(r rune) bool { return notLatin1(r) || r > '~' && r < '¡' }) {
		return c.Invalid("Description may only contain printable characters of Latin-1.")
	}
	return cmp.Or(c.Text("Description", description, 0, 1000, "*"),
		api.Within(c, "MaxSessionDuration", session, 3600, 43200),
		api.Within(c, "MaxSigninSessionDuration", signin, 3600, 7776000))
}

func (r *role) trust(c *api.Call, document string) error {
	r.Role.AssumeRolePolicyDocument = escaped(document)
	if size(document) > maxTrustSize {
		return overLimit("ACLSizePerRole", maxTrustSize)
	}
	return checkDocument(c, document, trustPolicy)
}

func (r *role) bound(c *api.Call, arn *string) error {
	if arn == nil {
		return nil
	}
	p, err := findAttachable(c, arn)
	if err == nil {
		r.Boundary = *p.Policy.Arn
	}
	return err
}

func getRole(c *api.Call, in *iam.GetRoleInput) (*iam.GetRoleOutput, error) {
	r, err := findRole(c, in.RoleName)
	if err != nil {
		return nil, err
	}
	return &iam.GetRoleOutput{Role: r.detailed()}, nil
}

func listRoles(c *api.Call, in *iam.ListRolesInput) (*iam.ListRolesOutput, error) {
	page, next, err := roles.Page(c, "", paging(in.Marker, in.MaxItems), func(r *role) bool { return under(r.Role.Path, in.PathPrefix) })
	return &iam.ListRolesOutput{Roles: api.Map(page, func(r *role) types.Role { return r.Role }), Marker: next, IsTruncated: next != nil}, err
}

func updateRole(c *api.Call, in *iam.UpdateRoleInput) (*iam.UpdateRoleOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error {
		if aws.ToBool(in.ResetMaxSigninSessionDuration) {
			if in.MaxSigninSessionDuration != nil {
				return c.Invalid("MaxSigninSessionDuration cannot be set and reset in one request.")
			}
			r.Role.MaxSigninSessionDuration = nil
		}
		return r.set(c, in.Description, in.MaxSessionDuration, in.MaxSigninSessionDuration)
	})
}

func updateRoleDescription(c *api.Call, in *iam.UpdateRoleDescriptionInput) (*iam.UpdateRoleDescriptionOutput, error) {
	out := &iam.UpdateRoleDescriptionOutput{}
	return out, editRole(c, in.RoleName, func(r *role) error {
		out.Role = &r.Role
		return r.set(c, in.Description, nil, nil)
	})
}

func updateAssumeRolePolicy(c *api.Call, in *iam.UpdateAssumeRolePolicyInput) (*iam.UpdateAssumeRolePolicyOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error { return r.trust(c, *in.PolicyDocument) })
}

func putRolePermissionsBoundary(c *api.Call, in *iam.PutRolePermissionsBoundaryInput) (*iam.PutRolePermissionsBoundaryOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error { return r.bound(c, in.PermissionsBoundary) })
}

func deleteRolePermissionsBoundary(c *api.Call, in *iam.DeleteRolePermissionsBoundaryInput) (*iam.DeleteRolePermissionsBoundaryOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error {
		if r.Boundary == "" {
			return noSuch("The role %s has no permissions boundary.", *in.RoleName)
		}
		r.Boundary = ""
		return nil
	})
}

func deleteRole(c *api.Call, in *iam.DeleteRoleInput) (*iam.DeleteRoleOutput, error) {
	r, err := findRole(c, in.RoleName)
	switch {
	case err != nil:
		return nil, err
	case len(r.Attached) > 0:
		return nil, conflict("Cannot delete entity, must detach all policies first.")
	case len(r.Inline) > 0:
		return nil, conflict("Cannot delete entity, must delete policies first.")
	case profiles.First(c, "role="+keyOf(*in.RoleName)) != nil:
		return nil, conflict("Cannot delete entity, must remove roles from instance profile first.")
	}
	roles.Delete(c, keyOf(*in.RoleName))
	return nil, nil
}

type inlinePolicy struct{ Name, Document string }

func putRolePolicy(c *api.Call, in *iam.PutRolePolicyInput) (*iam.PutRolePolicyOutput, error) {
	if err := cmp.Or(checkName(c, "PolicyName", in.PolicyName, 128), checkDocument(c, *in.PolicyDocument, identityPolicy)); err != nil {
		return nil, err
	}
	return nil, editRole(c, in.RoleName, func(r *role) error {
		if r.Inline == nil {
			r.Inline = map[string]inlinePolicy{}
		}
		r.Inline[keyOf(*in.PolicyName)] = inlinePolicy{*in.PolicyName, *in.PolicyDocument}
		total := 0
		for _, p := range r.Inline {
			total += size(p.Document)
		}
		if total > maxInlineSize {
			return overLimit("the size of a role's inline policies", maxInlineSize)
		}
		return nil
	})
}

func (r *role) inline(name *string) (inlinePolicy, error) {
	p, ok := r.Inline[strings.ToLower(*name)]
	if !ok {
		return p, noSuch("The role policy with name %s cannot be found.", *name)
	}
	return p, nil
}

func getRolePolicy(c *api.Call, in *iam.GetRolePolicyInput) (*iam.GetRolePolicyOutput, error) {
	r, err := findRole(c, in.RoleName)
	if err != nil {
		return nil, err
	}
	p, err := r.inline(in.PolicyName)
	return &iam.GetRolePolicyOutput{RoleName: r.Role.RoleName, PolicyName: &p.Name, PolicyDocument: escaped(p.Document)}, err
}

func listRolePolicies(c *api.Call, in *iam.ListRolePoliciesInput) (*iam.ListRolePoliciesOutput, error) {
	r, err := findRole(c, in.RoleName)
	if err != nil {
		return nil, err
	}
	names := api.Map(slices.Collect(maps.Values(r.Inline)), func(p inlinePolicy) string { return p.Name })
	page, next, err := api.PageKeys(c, names, paging(in.Marker, in.MaxItems))
	return &iam.ListRolePoliciesOutput{PolicyNames: page, Marker: next, IsTruncated: next != nil}, err
}

func deleteRolePolicy(c *api.Call, in *iam.DeleteRolePolicyInput) (*iam.DeleteRolePolicyOutput, error) {
	return nil, editRole(c, in.RoleName, func(r *role) error {
		_, err := r.inline(in.PolicyName)
		delete(r.Inline, keyOf(*in.PolicyName))
		return err
	})
}
