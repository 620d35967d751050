package elb

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/res"
)

const (
	appCookie             = "app_cookie"
	multiValueHeaders     = "lambda.multi_value_headers.enabled"
	connectionTermination = "deregistration_delay.connection_termination.enabled"
)

func protocolField() *res.Field {
	return res.Choice[types.ProtocolEnum]().Means(strings.ToUpper)
}

func portField() *res.Field { return res.Int().Between(1, 65535) }

func groupFields() res.Fields {
	return nameFields("TargetGroupName").With(groupAttributes().fields()).With(res.Fields{
		"arn":                 res.String().Output().As("TargetGroupArn"),
		"arn_suffix":          res.String().Output().Manual(),
		"load_balancer_arns":  res.StringSet().Output(),
		"target_type":         res.Choice[types.TargetTypeEnum]().Default("instance").Replaces(),
		"port":                portField().Replaces(),
		"protocol":            protocolField().Replaces(),
		"protocol_version":    res.String().OrComputed().Replaces().Means(strings.ToUpper).OneOf("HTTP1", "HTTP2", "GRPC"),
		"vpc_id":              res.String().Replaces(),
		"ip_address_type":     res.Choice[types.TargetGroupIpAddressTypeEnum]().OrComputed().Replaces(),
		"target_control_port": portField().Replaces(),
		"health_check": res.Block(res.Fields{
			"enabled":             res.Bool().Default(true).As("HealthCheckEnabled"),
			"protocol":            res.String().Default("HTTP").As("HealthCheckProtocol").Means(strings.ToUpper).OneOf("HTTP", "HTTPS", "TCP"),
			"port":                res.String().Default("traffic-port").As("HealthCheckPort").Matches(`traffic-port|\d{1,5}`, `a port, or "traffic-port"`),
			"path":                res.String().OrComputed().As("HealthCheckPath").Length(1, 1024).Matches(`/.*`, "a path that starts with a slash"),
			"matcher":             res.String().OrComputed().Manual(),
			"interval":            res.Int().Default(30).Between(5, 300).As("HealthCheckIntervalSeconds"),
			"timeout":             res.Int().OrComputed().Between(2, 120).As("HealthCheckTimeoutSeconds"),
			"healthy_threshold":   res.Int().Default(3).Between(2, 10).As("HealthyThresholdCount"),
			"unhealthy_threshold": res.Int().Default(3).Between(2, 10).As("UnhealthyThresholdCount"),
		}).OrComputed().Inline(),
		"stickiness": res.Block(res.Fields{
			"type":            res.String().Required().OneOf("lb_cookie", appCookie, "source_ip", "source_ip_dest_ip", "source_ip_dest_ip_proto"),
			"enabled":         res.Bool().Default(true),
			"cookie_duration": res.Int().Default(86400).Between(0, 604800),
			"cookie_name":     res.String(),
		}).OrComputed().Manual(),
	})
}

func groupAttributes() attributes {
	list := func(fields res.Fields) *res.Field { return res.BlockList(fields).OrComputed() }
	threshold := func(name string, count *res.Field) attribute {
		key := "target_group_health." + name + ".minimum_healthy_targets."
		return block(attributes{
			"minimum_healthy_targets_count":      keyed(key+"count", count),
			"minimum_healthy_targets_percentage": keyed(key+"percentage", res.String().Default("off").Matches(`off|100|[1-9]\d?`, `"off", or a number from 1 to 100`)),
		}, func(fields res.Fields) *res.Field { return res.Block(fields).EmptyIsAbsent() })
	}
	failover := func(name string) attribute {
		return keyed("target_failover."+name, res.String().Required().OneOf("rebalance", "no_rebalance"))
	}
	return attributes{
		"deregistration_delay":               keyed("deregistration_delay.timeout_seconds", res.String().Default("300").Between(0, 3600)),
		"connection_termination":             keyed(connectionTermination, res.Bool().OrComputed()),
		"lambda_multi_value_headers_enabled": keyed(multiValueHeaders, res.Bool().Default(false)),
		"preserve_client_ip":                 keyed("preserve_client_ip.enabled", res.String().OrComputed().OneOf("true", "false")),
		"proxy_protocol_v2":                  keyed("proxy_protocol_v2.enabled", res.Bool().Default(false)),
		"slow_start":                         keyed("slow_start.duration_seconds", res.Int().Default(0).Between(0, 900)),
		"load_balancing_algorithm_type": keyed("load_balancing.algorithm.type",
			res.String().OrComputed().OneOf("round_robin", "least_outstanding_requests", "weighted_random")),
		"load_balancing_anomaly_mitigation": keyed("load_balancing.algorithm.anomaly_mitigation", res.String().OrComputed().OneOf("on", "off")),
		"load_balancing_cross_zone_enabled": keyed(crossZone, res.String().OrComputed().OneOf("true", "false", "use_load_balancer_configuration")),

		"target_failover": block(attributes{"on_deregistration": failover("on_deregistration"), "on_unhealthy": failover("on_unhealthy")}, list),
		"target_health_state": block(attributes{
			"enable_unhealthy_connection_termination": keyed("target_health_state.unhealthy.connection_termination.enabled", res.Bool().Required()),
			"unhealthy_draining_interval":             keyed("target_health_state.unhealthy.draining_interval_seconds", res.Int().Default(0).Between(0, 360000)),
		}, list),
		"target_group_health": block(attributes{
			"dns_failover":            threshold("dns_failover", res.String().Default("off").Implies("1").Matches(`off|[1-9]\d*`, `"off", or a number above 0`)),
			"unhealthy_state_routing": threshold("unhealthy_state_routing", res.Int().Default(1)),
		}, func(fields res.Fields) *res.Field { return res.Block(fields).OrComputed() }),
	}
}

func isLambda(group res.Values) bool {
	return group.Str("target_type") == string(types.TargetTypeEnumLambda)
}

func isHTTP(protocol string) bool {
	return strings.EqualFold(protocol, "HTTP") || strings.EqualFold(protocol, "HTTPS")
}

func validateGroup(config res.Values) error {
	for _, name := range []string{"port", "protocol", "vpc_id"} {
		if config.Known("target_type", name) && !isLambda(config) && !config.Has(name) {
			return res.Invalid(name, "%s is required, unless target_type is \"lambda\".", name)
		}
	}
	for _, name := range []string{"target_failover", "target_health_state"} {
		if len(config.Blocks(name)) > 1 {
			return res.Invalid(name, "A target group has one %s. Remove the other blocks.", name)
		}
	}
	if n := config.Int("slow_start"); n > 0 && n < 30 {
		return res.Invalid("slow_start", "slow_start must be 0, which turns it off, or between 30 and 900.")
	}
	switch health := config.Block("health_check"); {
	case !strings.EqualFold(health.Str("protocol"), "TCP"):
	case isHTTP(config.Str("protocol")):
		return res.Invalid("health_check", "A group of HTTP or HTTPS targets cannot be checked by TCP. Check it by HTTP or HTTPS.")
	case health.Has("path") || health.Has("matcher"):
		return res.Invalid("health_check", "A health check by TCP has no path and no matcher. Remove them, or check by HTTP.")
	}
	return nil
}

func planGroup(p *res.Planning) error {
	typed, lambda := p.Known("target_type"), isLambda(p.Values)
	ignoreIf(typed, lambda, p.Values, p.Old, "port", "protocol", "vpc_id")
	p.If(p.Known("protocol"), !isHTTP(p.Str("protocol")), p.Disregard("protocol_version"))
	if p.Config.Has("health_check") {
		health, old := p.Block("health_check"), p.Old.Block("health_check")
		ignoreIf(typed, lambda, health, old, "protocol", "port")
		if !lambda && (!health.Known("protocol") || isHTTP(health.Str("protocol")) != isHTTP(old.Str("protocol"))) {
			leftToAWS(health, p.Config.Block("health_check"), "path", "matcher")
		}
		p.Set("health_check", health)
	}
	if sticky, old := p.Block("stickiness"), p.Old.Block("stickiness"); p.Config.Has("stickiness") {
		ignoreIf(sticky.Known("type"), sticky.Str("type") != appCookie, sticky, old, "cookie_name")
		ignoreIf(sticky.Known("type"), !strings.HasSuffix(sticky.Str("type"), "_cookie"), sticky, old, "cookie_duration")
		p.Set("stickiness", sticky)
	}
	return nil
}
