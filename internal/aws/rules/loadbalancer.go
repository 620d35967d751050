package rules

import (
	"slices"

	"plumb/internal/plan"
	"plumb/internal/review"
)

var (
	loadBalancerTypes = []string{"aws_lb", "aws_alb"}
	targetGroupTypes  = []string{"aws_lb_target_group", "aws_alb_target_group"}
	listenerTypes     = []string{"aws_lb_listener", "aws_alb_listener"}
	listenerRuleTypes = []string{"aws_lb_listener_rule", "aws_alb_listener_rule"}
	forwarderTypes    = slices.Concat(listenerTypes, listenerRuleTypes)

	targetGroupsByARN      = byARN(targetGroupTypes, planned)
	targetGroupsByPriorARN = byARN(targetGroupTypes, prior)
	forwardersByGroup      = &review.Index{Types: forwarderTypes, Keys: func(_ review.World, o *review.Object) []string { return forwardsTo(prior(o)) }}
)

// forwardsTo lists the ARNs of the target groups of a listener or rule.
func forwardsTo(forwarder field) []string {
	var arns []string
	for _, action := range append(forwarder.each("default_action"), forwarder.each("action")...) {
		if action.string("type") != "forward" {
			continue
		}
		arns = append(arns, action.string("target_group_arn"))
		for _, group := range action.each("forward", "target_group") {
			arns = append(arns, group.string("arn"))
		}
	}
	slices.Sort(arns)
	return slices.DeleteFunc(slices.Compact(arns), func(arn string) bool { return arn == "" })
}

// outlasts reports whether a forwarder will still use a group when that is deleted.
func outlasts(forwarder, group *review.Object) bool {
	switch forwarder.Action {
	case plan.NoOp, plan.Forget:
		return true
	case plan.Update:
		// An update waits for the deletes of what the object depended on.
		return forwarder.Stored != nil && slices.Contains(forwarder.Stored.Dependencies, group.Previous.Block()) ||
			slices.Contains(forwardsTo(planned(forwarder)), prior(group).string("arn"))
	}
	return false
}

const targetGroupInUse = "Target group is still in use"

// ELBv2 API, DeleteTargetGroup: no action may refer to the group.
func replacedTargetGroup(c *check) {
	if c.object.Action != plan.DeleteThenCreate {
		return
	}
	var users []string
	severity := plan.Doubt
	for _, forwarder := range c.view.Lookup(forwardersByGroup, prior(c.object).string("arn")) {
		if outlasts(forwarder, c.object) {
			users, severity = append(users, forwarder.Addr.String()), max(severity, weight(forwarder))
		}
	}
	if len(users) > 0 {
		c.say(severity, c.replacedFor(), targetGroupInUse,
			"This replacement deletes the old group first, which AWS refuses while it gets traffic from %s. "+
				"Set create_before_destroy = true in its lifecycle block, with name_prefix or a new name, so that traffic moves first.", list(users))
	}
}

func deletedTargetGroup(c *check) {
	if c.object.Action != plan.Update {
		return
	}
	for _, arn := range forwardsTo(prior(c.object)) {
		group := c.view.Other(targetGroupsByPriorARN, arn, c.object)
		if group != nil && group.Action == plan.Delete && !group.Stored.CreateBeforeDestroy && outlasts(c.object, group) {
			c.refuse(c.field, targetGroupInUse,
				"%s would be deleted while this still forwards to it, which AWS refuses. "+
					"Keep that group for one more apply, and remove it in the next. If it was only renamed, add a moved block.", group.Addr)
		}
	}
}

// ELBv2 API, CreateListener: Certificates.
func listenerCertificate(c *check) {
	at := c.get("protocol")
	if protocol := at.text().s; (protocol == "HTTPS" || protocol == "TLS") && c.get("certificate_arn").empty() {
		c.refuse(at, "Listener needs a certificate",
			"A listener that speaks TLS needs a default certificate. Set certificate_arn: aws_lb_listener_certificate only adds further ones.")
	}
}
