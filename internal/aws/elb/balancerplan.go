package elb

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/res"
)

const (
	application = "application"
	network     = "network"
	gateway     = "gateway"

	crossZone    = "load_balancing.cross_zone.enabled"
	enforceRules = "enforce_security_group_inbound_rules_on_private_link_traffic"
	capacity     = "minimum_load_balancer_capacity"
	secondaryIPs = "secondary_ips_auto_assigned_per_subnet"
)

func balancerFields() res.Fields {
	return nameFields("LoadBalancerName").With(balancerAttributes().fields()).With(res.Fields{
		"arn":                      res.String().Output().As("LoadBalancerArn"),
		"arn_suffix":               res.String().Output().Manual(),
		"dns_name":                 res.String().Output(),
		"vpc_id":                   res.String().Output(),
		"zone_id":                  res.String().Output().As("CanonicalHostedZoneId"),
		"internal":                 res.Bool().OrComputed().Replaces().Manual(),
		"load_balancer_type":       res.Choice[types.LoadBalancerTypeEnum]().Default(application).Replaces().As("Type"),
		"customer_owned_ipv4_pool": res.String().Replaces(),
		"ip_address_type":          res.Choice[types.IpAddressType]().OrComputed(),
		"security_groups":          res.StringSet().OrComputed().Noted("Replaces a Network Load Balancer when it gets its first or loses its last."),
		enforceRules:               res.String().OrComputed().OneOf("on", "off"),
		"subnets":                  res.StringSet().OrComputed().Conflicts("subnet_mapping").Noted("Replaces a Network Load Balancer when one is removed."),
		"subnet_mapping": res.BlockSet(res.Fields{
			"subnet_id":            res.String().Required(),
			"allocation_id":        res.String(),
			"private_ipv4_address": res.String(),
			"ipv6_address":         res.String(),
			"outpost_id":           res.String().Output(),
		}).OrComputed().Noted("Replaces a Network Load Balancer when their number changes, other than by additions alone."),
		"ipam_pools": res.Block(res.Fields{"ipv4_ipam_pool_id": res.String().Required()}).EmptyIsAbsent(),
		capacity:     res.Block(res.Fields{"capacity_units": res.Int().Required()}).EmptyIsAbsent(),
	})
}

var logBlocks = []string{"access_logs", "connection_logs", "health_check_logs"}

func balancerAttributes() attributes {
	flag := func(key string, kinds ...string) attribute { return keyed(key, res.Bool().Default(false), kinds...) }
	all := attributes{
		"enable_deletion_protection":       flag("deletion_protection.enabled"),
		"enable_cross_zone_load_balancing": flag(crossZone, network, gateway),
		"enable_zonal_shift":               flag("zonal_shift.config.enabled", application, network),

		"drop_invalid_header_fields":                  flag("routing.http.drop_invalid_header_fields.enabled", application),
		"enable_tls_version_and_cipher_suite_headers": flag("routing.http.x_amzn_tls_version_and_cipher_suite.enabled", application),
		"enable_waf_fail_open":                        flag("waf.fail_open.enabled", application),
		"enable_xff_client_port":                      flag("routing.http.xff_client_port.enabled", application),
		"preserve_host_header":                        flag("routing.http.preserve_host_header.enabled", application),

		"enable_http2":      keyed("routing.http2.enabled", res.Bool().Default(true), application),
		"client_keep_alive": keyed("client_keep_alive.seconds", res.Int().Default(3600).Between(60, 604800), application),
		"idle_timeout":      keyed("idle_timeout.timeout_seconds", res.Int().Default(60), application),
		"desync_mitigation_mode": keyed("routing.http.desync_mitigation_mode",
			res.String().Default("defensive").OneOf("monitor", "defensive", "strictest"), application),
		"xff_header_processing_mode": keyed("routing.http.xff_header_processing.mode",
			res.String().Default("append").OneOf("append", "preserve", "remove"), application),

		"dns_record_client_routing_policy": keyed("dns_record.client_routing_policy", res.String().Default("any_availability_zone").
			OneOf("any_availability_zone", "availability_zone_affinity", "partial_availability_zone_affinity"), network),
		secondaryIPs: keyed("secondary_ips.auto_assigned.per_subnet",
			res.Int().OrComputed().Between(0, 7).Noted("Replaces the object when it is lowered."), network),
	}
	for _, name := range logBlocks {
		all[name] = block(attributes{
			"enabled": flag(name + ".s3.enabled"),
			"bucket":  keyed(name+".s3.bucket", res.String().Required()),
			"prefix":  keyed(name+".s3.prefix", res.String()),
		}, func(fields res.Fields) *res.Field { return res.Block(fields).EmptyIsAbsent() })
	}
	return all
}

func validateBalancer(config res.Values) error {
	for _, name := range []string{"name", "name_prefix"} {
		if strings.HasPrefix(config.Str(name), "internal-") {
			return res.Invalid(name, "%s cannot start with \"internal-\", which AWS keeps for DNS names.", name)
		}
	}
	if config.Known("subnets", "subnet_mapping") && config.Get("subnets").IsNull() && !config.Has("subnet_mapping") {
		return res.Invalid("subnets", "A load balancer needs subnets, or subnet_mapping blocks.")
	}
	return nil
}

func planBalancer(p *res.Planning) error {
	kind := p.Str("load_balancer_type")
	balancerAttributes().confine(p, "load_balancer_type")
	if p.New() && kind == application {
		p.Unknown("enable_cross_zone_load_balancing") // always on, whatever is written
	}
	p.If(p.Known("load_balancer_type"), kind != network, p.Disregard(enforceRules))
	// An Application Load Balancer with no security groups gets its VPC's default one.
	if p.Known("security_groups") && !p.Has("security_groups") {
		p.If(p.Known("load_balancer_type"), kind == application, p.Disregard("security_groups"))
	}
	if p.New() {
		if p.Known("subnets") && !p.Has("subnets") {
			p.Unknown("subnets")
		}
		return nil
	}
	for _, name := range logBlocks {
		// Where logs would go does not matter while they are off.
		if next := p.Block(name); !p.Old.Block(name).Bool("enabled") {
			p.If(p.Get(name).IsKnown() && next.Known("enabled"), !next.Bool("enabled"), p.Disregard(name))
		}
	}
	if kind == network {
		planNetworkBalancer(p)
	}
	planSubnets(p)
	return nil
}

// planSubnets has the argument that is not written follow the one that is.
func planSubnets(p *res.Planning) {
	written, other := "subnets", "subnet_mapping"
	if p.Config.Has(other) || !p.Config.Get(other).IsKnown() {
		written, other = other, written
	}
	if p.Keep(other); p.Changed(written) {
		p.Unknown(other)
	}
}

func planNetworkBalancer(p *res.Planning) {
	if p.Known(secondaryIPs) && p.Int(secondaryIPs) < p.Old.Int(secondaryIPs) {
		p.Replace(secondaryIPs)
	}
	if written := p.Config.Get("security_groups"); written.IsKnown() && !written.IsNull() && p.Config.Has("security_groups") != p.Old.Has("security_groups") {
		p.Replace("security_groups")
	}
	if _, removed := p.DiffStrings("subnets"); len(removed) > 0 && p.Has("subnets") && p.Known("subnets") {
		p.Replace("subnets")
	}
	// With as many mappings as before the plugin plans an update, whatever they hold.
	old, next := p.Old.Blocks("subnet_mapping"), p.Blocks("subnet_mapping")
	lost := func(was res.Values) bool {
		return !slices.ContainsFunc(next, func(m res.Values) bool { return placement(m) == placement(was) })
	}
	if p.Config.Known("subnet_mapping") && len(old) != len(next) && slices.ContainsFunc(old, lost) {
		p.Replace("subnet_mapping")
	}
}

func placement(m res.Values) [4]string {
	return [...]string{m.Str("subnet_id"), m.Str("allocation_id"), m.Str("private_ipv4_address"), m.Str("ipv6_address")}
}
