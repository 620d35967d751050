// Package classic is the sandbox's Classic Load Balancers. They carry no traffic, so every instance is healthy.
package classic

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/schemas"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/sandbox/api"
	"plumb/internal/sandbox/ec2"
)

// Service returns the API.
func Service() api.Service {
	const name = "LoadBalancerName! "
	return api.Service{
		Name: "elasticloadbalancing", Schema: schemas.ElasticLoadBalancing_v7, Protocol: api.Query, Invalid: "ValidationError",
		Ops: []api.Operation{
			api.Op(createLoadBalancer, name+"Listeners! AvailabilityZones Scheme SecurityGroups Subnets Tags"),
			api.Op(describeLoadBalancers, "LoadBalancerNames Marker PageSize"),
			api.Op(deleteLoadBalancer, name),
			api.Op(describeAttributes, name),
			api.Op(modifyAttributes, name+"LoadBalancerAttributes!"),
			api.Op(configureHealthCheck, name+"HealthCheck!"),
			api.Op(createListeners, name+"Listeners!"),
			api.Op(deleteListeners, name+"LoadBalancerPorts!"),
			api.Op(applySecurityGroups, name+"SecurityGroups!"),
			api.Op(attachSubnets, name+"Subnets!"),
			api.Op(detachSubnets, name+"Subnets!"),
			api.Op(enableZones, name+"AvailabilityZones!"),
			api.Op(disableZones, name+"AvailabilityZones!"),
			api.Op(registerInstances, name+"Instances!"),
			api.Op(deregisterInstances, name+"Instances!"),
			api.Op(describeInstanceHealth, name+"Instances"),
			api.Op(addTags, "LoadBalancerNames! Tags!"),
			api.Op(removeTags, "LoadBalancerNames! Tags!"),
			api.Op(describeTags, "LoadBalancerNames!"),
		},
	}
}

type balancer struct {
	Shown      types.LoadBalancerDescription
	Attributes types.LoadBalancerAttributes
	Tags       api.Tags
	Interfaces []string
}

var balancers = api.Table[balancer]{Name: "classic/load-balancer"}

// Exists reports whether there is a load balancer of this name.
func Exists(c *api.Call, name string) bool { return balancers.Has(c, name) }

func find(c *api.Call, name string) (*balancer, error) {
	if b := balancers.Get(c, name); b != nil {
		return b, nil
	}
	return nil, api.Fail[types.AccessPointNotFoundException]("There is no ACTIVE Load Balancer named '%s'", name)
}

// change stores what edit makes of a load balancer, and returns its description.
func change(c *api.Call, name string, edit func(*balancer) error) (types.LoadBalancerDescription, error) {
	b, err := find(c, name)
	if err != nil {
		return types.LoadBalancerDescription{}, err
	}
	err = edit(b)
	balancers.Put(c, name, b)
	return b.Shown, err
}

func conflict(format string, args ...any) error {
	return api.Fail[types.InvalidConfigurationRequestException](format, args...)
}

func newBalancer(c *api.Call, name, scheme string) *balancer {
	dns := fmt.Sprintf("%s-%d.%s.elb.amazonaws.com", name, 100000000+c.Next("elb/dns"), c.Region)
	if scheme == "internal" {
		dns = "internal-" + dns
	}
	return &balancer{
		Shown: types.LoadBalancerDescription{
			LoadBalancerName: &name, Scheme: &scheme, DNSName: &dns, CreatedTime: new(c.Now), Policies: &types.Policies{},
			CanonicalHostedZoneNameID: new(fmt.Sprintf("Z%X", sha256.Sum256([]byte(c.Region+"app")))[:14]), // that of Application Load Balancers
		},
		Attributes: types.LoadBalancerAttributes{
			AccessLog: &types.AccessLog{}, CrossZoneLoadBalancing: &types.CrossZoneLoadBalancing{},
			ConnectionDraining: &types.ConnectionDraining{Timeout: new(int32(300))}, ConnectionSettings: &types.ConnectionSettings{IdleTimeout: new(int32(60))},
			AdditionalAttributes: []types.AdditionalAttribute{{Key: new(desyncMode), Value: new("defensive")}},
		},
	}
}

func createLoadBalancer(c *api.Call, in *elb.CreateLoadBalancerInput) (*elb.CreateLoadBalancerOutput, error) {
	name, scheme := *in.LoadBalancerName, cmp.Or(aws.ToString(in.Scheme), "internet-facing")
	switch err := c.Text("LoadBalancerName", &name, 1, 32, "-"); {
	case err != nil:
		return nil, err
	case strings.Trim(name, "-") != name:
		return nil, c.Invalid("LoadBalancerName cannot begin or end with a hyphen.")
	case scheme != "internal" && scheme != "internet-facing":
		return nil, api.Fail[types.InvalidSchemeException]("The scheme is internal or internet-facing.")
	case (len(in.Subnets) == 0) == (len(in.AvailabilityZones) == 0):
		return nil, c.Invalid("Either AvailabilityZones or Subnets must be specified, and not both.")
	case len(in.Listeners) == 0:
		return nil, c.Missing("Listeners")
	case Exists(c, name):
		return nil, api.Fail[types.DuplicateAccessPointNameException]("Load balancer name %s is already in use.", name)
	}
	b := newBalancer(c, name, scheme)
	subnets, err := defaultSubnets(c, in.AvailabilityZones)
	if err = cmp.Or(err, b.listen(c, in.Listeners), b.tag(c, in.Tags)); err != nil {
		return nil, err
	}
	b.Shown.HealthCheck = &types.HealthCheck{
		Target:   new(fmt.Sprint("TCP:", *in.Listeners[0].InstancePort)),
		Interval: new(int32(30)), Timeout: new(int32(5)), HealthyThreshold: new(int32(10)), UnhealthyThreshold: new(int32(2)),
	}
	err = b.place(c, append(subnets, in.Subnets...), in.SecurityGroups)
	balancers.Put(c, name, b)
	return &elb.CreateLoadBalancerOutput{DNSName: b.Shown.DNSName}, err
}

// named returns the load balancers of a call that takes up to 20.
func named(c *api.Call, names []string) ([]*balancer, error) {
	if len(names) > 20 {
		return nil, c.Invalid("At most 20 load balancers can be named.")
	}
	var all []*balancer
	for _, name := range api.Unique(names) {
		b, err := find(c, name)
		if err != nil {
			return nil, err
		}
		all = append(all, b)
	}
	return all, nil
}

func describeLoadBalancers(c *api.Call, in *elb.DescribeLoadBalancersInput) (*elb.DescribeLoadBalancersOutput, error) {
	found, err := named(c, in.LoadBalancerNames)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		found = balancers.List(c, "")
	}
	name := func(b *balancer) string { return *b.Shown.LoadBalancerName }
	found, next, err := api.Page(c, found, name, api.Paging{Token: in.Marker, Size: in.PageSize, Default: 400, Max: 400})
	shown := api.Map(found, func(b *balancer) types.LoadBalancerDescription { return b.Shown })
	return &elb.DescribeLoadBalancersOutput{LoadBalancerDescriptions: shown, NextMarker: next}, err
}

func deleteLoadBalancer(c *api.Call, in *elb.DeleteLoadBalancerInput) (*elb.DeleteLoadBalancerOutput, error) {
	if b := balancers.Get(c, *in.LoadBalancerName); b != nil {
		for _, id := range b.Interfaces {
			ec2.Detach(c, id)
		}
		balancers.Delete(c, *in.LoadBalancerName)
	}
	return nil, nil
}
