package elb

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	defaultAction = "default_action"
	mutualTLS     = "mutual_authentication"
)

func listener() *res.Type {
	return &res.Type{
		Name: "aws_lb_listener", Summary: "A port on which a load balancer listens.", ImportID: examplePrefix + "listener/app/web/50dc6c495c0c9188/f2f7dc8efc522ab2",
		Fields: listenerFields(), Tags: tagging(), Identity: res.IdentifiedBy("arn"), Timeouts: res.Timeouts{Create: 5 * time.Minute, Update: 5 * time.Minute},
		Validate: func(config res.Values) error { return validateActions(config, defaultAction) },
		Plan:     planListener, Import: importARN("listener"), Unique: res.UniqueBy("port", listenerOnPort, "load_balancer_arn"),
		Create: func(o *res.Object) error { return steps(o, createListener, setListenerAttributes) },
		Read:   func(o *res.Object) error { return steps(o, readListener, readTags, readListenerAttributes) },
		Update: func(o *res.Object) error { return steps(o, modifyListener, setListenerAttributes) },
		Delete: func(o *res.Object) error {
			_, err := conn.ELB(o.Region).DeleteListener(o.Ctx, &elb.DeleteListenerInput{ListenerArn: o.Ptr("id")})
			return res.GoneIf(err, noListener)
		},
		Permissions: []string{
			"CreateListener", "DescribeListeners", "DescribeListenerAttributes", "DescribeTags",
			"ModifyListener", "ModifyListenerAttributes", "DeleteListener", "AddTags", "RemoveTags",
		},
		Unsent: map[string]string{
			"*.DefaultActions.AuthenticateOidcConfig.UseExistingClientSecret": unsentSecret,
			"*.Certificates.IsDefault":                                        "AWS only reports it.",
			"*.MutualAuthentication.TrustStoreAssociationStatus":              "AWS only reports it.",
			"*.MutualAuthentication.ClientCertificateIdentityFilters":         res.NoArgument,
		},
	}
}

// usualProtocol is that of a listener which names none. A Gateway Load Balancer's has no protocol.
func usualProtocol(v res.Values) string {
	switch {
	case v.Has("certificate_arn"):
		return "HTTPS"
	case strings.Contains(v.Str("load_balancer_arn"), ":loadbalancer/app/"):
		return "HTTP"
	}
	return ""
}

func listenerARN(l types.Listener) *string { return l.ListenerArn }

var (
	listeners       = res.Batch[types.Listener]{Size: batchSize, NotFound: []string{noListener}, Fetch: fetchListeners}
	listenersByPort = res.Batch[types.Listener]{Size: pageSize, Fetch: fetchListenersByPort}
)

func listListeners(o *res.Object, in elb.DescribeListenersInput) ([]types.Listener, error) {
	return res.Pages(func(marker *string) ([]types.Listener, *string, error) {
		in.Marker = marker
		out, err := conn.ELB(o.Region).DescribeListeners(o.Ctx, &in)
		if err != nil {
			return nil, nil, err
		}
		return out.Listeners, out.NextMarker, nil
	})
}

func fetchListeners(o *res.Object, _ string, arns []string) (map[string]types.Listener, error) {
	found, err := listListeners(o, elb.DescribeListenersInput{ListenerArns: arns})
	if err != nil {
		return nil, err
	}
	return complete(arns, found, listenerARN)
}

func portKey(port int32) string { return strconv.Itoa(int(port)) }

func fetchListenersByPort(o *res.Object, balancer string, _ []string) (map[string]types.Listener, error) {
	found, err := listListeners(o, elb.DescribeListenersInput{LoadBalancerArn: &balancer})
	if conn.Is(err, noBalancer) {
		return nil, nil
	}
	return res.Index(found, func(l types.Listener) *string { return new(portKey(aws.ToInt32(l.Port))) }), err
}

func listenerOnPort(o *res.Object) (string, error) {
	l, err := listenersByPort.Get(o, o.Str("load_balancer_arn"), portKey(o.Int("port")))
	return aws.ToString(l.ListenerArn), err
}

func readListener(o *res.Object) error {
	l, err := byARN(o, &listeners, o.ID())
	if err != nil {
		return err
	}
	known := o.Get(defaultAction)
	o.Take(l)
	takeActions(o, defaultAction, known, l.DefaultActions)
	if o.Set("certificate_arn", nil); len(l.Certificates) > 0 {
		o.Set("certificate_arn", l.Certificates[0].CertificateArn)
	}
	return nil
}

func readListenerAttributes(o *res.Object) error {
	all, protocol, some := listenerAttributes(), strings.ToLower(o.Str("protocol")), false
	for _, a := range all {
		some = some || a.appliesTo(protocol)
	}
	if !some {
		return nil
	}
	out, err := conn.ELB(o.Region).DescribeListenerAttributes(o.Ctx, &elb.DescribeListenerAttributesInput{ListenerArn: o.Ptr("id")})
	if err != nil {
		return res.GoneIf(err, noListener)
	}
	all.take(o.Values, attributeMap(out.Attributes, func(a types.ListenerAttribute) (_, _ *string) { return a.Key, a.Value }))
	return nil
}

// listening is all the settings of a listener. They depend on each other, so an update sends them all too.
func listening(o *res.Object) *elb.CreateListenerInput {
	var in elb.CreateListenerInput
	o.Fill(&in)
	finishActions(o, defaultAction, in.DefaultActions)
	in.Protocol = types.ProtocolEnum(strings.ToUpper(cmp.Or(o.Str("protocol"), usualProtocol(o.Values))))
	if o.Has("certificate_arn") {
		in.Certificates = []types.Certificate{{CertificateArn: o.Ptr("certificate_arn")}}
	}
	if auth := in.MutualAuthentication; auth != nil {
		if mode := strings.ToLower(aws.ToString(auth.Mode)); mode == "verify" {
			auth.Mode = &mode
		} else {
			in.MutualAuthentication = &types.MutualAuthenticationAttributes{Mode: &mode}
		}
	}
	return &in
}

// unseenCertificate is how ELB answers while a new IAM certificate spreads.
func unseenCertificate(err error) bool { return conn.Is(err, "CertificateNotFound") }

func createListener(o *res.Object) error {
	in := listening(o)
	return o.CreateOnce(func() (string, error) { return listenerOnPort(o) }, func(ctx context.Context) (arn string, err error) {
		err = o.Retry(res.Propagation, unseenCertificate, func() error {
			out, err := conn.ELB(o.Region).CreateListener(ctx, in)
			if err == nil {
				arn, err = arnOf(out.Listeners, listenerARN)
			}
			return err
		})
		return arn, err
	})
}

func modifyListener(o *res.Object) error {
	if !o.Changed("port", "protocol", "certificate_arn", "ssl_policy", "alpn_policy", defaultAction, mutualTLS) {
		return nil
	}
	all := listening(o)
	in := elb.ModifyListenerInput{
		ListenerArn: o.Ptr("id"), Port: all.Port, Protocol: all.Protocol, Certificates: all.Certificates, SslPolicy: all.SslPolicy,
		AlpnPolicy: all.AlpnPolicy, DefaultActions: all.DefaultActions, MutualAuthentication: all.MutualAuthentication,
	}
	if len(in.Certificates) > 0 && !o.Old.Has("ssl_policy") {
		in.SslPolicy = cmp.Or(in.SslPolicy, new("ELBSecurityPolicy-2016-08")) // a create's default, which a change of protocol lacks
	}
	if in.Protocol == types.ProtocolEnumTls {
		o.FillChanged(&in, "alpn_policy")
	}
	return o.Retry(res.Propagation, unseenCertificate, func() error {
		return res.Err(conn.ELB(o.Region).ModifyListener(o.Ctx, &in))
	})
}

func setListenerAttributes(o *res.Object) error {
	changes := listenerAttributes().changes(map[string]string{}, o.Old, o.Values)
	if len(changes) == 0 {
		return nil
	}
	return afterCreate(o, noListener, func() error {
		return res.Err(conn.ELB(o.Region).ModifyListenerAttributes(o.Ctx, &elb.ModifyListenerAttributesInput{
			ListenerArn: o.Ptr("id"), Attributes: res.Pairs[types.ListenerAttribute](changes),
		}))
	})
}
