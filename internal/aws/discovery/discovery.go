// Package discovery declares the types of Cloud Map.
package discovery

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/aws"
	sd "github.com/aws/aws-sdk-go-v2/service/servicediscovery"
	"github.com/aws/aws-sdk-go-v2/service/servicediscovery/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types.
func Types() []*res.Type {
	return []*res.Type{httpNamespace(), privateNamespace(), publicNamespace(), service()}
}

func httpNamespace() *res.Type {
	const kind = types.NamespaceTypeHttp
	return &res.Type{
		Name: "aws_service_discovery_http_namespace", ImportID: "ns-1234567890abcdef",
		Summary: "A Cloud Map namespace without DNS, as Service Connect uses. Without ListNamespaces it works, but a plan does not notice a taken name.",
		Fields: res.Fields{
			"arn":         res.String().Output(),
			"name":        namespaceName(1024),
			"description": res.String().Replaces().Length(0, 1024),
			"http_name":   res.String().Output().As("Properties.HttpProperties.HttpName"),
		},
		Create: createNamespace(kind, func(o *res.Object, token *string) (*string, error) {
			in := sd.CreateHttpNamespaceInput{CreatorRequestId: token}
			o.Fill(&in)
			return operationOf(conn.Discovery(o.Region).CreateHttpNamespace(o.Ctx, &in))
		}),
		Read: readNamespace(kind), Delete: deleteNamespace, Tags: tagging(),
		Unique:      res.UniqueBy("name", findNamespace(kind)),
		Permissions: append(namespacePermissions(), "servicediscovery:CreateHttpNamespace"),
	}
}

func namespaceName(most int) *res.Field {
	return res.String().Required().Replaces().Matches(`[!-~]+`, "printable ASCII without spaces").Length(1, most)
}

func namespacePermissions() []string {
	return append(tagPermissions(),
		"servicediscovery:GetNamespace", "servicediscovery:GetOperation", "servicediscovery:DeleteNamespace", "servicediscovery:ListNamespaces")
}

func tagPermissions() []string {
	return []string{"servicediscovery:ListTagsForResource", "servicediscovery:TagResource", "servicediscovery:UntagResource"}
}

func tagging() *res.Tagging {
	return &res.Tagging{
		Add: func(o *res.Object, tags map[string]string) error {
			return res.Err(conn.Discovery(o.Region).TagResource(o.Ctx, &sd.TagResourceInput{ResourceARN: o.Ptr("arn"), Tags: res.Pairs[types.Tag](tags)}))
		},
		Remove: func(o *res.Object, keys []string) error {
			return res.Err(conn.Discovery(o.Region).UntagResource(o.Ctx, &sd.UntagResourceInput{ResourceARN: o.Ptr("arn"), TagKeys: keys}))
		},
	}
}

func readTags(o *res.Object) error {
	tags, err := conn.Discovery(o.Region).ListTagsForResource(o.Ctx, &sd.ListTagsForResourceInput{ResourceARN: o.Ptr("arn")})
	if err != nil {
		return res.GoneIf(err, "ResourceNotFoundException")
	}
	o.Take(tags)
	return nil
}

func findNamespace(kind types.NamespaceType) func(*res.Object) (string, error) {
	return func(o *res.Object) (string, error) {
		in := sd.ListNamespacesInput{Filters: []types.NamespaceFilter{{Name: types.NamespaceFilterNameName, Values: []string{o.Str("name")}}}}
		namespaces, err := res.Pages(func(token *string) ([]types.NamespaceSummary, *string, error) {
			in.NextToken = token
			out, err := conn.Discovery(o.Region).ListNamespaces(o.Ctx, &in)
			if err != nil {
				return nil, nil, err
			}
			return out.Namespaces, out.NextToken, nil
		})
		if err != nil {
			return "", err
		}
		for _, n := range namespaces {
			shared := n.ResourceOwner != nil && *n.ResourceOwner != o.Account.ID
			if aws.ToString(n.Name) == o.Str("name") && n.Type == kind && !shared {
				return aws.ToString(n.Id), nil
			}
		}
		return "", res.ErrGone
	}
}

func readNamespace(kind types.NamespaceType) func(*res.Object) error {
	return func(o *res.Object) error {
		out, err := conn.Discovery(o.Region).GetNamespace(o.Ctx, &sd.GetNamespaceInput{Id: o.Ptr("id")})
		if err != nil {
			return res.GoneIf(err, "NamespaceNotFound")
		}
		if out.Namespace.Type != kind {
			return fmt.Errorf("%s is a namespace of the type %s, not %s", o.ID(), out.Namespace.Type, kind)
		}
		o.Take(out.Namespace)
		return readTags(o)
	}
}

// operationOf is the OperationId of a reply that has only that.
func operationOf[Reply any](out *Reply, err error) (*string, error) {
	if running, ok := errors.AsType[*types.DuplicateRequest](err); ok && conn.Unsure(err) {
		return running.DuplicateOperationId, nil // a retry is told that its first attempt is under way
	} else if err != nil {
		return nil, err
	}
	return reflect.ValueOf(out).Elem().FieldByName("OperationId").Interface().(*string), nil
}

// updater is an Update that waits for the operation which start returns, if any.
func updater(start func(*res.Object) (operation *string, err error)) func(*res.Object) error {
	return func(o *res.Object) error {
		id, err := start(o)
		if id == nil {
			return err
		}
		return res.Err(await(o, id))
	}
}

func createNamespace(kind types.NamespaceType, start func(o *res.Object, token *string) (operation *string, err error)) func(*res.Object) error {
	return func(o *res.Object) error {
		token := res.UniqueName("plumb-")
		operation, err := start(o, &token)
		// A retry may be told that its first attempt is done.
		if taken, ok := errors.AsType[*types.NamespaceAlreadyExists](err); ok && aws.ToString(taken.CreatorRequestId) == token {
			o.SetID(aws.ToString(taken.NamespaceId))
			return nil
		}
		if err != nil {
			return err
		}
		op, err := await(o, operation)
		if op.Status == types.OperationStatusFail {
			return err
		}
		id := op.Targets[string(types.OperationTargetTypeNamespace)]
		if id == "" && kind != types.NamespaceTypeDnsPrivate {
			// The create was accepted, so whatever has the name is ours. A private one shares it with those of other VPCs.
			id, _ = findNamespace(kind)(o)
		}
		if o.SetID(id); id == "" {
			return errors.Join(err, errors.New("AWS accepted the namespace but has not told its id. If it exists, import it"))
		}
		return err
	}
}

// await returns the last that was seen of an operation, and an error unless it succeeded.
func await(o *res.Object, id *string) (op types.Operation, err error) {
	err = o.Wait("Cloud Map's operation "+aws.ToString(id), func() (bool, error) {
		err := o.Retry(res.Propagation, res.Codes("OperationNotFound"), func() error {
			out, err := conn.Discovery(o.Region).GetOperation(o.Ctx, &sd.GetOperationInput{OperationId: id})
			if err == nil {
				op = *out.Operation
			}
			return err
		})
		if op.Status == types.OperationStatusFail {
			err = fmt.Errorf("the operation in Cloud Map failed with %s: %s", aws.ToString(op.ErrorCode), aws.ToString(op.ErrorMessage))
		}
		return op.Status == types.OperationStatusSuccess, err
	})
	return op, err
}

func deleteNamespace(o *res.Object) error {
	// The services of Service Connect outlast their ECS services for a while.
	return o.Retry(res.Propagation, res.Codes("ResourceInUse", "DuplicateRequest"), func() error {
		out, err := conn.Discovery(o.Region).DeleteNamespace(o.Ctx, &sd.DeleteNamespaceInput{Id: o.Ptr("id")})
		if err != nil {
			return res.GoneIf(err, "NamespaceNotFound")
		}
		return res.Err(await(o, out.OperationId))
	})
}
