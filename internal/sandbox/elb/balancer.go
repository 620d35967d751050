package elb

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

const (
	application = types.LoadBalancerTypeEnumApplication
	network     = types.LoadBalancerTypeEnumNetwork
	gateway     = types.LoadBalancerTypeEnumGateway

	internal = types.LoadBalancerSchemeEnumInternal
)

type balancer struct {
	Shown      types.LoadBalancer
	Attributes attributes
	Interfaces []string // one in each subnet
	Capacity   int32    // reserved units
	ReservedAt *time.Time
}

var balancers = kind[balancer]{
	Table: api.Table[balancer]{Name: "elb/load-balancer", Index: func(b *balancer) []string {
		return []string{nameTerm(*b.Shown.LoadBalancerName)}
	}},
	resource: "loadbalancer", noun: "load balancer", notFound: api.Fail[types.LoadBalancerNotFoundException],
}

func misconfigured(format string, args ...any) error {
	return api.Fail[types.InvalidConfigurationRequestException](format, args...)
}

// path returns what follows the kind in an ARN: app/NAME/ID for a load balancer, then the ids of a listener and a rule.
func path(id string) string {
	_, rest, _ := strings.Cut(id, "/")
	return rest
}

// balancerOf returns the ARN of the load balancer of a listener or a rule.
func balancerOf(c *api.Call, id string) string {
	return c.ARN(serviceName, balancers.resource+"/"+strings.Join(strings.Split(path(id), "/")[:3], "/"))
}

func createLoadBalancer(c *api.Call, in *elb.CreateLoadBalancerInput) (*elb.CreateLoadBalancerOutput, error) {
	b := &balancer{Shown: types.LoadBalancer{
		LoadBalancerName: in.Name, Type: cmp.Or(in.Type, application), Scheme: in.Scheme, IpamPools: in.IpamPools,
		IpAddressType: cmp.Or(in.IpAddressType, types.IpAddressTypeIpv4), CustomerOwnedIpv4Pool: in.CustomerOwnedIpv4Pool,
		SecurityGroups: api.Unique(in.SecurityGroups), State: &types.LoadBalancerState{Code: types.LoadBalancerStateEnumActive},
	}}
	lb := &b.Shown
	switch {
	case strings.HasPrefix(*in.Name, "internal-"):
		return nil, c.Invalid("The load balancer name '%s' cannot begin with 'internal-'", *in.Name)
	case lb.Type == gateway && in.Scheme != "":
		return nil, c.Invalid("A scheme cannot be specified for a gateway load balancer")
	case lb.Type != gateway:
		lb.Scheme = cmp.Or(in.Scheme, types.LoadBalancerSchemeEnumInternetFacing)
	}
	lb.EnablePrefixForIpv6SourceNat = cmp.Or(in.EnablePrefixForIpv6SourceNat, types.EnablePrefixForIpv6SourceNatEnumOff)
	if err := cmp.Or(checkName(c, in.Name), place(c, lb, in.Subnets, in.SubnetMappings)); err != nil {
		return nil, err
	}
	if err := cmp.Or(secure(c, lb), checkAddressing(c, lb)); err != nil {
		return nil, err
	}
	if twin := balancers.First(c, nameTerm(*in.Name)); twin != nil {
		t := twin.Shown
		lb.LoadBalancerArn, lb.DNSName, lb.CanonicalHostedZoneId, lb.CreatedTime = t.LoadBalancerArn, t.DNSName, t.CanonicalHostedZoneId, t.CreatedTime
		if !sameSettings(*lb, t) {
			return nil, api.Fail[types.DuplicateLoadBalancerNameException]("A load balancer with the same name '%s' exists, but with different settings", *in.Name)
		}
		return &elb.CreateLoadBalancerOutput{LoadBalancers: []types.LoadBalancer{t}}, nil
	}
	christen(c, lb)
	err := cmp.Or(b.connect(c), tag(c, *lb.LoadBalancerArn, in.Tags))
	return &elb.CreateLoadBalancerOutput{LoadBalancers: []types.LoadBalancer{*lb}}, err
}

// christen gives a new load balancer its ARN and its place in DNS.
func christen(c *api.Call, lb *types.LoadBalancer) {
	id, name := c.Hex(16), *lb.LoadBalancerName
	short := map[types.LoadBalancerTypeEnum]string{application: "app", network: "net", gateway: "gwy"}[lb.Type]
	lb.LoadBalancerArn, lb.CreatedTime = new(c.ARN(serviceName, strings.Join([]string{balancers.resource, short, name, id}, "/"))), new(c.Now)
	switch {
	case lb.Type == gateway:
		return
	case lb.Type == network:
		lb.DNSName = new(fmt.Sprintf("%s-%s.elb.%s.amazonaws.com", name, id, c.Region))
	case lb.Scheme == internal:
		name = "internal-" + name
		fallthrough
	default:
		lb.DNSName = new(fmt.Sprintf("%s-%d.%s.elb.amazonaws.com", name, 100000000+c.Next("elb/dns"), c.Region))
	}
	// AWS has one hosted zone for each region and type. These ids are made up.
	lb.CanonicalHostedZoneId = new(fmt.Sprintf("Z%X", sha256.Sum256([]byte(c.Region+short)))[:14])
}

func describeLoadBalancers(c *api.Call, in *elb.DescribeLoadBalancersInput) (*elb.DescribeLoadBalancersOutput, error) {
	if len(in.LoadBalancerArns) > 0 && len(in.Names) > 0 {
		return nil, c.Invalid("Load balancer names and load balancer ARNs cannot be specified at the same time")
	}
	ids, err := balancers.batch(c, in.LoadBalancerArns, in.Names)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		ids = balancers.Keys(c, "")
	}
	page, next, err := balancers.page(c, ids, in.Marker, in.PageSize)
	shown := api.Map(page, func(b *balancer) types.LoadBalancer { return b.Shown })
	return &elb.DescribeLoadBalancersOutput{LoadBalancers: shown, NextMarker: next}, err
}

func deleteLoadBalancer(c *api.Call, in *elb.DeleteLoadBalancerInput) (*elb.DeleteLoadBalancerOutput, error) {
	id := *in.LoadBalancerArn
	if balancers.owns(id) && !balancers.Has(c, id) {
		return nil, nil
	}
	b, err := balancers.need(c, id)
	switch {
	case err != nil:
		return nil, err
	case b.Attributes[deletionProtection] == "true":
		return nil, api.Fail[types.OperationNotPermittedException]("Load balancer '%s' cannot be deleted because deletion protection is enabled", id)
	case targets.First(c, id) != nil:
		return nil, api.Fail[types.ResourceInUseException]("Load balancer '%s' is registered as a target", id)
	}
	for _, listener := range listeners.FindKeys(c, id) {
		removeListener(c, listener)
	}
	b.disconnect(c)
	balancers.remove(c, id)
	return nil, nil
}

const (
	deletionProtection = "deletion_protection.enabled"
	crossZone          = "load_balancing.cross_zone.enabled"
	secondaryIPs       = "secondary_ips.auto_assigned.per_subnet"
)

func (b *balancer) logs() []string {
	return map[types.LoadBalancerTypeEnum][]string{
		application: {"access_logs", "connection_logs", "health_check_logs"}, network: {"access_logs"},
	}[b.Shown.Type]
}

func (b *balancer) supported() []attribute {
	all := []attribute{{deletionProtection, "false", boolean}}
	for _, log := range b.logs() {
		all = append(all, []attribute{{log + ".s3.enabled", "false", boolean}, {log + ".s3.bucket", "", anyText}, {log + ".s3.prefix", "", anyText}}...)
	}
	if b.Shown.Type == gateway {
		return append(all, attribute{crossZone, "false", boolean})
	}
	all = append(all, []attribute{
		{"ipv6.deny_all_igw_traffic", fmt.Sprint(b.Shown.Scheme == internal), boolean},
		{"zonal_shift.config.enabled", "false", boolean},
	}...)
	if b.Shown.Type == network {
		return append(all, []attribute{
			{crossZone, "false", boolean},
			{"dns_record.client_routing_policy", "any_availability_zone", "any_availability_zone|availability_zone_affinity|partial_availability_zone_affinity"},
			{secondaryIPs, "0", "0-7"},
		}...)
	}
	return append(all, []attribute{
		{crossZone, "true", "true"},
		{"idle_timeout.timeout_seconds", "60", "1-4000"},
		{"client_keep_alive.seconds", "3600", "60-604800"},
		{"routing.http.desync_mitigation_mode", "defensive", "monitor|defensive|strictest"},
		{"routing.http.drop_invalid_header_fields.enabled", "false", boolean},
		{"routing.http.preserve_host_header.enabled", "false", boolean},
		{"routing.http.x_amzn_tls_version_and_cipher_suite.enabled", "false", boolean},
		{"routing.http.x_amzn_tls_kx.enabled", "false", boolean},
		{"routing.http.xff_client_port.enabled", "false", boolean},
		{"routing.http.xff_header_processing.mode", "append", "append|preserve|remove"},
		{"routing.http2.enabled", "true", boolean},
		{"waf.fail_open.enabled", "false", boolean},
	}...)
}

func describeLoadBalancerAttributes(c *api.Call, in *elb.DescribeLoadBalancerAttributesInput) (*elb.DescribeLoadBalancerAttributesOutput, error) {
	b, err := balancers.need(c, *in.LoadBalancerArn)
	if err != nil {
		return nil, err
	}
	return &elb.DescribeLoadBalancerAttributesOutput{Attributes: listed[types.LoadBalancerAttribute](b.Attributes.withDefaults(b.supported()))}, nil
}

func modifyLoadBalancerAttributes(c *api.Call, in *elb.ModifyLoadBalancerAttributesInput) (*elb.ModifyLoadBalancerAttributesOutput, error) {
	b, err := balancers.need(c, *in.LoadBalancerArn)
	if err != nil {
		return nil, err
	}
	if len(in.Attributes) > 20 {
		return nil, c.Invalid("At most 20 attributes can be changed at once")
	}
	before := b.Attributes[secondaryIPs]
	all, err := change(c, "Load balancer", &b.Attributes, b.supported(), in.Attributes)
	if err != nil {
		return nil, err
	}
	if all[secondaryIPs] < before { // one digit each
		return nil, misconfigured("The value of '%s' cannot be decreased", secondaryIPs)
	}
	for _, log := range b.logs() {
		if all[log+".s3.enabled"] == "true" && all[log+".s3.bucket"] == "" {
			return nil, c.Invalid("The value of '%s.s3.bucket' cannot be empty", log)
		}
	}
	balancers.Put(c, *in.LoadBalancerArn, b)
	return &elb.ModifyLoadBalancerAttributesOutput{Attributes: listed[types.LoadBalancerAttribute](all)}, nil
}
