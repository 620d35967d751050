// Package iam is the sandbox's IAM: roles, policies and instance profiles. It keeps policies and checks their
// grammar, but does not evaluate them.
package iam

import (
	"cmp"
	"crypto/rand"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/schemas"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/sandbox/api"
)

// Service returns IAM.
func Service() api.Service {
	const paged = " Marker MaxItems"
	return api.Service{
		Name: "iam", Schema: schemas.AWSIdentityManagementV20100508, Protocol: api.Query, Invalid: "ValidationError",
		Ops: []api.Operation{
			api.Op(createRole, "RoleName! AssumeRolePolicyDocument! Description MaxSessionDuration MaxSigninSessionDuration Path PermissionsBoundary Tags"),
			api.Op(getRole, "RoleName!"),
			api.Op(listRoles, "PathPrefix"+paged),
			api.Op(updateRole, "RoleName! Description MaxSessionDuration MaxSigninSessionDuration ResetMaxSigninSessionDuration"),
			api.Op(updateRoleDescription, "RoleName! Description!"),
			api.Op(updateAssumeRolePolicy, "RoleName! PolicyDocument!"),
			api.Op(putRolePermissionsBoundary, "RoleName! PermissionsBoundary!"),
			api.Op(deleteRolePermissionsBoundary, "RoleName!"),
			api.Op(deleteRole, "RoleName!"),

			api.Op(putRolePolicy, "RoleName! PolicyName! PolicyDocument!"),
			api.Op(getRolePolicy, "RoleName! PolicyName!"),
			api.Op(listRolePolicies, "RoleName!"+paged),
			api.Op(deleteRolePolicy, "RoleName! PolicyName!"),
			api.Op(attachRolePolicy, "RoleName! PolicyArn!"),
			api.Op(detachRolePolicy, "RoleName! PolicyArn!"),
			api.Op(listAttachedRolePolicies, "RoleName! PathPrefix"+paged),
			api.Op(listEntitiesForPolicy, "PolicyArn! EntityFilter PathPrefix PolicyUsageFilter"+paged),

			api.Op(createPolicy, "PolicyName! PolicyDocument! Description Path Tags"),
			api.Op(getPolicy, "PolicyArn!"),
			api.Op(listPolicies, "Scope OnlyAttached PathPrefix"+paged),
			api.Op(deletePolicy, "PolicyArn!"),
			api.Op(createPolicyVersion, "PolicyArn! PolicyDocument! SetAsDefault"),
			api.Op(getPolicyVersion, "PolicyArn! VersionId!"),
			api.Op(listPolicyVersions, "PolicyArn!"+paged),
			api.Op(setDefaultPolicyVersion, "PolicyArn! VersionId!"),
			api.Op(deletePolicyVersion, "PolicyArn! VersionId!"),

			api.Op(createInstanceProfile, "InstanceProfileName! Path Tags"),
			api.Op(getInstanceProfile, "InstanceProfileName!"),
			api.Op(listInstanceProfiles, "PathPrefix"+paged),
			api.Op(listInstanceProfilesForRole, "RoleName!"+paged),
			api.Op(addRoleToInstanceProfile, "InstanceProfileName! RoleName!"),
			api.Op(removeRoleFromInstanceProfile, "InstanceProfileName! RoleName!"),
			api.Op(deleteInstanceProfile, "InstanceProfileName!"),

			api.Op(tagRole, "RoleName! Tags!"),
			api.Op(untagRole, "RoleName! TagKeys!"),
			api.Op(listRoleTags, "RoleName!"+paged),
			api.Op(tagPolicy, "PolicyArn! Tags!"),
			api.Op(untagPolicy, "PolicyArn! TagKeys!"),
			api.Op(listPolicyTags, "PolicyArn!"+paged),
			api.Op(tagInstanceProfile, "InstanceProfileName! Tags!"),
			api.Op(untagInstanceProfile, "InstanceProfileName! TagKeys!"),
			api.Op(listInstanceProfileTags, "InstanceProfileName!"+paged),
		},
	}
}

// keyOf returns the key of a name or of an ARN. Names are unique whatever their case and path.
func keyOf(nameOrARN string) string {
	return strings.ToLower(nameOrARN[strings.LastIndex(nameOrARN, "/")+1:])
}

// NewID returns a unique id in IAM's style, such as AROA and 17 more characters.
func NewID(prefix string) string { return prefix + rand.Text()[:17] }

func checkName(c *api.Call, member string, name *string, most int) error {
	return c.Text(member, name, 1, most, "+=,.@_-")
}

// pathOf returns the path of a new entity.
func pathOf(c *api.Call, given *string) (string, error) {
	path := *cmp.Or(given, new("/"))
	unprintable := func(r rune) bool { return r < '!' || r > '~' }
	if len(path) > 512 || path == "//" || !strings.HasPrefix(path, "/") || !strings.HasSuffix(path, "/") || strings.ContainsFunc(path, unprintable) {
		return "", c.Invalid("A path must begin and end with a slash, and have at most 512 printable ASCII characters.")
	}
	return path, nil
}

func under(path, prefix *string) bool { return strings.HasPrefix(*path, aws.ToString(prefix)) }

func paging(marker *string, size *int32) api.Paging {
	return api.Paging{Token: marker, Size: size, Default: 100, Max: 1000}
}

func noSuch(format string, args ...any) error {
	return api.Fail[types.NoSuchEntityException](format, args...)
}

func conflict(message string) error {
	return api.Fail[types.DeleteConflictException]("%s", message)
}

func overLimit(quota string, limit int) error {
	return api.Fail[types.LimitExceededException]("Cannot exceed quota for %s: %d", quota, limit)
}
