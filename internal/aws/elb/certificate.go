package elb

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func certificate() *res.Type {
	return &res.Type{
		Name: "aws_lb_listener_certificate", Summary: "A further certificate of a listener, besides its default one.",
		ImportID: examplePrefix + "listener/app/web/50dc6c495c0c9188/f2f7dc8efc522ab2_arn:aws:iam::123456789012:server-certificate/web",
		Fields: res.Fields{
			"listener_arn":    res.ARNString().Required().Replaces(),
			"certificate_arn": res.ARNString().Required().Replaces(),
		},
		Unique: res.UniqueBy("certificate_arn", findCertificate, "listener_arn"),
		Import: func(o *res.Object, id string) error {
			listener, certificate, _ := strings.Cut(id, "_") // a listener's ARN has no underscore
			o.Set("listener_arn", listener)
			if o.Set("certificate_arn", certificate); res.ARN(certificate) != nil {
				return res.ErrImportID
			}
			return importARN("listener")(o, listener)
		},
		Create: addCertificate,
		Read: func(o *res.Object) error {
			return res.Err(findCertificate(o))
		},
		Delete:      removeCertificate,
		Permissions: []string{"AddListenerCertificates", "DescribeListenerCertificates", "RemoveListenerCertificates"},
		Unsent:      map[string]string{"*.Certificates.IsDefault": "AWS only reports it."},
	}
}

var certificates = res.Batch[types.Certificate]{Size: pageSize, Fetch: fetchCertificates}

func fetchCertificates(o *res.Object, listener string, _ []string) (map[string]types.Certificate, error) {
	found, err := res.Pages(func(marker *string) ([]types.Certificate, *string, error) {
		out, err := conn.ELB(o.Region).DescribeListenerCertificates(o.Ctx, &elb.DescribeListenerCertificatesInput{ListenerArn: &listener, Marker: marker, PageSize: aws.Int32(pageSize)})
		if err != nil {
			return nil, nil, err
		}
		return out.Certificates, out.NextMarker, nil
	})
	if conn.Is(err, noListener) {
		return nil, nil
	}
	// The default certificate is listed twice if it was added too.
	found = slices.DeleteFunc(found, func(c types.Certificate) bool { return aws.ToBool(c.IsDefault) })
	return res.Index(found, func(c types.Certificate) *string { return c.CertificateArn }), err
}

func certificateID(o *res.Object) string {
	return o.Str("listener_arn") + "_" + o.Str("certificate_arn")
}

func findCertificate(o *res.Object) (string, error) {
	_, err := certificates.Get(o, o.Str("listener_arn"), o.Str("certificate_arn"))
	return certificateID(o), err
}

func addCertificate(o *res.Object) error {
	in := elb.AddListenerCertificatesInput{ListenerArn: o.Ptr("listener_arn"), Certificates: []types.Certificate{{CertificateArn: o.Ptr("certificate_arn")}}}
	return o.CreateOnce(func() (string, error) { return findCertificate(o) }, func(ctx context.Context) (string, error) {
		return certificateID(o), o.Retry(res.Propagation, unseenCertificate, func() error {
			return res.Err(conn.ELB(o.Region).AddListenerCertificates(ctx, &in))
		})
	})
}

func removeCertificate(o *res.Object) error {
	_, err := conn.ELB(o.Region).RemoveListenerCertificates(o.Ctx, &elb.RemoveListenerCertificatesInput{
		ListenerArn: o.Ptr("listener_arn"), Certificates: []types.Certificate{{CertificateArn: o.Ptr("certificate_arn")}},
	})
	return res.GoneIf(err, noListener, "CertificateNotFound")
}
