package elb

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

const trafficPort = "traffic-port"

// defaultHealthCheck sets the defaults for a check by the protocol that was asked for, if any.
//
// The SDK's comment gives a timeout of 6 seconds for HTTP and 10 for the rest. The user guides give those to the
// checks of a Network Load Balancer, and 5 to an Application Load Balancer, as does the API's own example.
func defaultHealthCheck(tg *types.TargetGroup, asked types.ProtocolEnum) {
	var interval, timeout, unhealthy int32 = 30, 5, 2
	protocol, port := types.ProtocolEnumHttp, new(trafficPort)
	switch {
	case tg.TargetType == lambda:
		interval, timeout, unhealthy, protocol, port = 35, 30, 5, "", nil
	case servedBy(tg.Protocol) == gateway:
		interval, protocol, port = 10, types.ProtocolEnumTcp, new("80")
	case servedBy(tg.Protocol) == network:
		if tg.TargetType != types.TargetTypeEnumAlb {
			protocol = types.ProtocolEnumTcp
		}
		if timeout = 10; cmp.Or(asked, protocol) == types.ProtocolEnumHttp {
			timeout = 6
		}
	}
	tg.HealthCheckEnabled, tg.HealthCheckProtocol, tg.HealthCheckPort = new(tg.TargetType != lambda), protocol, port
	tg.HealthCheckIntervalSeconds, tg.HealthCheckTimeoutSeconds = &interval, &timeout
	tg.HealthyThresholdCount, tg.UnhealthyThresholdCount = new(int32(5)), &unhealthy
}

// setHealthCheck changes the settings that are given.
func setHealthCheck(c *api.Call, tg *types.TargetGroup, in *elb.ModifyTargetGroupInput) error {
	tg.HealthCheckEnabled = cmp.Or(in.HealthCheckEnabled, tg.HealthCheckEnabled)
	tg.HealthCheckProtocol = cmp.Or(in.HealthCheckProtocol, tg.HealthCheckProtocol)
	tg.HealthCheckPort = cmp.Or(in.HealthCheckPort, tg.HealthCheckPort)
	tg.HealthCheckIntervalSeconds = cmp.Or(in.HealthCheckIntervalSeconds, tg.HealthCheckIntervalSeconds)
	tg.HealthCheckTimeoutSeconds = cmp.Or(in.HealthCheckTimeoutSeconds, tg.HealthCheckTimeoutSeconds)
	tg.HealthyThresholdCount = cmp.Or(in.HealthyThresholdCount, tg.HealthyThresholdCount)
	tg.UnhealthyThresholdCount = cmp.Or(in.UnhealthyThresholdCount, tg.UnhealthyThresholdCount)
	if tg.HealthCheckProtocol == types.ProtocolEnumTcp {
		if aws.ToString(in.HealthCheckPath) != "" || in.Matcher != nil {
			return misconfigured("Paths and matchers are not supported for health checks with the TCP protocol")
		}
		tg.HealthCheckPath, tg.Matcher = nil, nil
		return checkHealthCheck(c, tg)
	}
	path, matcher := "/", types.Matcher{HttpCode: new("200")}
	if aws.ToString(tg.ProtocolVersion) == grpc {
		path, matcher = "/AWS.ALB/healthcheck", types.Matcher{GrpcCode: new("12")}
	} else if servedBy(tg.Protocol) != application {
		matcher.HttpCode = new("200-399")
	}
	tg.HealthCheckPath, tg.Matcher = cmp.Or(in.HealthCheckPath, tg.HealthCheckPath, &path), cmp.Or(in.Matcher, tg.Matcher, &matcher)
	if !strings.HasPrefix(*tg.HealthCheckPath, "/") || len(*tg.HealthCheckPath) > 1024 {
		return c.Invalid("Health check path '%s' must begin with a '/' character and have at most 1024", *tg.HealthCheckPath)
	}
	return cmp.Or(checkHealthCheck(c, tg), checkMatcher(c, tg))
}

func checkHealthCheck(c *api.Call, tg *types.TargetGroup) error {
	protocol, port := tg.HealthCheckProtocol, aws.ToString(tg.HealthCheckPort)
	interval, timeout := *tg.HealthCheckIntervalSeconds, *tg.HealthCheckTimeoutSeconds
	switch {
	case timeout > interval || (timeout == interval && servedBy(tg.Protocol) == application):
		return c.Invalid("Health check timeout '%d' must be smaller than the interval '%d'", timeout, interval)
	case tg.TargetType == lambda && (protocol != "" || port != ""):
		return c.Invalid("A health check protocol or port cannot be specified for target groups with target type 'lambda'")
	case tg.TargetType == lambda:
	case !*tg.HealthCheckEnabled:
		return c.Invalid("Health check enabled must be true for target groups with target type '%s'", tg.TargetType)
	case !isHTTP(protocol) && (protocol != types.ProtocolEnumTcp || isHTTP(tg.Protocol) || tg.TargetType == types.TargetTypeEnumAlb):
		return misconfigured("The health check protocol %s is not supported for this target group", protocol)
	case port != trafficPort && !between(port, "1", "65535"):
		return c.Invalid("Health check port '%s' must be '%s' or a number from 1 to 65535", port, trafficPort)
	}
	return cmp.Or(
		api.Within(c, "HealthCheckIntervalSeconds", &interval, 5, 300), api.Within(c, "HealthCheckTimeoutSeconds", &timeout, 2, 120),
		api.Within(c, "HealthyThresholdCount", tg.HealthyThresholdCount, 2, 10),
		api.Within(c, "UnhealthyThresholdCount", tg.UnhealthyThresholdCount, 2, 10),
	)
}

func checkMatcher(c *api.Call, tg *types.TargetGroup) error {
	codes, other, least := tg.Matcher.HttpCode, tg.Matcher.GrpcCode, "200"
	most := map[types.LoadBalancerTypeEnum]string{application: "499", network: "599", gateway: "399"}[servedBy(tg.Protocol)]
	if aws.ToString(tg.ProtocolVersion) == grpc {
		codes, other, least, most = other, codes, "0", "99"
	}
	if codes == nil || other != nil {
		return c.Invalid("The matcher must have gRPC codes if the protocol version is GRPC, and otherwise HTTP codes")
	}
	for item := range strings.SplitSeq(*codes, ",") {
		low, high, isRange := strings.Cut(item, "-")
		if !between(low, least, most) || (isRange && !between(high, low, most)) {
			return c.Invalid("Health check matcher code '%s' must be within '%s-%s' inclusive", *codes, least, most)
		}
	}
	return nil
}
