package classic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/ec2"
	"plumb/internal/aws/res"
)

var (
	balancers = res.Batch[types.LoadBalancerDescription]{Size: batchSize, NotFound: []string{noBalancer}, Fetch: fetchBalancers}
	tagSets   = res.Batch[types.TagDescription]{Size: batchSize, NotFound: []string{noBalancer}, Fetch: fetchTags}
)

// complete indexes a reply by name, whose case ELB ignores. ELB reports a missing load balancer by an
// error, so a reply that just lacks one is partial, and does not say that it is gone.
func complete[V any](names []string, items []V, name func(V) *string) (map[string]V, error) {
	reported, found := res.Index(items, func(item V) *string { return new(strings.ToLower(aws.ToString(name(item)))) }), map[string]V{}
	for _, asked := range names {
		item, ok := reported[strings.ToLower(asked)]
		if !ok {
			return nil, fmt.Errorf("ELB's reply says nothing of %s", asked)
		}
		found[asked] = item
	}
	return found, nil
}

func fetchBalancers(o *res.Object, _ string, names []string) (map[string]types.LoadBalancerDescription, error) {
	found, err := res.Pages(func(marker *string) ([]types.LoadBalancerDescription, *string, error) {
		out, err := conn.ClassicELB(o.Region).DescribeLoadBalancers(o.Ctx, &elb.DescribeLoadBalancersInput{LoadBalancerNames: names, Marker: marker})
		if err != nil {
			return nil, nil, err
		}
		return out.LoadBalancerDescriptions, out.NextMarker, nil
	})
	if err != nil {
		return nil, err
	}
	return complete(names, found, func(lb types.LoadBalancerDescription) *string { return lb.LoadBalancerName })
}

func fetchTags(o *res.Object, _ string, names []string) (map[string]types.TagDescription, error) {
	out, err := conn.ClassicELB(o.Region).DescribeTags(o.Ctx, &elb.DescribeTagsInput{LoadBalancerNames: names})
	if err != nil {
		return nil, err
	}
	return complete(names, out.TagDescriptions, func(d types.TagDescription) *string { return d.LoadBalancerName })
}

func read(o *res.Object) error {
	lb, err := balancers.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	tags, err := tagSets.Get(o, "", o.ID())
	if err != nil {
		return err
	}
	o.Take(lb)
	o.Take(tags)
	o.Set("arn", o.ARN("elasticloadbalancing", "loadbalancer/"+o.ID()))
	o.Set("internal", aws.ToString(lb.Scheme) == "internal")
	o.Set("instances", res.Map(lb.Instances, func(i types.Instance) *string { return i.InstanceId }))
	var listeners []types.Listener
	for _, d := range lb.ListenerDescriptions {
		l := *d.Listener
		l.Protocol, l.InstanceProtocol = new(strings.ToLower(aws.ToString(l.Protocol))), new(strings.ToLower(aws.ToString(l.InstanceProtocol)))
		listeners = append(listeners, l)
	}
	o.Set("listener", listeners)
	if err := readSourceGroup(o, lb); err != nil {
		return err
	}
	return readAttributes(o)
}

func readSourceGroup(o *res.Object, lb types.LoadBalancerDescription) error {
	g := lb.SourceSecurityGroup
	if g == nil {
		return nil
	}
	o.Set("source_security_group", strings.TrimPrefix(aws.ToString(g.OwnerAlias)+"/"+aws.ToString(g.GroupName), "/"))
	if lb.VPCId == nil {
		return nil
	}
	id, err := ec2.GroupNamed(o, *lb.VPCId, aws.ToString(g.GroupName))
	if o.Set("source_security_group_id", id); res.IsGone(err) { // the group, and not the load balancer
		return nil
	}
	return err
}

func readAttributes(o *res.Object) error {
	out, err := conn.ClassicELB(o.Region).DescribeLoadBalancerAttributes(o.Ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerName: o.Ptr("id")})
	if err != nil {
		return res.GoneIf(err, noBalancer)
	}
	a, known := out.LoadBalancerAttributes, o.Blocks("access_logs")
	// Of logs that are off ELB may report nothing more, so a block that switches them off stays as it is.
	if o.Take(a); a.AccessLog == nil || !a.AccessLog.Enabled {
		o.Set("access_logs", slices.DeleteFunc(known, func(block res.Values) bool { return block.Bool("enabled") }))
	}
	for _, more := range a.AdditionalAttributes {
		if aws.ToString(more.Key) == desyncMode {
			o.Set("desync_mitigation_mode", more.Value)
		}
	}
	return nil
}
