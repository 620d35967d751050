package discovery

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sd "github.com/aws/aws-sdk-go-v2/service/servicediscovery"
	"github.com/aws/aws-sdk-go-v2/service/servicediscovery/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/route53"
)

type namespace struct {
	Namespace types.Namespace
	Tags      api.Tags
	VPC       string
}

var namespaces = api.Table[namespace]{Name: "servicediscovery/namespace", Index: func(n *namespace) []string {
	return []string{"name=" + *n.Namespace.Name}
}}

// Namespace returns the ARN and the name of the namespace that has either.
func Namespace(c *api.Call, nameOrARN string) (arn, name string, ok bool) {
	n := namespaces.First(c, "name="+nameOrARN)
	if strings.HasPrefix(nameOrARN, "arn:") {
		n, _ = find(c, nameOrARN)
	}
	if n == nil {
		return "", "", false
	}
	return *n.Namespace.Arn, *n.Namespace.Name, true
}

// EnsureNamespace returns the ARN of a namespace, and makes an HTTP one if none has the name.
func EnsureNamespace(c *api.Call, name string) (string, error) {
	if arn, _, ok := Namespace(c, name); ok {
		return arn, nil
	}
	n, err := create(c, &sd.CreateHttpNamespaceInput{Name: &name}, types.NamespaceTypeHttp, nil)
	if err != nil {
		return "", err
	}
	return *n.Namespace.Arn, nil
}

func find(c *api.Call, idOrARN string) (*namespace, error) {
	if n := namespaces.Get(c, strings.TrimPrefix(idOrARN, c.ARN("servicediscovery", "namespace/"))); n != nil {
		return n, nil
	}
	return nil, api.Fail[types.NamespaceNotFound]("No namespace has the id %s.", idOrARN)
}

func (n *namespace) save(c *api.Call) { namespaces.Put(c, *n.Namespace.Id, n) }

func (n *namespace) done(c *api.Call, kind types.OperationType) *string {
	return done(c, kind, types.OperationTargetTypeNamespace, *n.Namespace.Id)
}

// create takes, for any kind, the members that all three calls have.
func create(c *api.Call, in *sd.CreateHttpNamespaceInput, kind types.NamespaceType, vpc *string) (*namespace, error) {
	id := newID("ns")
	n := &namespace{VPC: aws.ToString(vpc), Namespace: types.Namespace{
		Id: &id, Arn: new(c.ARN("servicediscovery", "namespace/"+id)), Name: in.Name, Type: kind,
		Description: in.Description, CreatorRequestId: in.CreatorRequestId, CreateDate: &c.Now, ResourceOwner: &c.Account,
		Properties: &types.NamespaceProperties{
			HttpProperties: &types.HttpProperties{HttpName: in.Name},
			DnsProperties:  &types.DnsProperties{SOA: &types.SOA{}},
		},
	}}
	err := cmp.Or(
		c.Text("Name", in.Name, 1, 1024, "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
		c.Text("Description", in.Description, 0, 1024, "*"),
		c.Text("CreatorRequestId", in.CreatorRequestId, 0, 64, "*"),
		api.AddTags(c, &n.Tags, in.Tags, "TooManyTagsException"))
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(*in.Name, "arn:") || kind != types.NamespaceTypeHttp && len(*in.Name) > 253 {
		return nil, c.Invalid("Name cannot start with arn:, and that of a DNS namespace has at most 253 characters.")
	}
	for _, other := range namespaces.Find(c, "name="+*in.Name) {
		if other.Namespace.Type != kind || other.VPC != n.VPC {
			continue
		}
		return nil, &types.NamespaceAlreadyExists{
			Message:     new("A namespace with the name " + *in.Name + " already exists."),
			NamespaceId: other.Namespace.Id, CreatorRequestId: other.Namespace.CreatorRequestId,
		}
	}
	n.save(c)
	return n, nil
}

func reusedToken() error {
	return api.Fail[types.DuplicateRequest]("The request id was used for another request.")
}

func createHTTPNamespace(c *api.Call, in *sd.CreateHttpNamespaceInput) (*sd.CreateHttpNamespaceOutput, error) {
	return api.Once(c, in.CreatorRequestId, reusedToken(), func() (*sd.CreateHttpNamespaceOutput, error) {
		n, err := create(c, in, types.NamespaceTypeHttp, nil)
		if err != nil {
			return nil, err
		}
		return &sd.CreateHttpNamespaceOutput{OperationId: n.done(c, types.OperationTypeCreateNamespace)}, nil
	})
}

func updateHTTPNamespace(c *api.Call, in *sd.UpdateHttpNamespaceInput) (*sd.UpdateHttpNamespaceOutput, error) {
	if in.Namespace.Description == nil {
		return nil, c.Missing("Namespace.Description")
	}
	return api.Once(c, in.UpdaterRequestId, reusedToken(), func() (*sd.UpdateHttpNamespaceOutput, error) {
		id, err := describe(c, *in.Id, types.NamespaceTypeHttp, in.Namespace.Description)
		return &sd.UpdateHttpNamespaceOutput{OperationId: id}, err
	})
}

// describe changes a namespace's description, and returns the operation's id.
func describe(c *api.Call, id string, kind types.NamespaceType, description *string) (*string, error) {
	n, err := find(c, id)
	if err := cmp.Or(c.Text("Description", description, 0, 1024, "*"), err); err != nil {
		return nil, err
	}
	if n.Namespace.Type != kind {
		return nil, c.Invalid("The namespace %s is not of the type %s.", id, kind)
	}
	n.Namespace.Description = cmp.Or(description, n.Namespace.Description)
	n.save(c)
	return n.done(c, types.OperationTypeUpdateNamespace), nil
}

func getNamespace(c *api.Call, in *sd.GetNamespaceInput) (*sd.GetNamespaceOutput, error) {
	n, err := find(c, *in.Id)
	if err != nil {
		return nil, err
	}
	return &sd.GetNamespaceOutput{Namespace: &n.Namespace}, nil
}

func listNamespaces(c *api.Call, in *sd.ListNamespacesInput) (*sd.ListNamespacesOutput, error) {
	for _, f := range in.Filters {
		if f.Name == "" || len(f.Values) != 1 {
			return nil, c.Invalid("A filter must have a name and one value.")
		}
		if f.Condition != "" && f.Condition != types.FilterConditionEq && f.Condition != types.FilterConditionBeginsWith {
			return nil, c.Invalid("The condition of a filter on namespaces must be EQ or BEGINS_WITH.")
		}
	}
	page, next, err := namespaces.Page(c, "", api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 100}, func(n *namespace) bool {
		return !slices.ContainsFunc(in.Filters, func(f types.NamespaceFilter) bool { return !n.matches(f) })
	})
	return &sd.ListNamespacesOutput{NextToken: next, Namespaces: api.Map(page, func(row *namespace) types.NamespaceSummary {
		n := row.Namespace
		return types.NamespaceSummary{
			Id: n.Id, Arn: n.Arn, Name: n.Name, Type: n.Type, Description: n.Description,
			CreateDate: n.CreateDate, Properties: n.Properties, ResourceOwner: n.ResourceOwner,
		}
	})}, err
}

func (n *namespace) matches(f types.NamespaceFilter) bool {
	value := *n.Namespace.Name
	switch f.Name {
	case types.NamespaceFilterNameType:
		value = string(n.Namespace.Type)
	case types.NamespaceFilterNameResourceOwner:
		value = "SELF"
	}
	return value == f.Values[0] || f.Condition == types.FilterConditionBeginsWith && strings.HasPrefix(value, f.Values[0])
}

func deleteNamespace(c *api.Call, in *sd.DeleteNamespaceInput) (*sd.DeleteNamespaceOutput, error) {
	n, err := find(c, *in.Id)
	if err != nil {
		return nil, err
	}
	if services.First(c, *n.Namespace.Id) != nil {
		return nil, api.Fail[types.ResourceInUse]("The namespace has services. Delete them before the namespace.")
	}
	if zone := n.Namespace.Properties.DnsProperties.HostedZoneId; zone != nil {
		route53.RemoveZone(c, *zone)
	}
	namespaces.Delete(c, *n.Namespace.Id)
	return &sd.DeleteNamespaceOutput{OperationId: n.done(c, types.OperationTypeDeleteNamespace)}, nil
}
