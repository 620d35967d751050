package autoscaling

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"plumb/internal/aws/res"
)

func attachment() *res.Type {
	which := func(o *res.Object) (link[string], []string) {
		if o.Has("elb") {
			return classicLink(o, o.Str(groupField)), []string{o.Str("elb")}
		}
		return targetGroupLink(o, o.Str(groupField)), []string{o.Str("lb_target_group_arn")}
	}
	return &res.Type{
		Name: "aws_autoscaling_attachment", Summary: "Attaches a target group or a classic load balancer to an Auto Scaling group.", ImportID: "web,my-classic-balancer",
		Fields:   res.Fields{groupField: groupName(), "elb": res.String().Replaces(), "lb_target_group_arn": res.String().Replaces()},
		Validate: func(config res.Values) error { return config.ExactlyOne("elb", "lb_target_group_arn") },
		Create: func(o *res.Object) error {
			l, items := which(o)
			return l.create(items, res.UniqueName(o.Str(groupField)+"-"))
		},
		Read: func(o *res.Object) error {
			g, err := findGroup(o, o.Str(groupField))
			if err == nil && !slices.Contains(g.LoadBalancerNames, o.Str("elb")) && !slices.Contains(g.TargetGroupARNs, o.Str("lb_target_group_arn")) {
				return res.ErrGone
			}
			return err
		},
		Delete: func(o *res.Object) error {
			l, items := which(o)
			return l.remove(items)
		},
		Import: func(o *res.Object, id string) error {
			field := "elb"
			if strings.Contains(id, ",arn:") {
				field = "lb_target_group_arn"
			}
			parts, err := splitID(id, ",", "GROUP", "BALANCER_NAME_OR_TARGET_GROUP_ARN")
			if err == nil {
				o.Set(groupField, parts[0])
				o.Set(field, parts[1])
				o.SetID(res.UniqueName(parts[0] + "-"))
			}
			return err
		},
		Permissions: actions("DescribeAutoScalingGroups" + classicActions + targetGroupActions),
	}
}

func trafficSourceAttachment() *res.Type {
	which := func(o *res.Object) (link[source], []source) {
		return trafficSourceLink(o, o.Str(groupField)), sourcesOf(o.Blocks("traffic_source"))
	}
	return &res.Type{
		Name: "aws_autoscaling_traffic_source_attachment", Summary: "Attaches a traffic source to an Auto Scaling group.", ImportID: "web,elb,my-classic-balancer",
		Fields: res.Fields{groupField: groupName(), "traffic_source": res.Block(res.Fields{
			"identifier": res.String().Required().Length(1, 2048), "type": res.String().Required().Length(1, 2048),
		}).Replaces()},
		Timeouts: res.Timeouts{Create: 30 * time.Minute, Delete: 30 * time.Minute},
		Validate: func(config res.Values) error { return config.ExactlyOne("traffic_source") },
		Create: func(o *res.Object) error {
			l, items := which(o)
			return l.create(items, fmt.Sprintf("%s,%s,%s", o.Str(groupField), *items[0].Type, *items[0].Identifier))
		},
		Read: func(o *res.Object) error {
			parts, err := splitID(o.ID(), ",", "GROUP", "TYPE", "IDENTIFIER")
			if err != nil {
				return err
			}
			o.Set(groupField, parts[0])
			o.Set("traffic_source", source{Type: &parts[1], Identifier: &parts[2]})
			l, items := which(o)
			if items, err = l.attached(items); err == nil && len(items) == 0 {
				return res.ErrGone
			}
			return err
		},
		Delete: func(o *res.Object) error {
			l, items := which(o)
			return l.remove(items)
		},
		Permissions: actions("DescribeAutoScalingGroups" + trafficSourceActions),
		Unsent:      map[string]string{"AttachTrafficSources.SkipZonalShiftValidation": res.NoArgument},
	}
}
