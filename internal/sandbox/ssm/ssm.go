// Package ssm is the sandbox's Parameter Store. It encrypts nothing.
package ssm

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/schemas"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"plumb/internal/sandbox/api"
)

// Service returns Systems Manager.
func Service() api.Service {
	return api.Service{
		Name: "ssm", Schema: schemas.AmazonSSM, Protocol: api.JSON, Invalid: "ValidationException",
		BadToken: "InvalidNextToken",
		Ops: []api.Operation{
			api.Op(putParameter, "Name! Value! AllowedPattern DataType Description KeyId Overwrite Tags Tier Type"),
			api.Op(getParameter, "Name! WithDecryption"),
			api.Op(getParameters, "Names! WithDecryption"),
			api.Op(describeParameters, "ParameterFilters MaxResults NextToken"),
			api.Op(deleteParameter, "Name!"),
			api.Op(addTagsToResource, "ResourceType! ResourceId! Tags!"),
			api.Op(removeTagsFromResource, "ResourceType! ResourceId! TagKeys!"),
			api.Op(listTagsForResource, "ResourceType! ResourceId!"),
		},
	}
}

type parameter struct {
	Facts    types.ParameterMetadata
	Versions []types.Parameter // the latest is last
	Tags     api.Tags
}

// parameters are by key.
var parameters = api.Table[parameter]{Name: "ssm/parameter"}

// key takes a name or an ARN. A name outside any hierarchy is the same with a leading slash and without.
func key(c *api.Call, name string) string {
	name = strings.TrimPrefix(strings.TrimSpace(name), c.ARN("ssm", "parameter"))
	if strings.Contains(name, "/") {
		return name
	}
	return "/" + name
}

func notFound() error { return api.Fail[types.ParameterNotFound]("The parameter does not exist.") }

// lookUp takes NAME or NAME:VERSION. No version has a label.
func lookUp(c *api.Call, ref string, decrypt *bool) (*types.Parameter, error) {
	name, selector, selects := strings.Cut(key(c, ref), ":")
	var versions []types.Parameter
	if p := parameters.Get(c, name); p != nil {
		versions = p.Versions
	} else if versions = public(c, name); versions == nil {
		return nil, notFound()
	}
	at := len(versions) - 1
	if selects {
		at = slices.IndexFunc(versions, func(v types.Parameter) bool { return strconv.FormatInt(v.Version, 10) == selector })
		if at < 0 {
			return nil, api.Fail[types.ParameterVersionNotFound]("The parameter has no version or label %s.", selector)
		}
		versions[at].Selector = new(":" + selector)
	}
	found := &versions[at]
	if found.Type == types.ParameterTypeSecureString && !aws.ToBool(decrypt) {
		cipher := sha256.Sum256([]byte(*found.ARN + found.LastModifiedDate.String()))
		found.Value = new(base64.StdEncoding.EncodeToString(cipher[:]))
	}
	return found, nil
}

func getParameter(c *api.Call, in *ssm.GetParameterInput) (*ssm.GetParameterOutput, error) {
	if err := c.Text("Name", new(strings.TrimSpace(*in.Name)), 1, 2048, "_.-/:"); err != nil {
		return nil, err
	}
	found, err := lookUp(c, *in.Name, in.WithDecryption)
	return &ssm.GetParameterOutput{Parameter: found}, err
}

func getParameters(c *api.Call, in *ssm.GetParametersInput) (*ssm.GetParametersOutput, error) {
	if len(in.Names) < 1 || len(in.Names) > 10 {
		return nil, c.Invalid("Names must have between 1 and 10 items.")
	}
	out := &ssm.GetParametersOutput{Parameters: []types.Parameter{}, InvalidParameters: []string{}}
	for _, name := range api.Unique(in.Names) {
		if found, err := lookUp(c, name, in.WithDecryption); err == nil {
			out.Parameters = append(out.Parameters, *found)
		} else {
			out.InvalidParameters = append(out.InvalidParameters, name)
		}
	}
	return out, nil
}

func describeParameters(c *api.Call, in *ssm.DescribeParametersInput) (*ssm.DescribeParametersOutput, error) {
	found, err := filtered(c, in.ParameterFilters)
	if err != nil {
		return nil, err
	}
	page, next, err := api.PageKeys(c, found, api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 10, Max: 50})
	out := &ssm.DescribeParametersOutput{NextToken: next, Parameters: []types.ParameterMetadata{}}
	for _, name := range page {
		if p := parameters.Get(c, name); p != nil {
			out.Parameters = append(out.Parameters, p.Facts)
		}
	}
	return out, err
}

// filtered returns the keys of the parameters that the filters accept.
func filtered(c *api.Call, filters []types.ParameterStringFilter) (keys []string, err error) {
	if len(filters) == 0 {
		return parameters.Keys(c, ""), nil
	}
	option := aws.ToString(filters[0].Option)
	if len(filters) > 1 || aws.ToString(filters[0].Key) != "Name" || option != "" && option != "Equals" && option != "BeginsWith" {
		return nil, api.Unsupported("other filters of DescribeParameters than one of Name, with Equals or BeginsWith")
	}
	if n := len(filters[0].Values); n < 1 || n > 50 {
		return nil, c.Invalid("A filter must have between 1 and 50 values.")
	}
	for _, name := range filters[0].Values {
		if name = key(c, name); option == "BeginsWith" {
			keys = append(keys, parameters.Keys(c, name)...)
		} else if parameters.Has(c, name) {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

func deleteParameter(c *api.Call, in *ssm.DeleteParameterInput) (*ssm.DeleteParameterOutput, error) {
	if err := checkName(c, *in.Name); err != nil {
		return nil, err
	}
	if !parameters.Has(c, key(c, *in.Name)) {
		return nil, notFound()
	}
	parameters.Delete(c, key(c, *in.Name))
	return nil, nil
}

func tagged(c *api.Call, kind types.ResourceTypeForTagging, id *string) (*parameter, error) {
	if kind != types.ResourceTypeForTaggingParameter {
		return nil, api.Unsupported("the tags of a %s", kind)
	}
	if p := parameters.Get(c, key(c, *id)); p != nil {
		return p, nil
	}
	return nil, api.Fail[types.InvalidResourceId]("The parameter does not exist.")
}

func (p *parameter) save(c *api.Call) { parameters.Put(c, key(c, *p.Facts.Name), p) }

func addTagsToResource(c *api.Call, in *ssm.AddTagsToResourceInput) (*ssm.AddTagsToResourceOutput, error) {
	p, err := tagged(c, in.ResourceType, in.ResourceId)
	if err != nil {
		return nil, err
	}
	defer p.save(c)
	return nil, api.AddTags(c, &p.Tags, in.Tags, "TooManyTagsError")
}

func removeTagsFromResource(c *api.Call, in *ssm.RemoveTagsFromResourceInput) (*ssm.RemoveTagsFromResourceOutput, error) {
	p, err := tagged(c, in.ResourceType, in.ResourceId)
	if err == nil {
		p.Tags.Remove(in.TagKeys)
		p.save(c)
	}
	return nil, err
}

func listTagsForResource(c *api.Call, in *ssm.ListTagsForResourceInput) (*ssm.ListTagsForResourceOutput, error) {
	p, err := tagged(c, in.ResourceType, in.ResourceId)
	if err != nil {
		return nil, err
	}
	return &ssm.ListTagsForResourceOutput{TagList: api.TagList[types.Tag](p.Tags)}, nil
}
