package elb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/sandbox/api"
)

func isSecure(protocol types.ProtocolEnum) bool {
	return protocol == types.ProtocolEnumHttps || protocol == types.ProtocolEnumTls
}

// checkTLS also fills in the defaults.
func checkTLS(c *api.Call, l *types.Listener) error {
	if !isSecure(l.Protocol) {
		if len(l.Certificates) > 0 || l.SslPolicy != nil || len(l.AlpnPolicy) > 0 || l.MutualAuthentication != nil {
			return c.Invalid("Certificates, TLS policies and mutual authentication are only for HTTPS and TLS listeners")
		}
		return nil
	}
	if l.SslPolicy = cmp.Or(l.SslPolicy, new("ELBSecurityPolicy-2016-08")); !strings.HasPrefix(*l.SslPolicy, "ELBSecurityPolicy-") {
		return api.Fail[types.SSLPolicyNotFoundException]("SSL policy '%s' not found", *l.SslPolicy)
	}
	switch policies := []string{"HTTP1Only", "HTTP2Only", "HTTP2Optional", "HTTP2Preferred", "None"}; {
	case len(l.AlpnPolicy) == 0:
	case l.Protocol != types.ProtocolEnumTls:
		return c.Invalid("An ALPN policy can only be specified for TLS listeners")
	case len(l.AlpnPolicy) > 1 || !slices.Contains(policies, l.AlpnPolicy[0]):
		return api.Fail[types.ALPNPolicyNotSupportedException]("The ALPN policy must be one of %s", strings.Join(policies, ", "))
	}
	if l.Protocol == types.ProtocolEnumHttps {
		l.MutualAuthentication = cmp.Or(l.MutualAuthentication, &types.MutualAuthenticationAttributes{})
	}
	_, err := oneCertificate(c, l.Certificates)
	return cmp.Or(err, checkMutual(c, l.Protocol, l.MutualAuthentication))
}

func checkMutual(c *api.Call, protocol types.ProtocolEnum, m *types.MutualAuthenticationAttributes) error {
	if m == nil {
		return nil
	}
	m.Mode = cmp.Or(m.Mode, new("off"))
	switch {
	case *m.Mode == "verify":
		if !isARN(aws.ToString(m.TrustStoreArn), serviceName, "truststore/") {
			return c.Invalid("The mutual authentication mode 'verify' needs the ARN of a trust store")
		}
		if len(m.ClientCertificateIdentityFilters) > 0 && protocol != types.ProtocolEnumTls {
			return c.Invalid("Client certificate identity filters are only for TLS listeners")
		}
		m.IgnoreClientCertificateExpiry = cmp.Or(m.IgnoreClientCertificateExpiry, new(false))
		m.AdvertiseTrustStoreCaNames = cmp.Or(m.AdvertiseTrustStoreCaNames, types.AdvertiseTrustStoreCaNamesEnumOff)
		m.TrustStoreAssociationStatus = types.TrustStoreAssociationStatusEnumActive
	case *m.Mode != "off" && (*m.Mode != "passthrough" || protocol != types.ProtocolEnumHttps):
		return c.Invalid("The mutual authentication mode '%s' is not supported for %s listeners", *m.Mode, protocol)
	case m.TrustStoreArn != nil || m.IgnoreClientCertificateExpiry != nil || m.AdvertiseTrustStoreCaNames != "" || len(m.ClientCertificateIdentityFilters) > 0:
		return c.Invalid("A trust store and its settings cannot be specified for the mutual authentication mode '%s'", *m.Mode)
	}
	return nil
}

// oneCertificate returns the certificate of a request. The sandbox has no certificates: any ARN of one will do.
func oneCertificate(c *api.Call, list []types.Certificate) (string, error) {
	if len(list) != 1 || list[0].IsDefault != nil {
		return "", c.Invalid("Exactly one certificate must be specified, without IsDefault")
	}
	id := aws.ToString(list[0].CertificateArn)
	if !isARN(id, "acm", "certificate/") && !isARN(id, "iam", "server-certificate/") {
		return "", c.Invalid("Certificate ARN '%s' is not valid", id)
	}
	return id, nil
}

// certificateFor returns the listener and the certificate of a call that adds or removes one.
func certificateFor(c *api.Call, listenerARN string, list []types.Certificate) (*listener, string, error) {
	l, err := listeners.need(c, listenerARN)
	if err != nil {
		return nil, "", err
	}
	if !isSecure(l.protocol()) {
		return nil, "", c.Invalid("Certificates are only for HTTPS and TLS listeners")
	}
	id, err := oneCertificate(c, list)
	return l, id, err
}

func addListenerCertificates(c *api.Call, in *elb.AddListenerCertificatesInput) (*elb.AddListenerCertificatesOutput, error) {
	l, id, err := certificateFor(c, *in.ListenerArn, in.Certificates)
	if err != nil {
		return nil, err
	}
	l.Certificates = api.Unique(append(l.Certificates, id))
	listeners.Put(c, *in.ListenerArn, l)
	return &elb.AddListenerCertificatesOutput{Certificates: []types.Certificate{{CertificateArn: &id, IsDefault: new(false)}}}, nil
}

func removeListenerCertificates(c *api.Call, in *elb.RemoveListenerCertificatesInput) (*elb.RemoveListenerCertificatesOutput, error) {
	l, id, err := certificateFor(c, *in.ListenerArn, in.Certificates)
	if err != nil {
		return nil, err
	}
	if id == *l.Shown.Certificates[0].CertificateArn && !slices.Contains(l.Certificates, id) {
		return nil, api.Fail[types.OperationNotPermittedException]("The default certificate cannot be removed")
	}
	l.Certificates = slices.DeleteFunc(l.Certificates, func(other string) bool { return other == id })
	listeners.Put(c, *in.ListenerArn, l)
	return nil, nil
}

func describeListenerCertificates(c *api.Call, in *elb.DescribeListenerCertificatesInput) (*elb.DescribeListenerCertificatesOutput, error) {
	l, err := listeners.need(c, *in.ListenerArn)
	if err != nil {
		return nil, err
	}
	all := api.Map(l.Certificates, func(id string) types.Certificate {
		return types.Certificate{CertificateArn: &id, IsDefault: new(false)}
	})
	for _, own := range l.Shown.Certificates {
		all = append(all, types.Certificate{CertificateArn: own.CertificateArn, IsDefault: new(true)})
	}
	defaultFirst := func(cert types.Certificate) string { return fmt.Sprint(!*cert.IsDefault, *cert.CertificateArn) }
	page, next, err := api.Page(c, all, defaultFirst, paging(in.Marker, in.PageSize))
	return &elb.DescribeListenerCertificatesOutput{Certificates: page, NextMarker: next}, err
}
