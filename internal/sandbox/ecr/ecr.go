// Package ecr is the sandbox's Elastic Container Registry: repositories, which hold no images.
package ecr

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/ecr/schemas"
	"github.com/aws/aws-sdk-go-v2/service/ecr/types"

	"plumb/internal/sandbox/api"
)

// Service returns ECR.
func Service() api.Service {
	const names = "RepositoryName! RegistryId "
	return api.Service{
		Name: "ecr", Schema: schemas.AmazonEC2ContainerRegistry_V20150921, Protocol: api.JSON, Invalid: "InvalidParameterException",
		Ops: []api.Operation{
			api.Op(createRepository, names+"EncryptionConfiguration ImageScanningConfiguration ImageTagMutability ImageTagMutabilityExclusionFilters Tags"),
			api.Op(describeRepositories, "RegistryId RepositoryNames MaxResults NextToken"),
			api.Op(deleteRepository, names+"Force"),
			api.Op(putImageTagMutability, names+"ImageTagMutability! ImageTagMutabilityExclusionFilters"),
			api.Op(putImageScanningConfiguration, names+"ImageScanningConfiguration!"),
			api.Op(putLifecyclePolicy, names+"LifecyclePolicyText!"),
			api.Op(getLifecyclePolicy, names),
			api.Op(deleteLifecyclePolicy, names),
			api.Op(tagResource, "ResourceArn! Tags!"),
			api.Op(untagResource, "ResourceArn! TagKeys!"),
			api.Op(listTagsForResource, "ResourceArn!"),
		},
	}
}

type repository struct {
	Shown types.Repository
	Tags  api.Tags
}

var repositories = api.Table[repository]{Name: "ecr/repository"}

func (r *repository) save(c *api.Call) { repositories.Put(c, *r.Shown.RepositoryName, r) }

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	const part = `[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*`
	return regexp.MustCompile("^" + part + "(/" + part + ")*$")
})

func checkRegistry(c *api.Call, registry *string) error {
	if registry != nil && *registry != c.Account {
		return api.Errorf("AccessDeniedException", "The registry %s is another account's.", *registry)
	}
	return nil
}

func checkName(c *api.Call, registry *string, name string) error {
	if len(name) < 2 || len(name) > 256 || !namePattern().MatchString(name) {
		return c.Invalid("repositoryName must have 2 to 256 characters, and match %s", namePattern())
	}
	return checkRegistry(c, registry)
}

func find(c *api.Call, registry *string, name string) (*repository, error) {
	if err := checkName(c, registry, name); err != nil {
		return nil, err
	}
	if r := repositories.Get(c, name); r != nil {
		return r, nil
	}
	return nil, api.Fail[types.RepositoryNotFoundException]("The registry %s has no repository named %s.", c.Account, name)
}

func createRepository(c *api.Call, in *ecr.CreateRepositoryInput) (*ecr.CreateRepositoryOutput, error) {
	name := *in.RepositoryName
	r := &repository{Shown: types.Repository{
		RepositoryName: &name, RegistryId: &c.Account, RepositoryArn: new(c.ARN("ecr", "repository/"+name)), CreatedAt: &c.Now,
		RepositoryUri:              new(c.Account + ".dkr.ecr." + c.Region + ".amazonaws.com/" + name),
		EncryptionConfiguration:    cmp.Or(in.EncryptionConfiguration, &types.EncryptionConfiguration{EncryptionType: types.EncryptionTypeAes256}),
		ImageScanningConfiguration: cmp.Or(in.ImageScanningConfiguration, &types.ImageScanningConfiguration{}),
	}}
	err := cmp.Or(checkName(c, in.RegistryId, name), api.AddTags(c, &r.Tags, in.Tags, "TooManyTagsException"),
		r.setMutability(c, cmp.Or(in.ImageTagMutability, types.ImageTagMutabilityMutable), in.ImageTagMutabilityExclusionFilters))
	switch e := r.Shown.EncryptionConfiguration; {
	case err != nil:
		return nil, err
	case repositories.Has(c, name):
		return nil, api.Fail[types.RepositoryAlreadyExistsException]("The registry already has a repository named %s.", name)
	case e.EncryptionType == "" || e.EncryptionType == types.EncryptionTypeAes256 && e.KmsKey != nil:
		return nil, c.Invalid("encryptionConfiguration needs a type, and AES256 takes no kmsKey.")
	case e.EncryptionType != types.EncryptionTypeAes256:
		e.KmsKey = cmp.Or(e.KmsKey, new(c.ARN("kms", "key/"+c.UUID())))
	}
	r.save(c)
	return &ecr.CreateRepositoryOutput{Repository: &r.Shown}, nil
}

func (r *repository) setMutability(c *api.Call, setting types.ImageTagMutability, filters []types.ImageTagMutabilityExclusionFilter) error {
	if len(filters) > 5 || strings.HasSuffix(string(setting), "_WITH_EXCLUSION") != (len(filters) > 0) {
		return c.Invalid("A mutability with exclusion needs 1 to 5 filters, and no other takes any.")
	}
	for _, f := range filters {
		if err := c.Text("filter", cmp.Or(f.Filter, new("")), 1, 128, "._*-"); err != nil {
			return err
		}
	}
	r.Shown.ImageTagMutability, r.Shown.ImageTagMutabilityExclusionFilters = setting, filters
	return nil
}

func describeRepositories(c *api.Call, in *ecr.DescribeRepositoriesInput) (*ecr.DescribeRepositoriesOutput, error) {
	if in.RepositoryNames == nil {
		page, next, err := repositories.Page(c, "", api.Paging{Token: in.NextToken, Size: in.MaxResults, Default: 100, Max: 1000}, nil)
		shown := api.Map(page, func(r *repository) types.Repository { return r.Shown })
		return &ecr.DescribeRepositoriesOutput{Repositories: shown, NextToken: next}, cmp.Or(checkRegistry(c, in.RegistryId), err)
	}
	if n := len(in.RepositoryNames); n < 1 || n > 100 || in.MaxResults != nil || in.NextToken != nil {
		return nil, c.Invalid("repositoryNames must have 1 to 100 items, and cannot go with maxResults or nextToken.")
	}
	out := &ecr.DescribeRepositoriesOutput{}
	for _, name := range api.Unique(in.RepositoryNames) {
		r, err := find(c, in.RegistryId, name)
		if err != nil {
			return nil, err
		}
		out.Repositories = append(out.Repositories, r.Shown)
	}
	return out, nil
}

func deleteRepository(c *api.Call, in *ecr.DeleteRepositoryInput) (*ecr.DeleteRepositoryOutput, error) {
	r, err := find(c, in.RegistryId, *in.RepositoryName)
	if err != nil {
		return nil, err
	}
	repositories.Delete(c, *in.RepositoryName)
	policies.Delete(c, *in.RepositoryName)
	return &ecr.DeleteRepositoryOutput{Repository: &r.Shown}, nil
}

func putImageTagMutability(c *api.Call, in *ecr.PutImageTagMutabilityInput) (*ecr.PutImageTagMutabilityOutput, error) {
	r, err := find(c, in.RegistryId, *in.RepositoryName)
	if err != nil {
		return nil, err
	}
	defer r.save(c)
	return &ecr.PutImageTagMutabilityOutput{
		RegistryId: &c.Account, RepositoryName: in.RepositoryName,
		ImageTagMutability: in.ImageTagMutability, ImageTagMutabilityExclusionFilters: in.ImageTagMutabilityExclusionFilters,
	}, r.setMutability(c, in.ImageTagMutability, in.ImageTagMutabilityExclusionFilters)
}

func putImageScanningConfiguration(c *api.Call, in *ecr.PutImageScanningConfigurationInput) (*ecr.PutImageScanningConfigurationOutput, error) {
	r, err := find(c, in.RegistryId, *in.RepositoryName)
	if err != nil {
		return nil, err
	}
	r.Shown.ImageScanningConfiguration = in.ImageScanningConfiguration
	r.save(c)
	return &ecr.PutImageScanningConfigurationOutput{RegistryId: &c.Account, RepositoryName: in.RepositoryName, ImageScanningConfiguration: in.ImageScanningConfiguration}, nil
}

func tagged(c *api.Call, arn *string) (*repository, error) {
	name, ok := strings.CutPrefix(*arn, c.ARN("ecr", "repository/"))
	if !ok {
		return nil, c.Invalid("resourceArn is not the ARN of a repository of this account and region.")
	}
	return find(c, nil, name)
}

func tagResource(c *api.Call, in *ecr.TagResourceInput) (*ecr.TagResourceOutput, error) {
	r, err := tagged(c, in.ResourceArn)
	if err != nil {
		return nil, err
	}
	defer r.save(c)
	return nil, api.AddTags(c, &r.Tags, in.Tags, "TooManyTagsException")
}

func untagResource(c *api.Call, in *ecr.UntagResourceInput) (*ecr.UntagResourceOutput, error) {
	r, err := tagged(c, in.ResourceArn)
	if err == nil {
		r.Tags.Remove(in.TagKeys)
		r.save(c)
	}
	return nil, err
}

func listTagsForResource(c *api.Call, in *ecr.ListTagsForResourceInput) (*ecr.ListTagsForResourceOutput, error) {
	r, err := tagged(c, in.ResourceArn)
	if err != nil {
		return nil, err
	}
	return &ecr.ListTagsForResourceOutput{Tags: api.TagList[types.Tag](r.Tags)}, nil
}
