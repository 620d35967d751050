package iam

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"plumb/internal/sandbox/api"
)

const maxVersions = 5

type policy struct {
	Policy   types.Policy
	Tags     api.Tags
	Versions []types.PolicyVersion // none in AWS's own policies
	Last     int                   // version numbers are not used twice
}

var policies = api.Table[policy]{Name: "iam/policy", Global: true}

func findPolicy(c *api.Call, given *string) (*policy, error) {
	if a, err := arn.Parse(*given); err != nil || a.Service != "iam" || !strings.HasPrefix(a.Resource, "policy/") {
		return nil, api.Fail[types.InvalidInputException]("ARN %s is not valid.", *given)
	}
	for _, p := range append(managedPolicies(c), policies.Get(c, keyOf(*given))) {
		if p != nil && strings.EqualFold(*p.Policy.Arn, *given) {
			return p, nil
		}
	}
	return nil, noSuch("Policy %s does not exist or is not attachable.", *given)
}

// findAttachable is findPolicy for a policy that a role is to get.
func findAttachable(c *api.Call, arn *string) (*policy, error) {
	p, err := findPolicy(c, arn)
	if err == nil && strings.HasPrefix(*p.Policy.Path, "/aws-service-role/") {
		return nil, api.Fail[types.PolicyNotAttachableException]("Only a service-linked role can have the policy %s.", *arn)
	}
	return p, err
}

func editPolicy(c *api.Call, arn *string, edit func(*policy) error) error {
	p, err := findPolicy(c, arn)
	if err != nil {
		return err
	}
	if p.Versions == nil {
		return &api.Error{Status: 403, Code: "AccessDenied", Message: "A policy that AWS manages cannot be changed."}
	}
	err = edit(p)
	policies.Put(c, keyOf(*arn), p)
	return err
}

// listed returns the policy as lists show it.
func (p *policy) listed(c *api.Call) types.Policy {
	out := p.Policy
	out.Description, out.IsAttachable = nil, true
	out.AttachmentCount = new(int32(len(roles.FindKeys(c, "policy="+*out.Arn))))
	out.PermissionsBoundaryUsageCount = new(int32(len(roles.FindKeys(c, "boundary="+*out.Arn))))
	return out
}

func (p *policy) detailed(c *api.Call) *types.Policy {
	out := p.listed(c)
	out.Description, out.Tags = p.Policy.Description, tagList(p.Tags)
	return &out
}

func createPolicy(c *api.Call, in *iam.CreatePolicyInput) (*iam.CreatePolicyOutput, error) {
	path, err := pathOf(c, in.Path)
	p := &policy{Policy: types.Policy{
		PolicyName: in.PolicyName, PolicyId: new(NewID("ANPA")), Path: &path, Arn: new(c.ARN("iam", "policy"+path+*in.PolicyName)),
		Description: in.Description, CreateDate: &c.Now,
	}}
	err = cmp.Or(err,
		checkName(c, "PolicyName", in.PolicyName, 128),
		checkPolicyPath(c, path),
		c.Text("Description", in.Description, 0, 1000, "*"),
		p.addVersion(c, *in.PolicyDocument, true),
		addTags(c, &p.Tags, in.Tags))
	if err != nil {
		return nil, err
	}
	if policies.Has(c, keyOf(*in.PolicyName)) {
		return nil, api.Fail[types.EntityAlreadyExistsException]("A policy called %s already exists. Duplicate names are not allowed.", *in.PolicyName)
	}
	policies.Put(c, keyOf(*in.PolicyName), p)
	return &iam.CreatePolicyOutput{Policy: p.detailed(c)}, nil
}

// checkPolicyPath allows fewer characters than the path of a role may have.
func checkPolicyPath(c *api.Call, path string) error {
	if strings.Contains(path, "//") {
		return c.Invalid("The path of a policy cannot have an empty part.")
	}
	return c.Text("Path", &path, 1, 512, "/.,+@=_-")
}

func getPolicy(c *api.Call, in *iam.GetPolicyInput) (*iam.GetPolicyOutput, error) {
	p, err := findPolicy(c, in.PolicyArn)
	if err != nil {
		return nil, err
	}
	return &iam.GetPolicyOutput{Policy: p.detailed(c)}, nil
}

func listPolicies(c *api.Call, in *iam.ListPoliciesInput) (*iam.ListPoliciesOutput, error) {
	var all []*policy
	if in.Scope != types.PolicyScopeTypeLocal {
		all = managedPolicies(c)
	}
	if in.Scope != types.PolicyScopeTypeAws {
		all = append(all, policies.List(c, "")...)
	}
	shown := slices.DeleteFunc(api.Map(all, func(p *policy) types.Policy { return p.listed(c) }), func(p types.Policy) bool {
		return !under(p.Path, in.PathPrefix) || in.OnlyAttached && *p.AttachmentCount == 0
	})
	page, next, err := api.Page(c, shown, func(p types.Policy) string { return *p.Arn }, paging(in.Marker, in.MaxItems))
	return &iam.ListPoliciesOutput{Policies: page, Marker: next, IsTruncated: next != nil}, err
}

func deletePolicy(c *api.Call, in *iam.DeletePolicyInput) (*iam.DeletePolicyOutput, error) {
	err := editPolicy(c, in.PolicyArn, func(p *policy) error {
		if use := p.listed(c); *use.AttachmentCount+*use.PermissionsBoundaryUsageCount > 0 {
			return conflict("Cannot delete a policy attached to entities.")
		}
		if len(p.Versions) > 1 {
			return conflict("This policy has more than one version. Delete all but the default version first.")
		}
		return nil
	})
	policies.Delete(c, keyOf(*in.PolicyArn))
	return nil, err
}

func (p *policy) addVersion(c *api.Call, document string, asDefault bool) error {
	p.Last++
	id := fmt.Sprint("v", p.Last)
	p.Versions = append(p.Versions, types.PolicyVersion{VersionId: &id, Document: escaped(document), CreateDate: &c.Now})
	if p.Policy.UpdateDate = &c.Now; asDefault {
		p.Policy.DefaultVersionId = &id
	}
	switch {
	case size(document) > maxManagedSize:
		return overLimit("PolicySize", maxManagedSize)
	case len(p.Versions) > maxVersions:
		return overLimit("VersionsPerPolicy", maxVersions)
	}
	return checkDocument(c, document, managedPolicy)
}

// shown returns a version without its document.
func (p *policy) shown(v types.PolicyVersion) types.PolicyVersion {
	v.Document, v.IsDefaultVersion = nil, *v.VersionId == *p.Policy.DefaultVersionId
	return v
}

func (p *policy) version(id *string) (int, error) {
	i := slices.IndexFunc(p.Versions, func(v types.PolicyVersion) bool { return *v.VersionId == *id })
	if i < 0 {
		return 0, noSuch("Policy %s has no version %s.", *p.Policy.Arn, *id)
	}
	return i, nil
}

func findVersioned(c *api.Call, arn *string) (*policy, error) {
	p, err := findPolicy(c, arn)
	if err == nil && p.Versions == nil {
		return nil, api.Unsupported("the documents of the policies that AWS manages")
	}
	return p, err
}

func createPolicyVersion(c *api.Call, in *iam.CreatePolicyVersionInput) (*iam.CreatePolicyVersionOutput, error) {
	out := &iam.CreatePolicyVersionOutput{}
	return out, editPolicy(c, in.PolicyArn, func(p *policy) error {
		err := p.addVersion(c, *in.PolicyDocument, in.SetAsDefault)
		out.PolicyVersion = new(p.shown(p.Versions[len(p.Versions)-1]))
		return err
	})
}

func getPolicyVersion(c *api.Call, in *iam.GetPolicyVersionInput) (*iam.GetPolicyVersionOutput, error) {
	p, err := findVersioned(c, in.PolicyArn)
	if err != nil {
		return nil, err
	}
	i, err := p.version(in.VersionId)
	v := p.shown(p.Versions[i])
	v.Document = p.Versions[i].Document
	return &iam.GetPolicyVersionOutput{PolicyVersion: &v}, err
}

func listPolicyVersions(c *api.Call, in *iam.ListPolicyVersionsInput) (*iam.ListPolicyVersionsOutput, error) {
	p, err := findVersioned(c, in.PolicyArn)
	if err != nil {
		return nil, err
	}
	newestFirst := func(v types.PolicyVersion) string {
		i, _ := p.version(v.VersionId)
		return fmt.Sprint(maxVersions - i)
	}
	page, next, err := api.Page(c, api.Map(p.Versions, p.shown), newestFirst, paging(in.Marker, in.MaxItems))
	return &iam.ListPolicyVersionsOutput{Versions: page, Marker: next, IsTruncated: next != nil}, err
}

func setDefaultPolicyVersion(c *api.Call, in *iam.SetDefaultPolicyVersionInput) (*iam.SetDefaultPolicyVersionOutput, error) {
	return nil, editPolicy(c, in.PolicyArn, func(p *policy) error {
		_, err := p.version(in.VersionId)
		p.Policy.DefaultVersionId = in.VersionId
		return err
	})
}

func deletePolicyVersion(c *api.Call, in *iam.DeletePolicyVersionInput) (*iam.DeletePolicyVersionOutput, error) {
	return nil, editPolicy(c, in.PolicyArn, func(p *policy) error {
		if *in.VersionId == *p.Policy.DefaultVersionId {
			return conflict("Cannot delete the default version of a policy.")
		}
		i, err := p.version(in.VersionId)
		p.Versions = slices.Delete(p.Versions, i, i+1)
		return err
	})
}
