// Package ecr declares the types of Elastic Container Registry.
package ecr

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/ecr/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types.
func Types() []*res.Type { return []*res.Type{repository(), lifecyclePolicy()} }

const (
	notFound    = "RepositoryNotFoundException"
	ownRegistry = "It is always the registry of the provider's account."
	mutability  = "image_tag_mutability"
	exclusions  = "image_tag_mutability_exclusion_filter"
	encryption  = "encryption_configuration"
	scanning    = "image_scanning_configuration"
)

func repository() *res.Type {
	return &res.Type{
		Name: "aws_ecr_repository", Summary: "A private repository of images.", ImportID: "my-repository",
		Identity: res.IdentifiedBy("name"), Timeouts: res.Timeouts{Delete: 20 * time.Minute},
		Fields: res.Fields{
			"arn":            res.String().Output().As("RepositoryArn"),
			"force_delete":   res.Bool().Local().Noted("Lets a destroy delete the repository's images with it."),
			"name":           res.String().Required().Replaces().As("RepositoryName"),
			"registry_id":    res.String().Output(),
			"repository_url": res.String().Output().As("RepositoryUri"),
			encryption: res.BlockList(res.Fields{
				"encryption_type": res.Choice[types.EncryptionType]().Default("AES256").Implies("AES256").Replaces(),
				"kms_key": res.String().OrComputed().ReplacesIf("when another key is written", func(_, next cty.Value) bool {
					return next.IsKnown() && !next.IsNull()
				}),
			}).EmptyIsAbsent(),
			mutability: res.Choice[types.ImageTagMutability]().Default("MUTABLE"),
			exclusions: res.BlockList(res.Fields{
				"filter":      res.String().Required().Length(1, 128),
				"filter_type": res.Choice[types.ImageTagMutabilityExclusionFilterType]().Required(),
			}).AtMost(5),
			scanning: res.Block(res.Fields{"scan_on_push": res.Bool().Required()}).EmptyIsAbsent(),
		},
		Tags: &res.Tagging{
			Add: func(o *res.Object, tags map[string]string) error {
				return res.Err(conn.ECR(o.Region).TagResource(o.Ctx, &ecr.TagResourceInput{ResourceArn: o.Ptr("arn"), Tags: res.Pairs[types.Tag](tags)}))
			},
			Remove: func(o *res.Object, keys []string) error {
				return res.Err(conn.ECR(o.Region).UntagResource(o.Ctx, &ecr.UntagResourceInput{ResourceArn: o.Ptr("arn"), TagKeys: keys}))
			},
		},
		Validate: func(config res.Values) error {
			if config.Known(mutability) && config.Has(exclusions) && !strings.HasSuffix(config.Str(mutability), "_WITH_EXCLUSION") {
				return res.Invalid(exclusions, "Filters need an %s of MUTABLE_WITH_EXCLUSION or IMMUTABLE_WITH_EXCLUSION.", mutability)
			}
			return nil
		},
		Plan: planRepository, Create: createRepository, Read: readRepository, Delete: deleteRepository,
		Update: func(o *res.Object) error {
			return o.Steps(res.On(setMutability, mutability, exclusions), res.On(setScanning, scanning))
		},
		Unique: res.UniqueBy("name", findRepository),
		Permissions: []string{
			"ecr:CreateRepository", "ecr:DescribeRepositories", "ecr:DeleteRepository", "ecr:PutImageTagMutability",
			"ecr:PutImageScanningConfiguration", "ecr:ListTagsForResource", "ecr:TagResource", "ecr:UntagResource",
		},
		Unsent: map[string]string{"*.registryId": ownRegistry},
	}
}

// planRepository sees no change in a block that only spells out what AWS does without it.
func planRepository(p *res.Planning) error {
	if p.New() {
		return nil
	}
	p.If(p.Known(scanning), !p.Changed(scanning), p.Disregard(scanning))
	written := p.Config.Block(encryption)
	if !p.Config.Get(encryption).IsKnown() || !written.Known("kms_key") {
		p.Replace(encryption)
	} else if byDefault(written) && byDefault(p.Old.Block(encryption)) {
		p.Keep(encryption)
	}
	return nil
}

func byDefault(block res.Values) bool {
	return block.Known("encryption_type") && !block.Has("kms_key") && cmp.Or(block.Str("encryption_type"), "AES256") == "AES256"
}

var repositories = res.Batch[types.Repository]{Size: 100, Fetch: func(o *res.Object, _ string, names []string) (map[string]types.Repository, error) {
	out, err := conn.ECR(o.Region).DescribeRepositories(o.Ctx, &ecr.DescribeRepositoriesInput{RepositoryNames: names}) // names are not paged
	if err != nil {
		return nil, err
	}
	if len(out.Repositories) < len(names) { // a missing one fails the call
		return nil, errors.New("ECR's reply lacks a repository without saying that it is gone. Try again")
	}
	return res.Index(out.Repositories, func(r types.Repository) *string { return r.RepositoryName }), nil
}, NotFound: []string{notFound}}

func findRepository(o *res.Object) (string, error) {
	return o.Str("name"), res.Err(repositories.Get(o, "", o.Str("name")))
}

func createRepository(o *res.Object) error {
	var in ecr.CreateRepositoryInput
	o.Fill(&in)
	return o.CreateOnce(func() (string, error) { return findRepository(o) }, func(ctx context.Context) (string, error) {
		return o.Str("name"), res.Err(conn.ECR(o.Region).CreateRepository(ctx, &in))
	})
}

func readRepository(o *res.Object) error {
	r, err := repositories.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	o.Take(r)
	out, err := conn.ECR(o.Region).ListTagsForResource(o.Ctx, &ecr.ListTagsForResourceInput{ResourceArn: r.RepositoryArn})
	if err == nil {
		o.Take(out)
	}
	return res.GoneIf(err, notFound)
}

func setMutability(o *res.Object) error {
	var in ecr.PutImageTagMutabilityInput
	o.Fill(&in)
	return res.Err(conn.ECR(o.Region).PutImageTagMutability(o.Ctx, &in))
}

func setScanning(o *res.Object) error {
	in := ecr.PutImageScanningConfigurationInput{RepositoryName: o.Ptr("id")}
	o.FillChanged(&in, scanning)
	return res.Err(conn.ECR(o.Region).PutImageScanningConfiguration(o.Ctx, &in))
}

func deleteRepository(o *res.Object) error {
	// The registry is named, so that credentials of another account cannot delete its repository of the same name.
	_, err := conn.ECR(o.Region).DeleteRepository(o.Ctx, &ecr.DeleteRepositoryInput{RepositoryName: o.Ptr("id"), RegistryId: o.Ptr("registry_id"), Force: o.Bool("force_delete")})
	if conn.Is(err, "RepositoryNotEmptyException") {
		return res.Invalid("force_delete", "The repository still has images. Delete them, or apply force_delete = true first.")
	} else if err != nil {
		return res.GoneIf(err, notFound)
	}
	return o.WaitGone(func() error { return res.Err(findRepository(o)) })
}
