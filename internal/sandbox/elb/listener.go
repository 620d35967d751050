package elb

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

type listener struct {
	Shown        types.Listener // without its default actions, which its default rule has
	DefaultRule  string
	Certificates []string // besides the default one
	Attributes   attributes
}

// listeners are filed under their load balancer's ARN, and under portTerm.
var listeners = kind[listener]{
	Table: api.Table[listener]{Name: "elb/listener", Index: func(l *listener) []string {
		return []string{*l.Shown.LoadBalancerArn, portTerm(*l.Shown.LoadBalancerArn, l.Shown.Port)}
	}},
	resource: "listener", noun: "listener", notFound: api.Fail[types.ListenerNotFoundException],
}

func portTerm(balancer string, port *int32) string {
	return fmt.Sprintf("%s port=%d", balancer, aws.ToInt32(port))
}

func (l *listener) show(c *api.Call) types.Listener {
	shown := l.Shown
	shown.DefaultActions = rules.Get(c, l.DefaultRule).Shown.Actions
	return shown
}

// protocol is GENEVE for a Gateway Load Balancer's listener, which shows none.
func (l *listener) protocol() types.ProtocolEnum {
	return cmp.Or(l.Shown.Protocol, types.ProtocolEnumGeneve)
}

func (l *listener) balancer(c *api.Call) *types.LoadBalancer {
	return &balancers.Get(c, *l.Shown.LoadBalancerArn).Shown
}

func (l *listener) check(c *api.Call) error {
	switch lb, s := l.balancer(c), &l.Shown; {
	case lb.Type == gateway && (s.Port != nil || s.Protocol != ""):
		return c.Invalid("A port or a protocol cannot be specified for the listener of a gateway load balancer")
	case lb.Type != gateway && (s.Port == nil || s.Protocol == ""):
		return c.Invalid("A listener port and protocol must be specified")
	case servedBy(l.protocol()) != lb.Type:
		return api.Fail[types.UnsupportedProtocolException]("Listener protocol '%s' is not supported by load balancers of type '%s'", s.Protocol, lb.Type)
	case lb.IpAddressType != types.IpAddressTypeIpv4 &&
		(isQUIC(s.Protocol) || (isUDP(s.Protocol) && lb.EnablePrefixForIpv6SourceNat != types.EnablePrefixForIpv6SourceNatEnumOn)):
		return misconfigured("Listener protocol '%s' is not supported by this dualstack load balancer", s.Protocol)
	}
	return cmp.Or(api.Within(c, "Port", l.Shown.Port, 1, 65535), checkTLS(c, &l.Shown))
}

func errDuplicateListener() error {
	return api.Fail[types.DuplicateListenerException]("A listener already exists on this port for this load balancer")
}

func createListener(c *api.Call, in *elb.CreateListenerInput) (*elb.CreateListenerOutput, error) {
	if err := balancers.check(c, *in.LoadBalancerArn); err != nil {
		return nil, err
	}
	l := &listener{Shown: types.Listener{
		LoadBalancerArn: in.LoadBalancerArn, Port: in.Port, Protocol: in.Protocol, Certificates: in.Certificates,
		SslPolicy: in.SslPolicy, AlpnPolicy: in.AlpnPolicy, MutualAuthentication: in.MutualAuthentication,
	}}
	if err := cmp.Or(l.check(c), settleActions(c, l, in.DefaultActions, nil)); err != nil {
		return nil, err
	}
	if twin := listeners.First(c, portTerm(*in.LoadBalancerArn, in.Port)); twin != nil {
		if l.Shown.ListenerArn, l.Shown.DefaultActions = twin.Shown.ListenerArn, in.DefaultActions; !sameSettings(l.Shown, twin.show(c)) {
			return nil, errDuplicateListener()
		}
		return &elb.CreateListenerOutput{Listeners: []types.Listener{l.Shown}}, nil
	}
	id := c.ARN(serviceName, listeners.resource+"/"+path(*in.LoadBalancerArn)+"/"+c.Hex(16))
	l.Shown.ListenerArn = &id
	l.DefaultRule = addRule(c, id, &types.Rule{IsDefault: new(true), Priority: new("default"), Actions: in.DefaultActions})
	listeners.Put(c, id, l)
	return &elb.CreateListenerOutput{Listeners: []types.Listener{l.show(c)}}, tag(c, id, in.Tags)
}

func describeListeners(c *api.Call, in *elb.DescribeListenersInput) (*elb.DescribeListenersOutput, error) {
	ids, err := listeners.batch(c, in.ListenerArns, nil)
	if (in.LoadBalancerArn == nil) == (len(in.ListenerArns) == 0) {
		err = c.Invalid("You must specify either listener ARNs or a load balancer ARN")
	} else if in.LoadBalancerArn != nil {
		ids, err = listeners.FindKeys(c, *in.LoadBalancerArn), balancers.check(c, *in.LoadBalancerArn)
	}
	if err != nil {
		return nil, err
	}
	page, next, err := listeners.page(c, ids, in.Marker, in.PageSize)
	shown := api.Map(page, func(l *listener) types.Listener { return l.show(c) })
	return &elb.DescribeListenersOutput{Listeners: shown, NextMarker: next}, err
}

// given returns a list of the request, unless it is left out.
func given[T any](list, otherwise []T) []T {
	if len(list) > 0 {
		return list
	}
	return otherwise
}

func modifyListener(c *api.Call, in *elb.ModifyListenerInput) (*elb.ModifyListenerOutput, error) {
	l, err := listeners.need(c, *in.ListenerArn)
	if err != nil {
		return nil, err
	}
	s := &l.Shown
	if isSecure(in.Protocol) && !isSecure(s.Protocol) && in.SslPolicy == nil {
		return nil, c.Invalid("A listener that changes to %s must be given a security policy", in.Protocol)
	}
	if s.Port, s.Protocol = cmp.Or(in.Port, s.Port), cmp.Or(in.Protocol, s.Protocol); !isSecure(s.Protocol) {
		s.Certificates, s.SslPolicy, s.AlpnPolicy, s.MutualAuthentication, l.Certificates = nil, nil, nil, nil, nil
	}
	s.Certificates, s.SslPolicy = given(in.Certificates, s.Certificates), cmp.Or(in.SslPolicy, s.SslPolicy)
	s.AlpnPolicy, s.MutualAuthentication = given(in.AlpnPolicy, s.AlpnPolicy), cmp.Or(in.MutualAuthentication, s.MutualAuthentication)
	if twin := listeners.First(c, portTerm(*s.LoadBalancerArn, s.Port)); twin != nil && *twin.Shown.ListenerArn != *in.ListenerArn {
		return nil, errDuplicateListener()
	}
	r := rules.Get(c, l.DefaultRule)
	if err := cmp.Or(l.check(c), r.setActions(c, l, in.DefaultActions)); err != nil {
		return nil, err
	}
	r.put(c)
	for _, r := range rules.Find(c, *in.ListenerArn) { // each must suit the new protocol
		if err := suitListener(c, l, r.Shown.Actions); err != nil {
			return nil, err
		}
	}
	listeners.Put(c, *in.ListenerArn, l)
	return &elb.ModifyListenerOutput{Listeners: []types.Listener{l.show(c)}}, nil
}

func deleteListener(c *api.Call, in *elb.DeleteListenerInput) (*elb.DeleteListenerOutput, error) {
	l, err := listeners.need(c, *in.ListenerArn)
	if err != nil {
		return nil, err
	}
	for _, t := range targets.Find(c, *l.Shown.LoadBalancerArn) {
		if *t.Port == *l.Shown.Port {
			return nil, api.Fail[types.ResourceInUseException]("Listener port '%d' is in use by the registered target '%s'", *t.Port, *t.Id)
		}
	}
	removeListener(c, *in.ListenerArn)
	return nil, nil
}

func removeListener(c *api.Call, id string) {
	for _, rule := range rules.FindKeys(c, id) {
		rules.remove(c, rule)
	}
	listeners.remove(c, id)
}

func (l *listener) supported() []attribute {
	idle := attribute{"tcp.idle_timeout.seconds", "350", "60-6000"}
	switch servedBy(l.protocol()) {
	case gateway:
		return []attribute{idle, {"send_tcp_reset.on_idle_timeout.enabled", "false", boolean}}
	case network:
		return []attribute{idle}
	}
	all := []attribute{{"routing.http.response.server.enabled", "true", boolean}}
	for header := range strings.FieldsSeq(`strict_transport_security content_security_policy x_content_type_options x_frame_options
		access_control_allow_origin access_control_allow_methods access_control_allow_headers access_control_allow_credentials
		access_control_expose_headers access_control_max_age`) {
		all = append(all, attribute{"routing.http.response." + header + ".header_value", "", anyText})
	}
	if isSecure(l.protocol()) {
		for header := range strings.FieldsSeq(`mtls_clientcert mtls_clientcert_serial_number mtls_clientcert_issuer
			mtls_clientcert_subject mtls_clientcert_validity mtls_clientcert_leaf tls_version tls_cipher_suite`) {
			all = append(all, attribute{"routing.http.request.x_amzn_" + header + ".header_name", "", anyText})
		}
	}
	return all
}

func describeListenerAttributes(c *api.Call, in *elb.DescribeListenerAttributesInput) (*elb.DescribeListenerAttributesOutput, error) {
	l, err := listeners.need(c, *in.ListenerArn)
	if err != nil {
		return nil, err
	}
	return &elb.DescribeListenerAttributesOutput{Attributes: listed[types.ListenerAttribute](l.Attributes.withDefaults(l.supported()))}, nil
}

func modifyListenerAttributes(c *api.Call, in *elb.ModifyListenerAttributesInput) (*elb.ModifyListenerAttributesOutput, error) {
	l, err := listeners.need(c, *in.ListenerArn)
	if err != nil {
		return nil, err
	}
	all, err := change(c, "Listener", &l.Attributes, l.supported(), in.Attributes)
	listeners.Put(c, *in.ListenerArn, l)
	return &elb.ModifyListenerAttributesOutput{Attributes: listed[types.ListenerAttribute](all)}, err
}
