// Package elb is the sandbox's Elastic Load Balancing, version 2: load balancers, target groups, listeners and rules.
package elb

import (
	"bytes"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/schemas"
	"github.com/go-json-experiment/json"

	"plumb/internal/sandbox/api"
)

const (
	serviceName = "elasticloadbalancing"
	maxBatch    = 20 // names or ARNs in one call
)

// Service returns the API.
func Service() api.Service {
	const (
		pages       = " Marker PageSize"
		placement   = " Subnets SubnetMappings IpAddressType EnablePrefixForIpv6SourceNat"
		listening   = " Port Protocol Certificates SslPolicy AlpnPolicy MutualAuthentication"
		healthCheck = " HealthCheckEnabled HealthCheckIntervalSeconds HealthCheckPath HealthCheckPort HealthCheckProtocol " +
			"HealthCheckTimeoutSeconds HealthyThresholdCount UnhealthyThresholdCount Matcher"
	)
	return api.Service{
		Name: serviceName, Schema: schemas.ElasticLoadBalancing_v10, Protocol: api.Query, Invalid: "ValidationError",
		Ops: []api.Operation{
			api.Op(addTags, "ResourceArns! Tags!"),
			api.Op(removeTags, "ResourceArns! TagKeys!"),
			api.Op(describeTags, "ResourceArns!"),

			api.Op(createLoadBalancer, "Name! Type Scheme SecurityGroups CustomerOwnedIpv4Pool IpamPools Tags"+placement),
			api.Op(describeLoadBalancers, "LoadBalancerArns Names"+pages),
			api.Op(setSubnets, "LoadBalancerArn!"+placement),
			api.Op(setSecurityGroups, "LoadBalancerArn! SecurityGroups! EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic"),
			api.Op(setIPAddressType, "LoadBalancerArn! IpAddressType!"),
			api.Op(modifyIPPools, "LoadBalancerArn! IpamPools RemoveIpamPools"),
			api.Op(describeCapacityReservation, "LoadBalancerArn!"),
			api.Op(modifyCapacityReservation, "LoadBalancerArn! MinimumLoadBalancerCapacity ResetCapacityReservation"),
			api.Op(describeLoadBalancerAttributes, "LoadBalancerArn!"),
			api.Op(modifyLoadBalancerAttributes, "LoadBalancerArn! Attributes!"),
			api.Op(deleteLoadBalancer, "LoadBalancerArn!"),

			api.Op(createTargetGroup, "Name! TargetType Protocol ProtocolVersion Port VpcId IpAddressType TargetControlPort Tags"+healthCheck),
			api.Op(describeTargetGroups, "LoadBalancerArn TargetGroupArns Names"+pages),
			api.Op(modifyTargetGroup, "TargetGroupArn!"+healthCheck),
			api.Op(describeTargetGroupAttributes, "TargetGroupArn!"),
			api.Op(modifyTargetGroupAttributes, "TargetGroupArn! Attributes!"),
			api.Op(deleteTargetGroup, "TargetGroupArn!"),
			api.Op(registerTargets, "TargetGroupArn! Targets!"),
			api.Op(deregisterTargets, "TargetGroupArn! Targets!"),
			api.Op(describeTargetHealth, "TargetGroupArn! Targets"),

			api.Op(createListener, "LoadBalancerArn! DefaultActions! Tags"+listening),
			api.Op(describeListeners, "LoadBalancerArn ListenerArns"+pages),
			api.Op(modifyListener, "ListenerArn! DefaultActions"+listening),
			api.Op(describeListenerAttributes, "ListenerArn!"),
			api.Op(modifyListenerAttributes, "ListenerArn! Attributes!"),
			api.Op(deleteListener, "ListenerArn!"),
			api.Op(addListenerCertificates, "ListenerArn! Certificates!"),
			api.Op(removeListenerCertificates, "ListenerArn! Certificates!"),
			api.Op(describeListenerCertificates, "ListenerArn!"+pages),

			api.Op(createRule, "ListenerArn! Priority! Conditions! Actions! Transforms Tags"),
			api.Op(describeRules, "ListenerArn RuleArns"+pages),
			api.Op(modifyRule, "RuleArn! Conditions Actions Transforms ResetTransforms"),
			api.Op(setRulePriorities, "RulePriorities!"),
			api.Op(deleteRule, "RuleArn!"),
		},
	}
}

// kind is one kind of object, keyed by ARN.
type kind[T any] struct {
	api.Table[T]
	resource string // how the resource part of its ARNs begins
	noun     string
	notFound func(format string, args ...any) error
}

func (k *kind[T]) owns(id string) bool { return isARN(id, serviceName, k.resource+"/") }

// isARN reports whether text is the ARN of a resource of a service that begins with prefix.
func isARN(text, service, prefix string) bool {
	parsed, err := arn.Parse(text)
	return err == nil && parsed.Service == service && strings.HasPrefix(parsed.Resource, prefix)
}

// check fails if there is no such object.
func (k *kind[T]) check(c *api.Call, id string) error {
	switch {
	case k.Has(c, id):
		return nil
	case !k.owns(id):
		return c.Invalid("'%s' is not a valid %s ARN", id, k.noun)
	}
	return k.notFound("The %s '%s' was not found", k.noun, id)
}

// need returns an object, or AWS's error for its absence.
func (k *kind[T]) need(c *api.Call, id string) (*T, error) {
	if row := k.Get(c, id); row != nil {
		return row, nil
	}
	return nil, k.check(c, id)
}

func (k *kind[T]) remove(c *api.Call, id string) {
	k.Delete(c, id)
	tagTable.Delete(c, id)
}

// batch returns the keys of the objects with these ARNs or names. One that is missing fails the call.
func (k *kind[T]) batch(c *api.Call, ids, names []string) ([]string, error) {
	if len(ids)+len(names) > maxBatch {
		return nil, c.Invalid("You cannot describe more than %d at once", maxBatch)
	}
	for _, name := range names {
		found := k.FindKeys(c, nameTerm(name))
		if len(found) == 0 {
			return nil, k.notFound("The %s '%s' was not found", k.noun, name)
		}
		ids = append(ids, found...)
	}
	for _, id := range ids {
		if err := k.check(c, id); err != nil {
			return nil, err
		}
	}
	return api.Unique(ids), nil
}

// page returns one page of the objects with these keys.
func (k *kind[T]) page(c *api.Call, ids []string, marker *string, size *int32) ([]*T, *string, error) {
	ids, next, err := api.PageKeys(c, ids, paging(marker, size))
	return api.Map(ids, func(id string) *T { return k.Get(c, id) }), next, err
}

func paging(marker *string, size *int32) api.Paging {
	return api.Paging{Token: marker, Size: size, Default: 400, Max: 400}
}

func nameTerm(name string) string { return "name=" + name }

func checkName(c *api.Call, name *string) error {
	if strings.HasPrefix(*name, "-") || strings.HasSuffix(*name, "-") {
		return c.Invalid("The name '%s' cannot begin or end with a hyphen", *name)
	}
	return c.Text("The name", name, 1, 32, "-")
}

// sameSettings compares for the idempotent creates. An empty list equals none, which storing does not tell apart.
func sameSettings[T any](a, b T) bool {
	x, errA := json.Marshal(a, json.Deterministic(true))
	y, errB := json.Marshal(b, json.Deterministic(true))
	return errA == nil && errB == nil && bytes.Equal(x, y)
}
