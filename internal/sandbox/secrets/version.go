package secrets

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sm "github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"plumb/internal/sandbox/api"
)

const current, previous = "AWSCURRENT", "AWSPREVIOUS"

type version struct {
	ID      string
	Text    *string
	Binary  []byte
	Created time.Time
}

var versions = api.Table[version]{Name: "secretsmanager/version"}

func (s *secret) versionKey(id string) string { return *s.Shown.Name + "|" + id }

func (s *secret) hasVersion(c *api.Call, id *string) bool {
	return id != nil && versions.Has(c, s.versionKey(*id))
}

func (s *secret) stagesOf(id string) (stages []string) {
	for stage, holder := range s.Stages {
		if holder == id {
			stages = append(stages, stage)
		}
	}
	slices.Sort(stages)
	return stages
}

// label moves a label to a version. The one that loses AWSCURRENT gets AWSPREVIOUS.
func (s *secret) label(c *api.Call, stage, id string) error {
	if s.Stages == nil {
		s.Stages = map[string]string{}
	}
	if old := s.Stages[stage]; stage == current && old != "" && old != id {
		s.Stages[previous] = old
	}
	if s.Stages[stage] = id; len(s.Stages) > 20 {
		return api.Fail[types.LimitExceededException]("The versions of a secret can have at most 20 staging labels.")
	}
	return c.Text("VersionStage", &stage, 1, 256, "*")
}

// addVersion returns the version's id, which is the token, or nil if there is no value.
func (s *secret) addVersion(c *api.Call, token, text *string, binary []byte, stages []string) (*string, error) {
	switch size := len(aws.ToString(text)) + len(binary); {
	case text == nil && binary == nil:
		return nil, nil
	case text != nil && binary != nil || size < 1 || size > 65536:
		return nil, c.Invalid("A version needs either SecretString or SecretBinary, of 1 to 65536 bytes.")
	}
	if err := c.Text("ClientRequestToken", cmp.Or(token, new("")), 32, 64, "*"); err != nil {
		return nil, err
	}
	if old := versions.Get(c, s.versionKey(*token)); old != nil {
		if aws.ToString(old.Text) != aws.ToString(text) || !bytes.Equal(old.Binary, binary) {
			return nil, api.Fail[types.ResourceExistsException]("The version %s exists with another value, and cannot be changed.", *token)
		}
		return token, nil
	}
	versions.Put(c, s.versionKey(*token), &version{*token, text, binary, c.Now})
	if len(stages) == 0 || s.Stages[current] == "" {
		stages = append(stages, current)
	}
	for _, stage := range stages {
		if err := s.label(c, stage, *token); err != nil {
			return nil, err
		}
	}
	return token, nil
}

func putSecretValue(c *api.Call, in *sm.PutSecretValueInput) (*sm.PutSecretValueOutput, error) {
	out := &sm.PutSecretValueOutput{}
	shown, err := edit(c, in.SecretId, func(s *secret) (err error) {
		if out.VersionId, err = s.addVersion(c, in.ClientRequestToken, in.SecretString, in.SecretBinary, in.VersionStages); out.VersionId == nil {
			return cmp.Or[error](err, api.Fail[types.InvalidRequestException]("The request needs SecretString or SecretBinary."))
		}
		out.VersionStages = s.stagesOf(*out.VersionId)
		return nil
	})
	out.ARN, out.Name = shown.ARN, shown.Name
	return out, err
}

func noVersion() error {
	return api.Fail[types.ResourceNotFoundException]("Secrets Manager can't find the specified secret value.")
}

func getSecretValue(c *api.Call, in *sm.GetSecretValueInput) (*sm.GetSecretValueOutput, error) {
	s, err := live(c, in.SecretId)
	if err != nil {
		return nil, err
	}
	labelled := s.Stages[cmp.Or(aws.ToString(in.VersionStage), current)]
	v := versions.Get(c, s.versionKey(cmp.Or(aws.ToString(in.VersionId), labelled)))
	if v == nil {
		return nil, noVersion()
	}
	if in.VersionStage != nil && v.ID != labelled {
		return nil, api.Fail[types.InvalidRequestException]("VersionId and VersionStage name different versions.")
	}
	return &sm.GetSecretValueOutput{
		ARN: s.Shown.ARN, Name: s.Shown.Name, VersionId: &v.ID, VersionStages: s.stagesOf(v.ID), CreatedDate: &v.Created, SecretString: v.Text, SecretBinary: v.Binary,
	}, nil
}

func listSecretVersionIDs(c *api.Call, in *sm.ListSecretVersionIdsInput) (*sm.ListSecretVersionIdsOutput, error) {
	s, err := find(c, in.SecretId)
	if err != nil {
		return nil, err
	}
	page, next, err := versions.Page(c, s.versionKey(""), api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 100},
		func(v *version) bool { return aws.ToBool(in.IncludeDeprecated) || s.stagesOf(v.ID) != nil })
	return &sm.ListSecretVersionIdsOutput{ARN: s.Shown.ARN, Name: s.Shown.Name, NextToken: next, Versions: api.Map(page, func(v *version) types.SecretVersionsListEntry {
		return types.SecretVersionsListEntry{VersionId: &v.ID, VersionStages: s.stagesOf(v.ID), CreatedDate: &v.Created}
	})}, err
}

func updateSecretVersionStage(c *api.Call, in *sm.UpdateSecretVersionStageInput) (*sm.UpdateSecretVersionStageOutput, error) {
	stage, from, to := *in.VersionStage, aws.ToString(in.RemoveFromVersionId), aws.ToString(in.MoveToVersionId)
	shown, err := edit(c, in.SecretId, func(s *secret) error {
		switch holder := s.Stages[stage]; {
		case from != holder && (from != "" || to != holder):
			return c.Invalid("RemoveFromVersionId must be the version that has the label %s.", stage)
		case to == "" && (stage == current || from == ""):
			return c.Invalid("MoveToVersionId is needed: AWSCURRENT can only be moved, and another label needs a version.")
		case to == "":
			delete(s.Stages, stage)
			return nil
		case !s.hasVersion(c, &to):
			return noVersion()
		}
		return s.label(c, stage, to)
	})
	return &sm.UpdateSecretVersionStageOutput{ARN: shown.ARN, Name: shown.Name}, err
}
