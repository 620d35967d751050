package classic

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/sandbox/api"
)

const desyncMode = "elb.http.desyncmitigationmode"

func isProtocol(s string) bool { return slices.Contains([]string{"HTTP", "HTTPS", "TCP", "SSL"}, s) }

func isSecure(protocol string) bool { return protocol == "HTTPS" || protocol == "SSL" }

// checkListener also fills in the instance's protocol, and puts both in upper case.
func checkListener(c *api.Call, l *types.Listener) error {
	front, plain := strings.ToUpper(aws.ToString(l.Protocol)), "TCP"
	if strings.HasPrefix(front, "HTTP") {
		plain = "HTTP"
	}
	back := strings.ToUpper(cmp.Or(aws.ToString(l.InstanceProtocol), plain))
	l.Protocol, l.InstanceProtocol = &front, &back
	switch certificate := aws.ToString(l.SSLCertificateId); {
	case !isProtocol(front) || !isProtocol(back):
		return api.Fail[types.UnsupportedProtocolException]("A listener's protocols are HTTP, HTTPS, TCP or SSL.")
	case strings.HasPrefix(front, "HTTP") != strings.HasPrefix(back, "HTTP"):
		return c.Invalid("A listener cannot pass %s on as %s.", front, back)
	case isSecure(front) != (certificate != ""):
		return c.Invalid("Secure listeners need an SSLCertificateId, and others take none.")
	case certificate != "" && !strings.HasPrefix(certificate, "arn:"):
		return api.Fail[types.CertificateNotFoundException]("Server Certificate not found for the key: %s", certificate)
	case l.InstancePort == nil:
		return c.Missing("InstancePort")
	}
	return cmp.Or(api.Within(c, "LoadBalancerPort", &l.LoadBalancerPort, 1, 65535), api.Within(c, "InstancePort", l.InstancePort, 1, 65535))
}

func (b *balancer) listen(c *api.Call, listeners []types.Listener) error {
	for _, l := range listeners {
		if err := checkListener(c, &l); err != nil {
			return err
		}
		all := slices.DeleteFunc(b.Shown.ListenerDescriptions, func(d types.ListenerDescription) bool { return reflect.DeepEqual(*d.Listener, l) })
		for _, d := range all {
			if d.Listener.LoadBalancerPort == l.LoadBalancerPort {
				return api.Fail[types.DuplicateListenerException]("A listener already exists for port %d, with other settings.", l.LoadBalancerPort)
			}
			if *d.Listener.InstancePort == *l.InstancePort && isSecure(*d.Listener.InstanceProtocol) != isSecure(*l.InstanceProtocol) {
				return conflict("Listeners cannot use the instance port %d with both secure and insecure protocols.", *l.InstancePort)
			}
		}
		b.Shown.ListenerDescriptions = append(all, types.ListenerDescription{Listener: &l})
	}
	return nil
}

func createListeners(c *api.Call, in *elb.CreateLoadBalancerListenersInput) (*elb.CreateLoadBalancerListenersOutput, error) {
	_, err := change(c, *in.LoadBalancerName, func(b *balancer) error { return b.listen(c, in.Listeners) })
	return nil, err
}

func deleteListeners(c *api.Call, in *elb.DeleteLoadBalancerListenersInput) (*elb.DeleteLoadBalancerListenersOutput, error) {
	_, err := change(c, *in.LoadBalancerName, func(b *balancer) error {
		b.Shown.ListenerDescriptions = slices.DeleteFunc(b.Shown.ListenerDescriptions, func(d types.ListenerDescription) bool {
			return slices.Contains(in.LoadBalancerPorts, d.Listener.LoadBalancerPort)
		})
		return nil
	})
	return nil, err
}

func checkHealthCheck(c *api.Call, h *types.HealthCheck) error {
	if h.Target == nil || slices.Contains([]*int32{h.Interval, h.Timeout, h.HealthyThreshold, h.UnhealthyThreshold}, nil) {
		return c.Invalid("Every member of HealthCheck is required.")
	}
	protocol, rest, _ := strings.Cut(strings.ToUpper(*h.Target), ":")
	digits, _, hasPath := strings.Cut(rest, "/")
	if port, _ := strconv.Atoi(digits); !isProtocol(protocol) || port < 1 || port > 65535 || hasPath != strings.HasPrefix(protocol, "HTTP") {
		return c.Invalid("The target is TCP:port, SSL:port, HTTP:port/path or HTTPS:port/path.")
	}
	return cmp.Or(c.Text("Target", h.Target, 1, 1024, "*"), api.Within(c, "Interval", h.Interval, 5, 300),
		api.Within(c, "Timeout, which is less than Interval,", h.Timeout, 2, min(60, *h.Interval-1)),
		api.Within(c, "HealthyThreshold", h.HealthyThreshold, 2, 10), api.Within(c, "UnhealthyThreshold", h.UnhealthyThreshold, 2, 10))
}

func configureHealthCheck(c *api.Call, in *elb.ConfigureHealthCheckInput) (*elb.ConfigureHealthCheckOutput, error) {
	_, err := change(c, *in.LoadBalancerName, func(b *balancer) error {
		b.Shown.HealthCheck = in.HealthCheck
		return checkHealthCheck(c, in.HealthCheck)
	})
	return &elb.ConfigureHealthCheckOutput{HealthCheck: in.HealthCheck}, err
}

func describeAttributes(c *api.Call, in *elb.DescribeLoadBalancerAttributesInput) (*elb.DescribeLoadBalancerAttributesOutput, error) {
	b, err := find(c, *in.LoadBalancerName)
	if err != nil {
		return nil, err
	}
	return &elb.DescribeLoadBalancerAttributesOutput{LoadBalancerAttributes: &b.Attributes}, nil
}

func checkAttributes(c *api.Call, a *types.LoadBalancerAttributes) error {
	for _, more := range a.AdditionalAttributes {
		if aws.ToString(more.Key) != desyncMode || !slices.Contains([]string{"monitor", "defensive", "strictest"}, aws.ToString(more.Value)) {
			return c.Invalid("The only additional attribute is %s, which is monitor, defensive or strictest.", desyncMode)
		}
	}
	switch log := a.AccessLog; {
	case log.Enabled && aws.ToString(log.S3BucketName) == "":
		return c.Missing("S3BucketName")
	case log.EmitInterval != nil && *log.EmitInterval != 5 && *log.EmitInterval != 60:
		return c.Invalid("EmitInterval is 5 or 60.")
	case log.Enabled:
		log.EmitInterval = cmp.Or(log.EmitInterval, new(int32(60)))
	}
	// The model stops the idle timeout at 3600; the user guide allows 4000.
	return cmp.Or(api.Within(c, "IdleTimeout", cmp.Or(a.ConnectionSettings.IdleTimeout, new(int32)), 1, 4000),
		api.Within(c, "The timeout of connection draining", a.ConnectionDraining.Timeout, 1, 3600))
}

func modifyAttributes(c *api.Call, in *elb.ModifyLoadBalancerAttributesInput) (*elb.ModifyLoadBalancerAttributesOutput, error) {
	_, err := change(c, *in.LoadBalancerName, func(b *balancer) error {
		has, given := &b.Attributes, in.LoadBalancerAttributes
		has.AccessLog, has.CrossZoneLoadBalancing = cmp.Or(given.AccessLog, has.AccessLog), cmp.Or(given.CrossZoneLoadBalancing, has.CrossZoneLoadBalancing)
		has.ConnectionSettings = cmp.Or(given.ConnectionSettings, has.ConnectionSettings)
		if d := given.ConnectionDraining; d != nil {
			has.ConnectionDraining = &types.ConnectionDraining{Enabled: d.Enabled, Timeout: cmp.Or(d.Timeout, has.ConnectionDraining.Timeout)}
		}
		if len(given.AdditionalAttributes) > 0 {
			has.AdditionalAttributes = given.AdditionalAttributes
		}
		return checkAttributes(c, has)
	})
	return &elb.ModifyLoadBalancerAttributesOutput{LoadBalancerName: in.LoadBalancerName, LoadBalancerAttributes: in.LoadBalancerAttributes}, err
}
