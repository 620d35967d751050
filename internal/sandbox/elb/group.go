package elb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

const (
	lambda     = types.TargetTypeEnumLambda
	grpc       = "GRPC"
	http1      = "HTTP1"
	genevePort = 6081
)

type group struct {
	Shown      types.TargetGroup // without its load balancers
	Attributes attributes
}

var groups = kind[group]{
	Table: api.Table[group]{Name: "elb/target-group", Index: func(g *group) []string {
		return []string{nameTerm(*g.Shown.TargetGroupName)}
	}},
	resource: "targetgroup", noun: "target group", notFound: api.Fail[types.TargetGroupNotFoundException],
}

// TargetGroup returns a target group. It has a load balancer once a listener or a rule forwards to it.
func TargetGroup(c *api.Call, id string) (types.TargetGroup, bool) {
	if g := groups.Get(c, id); g != nil {
		return g.show(c), true
	}
	return types.TargetGroup{}, false
}

func (g *group) show(c *api.Call) types.TargetGroup {
	shown := g.Shown
	shown.LoadBalancerArns = balancersOf(c, *shown.TargetGroupArn)
	return shown
}

func balancersOf(c *api.Call, group string) []string {
	return slices.Compact(api.Map(rules.FindKeys(c, group), func(rule string) string { return balancerOf(c, rule) }))
}

// servedBy returns the type of load balancer that speaks a protocol. A group of Lambda functions has no protocol.
func servedBy(protocol types.ProtocolEnum) types.LoadBalancerTypeEnum {
	switch protocol {
	case types.ProtocolEnumHttp, types.ProtocolEnumHttps, "":
		return application
	case types.ProtocolEnumGeneve:
		return gateway
	}
	return network
}

func isHTTP(protocol types.ProtocolEnum) bool { return strings.HasPrefix(string(protocol), "HTTP") }
func isUDP(protocol types.ProtocolEnum) bool  { return strings.HasSuffix(string(protocol), "UDP") }
func isQUIC(protocol types.ProtocolEnum) bool { return strings.HasSuffix(string(protocol), "QUIC") }

func createTargetGroup(c *api.Call, in *elb.CreateTargetGroupInput) (*elb.CreateTargetGroupOutput, error) {
	g := &group{Shown: types.TargetGroup{
		TargetGroupName: in.Name, TargetType: cmp.Or(in.TargetType, types.TargetTypeEnumInstance), VpcId: in.VpcId,
		Protocol: in.Protocol, Port: in.Port, ProtocolVersion: in.ProtocolVersion, TargetControlPort: in.TargetControlPort,
		IpAddressType: cmp.Or(in.IpAddressType, types.TargetGroupIpAddressTypeEnumIpv4),
	}}
	tg := &g.Shown
	if isHTTP(in.Protocol) {
		tg.ProtocolVersion = new(strings.ToUpper(cmp.Or(aws.ToString(in.ProtocolVersion), http1)))
	}
	if err := cmp.Or(checkName(c, in.Name), checkGroup(c, tg)); err != nil {
		return nil, err
	}
	defaultHealthCheck(tg, in.HealthCheckProtocol)
	if err := setHealthCheck(c, tg, &elb.ModifyTargetGroupInput{
		HealthCheckEnabled: in.HealthCheckEnabled, HealthCheckProtocol: in.HealthCheckProtocol, HealthCheckPort: in.HealthCheckPort,
		HealthCheckIntervalSeconds: in.HealthCheckIntervalSeconds, HealthCheckTimeoutSeconds: in.HealthCheckTimeoutSeconds,
		HealthyThresholdCount: in.HealthyThresholdCount, UnhealthyThresholdCount: in.UnhealthyThresholdCount,
		HealthCheckPath: in.HealthCheckPath, Matcher: in.Matcher,
	}); err != nil {
		return nil, err
	}
	if twin := groups.First(c, nameTerm(*in.Name)); twin != nil {
		if tg.TargetGroupArn = twin.Shown.TargetGroupArn; !sameSettings(*tg, twin.Shown) {
			return nil, api.Fail[types.DuplicateTargetGroupNameException]("A target group with the same name '%s' exists, but with different settings", *in.Name)
		}
		return &elb.CreateTargetGroupOutput{TargetGroups: []types.TargetGroup{twin.show(c)}}, nil
	}
	id := c.ARN(serviceName, groups.resource+"/"+*in.Name+"/"+c.Hex(16))
	tg.TargetGroupArn = &id
	groups.Put(c, id, g)
	return &elb.CreateTargetGroupOutput{TargetGroups: []types.TargetGroup{*tg}}, tag(c, id, in.Tags)
}

func checkGroup(c *api.Call, tg *types.TargetGroup) error {
	if tg.TargetType == lambda {
		if tg.Protocol != "" || tg.Port != nil || tg.VpcId != nil || tg.ProtocolVersion != nil || tg.TargetControlPort != nil {
			return c.Invalid("A protocol, a port or a VPC cannot be specified for target groups with target type 'lambda'")
		}
		return nil
	}
	vpc, found := ec2.VPC(c, aws.ToString(tg.VpcId))
	switch {
	case tg.Protocol == "" || tg.Port == nil || tg.VpcId == nil:
		return c.Invalid("A protocol, a port and a VPC ID must be specified")
	case !found:
		return c.Invalid("The VPC ID '%s' is not found", *tg.VpcId)
	case tg.IpAddressType == types.TargetGroupIpAddressTypeEnumIpv6 && len(vpc.Ipv6CidrBlockAssociationSet) == 0:
		return misconfigured("The VPC '%s' has no IPv6 CIDR block", *tg.VpcId)
	case tg.Protocol == types.ProtocolEnumGeneve && *tg.Port != genevePort:
		return c.Invalid("The port of a target group with the protocol GENEVE must be %d", genevePort)
	case tg.TargetType == types.TargetTypeEnumAlb && tg.Protocol != types.ProtocolEnumTcp:
		return c.Invalid("The protocol of a target group with target type 'alb' must be TCP")
	case !isHTTP(tg.Protocol) && (tg.ProtocolVersion != nil || tg.TargetControlPort != nil):
		return c.Invalid("A protocol version or a target control port needs the protocol HTTP or HTTPS")
	case isHTTP(tg.Protocol) && !slices.Contains([]string{http1, "HTTP2", grpc}, *tg.ProtocolVersion):
		return c.Invalid("The protocol version must be HTTP1, HTTP2 or GRPC")
	}
	return cmp.Or(api.Within(c, "Port", tg.Port, 1, 65535), api.Within(c, "TargetControlPort", tg.TargetControlPort, 1, 65535))
}

func describeTargetGroups(c *api.Call, in *elb.DescribeTargetGroupsInput) (*elb.DescribeTargetGroupsOutput, error) {
	ways := api.Count(in.LoadBalancerArn != nil, len(in.TargetGroupArns) > 0, len(in.Names) > 0)
	ids, err := groups.batch(c, in.TargetGroupArns, in.Names)
	switch {
	case ways > 1:
		err = c.Invalid("Only one of a load balancer ARN, target group ARNs and target group names can be specified")
	case ways == 0:
		ids = groups.Keys(c, "")
	case in.LoadBalancerArn != nil:
		err = balancers.check(c, *in.LoadBalancerArn)
		ids = slices.DeleteFunc(groups.Keys(c, ""), func(id string) bool { return !slices.Contains(balancersOf(c, id), *in.LoadBalancerArn) })
	}
	if err != nil {
		return nil, err
	}
	page, next, err := groups.page(c, ids, in.Marker, in.PageSize)
	shown := api.Map(page, func(g *group) types.TargetGroup { return g.show(c) })
	return &elb.DescribeTargetGroupsOutput{TargetGroups: shown, NextMarker: next}, err
}

func modifyTargetGroup(c *api.Call, in *elb.ModifyTargetGroupInput) (*elb.ModifyTargetGroupOutput, error) {
	g, err := groups.need(c, *in.TargetGroupArn)
	if err != nil {
		return nil, err
	}
	err = setHealthCheck(c, &g.Shown, in)
	groups.Put(c, *in.TargetGroupArn, g)
	return &elb.ModifyTargetGroupOutput{TargetGroups: []types.TargetGroup{g.show(c)}}, err
}

// deleteTargetGroup has no error for a group that is already gone.
func deleteTargetGroup(c *api.Call, in *elb.DeleteTargetGroupInput) (*elb.DeleteTargetGroupOutput, error) {
	id := *in.TargetGroupArn
	if !groups.owns(id) {
		return nil, groups.check(c, id)
	}
	if len(balancersOf(c, id)) > 0 {
		return nil, api.Fail[types.ResourceInUseException]("Target group '%s' is currently in use by a listener or a rule", id)
	}
	for _, key := range targets.Keys(c, id+" ") {
		targets.Delete(c, key)
	}
	groups.remove(c, id)
	return nil, nil
}
