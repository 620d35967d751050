package conn

import (
	"sync"
	"unsafe"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/servicediscovery"
	discoveryschemas "github.com/aws/aws-sdk-go-v2/service/servicediscovery/schemas"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"plumb/internal/awsauth"
)

// clients are a region's, each made at its first use.
//
// Nothing that an interface can hold may lead to a client's type, by a field, a method or a type argument:
// the linker would keep every operation of the service, which costs each run megabytes of memory.
// So Region has an untyped pointer to this, and the SDK's paginators and waiters are not used.
type clients struct {
	onces sync.Map // service to *sync.Once

	ecs         *ecs.Client
	ec2         *ec2.Client
	elb         *elb.Client
	logs        *cloudwatchlogs.Client
	discovery   *servicediscovery.Client
	iam         *iam.Client
	appScaling  *applicationautoscaling.Client
	autoScaling *autoscaling.Client
	classicELB  *elasticloadbalancing.Client
	cloudWatch  *cloudwatch.Client
	ecr         *ecr.Client
	route53     *route53.Client
	secrets     *secretsmanager.Client
	ssm         *ssm.Client
	sts         *sts.Client
}

func newRegion(a *Account, name string) *Region {
	return &Region{Account: a, Name: name, clients: unsafe.Pointer(new(clients))}
}

func made(r *Region) *clients { return (*clients)(r.clients) }

// once builds a service's client at the first call, and makes the others wait for that.
func once[Options any](r *Region, svc service, build func(aws.Config, func(*Options))) {
	first, _ := made(r).onces.LoadOrStore(svc, new(sync.Once))
	first.(*sync.Once).Do(func() {
		build(r.clientConfig(svc), func(o *Options) { awsauth.Redirect(o, r.settings.endpoints[svc]) })
	})
}

// ECS is the client of Elastic Container Service.
func ECS(r *Region) *ecs.Client {
	once(r, serviceECS, func(c aws.Config, o func(*ecs.Options)) { made(r).ecs = ecs.NewFromConfig(c, o) })
	return made(r).ecs
}

// EC2 is the client of EC2 and VPC.
func EC2(r *Region) *ec2.Client {
	once(r, serviceEC2, func(c aws.Config, o func(*ec2.Options)) { made(r).ec2 = ec2.NewFromConfig(c, o) })
	return made(r).ec2
}

// ELB is the client of Elastic Load Balancing, version 2.
func ELB(r *Region) *elb.Client {
	once(r, serviceELB, func(c aws.Config, o func(*elb.Options)) { made(r).elb = elb.NewFromConfig(c, o) })
	return made(r).elb
}

// Logs is the client of CloudWatch Logs.
func Logs(r *Region) *cloudwatchlogs.Client {
	once(r, serviceLogs, func(c aws.Config, o func(*cloudwatchlogs.Options)) { made(r).logs = cloudwatchlogs.NewFromConfig(c, o) })
	return made(r).logs
}

// Discovery is the client of Cloud Map.
func Discovery(r *Region) *servicediscovery.Client {
	once(r, serviceDiscovery, func(c aws.Config, o func(*servicediscovery.Options)) {
		made(r).discovery = servicediscovery.NewFromConfig(c, o, func(o *servicediscovery.Options) {
			// AWS speaks both. The SDK prefers CBOR, which mocks such as moto do not know.
			o.Protocol = awsjson.New11(discoveryschemas.Route53AutoNaming_v20170314)
		})
	})
	return made(r).discovery
}

// IAM is the same client in every region, since the service is global and so are its limits.
func IAM(r *Region) *iam.Client {
	r = r.In("")
	once(r, serviceIAM, func(c aws.Config, o func(*iam.Options)) { made(r).iam = iam.NewFromConfig(c, o) })
	return made(r).iam
}

// AppScaling is the client of Application Auto Scaling.
func AppScaling(r *Region) *applicationautoscaling.Client {
	once(r, serviceAppScaling, func(c aws.Config, o func(*applicationautoscaling.Options)) {
		made(r).appScaling = applicationautoscaling.NewFromConfig(c, o)
	})
	return made(r).appScaling
}

// AutoScaling is the client of EC2 Auto Scaling.
func AutoScaling(r *Region) *autoscaling.Client {
	once(r, serviceAutoScaling, func(c aws.Config, o func(*autoscaling.Options)) {
		made(r).autoScaling = autoscaling.NewFromConfig(c, o)
	})
	return made(r).autoScaling
}

// ClassicELB is the client of Classic Load Balancers.
func ClassicELB(r *Region) *elasticloadbalancing.Client {
	once(r, serviceClassicELB, func(c aws.Config, o func(*elasticloadbalancing.Options)) {
		made(r).classicELB = elasticloadbalancing.NewFromConfig(c, o)
	})
	return made(r).classicELB
}

// CloudWatch is the client of CloudWatch's metrics and alarms.
func CloudWatch(r *Region) *cloudwatch.Client {
	once(r, serviceCloudWatch, func(c aws.Config, o func(*cloudwatch.Options)) { made(r).cloudWatch = cloudwatch.NewFromConfig(c, o) })
	return made(r).cloudWatch
}

// ECR is the client of Elastic Container Registry.
func ECR(r *Region) *ecr.Client {
	once(r, serviceECR, func(c aws.Config, o func(*ecr.Options)) { made(r).ecr = ecr.NewFromConfig(c, o) })
	return made(r).ecr
}

// Route53 is the same client in every region, as IAM is.
func Route53(r *Region) *route53.Client {
	r = r.In("")
	once(r, serviceRoute53, func(c aws.Config, o func(*route53.Options)) { made(r).route53 = route53.NewFromConfig(c, o) })
	return made(r).route53
}

// Secrets is the client of Secrets Manager.
func Secrets(r *Region) *secretsmanager.Client {
	once(r, serviceSecrets, func(c aws.Config, o func(*secretsmanager.Options)) {
		made(r).secrets = secretsmanager.NewFromConfig(c, o)
	})
	return made(r).secrets
}

// SSM is the client of Systems Manager.
func SSM(r *Region) *ssm.Client {
	once(r, serviceSSM, func(c aws.Config, o func(*ssm.Options)) { made(r).ssm = ssm.NewFromConfig(c, o) })
	return made(r).ssm
}

// STS is the client of the Security Token Service, in sts_region if that is set.
func STS(r *Region) *sts.Client {
	once(r, serviceSTS, func(c aws.Config, o func(*sts.Options)) {
		made(r).sts = sts.NewFromConfig(c, r.settings.auth.STSOptions, o)
	})
	return made(r).sts
}
