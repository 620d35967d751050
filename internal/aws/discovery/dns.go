package discovery

import (
	"strings"

	sd "github.com/aws/aws-sdk-go-v2/service/servicediscovery"
	"github.com/aws/aws-sdk-go-v2/service/servicediscovery/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// dnsNamespace completes what the two kinds of namespace with a hosted zone have in common. visibility is Private or Public.
func dnsNamespace(visibility string, t *res.Type) *res.Type {
	t.Fields.With(res.Fields{
		"arn":         res.String().Output(),
		"name":        namespaceName(253),
		"description": res.String().Length(0, 1024),
		"hosted_zone": res.String().Output().As("Properties.DnsProperties.HostedZoneId"),
	})
	t.Tags, t.Delete = tagging(), deleteNamespace
	t.Unsent = map[string]string{"*.Properties": res.NoArgument, "*.Namespace.Properties": res.NoArgument}
	t.Permissions = append(namespacePermissions(),
		"servicediscovery:Create"+visibility+"DnsNamespace", "servicediscovery:Update"+visibility+"DnsNamespace",
		// Cloud Map makes the zone with the caller's permissions.
		"route53:CreateHostedZone", "route53:GetHostedZone", "route53:ListHostedZonesByName", "route53:DeleteHostedZone")
	return t
}

func privateNamespace() *res.Type {
	const kind = types.NamespaceTypeDnsPrivate
	t := dnsNamespace("Private", &res.Type{
		Name: "aws_service_discovery_private_dns_namespace", ImportID: "ns-1234567890abcdef:vpc-0123456789abcdef0",
		Summary: "A Cloud Map namespace with a hosted zone that one VPC sees.",
		Fields:  res.Fields{"vpc": res.String().Required().Replaces().Unread()},
		Create: createNamespace(kind, func(o *res.Object, token *string) (*string, error) {
			in := sd.CreatePrivateDnsNamespaceInput{CreatorRequestId: token}
			o.Fill(&in)
			return operationOf(conn.Discovery(o.Region).CreatePrivateDnsNamespace(o.Ctx, &in))
		}),
		Read: readNamespace(kind),
		Update: updater(func(o *res.Object) (*string, error) {
			return operationOf(conn.Discovery(o.Region).UpdatePrivateDnsNamespace(o.Ctx, &sd.UpdatePrivateDnsNamespaceInput{
				Id: o.Ptr("id"), Namespace: &types.PrivateDnsNamespaceChange{Description: new(o.Str("description"))},
			}))
		}),
		Import: func(o *res.Object, id string) error {
			namespace, vpc, _ := strings.Cut(id, ":")
			if namespace == "" || vpc == "" {
				return res.ErrImportID
			}
			o.SetID(namespace)
			o.Set("vpc", vpc)
			return nil
		},
	})
	t.Permissions = append(t.Permissions, "ec2:DescribeVpcs", "ec2:DescribeRegions")
	return t
}

func publicNamespace() *res.Type {
	const kind = types.NamespaceTypeDnsPublic
	return dnsNamespace("Public", &res.Type{
		Name: "aws_service_discovery_public_dns_namespace", ImportID: "ns-1234567890abcdef",
		Summary: "A Cloud Map namespace with a public hosted zone.",
		Fields:  res.Fields{},
		Create: createNamespace(kind, func(o *res.Object, token *string) (*string, error) {
			in := sd.CreatePublicDnsNamespaceInput{CreatorRequestId: token}
			o.Fill(&in)
			return operationOf(conn.Discovery(o.Region).CreatePublicDnsNamespace(o.Ctx, &in))
		}),
		Read: readNamespace(kind),
		Update: updater(func(o *res.Object) (*string, error) {
			return operationOf(conn.Discovery(o.Region).UpdatePublicDnsNamespace(o.Ctx, &sd.UpdatePublicDnsNamespaceInput{
				Id: o.Ptr("id"), Namespace: &types.PublicDnsNamespaceChange{Description: new(o.Str("description"))},
			}))
		}),
		Unique: res.UniqueBy("name", findNamespace(kind)),
	})
}
