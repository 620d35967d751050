// Package conn connects the built-in provider to an account: it reads the
// provider block, and makes clients that pace and retry their calls.
package conn

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/awsauth"
	"plumb/internal/provider"
)

// Options are what the command line decides.
type Options struct {
	// Sandbox, if not nil, gets every request. Of the block and the
	// environment, only the region and the tag settings then count.
	Sandbox http.RoundTripper

	slots chan struct{}
}

// Limit returns options under which all accounts together have at most so many calls in flight. Zero is no limit.
func (o Options) Limit(calls int) Options {
	if calls > 0 {
		o.slots = make(chan struct{}, calls)
	}
	return o
}

// Account is one configuration of the provider. It is safe for concurrent use.
type Account struct {
	// ID, CallerARN and UserID are empty if the block skips both the validation of credentials and the account id.
	ID, CallerARN, UserID string
	Partition, DNSSuffix  string
	DefaultRegion         string
	DefaultTags           map[string]string
	// DefaultTagsUnknown is set in a plan in which DefaultTags lacks tags that only the apply will know.
	DefaultTagsUnknown bool

	settings settings
	config   aws.Config
	slots    chan struct{} // nil for no limit

	mu      sync.Mutex
	regions map[string]*Region
}

// Open reads a provider block and finds out whose credentials it gives.
func Open(ctx context.Context, config cty.Value, opts Options) (*Account, provider.Diagnostics) {
	var diags provider.Diagnostics
	b := body{value: config, diags: &diags}
	s := decode(b)
	if diags.HasErrors() {
		return nil, diags
	}
	diags = nil // Validate has given the warnings.
	s.addTagVariables()
	a := &Account{DefaultTags: s.defaultTags, DefaultTagsUnknown: b.pending("default_tags"), slots: opts.slots, regions: map[string]*Region{}}
	if opts.Sandbox != nil {
		a.useSandbox(s, opts.Sandbox)
	} else {
		a.useAWS(ctx, s, b)
	}
	if !diags.HasErrors() {
		a.locate(b)
	}
	if !diags.HasErrors() {
		a.identify(ctx, b)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return a, diags
}

// useSandbox copies the few settings that count, so that no other can be used by mistake.
func (a *Account) useSandbox(s settings, sandbox http.RoundTripper) {
	a.settings = settings{ignoredKeys: s.ignoredKeys, ignoredPrefixes: s.ignoredPrefixes, skipRegionCheck: s.skipRegionCheck}
	a.config = aws.Config{
		Region:      cmp.Or(s.auth.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		Credentials: credentials.NewStaticCredentialsProvider("sandbox", "sandbox", ""),
		HTTPClient:  &http.Client{Transport: sandbox},
	}
}

func (a *Account) useAWS(ctx context.Context, s settings, b body) {
	s.addNetworkVariables()
	for _, name := range slices.Concat(Schema().AttributeNames(), Schema().BlockNames()) {
		if name != "default_tags" && b.pending(name) {
			b.report(true, name, "AWS provider setting not known yet",
				"This plan reads AWS without the parts of "+name+" that only the apply will know.")
		}
	}
	if roles := s.auth.AssumeRoles; len(roles) == 1 && roles[0].ARN == "" && !b.pending("assume_role") {
		b.report(true, "assume_role", "No role to assume", "The assume_role block has no role_arn, so it has no effect.")
		s.auth.AssumeRoles = nil
	}
	if b.pending("assume_role") {
		s.auth.AssumeRoles = slices.DeleteFunc(s.auth.AssumeRoles, func(r awsauth.Role) bool { return r.ARN == "" })
	}
	if s.tagPolicy != "" && s.tagPolicy != "disabled" {
		b.report(s.tagPolicy == "warning", "tag_policy_compliance", "Tag policies are not checked",
			`The built-in AWS provider cannot check an organization's tag policy. Set tag_policy_compliance to "disabled", or run without -builtin=aws.`)
	}
	var err error
	a.settings = s
	if a.config, err = awsauth.Load(ctx, s.auth); err != nil {
		*b.diags = append(*b.diags, provider.Errorf("Cannot load the AWS settings", "%s.", err)...)
	}
}

// locate settles the region and its partition.
func (a *Account) locate(b body) {
	a.DefaultRegion = a.config.Region
	p, known := partitionOf(a.DefaultRegion)
	a.Partition, a.DNSSuffix = p.id, p.dnsSuffix
	switch {
	case a.DefaultRegion == "":
		b.report(false, "region", "No AWS region", "Set region in the provider block or in the profile, or set AWS_REGION.")
	case !known && !a.settings.skipRegionCheck:
		b.report(false, "region", "Invalid AWS region",
			fmt.Sprintf("%q is not the name of a region, such as us-east-1. To use it all the same, set skip_region_validation.", a.DefaultRegion))
	}
}

// identify asks who is calling, and holds the answer against the block's lists of accounts.
func (a *Account) identify(ctx context.Context, b body) {
	s := a.settings
	if s.skipIdentity {
		const detail = "The account is not known, because skip_requesting_account_id and skip_credentials_validation are both set. Remove one of them."
		if len(s.allowed) > 0 {
			b.report(false, "allowed_account_ids", "Cannot check the AWS account", detail)
		} else if len(s.forbidden) > 0 {
			b.report(true, "forbidden_account_ids", "Cannot check the AWS account", detail)
		}
		return
	}
	out, err := STS(a.In(a.DefaultRegion)).GetCallerIdentity(ctx, nil)
	if err != nil {
		*b.diags = append(*b.diags, provider.Errorf("Cannot sign in to AWS",
			"%s.\n\nCredentials come from the provider block, the environment, the shared files or instance metadata. To try a configuration without an account, use -sandbox.", err)...)
		return
	}
	a.ID, a.CallerARN, a.UserID = aws.ToString(out.Account), aws.ToString(out.Arn), aws.ToString(out.UserId)
	if caller, err := arn.Parse(a.CallerARN); err == nil {
		a.Partition = caller.Partition
	}
	switch {
	case len(s.allowed) > 0 && !slices.Contains(s.allowed, a.ID):
		b.report(false, "allowed_account_ids", "Wrong AWS account", "The credentials are for account "+a.ID+", which is not in allowed_account_ids.")
	case slices.Contains(s.forbidden, a.ID):
		b.report(false, "forbidden_account_ids", "Wrong AWS account", "The credentials are for account "+a.ID+", which is in forbidden_account_ids.")
	}
}

// IgnoresTag reports whether a tag is left alone: AWS's own, and those of ignore_tags.
func (a *Account) IgnoresTag(key string) bool {
	return strings.HasPrefix(key, "aws:") || slices.Contains(a.settings.ignoredKeys, key) ||
		slices.ContainsFunc(a.settings.ignoredPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// In is the account in one region, or in the default one for "". It is the same pointer each time.
func (a *Account) In(region string) *Region {
	region = cmp.Or(region, a.DefaultRegion)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.regions[region] == nil {
		a.regions[region] = newRegion(a, region)
	}
	return a.regions[region]
}
