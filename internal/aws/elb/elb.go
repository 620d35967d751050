// Package elb declares the types of Elastic Load Balancing, version 2.
package elb

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types and data sources.
func Types() []*res.Type {
	all := []*res.Type{balancer(), listener(), rule(), certificate(), group(), attachment(), balancerData(), groupData()}
	for _, t := range all {
		t.Aliases = []string{strings.Replace(t.Name, "aws_lb", "aws_alb", 1)}
		for i, operation := range t.Permissions {
			t.Permissions[i] = "elasticloadbalancing:" + operation
		}
	}
	return all
}

const (
	// batchSize is the most ARNs that one call describes.
	batchSize = 20
	// pageSize is the longest page of a listing.
	pageSize = 400

	examplePrefix = "arn:aws:elasticloadbalancing:us-east-1:123456789012:"

	noBalancer = "LoadBalancerNotFound"
	noListener = "ListenerNotFound"
	noRule     = "RuleNotFound"
	noGroup    = "TargetGroupNotFound"
)

// byARN reads one object through a batch. ARNs of another account or kind would fail the call for all, so they go apart.
func byARN[V any](o *res.Object, batch *res.Batch[V], arn string) (V, error) {
	kind, _, _ := strings.Cut(arn, "/")
	return batch.Get(o, kind, arn)
}

// listed reads one of many objects. Where they would fill several calls it takes them from the listing
// of their scope. A listing may skip an item between pages, so only the exact call can say that one is gone.
func listed[V any](o *res.Object, listing, exact *res.Batch[V], scope string) (V, error) {
	v, err := listing.Get(o, scope, o.ID())
	if res.IsGone(err) || errors.Is(err, res.ErrUnlisted) {
		return byARN(o, exact, o.ID())
	}
	return v, err
}

// complete indexes the reply to a call that names its objects. ELB reports a missing one by
// an error, so a reply that just lacks one is partial, and does not say that it is gone.
func complete[V any](keys []string, items []V, key func(V) *string) (map[string]V, error) {
	found := res.Index(items, key)
	for _, k := range keys {
		if _, ok := found[k]; !ok {
			return nil, errPartial(k)
		}
	}
	return found, nil
}

func errPartial(key string) error { return fmt.Errorf("ELB's reply says nothing of %s", key) }

// named finds the ARN of the object with the planned name. Most such names are free, and one
// of those fails a call for all, so several are looked for in the whole listing.
func named[V any](o *res.Object, listing *res.Batch[V], notFound string, arn func(V) *string, alone func(name string) ([]V, error)) (string, error) {
	v, err := listing.Get(o, "", o.Str("name"))
	if !errors.Is(err, res.ErrUnlisted) {
		return aws.ToString(arn(v)), err
	}
	found, err := alone(o.Str("name"))
	if err != nil || len(found) == 0 {
		return "", cmp.Or(res.GoneIf(err, notFound), res.ErrGone)
	}
	return aws.ToString(arn(found[0])), nil
}

// suffix is what follows the account in an ARN.
func suffix(arn string) string { return arn[strings.LastIndexByte(arn, ':')+1:] }

// importARN refuses an id of another kind, which AWS would call invalid.
func importARN(kind string) func(*res.Object, string) error {
	return func(_ *res.Object, id string) error {
		if res.ARN(id) != nil || !strings.HasPrefix(suffix(id), kind+"/") {
			return res.ErrImportID
		}
		return nil
	}
}

func nameFields(member string) res.Fields {
	return res.Fields{
		"name":        res.Name(`[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?`, "up to 32 letters, digits and hyphens, with no hyphen at either end").As("Name", member),
		"name_prefix": res.NamePrefix(`[A-Za-z0-9][A-Za-z0-9-]{0,5}`, "up to 6 letters, digits and hyphens, with no hyphen at the start"),
	}
}

// ignore plans nothing for an argument that does not apply. Modules often write those, and the plugin lets them.
func ignore(next, old res.Values, names ...string) {
	for _, name := range names {
		if next.Set(name, old.Get(name)); old.Has(name) {
			next.Set(name, nil)
		}
	}
}

// ignoreIf is ignore under a condition that may not be known yet.
func ignoreIf(known, holds bool, next, old res.Values, names ...string) {
	next.If(known, holds, func(next res.Values) { ignore(next, old, names...) })
}

// leftToAWS plans that the arguments which are not written will be known after apply.
func leftToAWS(next, config res.Values, names ...string) {
	for _, name := range names {
		if v := config.Get(name); v.IsNull() || v.Type() != cty.Bool && !config.Has(name) {
			next.Set(name, cty.UnknownVal(next.Get(name).Type()))
		}
	}
}

func tagging() *res.Tagging {
	return &res.Tagging{
		Add: func(o *res.Object, tags map[string]string) error {
			return res.Err(conn.ELB(o.Region).AddTags(o.Ctx, &elb.AddTagsInput{ResourceArns: []string{o.ID()}, Tags: res.Pairs[types.Tag](tags)}))
		},
		Remove: func(o *res.Object, keys []string) error {
			return res.Err(conn.ELB(o.Region).RemoveTags(o.Ctx, &elb.RemoveTagsInput{ResourceArns: []string{o.ID()}, TagKeys: keys}))
		},
	}
}

var tagSets = res.Batch[types.TagDescription]{Size: batchSize, NotFound: []string{noBalancer, noListener, noRule, noGroup}, Fetch: fetchTags}

func fetchTags(o *res.Object, _ string, arns []string) (map[string]types.TagDescription, error) {
	out, err := conn.ELB(o.Region).DescribeTags(o.Ctx, &elb.DescribeTagsInput{ResourceArns: arns})
	if err != nil {
		return nil, err
	}
	return complete(arns, out.TagDescriptions, func(d types.TagDescription) *string { return d.ResourceArn })
}

func readTags(o *res.Object) error {
	d, err := byARN(o, &tagSets, o.ID())
	o.Set("tags_all", d.Tags)
	return err
}

// steps runs each in turn, until one fails.
func steps(o *res.Object, each ...func(*res.Object) error) error {
	for _, step := range each {
		if err := step(o); err != nil {
			return err
		}
	}
	return nil
}

// afterCreate repeats a call that does not yet find the object which was just made.
func afterCreate(o *res.Object, notFound string, call func() error) error {
	return o.Retry(res.Propagation, func(err error) bool { return o.New() && conn.Is(err, notFound) }, call)
}

// arnOf is the ARN in the reply to a create.
func arnOf[V any](made []V, arn func(V) *string) (string, error) {
	if len(made) == 0 {
		return "", errors.New("ELB's reply does not name what it made")
	}
	return aws.ToString(arn(made[0])), nil
}
