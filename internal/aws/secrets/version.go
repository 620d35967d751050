package secrets

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sm "github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const current, previous = "AWSCURRENT", "AWSPREVIOUS"

func secretVersion() *res.Type {
	return &res.Type{
		Name:     "aws_secretsmanager_secret_version",
		Summary:  "One value of a secret. AWS cannot delete a version: a destroy removes its labels, apart from AWSCURRENT and AWSPREVIOUS.",
		ImportID: "arn:aws:secretsmanager:us-east-1:123456789012:secret:my-secret-a1b2c3|VERSION_ID",
		Identity: &res.Identity{Fields: []string{"secret_id", "version_id"}, Join: "|"},
		Fields: res.Fields{
			"arn":                  res.String().Output(),
			"has_secret_string_wo": res.Bool().Output().Manual(),
			"secret_id":            res.String().Required().Replaces(),
			"secret_string":        res.String().Sensitive().Replaces().Conflicts("secret_binary", "secret_string_wo"),
			"secret_binary": res.String().Sensitive().Replaces().Manual().Conflicts("secret_string_wo").Check(func(text string) error {
				if _, err := base64.StdEncoding.DecodeString(text); err != nil {
					return errors.New("must be in Base64, such as base64encode or filebase64 gives")
				}
				return nil
			}).Means(func(text string) string { return strings.Join(strings.Fields(text), "") }),
			"secret_string_wo":         res.String().Sensitive().WriteOnly(),
			"secret_string_wo_version": res.Int().Replaces().Manual().Unread(),
			"version_id":               res.String().Output(),
			"version_stages":           res.StringSet().OrComputed(),
		},
		Validate: func(config res.Values) error { return config.Versioned("secret_string_wo") },
		Plan:     planVersion, Create: createVersion, Read: readVersion,
		Update: func(o *res.Object) error { return label(o, o.Strings("version_stages")) },
		Delete: func(o *res.Object) error { return label(o, nil) },
		Import: func(o *res.Object, id string) error {
			secret, version, _ := strings.Cut(id, "|")
			if secret == "" || version == "" {
				return res.ErrImportID
			}
			o.Set("secret_id", secret)
			o.Set("version_id", version)
			return nil
		},
		Permissions: []string{
			"secretsmanager:PutSecretValue", "secretsmanager:GetSecretValue", "secretsmanager:ListSecretVersionIds",
			"secretsmanager:DescribeSecret", "secretsmanager:UpdateSecretVersionStage",
		},
		Unsent: map[string]string{"PutSecretValue.RotationToken": "It is for rotation functions."},
	}
}

// planVersion keeps the version when its value only moves from secret_string to secret_string_wo, as after an import.
func planVersion(p *res.Planning) error {
	if p.New() || !p.Old.Has("secret_string") || p.Config.Get("secret_string_wo").IsNull() {
		return nil
	}
	p.InPlace("secret_string_wo_version")
	if p.Old.Str("secret_string") != p.Config.Str("secret_string_wo") {
		p.Replace("secret_string_wo")
		return nil
	}
	p.InPlace("secret_string")
	p.Set("has_secret_string_wo", true)
	return nil
}

func createVersion(o *res.Object) error {
	// The token becomes the version's id, and makes the call safe to repeat.
	in := sm.PutSecretValueInput{ClientRequestToken: new(res.UniqueName("terraform-"))}
	o.Fill(&in)
	in.SecretString = cmp.Or(in.SecretString, o.Config.Ptr("secret_string_wo"))
	if o.Has("secret_binary") {
		in.SecretBinary, _ = base64.StdEncoding.DecodeString(o.Str("secret_binary")) // it was validated
	}
	err := o.Retry(res.Propagation, res.Codes(notFound), func() error { return res.Err(conn.Secrets(o.Region).PutSecretValue(o.Ctx, &in)) })
	if err != nil {
		return res.Conceal(err, aws.ToString(in.SecretString)+o.Str("secret_binary"))
	}
	o.Set("version_id", in.ClientRequestToken)
	o.Set("has_secret_string_wo", o.Config.Has("secret_string_wo"))
	o.SetID(o.Str("secret_id") + "|" + o.Str("version_id"))
	return nil
}

func readVersion(o *res.Object) error {
	if o.Bool("has_secret_string_wo") || o.Has("secret_string_wo_version") {
		return readLabels(o)
	}
	out, err := conn.Secrets(o.Region).GetSecretValue(o.Ctx, &sm.GetSecretValueInput{SecretId: o.Ptr("secret_id"), VersionId: o.Ptr("version_id")})
	if err == nil {
		o.Take(out)
		o.Set("secret_binary", base64.StdEncoding.EncodeToString(out.SecretBinary))
	}
	return goneIf(o, o.Str("secret_id"), err)
}

// readLabels reads a version without fetching its value.
func readLabels(o *res.Object) error {
	all, err := res.Pages(func(token *string) ([]types.SecretVersionsListEntry, *string, error) {
		out, err := conn.Secrets(o.Region).ListSecretVersionIds(o.Ctx, &sm.ListSecretVersionIdsInput{SecretId: o.Ptr("secret_id"), IncludeDeprecated: new(true), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		o.Set("arn", out.ARN)
		return out.Versions, out.NextToken, nil
	})
	if err != nil {
		return goneIf(o, o.Str("secret_id"), err)
	}
	version, ok := res.Index(all, func(v types.SecretVersionsListEntry) *string { return v.VersionId })[o.Str("version_id")]
	if !ok {
		return res.ErrGone
	}
	o.Take(version)
	return nil
}

// label gives the version the wanted labels and takes others away. Each try starts from what AWS has, since
// a move names the version that loses the label. AWSCURRENT can only be taken by another version.
func label(o *res.Object, wanted []string) error {
	return o.Retry(res.Propagation, conn.Unsure, func() error {
		now, err := describe(o, o.Str("secret_id"))
		if err != nil {
			return err
		}
		for _, move := range moves(now.VersionIdsToStages, o.Str("version_id"), wanted) {
			move.SecretId = now.ARN
			if _, err := conn.Secrets(o.Region).UpdateSecretVersionStage(conn.NoBlindRetry(o.Ctx), &move); err != nil {
				return goneIf(o, o.Str("secret_id"), err)
			}
		}
		return nil
	})
}

// moves puts that of AWSCURRENT last, because it also moves AWSPREVIOUS.
func moves(labels map[string][]string, id string, wanted []string) (list []sm.UpdateSecretVersionStageInput) {
	holders := map[string]*string{}
	for version, stages := range labels {
		for _, stage := range stages {
			holders[stage] = &version
		}
	}
	for _, stage := range labels[id] {
		if !slices.Contains(wanted, stage) && stage != current && (stage != previous || wanted != nil) {
			list = append(list, sm.UpdateSecretVersionStageInput{VersionStage: &stage, RemoveFromVersionId: &id})
		}
	}
	var last []sm.UpdateSecretVersionStageInput
	for _, stage := range wanted {
		move := sm.UpdateSecretVersionStageInput{VersionStage: &stage, MoveToVersionId: &id, RemoveFromVersionId: holders[stage]}
		switch {
		case slices.Contains(labels[id], stage):
		case stage == current:
			last = append(last, move)
		default:
			list = append(list, move)
		}
	}
	return append(list, last...)
}
