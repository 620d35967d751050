package autoscaling

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

const (
	classicActions       = " AttachLoadBalancers DetachLoadBalancers DescribeLoadBalancers"
	targetGroupActions   = " AttachLoadBalancerTargetGroups DetachLoadBalancerTargetGroups DescribeLoadBalancerTargetGroups"
	trafficSourceActions = " AttachTrafficSources DetachTrafficSources DescribeTrafficSources"
)

// link is one of the three families of calls that tie load balancers to a group. They change the same list,
// but IAM tells them apart, so each argument uses the one that hashicorp/aws does.
type link[T any] struct {
	o              *res.Object
	group          string
	id             func(T) string
	attach, detach func([]T) error
	// page gives states, as pairs of an identifier and its state.
	page func(token *string) ([][2]*string, *string, error)
}

func itself(s string) string { return s }

func classicLink(o *res.Object, group string) link[string] {
	return link[string]{o, group, itself, func(names []string) error {
		return res.Err(conn.AutoScaling(o.Region).AttachLoadBalancers(o.Ctx, &autoscaling.AttachLoadBalancersInput{AutoScalingGroupName: &group, LoadBalancerNames: names}))
	}, func(names []string) error {
		return res.Err(conn.AutoScaling(o.Region).DetachLoadBalancers(o.Ctx, &autoscaling.DetachLoadBalancersInput{AutoScalingGroupName: &group, LoadBalancerNames: names}))
	}, func(token *string) (states [][2]*string, _ *string, _ error) {
		out, err := conn.AutoScaling(o.Region).DescribeLoadBalancers(o.Ctx, &autoscaling.DescribeLoadBalancersInput{AutoScalingGroupName: &group, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		for _, s := range out.LoadBalancers {
			states = append(states, [2]*string{s.LoadBalancerName, s.State})
		}
		return states, out.NextToken, nil
	}}
}

func targetGroupLink(o *res.Object, group string) link[string] {
	client := conn.AutoScaling(o.Region)
	return link[string]{o, group, itself, func(arns []string) error {
		return res.Err(client.AttachLoadBalancerTargetGroups(o.Ctx, &autoscaling.AttachLoadBalancerTargetGroupsInput{AutoScalingGroupName: &group, TargetGroupARNs: arns}))
	}, func(arns []string) error {
		return res.Err(client.DetachLoadBalancerTargetGroups(o.Ctx, &autoscaling.DetachLoadBalancerTargetGroupsInput{AutoScalingGroupName: &group, TargetGroupARNs: arns}))
	}, func(token *string) (states [][2]*string, _ *string, _ error) {
		out, err := client.DescribeLoadBalancerTargetGroups(o.Ctx, &autoscaling.DescribeLoadBalancerTargetGroupsInput{AutoScalingGroupName: &group, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		for _, s := range out.LoadBalancerTargetGroups {
			states = append(states, [2]*string{s.LoadBalancerTargetGroupARN, s.State})
		}
		return states, out.NextToken, nil
	}}
}

type source = types.TrafficSourceIdentifier

func trafficSourceLink(o *res.Object, group string) link[source] {
	return link[source]{o, group, func(s source) string { return aws.ToString(s.Identifier) }, func(list []source) error {
		return res.Err(conn.AutoScaling(o.Region).AttachTrafficSources(o.Ctx, &autoscaling.AttachTrafficSourcesInput{AutoScalingGroupName: &group, TrafficSources: list}))
	}, func(list []source) error {
		return res.Err(conn.AutoScaling(o.Region).DetachTrafficSources(o.Ctx, &autoscaling.DetachTrafficSourcesInput{AutoScalingGroupName: &group, TrafficSources: list}))
	}, func(token *string) (states [][2]*string, _ *string, _ error) {
		out, err := conn.AutoScaling(o.Region).DescribeTrafficSources(o.Ctx, &autoscaling.DescribeTrafficSourcesInput{AutoScalingGroupName: &group, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		for _, s := range out.TrafficSources {
			states = append(states, [2]*string{s.Identifier, s.State})
		}
		return states, out.NextToken, nil
	}}
}

func sourcesOf(blocks []res.Values) []source {
	list := make([]source, len(blocks))
	for i, block := range blocks {
		block.Fill(&list[i])
	}
	return list
}

// within returns those of the items that the group lists in one of the states.
func (l link[T]) within(items []T, states ...string) ([]T, error) {
	listed, err := res.Pages(l.page)
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return !slices.ContainsFunc(listed, func(pair [2]*string) bool {
			return aws.ToString(pair[0]) == l.id(item) && slices.Contains(states, aws.ToString(pair[1]))
		})
	}), goneWithGroup(l.o, l.group, err)
}

func (l link[T]) attached(items []T) ([]T, error) {
	return l.within(items, "Adding", "Added", "InService")
}

// send retries while ten other changes to the group are under way.
func (l link[T]) send(call func([]T) error, items []T) error {
	return l.o.Retry(0, func(err error) bool { return res.Says(err, validationError, "update too many") }, func() error { return call(items) })
}

func (l link[T]) settle(items []T, passing string) error {
	return l.o.Wait("the group's load balancers", func() (bool, error) {
		busy, err := l.within(items, passing)
		return len(busy) == 0, err
	})
}

// change attaches before it detaches, so that traffic always has a way in. A call takes ten.
func (l link[T]) change(added, removed []T) error {
	for items := range slices.Chunk(added, 10) {
		err := l.send(l.attach, items)
		if err == nil {
			err = l.settle(items, "Adding")
		}
		if err != nil {
			return err
		}
	}
	for items := range slices.Chunk(removed, 10) {
		if err := l.remove(items); err != nil {
			return err
		}
	}
	return nil
}

// remove tries again without what is not attached, for which AWS refuses the whole call.
func (l link[T]) remove(items []T) error {
	if err := l.send(l.detach, items); err != nil {
		left, failed := l.attached(items)
		switch {
		case res.IsGone(failed):
			return failed
		case failed != nil || len(left) == len(items):
			return err
		case len(left) > 0:
			if err := l.remove(left); err != nil {
				return err
			}
		}
	}
	return l.settle(items, "Removing")
}

// setTraffic passes over the arguments that are unknown, since they only follow another.
func setTraffic(o *res.Object) error {
	for _, l := range []struct {
		field string
		link[string]
	}{{"load_balancers", classicLink(o, o.ID())}, {"target_group_arns", targetGroupLink(o, o.ID())}} {
		if !o.Known(l.field) {
			continue
		}
		if err := l.change(o.DiffStrings(l.field)); err != nil {
			return err
		}
	}
	if !o.Known("traffic_source") {
		return nil
	}
	added, removed := o.Diff("traffic_source")
	removed = slices.DeleteFunc(removed, func(old res.Values) bool {
		return slices.ContainsFunc(added, func(next res.Values) bool { return next.Str("identifier") == old.Str("identifier") })
	})
	return trafficSourceLink(o, o.ID()).change(sourcesOf(added), sourcesOf(removed))
}

// create attaches for a resource of its own. Attaching again is harmless, which a change of owner relies on.
func (l link[T]) create(items []T, id string) error {
	if err := l.send(l.attach, items); err != nil {
		return err
	}
	l.o.SetID(id)
	return l.settle(items, "Adding")
}
