package elb

import (
	"strings"

	"plumb/internal/aws/res"
)

func listenerFields() res.Fields {
	return listenerAttributes().fields().With(res.Fields{
		"arn":               res.String().Output().As("ListenerArn"),
		"load_balancer_arn": res.ARNString().Required().Replaces(),
		"port":              portField(),
		"protocol":          protocolField().OrComputed(),
		"certificate_arn":   res.ARNString().Manual(),
		"ssl_policy":        res.String().OrComputed(),
		"alpn_policy":       res.String().Implies("None").OneOf("HTTP1Only", "HTTP2Only", "HTTP2Optional", "HTTP2Preferred", "None"),
		defaultAction:       actionsField(false),
		mutualTLS: res.Block(res.Fields{
			"mode":                             res.String().Required().Means(strings.ToLower).OneOf("off", "passthrough", "verify"),
			"trust_store_arn":                  res.ARNString(),
			"ignore_client_certificate_expiry": res.Bool(),
			"advertise_trust_store_ca_names":   res.String().OrComputed().OneOf("on", "off"),
		}).OrComputed(),
	})
}

func listenerAttributes() attributes {
	all := attributes{
		"tcp_idle_timeout_seconds":             keyed("tcp.idle_timeout.seconds", res.Int().OrComputed().Between(60, 6000), "tcp", "geneve", ""),
		"routing_http_response_server_enabled": keyed("routing.http.response.server.enabled", res.Bool().OrComputed(), "http", "https"),
	}
	add := func(key string, protocols ...string) {
		all[strings.ReplaceAll(key, ".", "_")] = keyed(key, res.String().OrComputed(), protocols...)
	}
	for _, header := range []string{
		"mtls_clientcert", "mtls_clientcert_issuer", "mtls_clientcert_leaf", "mtls_clientcert_serial_number", "mtls_clientcert_subject",
		"mtls_clientcert_validity", "tls_cipher_suite", "tls_version",
	} {
		add("routing.http.request.x_amzn_"+header+".header_name", "https")
	}
	for _, header := range []string{
		"access_control_allow_credentials", "access_control_allow_headers", "access_control_allow_methods", "access_control_allow_origin",
		"access_control_expose_headers", "access_control_max_age", "content_security_policy", "strict_transport_security",
		"x_content_type_options", "x_frame_options",
	} {
		add("routing.http.response."+header+".header_value", "http", "https")
	}
	return all
}

func planListener(p *res.Planning) error {
	planActions(p, defaultAction)
	if p.New() && p.Config.Known("protocol") && !p.Config.Has("protocol") {
		return nil // which attributes apply is known only then
	}
	all := listenerAttributes()
	all.confine(p, "protocol")
	if p.Changed("protocol") {
		leftToAWS(p.Values, p.Config, "ssl_policy", mutualTLS)
		for name, a := range all {
			if leftToAWS(p.Values, p.Config, name); !a.appliesTo(strings.ToLower(p.Str("protocol"))) {
				p.Unknown(name)
			}
		}
	}
	if auth, old := p.Block(mutualTLS), p.Old.Block(mutualTLS); p.Config.Has(mutualTLS) {
		if !strings.EqualFold(auth.Str("mode"), old.Str("mode")) {
			leftToAWS(auth, p.Config.Block(mutualTLS), "advertise_trust_store_ca_names")
		}
		ignoreIf(auth.Known("mode"), !strings.EqualFold(auth.Str("mode"), "verify"), auth, old, "trust_store_arn", "ignore_client_certificate_expiry")
		p.Set(mutualTLS, auth)
	}
	return checkRemovals(p)
}

// checkRemovals refuses what ModifyListener would take for no change.
func checkRemovals(p *res.Planning) error {
	removed := func(name string) bool {
		return p.Old.Has(name) && p.Known(name) && !p.Has(name) && !p.Changed("load_balancer_arn")
	}
	switch protocol := strings.ToUpper(p.Str("protocol")); {
	case removed("port"):
		return res.Invalid("port", "A listener cannot be left without a port. Write port = %d to keep the one it has.", p.Old.Int("port"))
	case removed("certificate_arn") && (protocol == "HTTPS" || protocol == "TLS"):
		return res.Invalid("certificate_arn", "The listener speaks %s, and cannot be left without a certificate. Keep certificate_arn, or write another protocol.", protocol)
	}
	return nil
}
