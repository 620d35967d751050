// Package secrets declares the types of Secrets Manager.
package secrets

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sm "github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/iam"
	"plumb/internal/aws/res"
)

// Types are the resource types.
func Types() []*res.Type { return []*res.Type{secret(), secretVersion()} }

const (
	notFound = "ResourceNotFoundException"
	window   = "recovery_window_in_days"
	force    = "force_overwrite_replica_secret"
)

// goneIf also counts a secret that is marked for deletion as gone. Calls refuse that with a code of many causes, so it is looked up.
func goneIf(o *res.Object, secret string, err error) error {
	if conn.Is(err, "InvalidRequestException") && res.IsGone(res.Err(describe(o, secret))) {
		return res.ErrGone
	}
	return res.GoneIf(err, notFound)
}

func secret() *res.Type {
	const (
		characters = "letters, digits and the characters / _ + = . @ -"
		versions   = "Values belong to aws_secretsmanager_secret_version."
	)
	return &res.Type{
		Name: "aws_secretsmanager_secret", Summary: "A secret, without its values.", NamePrefix: "terraform-",
		ImportID: "arn:aws:secretsmanager:us-east-1:123456789012:secret:my-secret-a1b2c3", Identity: res.IdentifiedBy("arn"),
		Fields: res.Fields{
			"arn":         res.String().Output(),
			"description": res.String(),
			"kms_key_id":  res.String(),
			"name":        res.Name(`[\w/+=.@-]{1,512}`, "up to 512 "+characters),
			"name_prefix": res.NamePrefix(`[\w/+=.@-]{1,486}`, "up to 486 "+characters),
			"policy":      iam.PolicyField().OrComputed().Noted(`Compared by meaning. "{}" removes it.`),
			force:         res.Bool().Default(false).Local().Noted("Lets a new replica overwrite a secret of this name in its region."),
			window: res.Int().Default(30).Local().Between(0, 30).
				Noted("From 7 to 30, the days for which a destroyed secret can be restored and keeps its name; 0 deletes it at once."),
			"replica": res.BlockSet(res.Fields{
				"kms_key_id":         res.String().OrComputed(),
				"last_accessed_date": res.String().Output(),
				"region":             res.String().Required(),
				"status":             res.String().Output(),
				"status_message":     res.String().Output(),
			}).OrComputed().As("AddReplicaRegions", "ReplicationStatus"),
		},
		Tags: &res.Tagging{
			Add: func(o *res.Object, tags map[string]string) error {
				return res.Err(conn.Secrets(o.Region).TagResource(o.Ctx, &sm.TagResourceInput{SecretId: o.Ptr("id"), Tags: res.Pairs[types.Tag](tags)}))
			},
			Remove: func(o *res.Object, keys []string) error {
				return res.Err(conn.Secrets(o.Region).UntagResource(o.Ctx, &sm.UntagResourceInput{SecretId: o.Ptr("id"), TagKeys: keys}))
			},
		},
		Validate: func(config res.Values) error {
			if config.Has(window) && config.Int(window) < 7 {
				return res.Invalid(window, "%s must be 0, or between 7 and 30.", window)
			}
			return nil
		},
		Plan: func(p *res.Planning) error {
			if !p.New() && p.Has("policy") && noPolicy(p.Str("policy")) && noPolicy(p.Old.Str("policy")) {
				p.Keep("policy")
			}
			return nil
		},
		Create: createSecret, Read: readSecret, Delete: deleteSecret,
		Update: func(o *res.Object) error {
			return o.Steps(res.On(setReplicas, "replica"), res.On(setDetails, "description", "kms_key_id"), res.On(setPolicy, "policy"))
		},
		Unique: res.UniqueBy("name", findSecret),
		Permissions: []string{
			"secretsmanager:CreateSecret", "secretsmanager:DescribeSecret", "secretsmanager:UpdateSecret", "secretsmanager:DeleteSecret",
			"secretsmanager:GetResourcePolicy", "secretsmanager:PutResourcePolicy", "secretsmanager:DeleteResourcePolicy",
			"secretsmanager:ReplicateSecretToRegions", "secretsmanager:RemoveRegionsFromReplication", "secretsmanager:TagResource", "secretsmanager:UntagResource",
		},
		Unsent: map[string]string{
			"*.SecretString": versions, "*.SecretBinary": versions, "*.Type": res.NoArgument, "CreateSecret.CrossAccountPrimaryARN": res.NoArgument,
			"PutResourcePolicy.BlockPublicPolicy": "It belongs to aws_secretsmanager_secret_policy.", "*.PolicyName": "A secret can only be given its default policy.",
		},
	}
}

func describe(o *res.Object, id string) (*sm.DescribeSecretOutput, error) {
	out, err := conn.Secrets(o.Region).DescribeSecret(o.Ctx, &sm.DescribeSecretInput{SecretId: &id})
	if err == nil && out.DeletedDate != nil {
		return nil, res.ErrGone
	}
	return out, res.GoneIf(err, notFound)
}

func findSecret(o *res.Object) (string, error) {
	out, err := describe(o, o.Str("name"))
	if err != nil {
		return "", err
	}
	return aws.ToString(out.ARN), nil
}

func createSecret(o *res.Object) error {
	in := sm.CreateSecretInput{ForceOverwriteReplicaSecret: o.Bool(force)}
	o.Fill(&in)
	// A secret that was deleted at once holds its name for a little longer.
	lingers := func(err error) bool {
		return res.Says(err, "InvalidRequestException", "scheduled for deletion", "was deleted")
	}
	err := o.CreateOnce(func() (string, error) { return findSecret(o) }, func(ctx context.Context) (id string, err error) {
		err = o.Retry(res.Propagation, lingers, func() error {
			out, err := conn.Secrets(o.Region).CreateSecret(ctx, &in)
			if err == nil {
				id = aws.ToString(out.ARN)
			}
			return err
		})
		return id, err
	})
	if err != nil || noPolicy(o.Str("policy")) {
		return err
	}
	return setPolicy(o)
}

func readSecret(o *res.Object) error {
	out, err := describe(o, o.ID())
	if err != nil {
		return err
	}
	o.Take(out)
	o.SetID(o.Str("arn")) // an import may give the name
	policy, err := conn.Secrets(o.Region).GetResourcePolicy(o.Ctx, &sm.GetResourcePolicyInput{SecretId: out.ARN})
	if err == nil && (policy.ResourcePolicy != nil || !noPolicy(o.Str("policy"))) {
		o.Set("policy", policy.ResourcePolicy)
	}
	return goneIf(o, o.ID(), err)
}

func noPolicy(text string) bool { return strings.Trim(text, "{} \t\r\n") == "" }

func setPolicy(o *res.Object) error {
	if noPolicy(o.Str("policy")) {
		return res.Err(conn.Secrets(o.Region).DeleteResourcePolicy(o.Ctx, &sm.DeleteResourcePolicyInput{SecretId: o.Ptr("id")}))
	}
	return o.Retry(res.Propagation, func(err error) bool {
		return res.Says(err, "MalformedPolicyDocumentException", "unsupported principal") || o.New() && conn.Is(err, notFound) // either may be new
	}, func() error {
		return res.Err(conn.Secrets(o.Region).PutResourcePolicy(o.Ctx, &sm.PutResourcePolicyInput{SecretId: o.Ptr("id"), ResourcePolicy: o.Ptr("policy")}))
	})
}

func setDetails(o *res.Object) error {
	in := sm.UpdateSecretInput{SecretId: o.Ptr("id")}
	o.FillChanged(&in, "description", "kms_key_id")
	return res.Err(conn.Secrets(o.Region).UpdateSecret(o.Ctx, &in))
}

func setReplicas(o *res.Object) error { return replicate(o, o.Config.Blocks("replica")) }

// replicate brings the replicas to those wanted. Neither call can be repeated, so each try starts from what AWS has.
func replicate(o *res.Object, wanted []res.Values) error {
	return o.Retry(res.Propagation, conn.Unsure, func() error {
		now, err := describe(o, o.ID())
		if err != nil {
			return err
		}
		ctx, missing, surplus := conn.NoBlindRetry(o.Ctx), slices.Clone(wanted), []string(nil)
		for _, r := range now.ReplicationStatus {
			before := len(missing)
			if missing = slices.DeleteFunc(missing, func(w res.Values) bool {
				return w.Str("region") == aws.ToString(r.Region) && (!w.Has("kms_key_id") || w.Str("kms_key_id") == aws.ToString(r.KmsKeyId))
			}); len(missing) == before {
				surplus = append(surplus, aws.ToString(r.Region))
			}
		}
		if len(surplus) > 0 {
			_, err = conn.Secrets(o.Region).RemoveRegionsFromReplication(ctx, &sm.RemoveRegionsFromReplicationInput{SecretId: now.ARN, RemoveReplicaRegions: surplus})
		}
		if err != nil || len(missing) == 0 {
			return err
		}
		in := sm.ReplicateSecretToRegionsInput{SecretId: now.ARN, ForceOverwriteReplicaSecret: o.Bool(force), AddReplicaRegions: make([]types.ReplicaRegionType, len(missing))}
		for i, w := range missing {
			w.Fill(&in.AddReplicaRegions[i])
		}
		return res.Err(conn.Secrets(o.Region).ReplicateSecretToRegions(ctx, &in))
	})
}

func deleteSecret(o *res.Object) error {
	if o.Has("replica") {
		if err := replicate(o, nil); err != nil {
			return err
		}
	}
	in := sm.DeleteSecretInput{SecretId: o.Ptr("id")}
	// Only a 0 that is stored deletes for good. With nothing stored, AWS's own window holds.
	if o.Get(window).RawEquals(cty.Zero) {
		in.ForceDeleteWithoutRecovery = new(true)
	} else if o.Has(window) {
		in.RecoveryWindowInDays = new(int64(o.Int(window)))
	}
	if _, err := conn.Secrets(o.Region).DeleteSecret(o.Ctx, &in); err != nil {
		return goneIf(o, o.ID(), err)
	}
	return o.WaitGone(func() error { return res.Err(describe(o, o.ID())) })
}
