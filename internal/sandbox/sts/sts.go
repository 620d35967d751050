// Package sts is the sandbox's Security Token Service. Any credentials stand for one user, who may assume every role.
package sts

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/schemas"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/iam"
)

// Service returns STS.
func Service() api.Service {
	// These only bear on what a session may do, and the sandbox permits everything.
	const permissions = " Policy PolicyArns "
	return api.Service{
		Name: "sts", Schema: schemas.AWSSecurityTokenServiceV20110615, Protocol: api.Query, Invalid: "ValidationError",
		Ops: []api.Operation{
			api.Op(getCallerIdentity, ""),
			api.Op(assumeRole, "RoleArn! RoleSessionName! DurationSeconds SourceIdentity"+permissions+"ExternalId Tags TransitiveTagKeys"),
			api.Op(assumeRoleWithWebIdentity, "RoleArn! RoleSessionName! WebIdentityToken! DurationSeconds"+permissions),
		},
	}
}

// sessions are by access key.
var sessions = api.Table[types.AssumedRoleUser]{Name: "sts/session", Global: true, Instant: true}

// Caller returns the ARN of the IAM user or role that makes the call.
func Caller(c *api.Call) string {
	if s := sessions.Get(c, c.AccessKey); s != nil {
		if role, ok := iam.Role(c, strings.Split(*s.Arn, "/")[1]); ok {
			return *role.Arn
		}
	}
	return c.ARN("iam", "user/sandbox")
}

func getCallerIdentity(c *api.Call, _ *sts.GetCallerIdentityInput) (*sts.GetCallerIdentityOutput, error) {
	if s := sessions.Get(c, c.AccessKey); s != nil {
		return &sts.GetCallerIdentityOutput{Account: &c.Account, Arn: s.Arn, UserId: s.AssumedRoleId}, nil
	}
	return &sts.GetCallerIdentityOutput{Account: &c.Account, Arn: new(Caller(c)), UserId: new("AIDASANDBOXSANDBOXSAN")}, nil
}

func assumeRole(c *api.Call, in *sts.AssumeRoleInput) (*sts.AssumeRoleOutput, error) {
	if err := cmp.Or(c.Text("ExternalId", in.ExternalId, 2, 1224, "_+=,.@:/-"), c.Text("SourceIdentity", in.SourceIdentity, 2, 64, "_+=,.@-")); err != nil {
		return nil, err
	}
	user, keys, err := startSession(c, *in.RoleArn, *in.RoleSessionName, in.DurationSeconds)
	return &sts.AssumeRoleOutput{AssumedRoleUser: user, Credentials: keys, SourceIdentity: in.SourceIdentity}, err
}

func assumeRoleWithWebIdentity(c *api.Call, in *sts.AssumeRoleWithWebIdentityInput) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	if err := c.Text("WebIdentityToken", in.WebIdentityToken, 4, 20000, "*"); err != nil {
		return nil, err
	}
	user, keys, err := startSession(c, *in.RoleArn, *in.RoleSessionName, in.DurationSeconds)
	return &sts.AssumeRoleWithWebIdentityOutput{AssumedRoleUser: user, Credentials: keys}, err
}

func startSession(c *api.Call, roleARN, name string, seconds *int32) (*types.AssumedRoleUser, *types.Credentials, error) {
	role, ok := iam.Role(c, roleARN)
	if !ok || !strings.HasPrefix(roleARN, "arn:") {
		return nil, nil, &api.Error{Status: http.StatusForbidden, Code: "AccessDenied", Message: "Not authorized to assume the role " + roleARN}
	}
	longest := *role.MaxSessionDuration
	if sessions.Has(c, c.AccessKey) { // a role that assumes a role
		longest = 3600
	}
	if err := cmp.Or(c.Text("RoleSessionName", &name, 2, 64, "_+=,.@-"), api.Within(c, "DurationSeconds", seconds, 900, longest)); err != nil {
		return nil, nil, err
	}
	user := &types.AssumedRoleUser{Arn: new(c.ARN("sts", "assumed-role/"+*role.RoleName+"/"+name)), AssumedRoleId: new(*role.RoleId + ":" + name)}
	keys := &types.Credentials{
		AccessKeyId: new(iam.NewID("ASIA")[:20]), SecretAccessKey: new(c.Hex(40)), SessionToken: new(c.Hex(64)),
		Expiration: new(c.Now.Add(time.Duration(*cmp.Or(seconds, new(int32(3600)))) * time.Second)),
	}
	sessions.Put(c, *keys.AccessKeyId, user)
	return user, keys, nil
}
