package ecr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ecr"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const noPolicy = "LifecyclePolicyNotFoundException"

func lifecyclePolicy() *res.Type {
	return &res.Type{
		Name: "aws_ecr_lifecycle_policy", Summary: "The rules by which a repository's images expire.", ImportID: "my-repository",
		Identity: res.IdentifiedBy("repository"),
		Fields: res.Fields{
			"policy": res.String().Required().Replaces().As("LifecyclePolicyText").Means(meaning).Noted("Compared by meaning.").Check(func(text string) error {
				if json.Unmarshal([]byte(text), &map[string]any{}) != nil {
					return errors.New("must be a JSON object, such as jsonencode gives")
				}
				return nil
			}),
			"registry_id": res.String().Output(),
			"repository":  res.String().Required().Replaces().As("RepositoryName"),
		},
		Create: func(o *res.Object) error {
			var in ecr.PutLifecyclePolicyInput
			o.Fill(&in)
			return o.CreateOnce(func() (string, error) { return findPolicy(o) }, func(ctx context.Context) (string, error) {
				return o.Str("repository"), o.Retry(res.Propagation, res.Codes(notFound), func() error { return res.Err(conn.ECR(o.Region).PutLifecyclePolicy(ctx, &in)) })
			})
		},
		Read: func(o *res.Object) error {
			out, err := getPolicy(o, o.ID())
			if err == nil {
				o.Take(out)
			}
			return err
		},
		Delete: func(o *res.Object) error {
			in := ecr.DeleteLifecyclePolicyInput{RepositoryName: o.Ptr("id"), RegistryId: o.Ptr("registry_id")}
			return res.GoneIf(res.Err(conn.ECR(o.Region).DeleteLifecyclePolicy(o.Ctx, &in)), notFound, noPolicy)
		},
		Unique:      res.UniqueBy("repository", findPolicy),
		Permissions: []string{"ecr:PutLifecyclePolicy", "ecr:GetLifecyclePolicy", "ecr:DeleteLifecyclePolicy"},
		Unsent:      map[string]string{"PutLifecyclePolicy.registryId": ownRegistry},
	}
}

func getPolicy(o *res.Object, name string) (*ecr.GetLifecyclePolicyOutput, error) {
	out, err := conn.ECR(o.Region).GetLifecyclePolicy(o.Ctx, &ecr.GetLifecyclePolicyInput{RepositoryName: &name, RegistryId: o.Ptr("registry_id")})
	return out, res.GoneIf(err, notFound, noPolicy)
}

func findPolicy(o *res.Object) (string, error) {
	return o.Str("repository"), res.Err(getPolicy(o, o.Str("repository")))
}

// meaning is a text that two policies share if they differ only in layout, in members that are null or
// empty lists, and in order: no list of a policy has one, since each rule says its priority.
func meaning(text string) string {
	var document any
	if json.Unmarshal([]byte(text), &document) != nil {
		return text
	}
	return fmt.Sprintf("%#v", unordered(document))
}

func unordered(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, member := range v {
			if v[key] = unordered(member); v[key] == nil {
				delete(v, key)
			}
		}
	case []any:
		if len(v) == 0 {
			return nil
		}
		for i := range v {
			v[i] = fmt.Sprintf("%#v", unordered(v[i]))
		}
		slices.SortFunc(v, func(a, b any) int { return cmp.Compare(a.(string), b.(string)) })
	}
	return v
}
