// Package secrets is the sandbox's Secrets Manager. It encrypts and rotates nothing.
package secrets

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sm "github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/schemas"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"plumb/internal/sandbox/api"
)

// Service returns Secrets Manager.
func Service() api.Service {
	const value = " ClientRequestToken SecretString SecretBinary"
	return api.Service{
		Name: "secretsmanager", Schema: schemas.Secretsmanager, Protocol: api.JSON, Invalid: "InvalidParameterException",
		BadToken: "InvalidNextTokenException",
		Ops: []api.Operation{
			api.Op(createSecret, "Name! Description KmsKeyId Tags AddReplicaRegions ForceOverwriteReplicaSecret"+value),
			api.Op(describeSecret, "SecretId!"),
			api.Op(updateSecret, "SecretId! Description KmsKeyId"+value),
			api.Op(deleteSecret, "SecretId! ForceDeleteWithoutRecovery RecoveryWindowInDays"),
			api.Op(restoreSecret, "SecretId!"),
			api.Op(replicateSecretToRegions, "SecretId! AddReplicaRegions! ForceOverwriteReplicaSecret"),
			api.Op(removeRegionsFromReplication, "SecretId! RemoveReplicaRegions!"),
			api.Op(putResourcePolicy, "SecretId! ResourcePolicy!"),
			api.Op(getResourcePolicy, "SecretId!"),
			api.Op(deleteResourcePolicy, "SecretId!"),
			api.Op(tagResource, "SecretId! Tags!"),
			api.Op(untagResource, "SecretId! TagKeys!"),
			api.Op(putSecretValue, "SecretId! VersionStages"+value),
			api.Op(getSecretValue, "SecretId! VersionId VersionStage"),
			api.Op(listSecretVersionIDs, "SecretId! IncludeDeprecated MaxResults NextToken"),
			api.Op(updateSecretVersionStage, "SecretId! VersionStage! MoveToVersionId RemoveFromVersionId"),
		},
	}
}

type secret struct {
	Shown  sm.DescribeSecretOutput // but for tags and versions
	Stages map[string]string       // the version that has each label
	Policy *string
	Tags   api.Tags
}

// secrets are by name.
var secrets = api.Table[secret]{Name: "secretsmanager/secret", Index: func(s *secret) []string {
	arn := *s.Shown.ARN
	return []string{arn, arn[:strings.LastIndexByte(arn, '-')]} // whole and partial
}}

func (s *secret) save(c *api.Call) {
	s.Shown.LastChangedDate = &c.Now
	secrets.Put(c, *s.Shown.Name, s)
}

// find takes a name or an ARN. A secret that is marked for deletion stays for good.
func find(c *api.Call, id *string) (*secret, error) {
	if s := cmp.Or(secrets.Get(c, *id), secrets.First(c, *id)); s != nil {
		return s, nil
	}
	return nil, api.Fail[types.ResourceNotFoundException]("Secrets Manager can't find the specified secret.")
}

func live(c *api.Call, id *string) (*secret, error) {
	s, err := find(c, id)
	if err == nil && s.Shown.DeletedDate != nil {
		return nil, api.Fail[types.InvalidRequestException]("You can't perform this operation on the secret because it was marked for deletion.")
	}
	return s, err
}

// edit changes a live secret, and returns what describes it.
func edit(c *api.Call, id *string, change func(*secret) error) (sm.DescribeSecretOutput, error) {
	s, err := live(c, id)
	if err != nil {
		return sm.DescribeSecretOutput{}, err
	}
	err = change(s)
	s.save(c)
	return s.Shown, err
}

func createSecret(c *api.Call, in *sm.CreateSecretInput) (*sm.CreateSecretOutput, error) {
	if old := secrets.Get(c, *in.Name); old != nil && old.Shown.DeletedDate != nil {
		return nil, api.Fail[types.InvalidRequestException]("You can't create this secret because a secret with this name is already scheduled for deletion.")
	} else if old != nil && old.hasVersion(c, in.ClientRequestToken) && (in.SecretString != nil || in.SecretBinary != nil) {
		// A repeat is ignored, unless its value is another.
		version, err := old.addVersion(c, in.ClientRequestToken, in.SecretString, in.SecretBinary, nil)
		return &sm.CreateSecretOutput{ARN: old.Shown.ARN, Name: in.Name, VersionId: version, ReplicationStatus: old.Shown.ReplicationStatus}, err
	} else if old != nil {
		return nil, api.Fail[types.ResourceExistsException]("The secret %s already exists.", *in.Name)
	}
	s := &secret{Shown: sm.DescribeSecretOutput{Name: in.Name, ARN: new(c.ARN("secretsmanager", "secret:"+*in.Name+"-"+c.Hex(6))), CreatedDate: &c.Now}}
	version, err := s.addVersion(c, in.ClientRequestToken, in.SecretString, in.SecretBinary, nil)
	err = cmp.Or(c.Text("Name", in.Name, 1, 512, "/_+=.@-"), err, s.describe(c, in.Description, in.KmsKeyId),
		s.replicate(c, in.AddReplicaRegions), api.AddTags(c, &s.Tags, in.Tags, "InvalidParameterException"))
	s.save(c)
	return &sm.CreateSecretOutput{ARN: s.Shown.ARN, Name: in.Name, VersionId: version, ReplicationStatus: s.Shown.ReplicationStatus}, err
}

// describe leaves what is not given, and clears what is empty.
func (s *secret) describe(c *api.Call, description, key *string) error {
	for member, given := range map[**string]*string{&s.Shown.Description: description, &s.Shown.KmsKeyId: key} {
		if *member = cmp.Or(given, *member); aws.ToString(*member) == "" {
			*member = nil
		}
	}
	return cmp.Or(c.Text("Description", description, 0, 2048, "*"), c.Text("KmsKeyId", key, 0, 2048, "*"))
}

func describeSecret(c *api.Call, in *sm.DescribeSecretInput) (*sm.DescribeSecretOutput, error) {
	s, err := find(c, in.SecretId)
	if err != nil {
		return nil, err
	}
	// What has no value is left out.
	if len(s.Tags) > 0 {
		s.Shown.Tags = api.TagList[types.Tag](s.Tags)
	}
	if len(s.Stages) > 0 {
		s.Shown.VersionIdsToStages = map[string][]string{}
	}
	for _, version := range s.Stages {
		s.Shown.VersionIdsToStages[version] = s.stagesOf(version)
	}
	return &s.Shown, nil
}

func updateSecret(c *api.Call, in *sm.UpdateSecretInput) (*sm.UpdateSecretOutput, error) {
	var version *string
	shown, err := edit(c, in.SecretId, func(s *secret) (err error) {
		if s.hasVersion(c, in.ClientRequestToken) {
			return api.Fail[types.ResourceExistsException]("The version %s exists, and cannot be changed.", *in.ClientRequestToken)
		}
		version, err = s.addVersion(c, in.ClientRequestToken, in.SecretString, in.SecretBinary, nil)
		return cmp.Or(err, s.describe(c, in.Description, in.KmsKeyId))
	})
	return &sm.UpdateSecretOutput{ARN: shown.ARN, Name: shown.Name, VersionId: version}, err
}

func deleteSecret(c *api.Call, in *sm.DeleteSecretInput) (*sm.DeleteSecretOutput, error) {
	force := aws.ToBool(in.ForceDeleteWithoutRecovery)
	if force && in.RecoveryWindowInDays != nil {
		return nil, c.Invalid("ForceDeleteWithoutRecovery cannot go with RecoveryWindowInDays.")
	}
	s, err := find(c, in.SecretId)
	switch {
	case err != nil && force: // which AWS documents as no error
		return &sm.DeleteSecretOutput{DeletionDate: &c.Now}, nil
	case err != nil:
		return nil, err
	case len(s.Shown.ReplicationStatus) > 0:
		return nil, c.Invalid("A secret that has replicas cannot be deleted.")
	}
	out := &sm.DeleteSecretOutput{ARN: s.Shown.ARN, Name: s.Shown.Name, DeletionDate: &c.Now}
	if force {
		secrets.Delete(c, *s.Shown.Name)
		for _, key := range versions.Keys(c, s.versionKey("")) {
			versions.Delete(c, key)
		}
		return out, nil
	}
	s.Shown.DeletedDate = cmp.Or(s.Shown.DeletedDate, &c.Now)
	s.save(c)
	out.DeletionDate = new(s.Shown.DeletedDate.AddDate(0, 0, int(*cmp.Or(in.RecoveryWindowInDays, new(int64(30))))))
	return out, api.Within(c, "RecoveryWindowInDays", in.RecoveryWindowInDays, 7, 30)
}

func restoreSecret(c *api.Call, in *sm.RestoreSecretInput) (*sm.RestoreSecretOutput, error) {
	s, err := find(c, in.SecretId)
	if err != nil {
		return nil, err
	}
	s.Shown.DeletedDate = nil
	s.save(c)
	return &sm.RestoreSecretOutput{ARN: s.Shown.ARN, Name: s.Shown.Name}, nil
}

func (s *secret) replicaAt(region string) int {
	return slices.IndexFunc(s.Shown.ReplicationStatus, func(r types.ReplicationStatusType) bool { return *r.Region == region })
}

func (s *secret) replicate(c *api.Call, replicas []types.ReplicaRegionType) error {
	for _, r := range replicas {
		if region := aws.ToString(r.Region); region == "" || region == c.Region || s.replicaAt(region) >= 0 {
			return c.Invalid("A replica needs a region that has neither the secret nor a replica of it.")
		}
		s.Shown.ReplicationStatus = append(s.Shown.ReplicationStatus, types.ReplicationStatusType{
			Region: r.Region, KmsKeyId: cmp.Or(r.KmsKeyId, new("alias/aws/secretsmanager")), Status: types.StatusTypeInSync, StatusMessage: new("Replication succeeded"),
		})
	}
	return nil
}

func replicateSecretToRegions(c *api.Call, in *sm.ReplicateSecretToRegionsInput) (*sm.ReplicateSecretToRegionsOutput, error) {
	shown, err := edit(c, in.SecretId, func(s *secret) error { return s.replicate(c, in.AddReplicaRegions) })
	return &sm.ReplicateSecretToRegionsOutput{ARN: shown.ARN, ReplicationStatus: shown.ReplicationStatus}, err
}

func removeRegionsFromReplication(c *api.Call, in *sm.RemoveRegionsFromReplicationInput) (*sm.RemoveRegionsFromReplicationOutput, error) {
	shown, err := edit(c, in.SecretId, func(s *secret) error {
		for _, region := range in.RemoveReplicaRegions {
			at := s.replicaAt(region)
			if at < 0 {
				return c.Invalid("The secret has no replica in %s.", region)
			}
			s.Shown.ReplicationStatus = slices.Delete(s.Shown.ReplicationStatus, at, at+1)
		}
		return nil
	})
	return &sm.RemoveRegionsFromReplicationOutput{ARN: shown.ARN, ReplicationStatus: shown.ReplicationStatus}, err
}

func putResourcePolicy(c *api.Call, in *sm.PutResourcePolicyInput) (*sm.PutResourcePolicyOutput, error) {
	var document struct{ Statement json.RawMessage }
	if json.Unmarshal([]byte(*in.ResourcePolicy), &document) != nil || document.Statement == nil {
		return nil, api.Fail[types.MalformedPolicyDocumentException]("A resource policy must be a JSON object with a Statement.")
	}
	shown, err := edit(c, in.SecretId, func(s *secret) error {
		s.Policy = in.ResourcePolicy
		return c.Text("ResourcePolicy", s.Policy, 1, 20480, "*")
	})
	return &sm.PutResourcePolicyOutput{ARN: shown.ARN, Name: shown.Name}, err
}

func getResourcePolicy(c *api.Call, in *sm.GetResourcePolicyInput) (*sm.GetResourcePolicyOutput, error) {
	s, err := live(c, in.SecretId)
	if err != nil {
		return nil, err
	}
	return &sm.GetResourcePolicyOutput{ARN: s.Shown.ARN, Name: s.Shown.Name, ResourcePolicy: s.Policy}, nil
}

func deleteResourcePolicy(c *api.Call, in *sm.DeleteResourcePolicyInput) (*sm.DeleteResourcePolicyOutput, error) {
	shown, err := edit(c, in.SecretId, func(s *secret) error {
		s.Policy = nil
		return nil
	})
	return &sm.DeleteResourcePolicyOutput{ARN: shown.ARN, Name: shown.Name}, err
}

func tagResource(c *api.Call, in *sm.TagResourceInput) (*sm.TagResourceOutput, error) {
	_, err := edit(c, in.SecretId, func(s *secret) error { return api.AddTags(c, &s.Tags, in.Tags, "InvalidParameterException") })
	return nil, err
}

func untagResource(c *api.Call, in *sm.UntagResourceInput) (*sm.UntagResourceOutput, error) {
	_, err := edit(c, in.SecretId, func(s *secret) error {
		s.Tags.Remove(in.TagKeys)
		return nil
	})
	return nil, err
}
