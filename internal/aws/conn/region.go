package conn

import (
	"unsafe"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// service names a client. Each has its own limits.
type service string

const (
	serviceDiscovery   service = "servicediscovery"
	serviceEC2         service = "ec2"
	serviceECS         service = "ecs"
	serviceELB         service = "elasticloadbalancing"
	serviceIAM         service = "iam"
	serviceLogs        service = "logs"
	serviceSSO         service = "sso"
	serviceAppScaling  service = "application-autoscaling"
	serviceAutoScaling service = "autoscaling"
	serviceClassicELB  service = "classic elasticloadbalancing"
	serviceCloudWatch  service = "cloudwatch"
	serviceECR         service = "ecr"
	serviceRoute53     service = "route53"
	serviceSecrets     service = "secretsmanager"
	serviceSSM         service = "ssm"
	serviceSTS         service = "sts"
)

// Region is an account in one region.
type Region struct {
	*Account
	Name string

	clients unsafe.Pointer // to a clients
}

// ARN names a resource of the account in this region. IAM's ARNs have no region.
func (r *Region) ARN(service, resource string) string {
	name := arn.ARN{Partition: r.Partition, Service: service, Region: r.Name, AccountID: r.ID, Resource: resource}
	if service == string(serviceIAM) {
		name.Region = ""
	}
	return name.String()
}
