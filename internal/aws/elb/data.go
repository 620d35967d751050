package elb

import (
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"plumb/internal/aws/res"
)

// lookUp completes a data source that finds one object by ARN, name or tags. all lists the ARNs of its kind.
func lookUp(t res.Type, named func(*res.Object) (string, error), all func(*res.Object) ([]string, error), read ...func(*res.Object) error) *res.Type {
	t.Data, t.Timeouts = true, res.Timeouts{Read: 20 * time.Minute}
	t.Fields["arn"].Optional().Check(res.ARN)
	t.Fields["name"] = res.String().OrComputed().As("LoadBalancerName", "TargetGroupName")
	t.Fields["tags"] = res.StringMap().OrComputed().Manual()
	t.Read = func(o *res.Object) (err error) {
		arns := []string{o.Str("arn")}
		switch {
		case o.Has("arn"):
		case o.Has("name"):
			arns[0], err = named(o)
		default:
			arns, err = all(o)
		}
		if err == nil {
			err = chooseByTags(o, arns)
		}
		if err != nil {
			return err
		}
		return steps(o, read...)
	}
	return &t
}

// chooseByTags sets the id and the tags to those of the one object that has all the written tags.
func chooseByTags(o *res.Object, arns []string) error {
	wanted, matches := o.Managed(o.Map("tags")), 0
	for some := range slices.Chunk(arns, batchSize) {
		described, err := fetchTags(o, "", some)
		if err != nil {
			return res.GoneIf(err, noBalancer, noGroup)
		}
	next:
		for arn, d := range described {
			candidate := o.Copy()
			candidate.Set("tags", d.Tags)
			tags := o.Managed(candidate.Map("tags"))
			for key, value := range wanted {
				if has, ok := tags[key]; !ok || has != value {
					continue next
				}
			}
			matches++
			o.SetID(arn)
			o.Set("tags", tags)
		}
	}
	switch {
	case matches == 0:
		return res.ErrGone
	case matches > 1:
		return fmt.Errorf("%d objects match, and one is needed. Add a name, or tags that tell them apart", matches)
	}
	return nil
}

func arnsOf[V any](all []V, arn func(V) *string) []string {
	return aws.ToStringSlice(res.Map(all, arn))
}

func balancerData() *res.Type {
	return lookUp(res.Type{
		Name: "aws_lb", Summary: "Looks up one load balancer.", Fields: balancerFields().Outputs("name_prefix", capacity),
		Permissions: []string{"DescribeLoadBalancers", "DescribeLoadBalancerAttributes", "DescribeTags"},
	}, balancerNamed, func(o *res.Object) ([]string, error) {
		found, err := listBalancers(o, elb.DescribeLoadBalancersInput{})
		return arnsOf(found, balancerARN), err
	}, readBalancer, readBalancerAttributes, func(o *res.Object) error {
		for _, name := range logBlocks {
			if !o.Has(name) { // the plugin has an empty block even for logs of another type of load balancer
				o.Set(name, o.Block(name))
			}
		}
		return nil
	})
}

func groupData() *res.Type {
	fields := groupFields().Outputs("name_prefix", "ip_address_type", "target_failover", "target_group_health", "target_health_state")
	fields["load_balancing_anomaly_mitigation"].Optional().Noted("Writing it changes nothing.")
	return lookUp(res.Type{
		Name: "aws_lb_target_group", Summary: "Looks up one target group.", Fields: fields,
		Permissions: []string{"DescribeTargetGroups", "DescribeTargetGroupAttributes", "DescribeTags"},
	}, groupNamed, func(o *res.Object) ([]string, error) {
		found, err := listGroups(o, elb.DescribeTargetGroupsInput{})
		return arnsOf(found, groupARN), err
	}, readGroup, readGroupAttributes)
}
