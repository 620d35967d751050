// Package ec2 declares the types of EC2: networks, their routes and security groups, launch templates and images.
package ec2

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types and data sources.
func Types() []*res.Type {
	return []*res.Type{
		vpc(), subnet(), securityGroup(), securityGroupRule(), vpcRule(ingress), vpcRule(egress),
		internetGateway(), routeTable(), singleRoute(), routeTableAssociation(), elasticIP(), natGateway(),
		defaultSecurityGroup(), defaultNetworkACL(), defaultRouteTable(), securityGroupData(),
		launchTemplate(), imageData(),
		vpcData(), subnetData(), subnetsData(), availabilityZonesData(), ruleData(), rulesData(),
	}
}

const noDryRun = "Only tests the caller's permissions."

// unsent adds what no type sends to a type's own reasons.
func unsent(reasons map[string]string) map[string]string {
	reasons["*.DryRun"] = noDryRun
	reasons["DeleteTags.Tags.Value"] = "A tag is removed whatever its value."
	return reasons
}

func tagging() *res.Tagging {
	busy := res.Codes("ConcurrentTagAccess")
	return &res.Tagging{
		Add: func(o *res.Object, tags map[string]string) error {
			in := ec2.CreateTagsInput{Resources: []string{o.ID()}, Tags: res.Pairs[types.Tag](tags)}
			return o.Retry(res.Propagation, busy, func() error { return res.Err(conn.EC2(o.Region).CreateTags(o.Ctx, &in)) })
		},
		Remove: func(o *res.Object, keys []string) error {
			in := ec2.DeleteTagsInput{Resources: []string{o.ID()}}
			for _, key := range keys {
				in.Tags = append(in.Tags, types.Tag{Key: &key})
			}
			return o.Retry(res.Propagation, busy, func() error { return res.Err(conn.EC2(o.Region).DeleteTags(o.Ctx, &in)) })
		},
	}
}

// tagsOnCreate is nil without tags, since EC2 refuses an empty specification.
func tagsOnCreate(o *res.Object, kind types.ResourceType) []types.TagSpecification {
	if len(o.Tags()) == 0 {
		return nil
	}
	return []types.TagSpecification{{ResourceType: kind, Tags: res.Pairs[types.Tag](o.Tags())}}
}

// afterCreate makes a call on an object, and waits for EC2 to know of it if it is new.
func afterCreate(o *res.Object, call func() error, notFound ...string) error {
	if !o.New() {
		return call()
	}
	return o.Retry(res.Propagation, res.Codes(notFound...), call)
}

// remove repeats a delete while something still uses the object, as a stopping task's interface does.
func remove(o *res.Object, call func() error, notFound ...string) error {
	return res.GoneIf(o.Retry(0, res.Codes("DependencyViolation", "InvalidGroup.InUse"), call), notFound...)
}

func flag(on bool) *types.AttributeBooleanValue { return &types.AttributeBooleanValue{Value: &on} }

// cidr declares a CIDR block, or a list of them, of one address family.
func cidr(f *res.Field, ipv6 bool) *res.Field {
	return f.Means(canonicalCIDR).Check(func(s string) error {
		switch block, err := netip.ParsePrefix(s); {
		case ipv6 && (err != nil || block.Addr().Is4()):
			return errors.New(`must be an IPv6 CIDR block, such as "2001:db8::/56"`)
		case !ipv6 && (err != nil || block.Addr().Is6()):
			return errors.New(`must be an IPv4 CIDR block, such as "10.0.0.0/16"`)
		case block != block.Masked():
			return errors.New(`must start at the first address of its block, as "10.1.0.0/16" does and "10.1.2.3/16" does not`)
		}
		return nil
	})
}

func canonicalCIDR(s string) string {
	if block, err := netip.ParsePrefix(s); err == nil {
		return block.String()
	}
	return s
}

// needs fails if an argument is written and none of the others is.
func needs(config res.Values, name string, others ...string) error {
	for _, other := range others {
		if config.Written(other) {
			return nil
		}
	}
	if !config.Has(name) {
		return nil
	}
	return res.Invalid(name, "%s needs %s. Add that, or remove it.", name, strings.Join(others, " or "))
}

// arnOf returns the ARN of an object, whose owner may be another account.
func arnOf(o *res.Object, owner *string, resource string) *string {
	return new(strings.Join([]string{"arn", o.Partition, "ec2", o.Region.Name, aws.ToString(owner), resource}, ":"))
}

// byName narrows a search for objects like the planned one to those with its Name tag.
func byName(o *res.Object) []types.Filter {
	if name := o.Tags()["Name"]; name != "" {
		return []types.Filter{is("tag:Name", name)}
	}
	return nil
}

func hasPlannedTags(o *res.Object, list []types.Tag) bool {
	tags := map[string]string{}
	for _, tag := range list {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return maps.Equal(o.Managed(tags), o.Tags())
}

// oneInEach fails unless each block of a field has exactly one of the names.
func oneInEach(config res.Values, field string, names ...string) error {
	if slices.ContainsFunc(config.Blocks(field), func(block res.Values) bool { return block.ExactlyOne(names...) != nil }) {
		return res.Invalid(field, "Give each %s exactly one of %s.", field, strings.Join(names, ", "))
	}
	return nil
}

func orNil(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
