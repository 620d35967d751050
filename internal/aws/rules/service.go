package rules

import (
	"slices"
	"strings"

	"plumb/internal/plan"
	"plumb/internal/review"
)

const (
	serviceType = "aws_ecs_service"
	taskSetType = "aws_ecs_task_set"
)

var serviceTypes = []string{serviceType, taskSetType}

// instanceModes are the network modes that give a task no interface of its own.
// They are listed, so that a newer mode is not taken for one.
var instanceModes = []string{"bridge", "host", "none"}

// controller is "" if it is not known.
func controller(service field) string {
	if service.get("deployment_controller").empty() {
		return "ECS"
	}
	for _, block := range service.each("deployment_controller") {
		return block.string("type")
	}
	return ""
}

// onDeployment runs a rule where ECS will match a service to its task
// definition. An EXTERNAL controller leaves that to task sets, and an update of
// other arguments leaves a match that ECS has accepted.
func onDeployment(run func(*check)) func(*check) {
	return func(c *check) {
		if kind := controller(c.field); kind != "ECS" && kind != "CODE_DEPLOY" {
			return
		}
		if c.object.Action.Creates() || changes(c.object, "task_definition", "load_balancer", "service_registries", "network_configuration",
			"service_connect_configuration", "vpc_lattice_configurations", "volume_configuration", "capacity_provider_strategy", "launch_type") {
			run(c)
		}
	}
}

// withTask runs a rule on each of some blocks, if the task definition can be told.
func (c *check) withTask(blocks []field, run func(*task, field)) {
	if len(blocks) == 0 {
		return
	}
	if t := c.linkedTask(); t != nil {
		for _, block := range blocks {
			run(t, block)
		}
	}
}

// ECS API, LoadBalancer: containerName and containerPort.
func loadBalancerContainers(c *check) {
	c.withTask(c.each("load_balancer"), func(t *task, block field) { c.containerPort(t, block, "load_balancer") })
}

// ECS API, ServiceRegistry: containerName and containerPort.
func registryContainers(c *check) {
	blocks := c.each("service_registries")
	for _, block := range blocks {
		if port := block.get("port"); port.given() && block.get("container_name").given() && block.get("container_port").given() {
			c.refuse(port, "Service registry has two ports", "ECS takes either port, or container_name with container_port. Remove one of them.")
		}
	}
	c.withTask(blocks, func(t *task, block field) { c.containerPort(t, block, "service_registries") })
}

func (c *check) containerPort(t *task, block field, kind string) {
	nameAt, portAt := block.get("container_name"), block.get("container_port")
	name := nameAt.text()
	if t.lacks(name) {
		c.refuse(nameAt, "Container not in the task", "%s must name a container of %s. %s", kind, t.object.Addr, t.names().instead(name))
	}
	of := t.container(name.s)
	port, _ := review.Int(portAt.value)
	if name.s == "" || of == nil || port == 0 || slices.ContainsFunc(of.PortMappings, func(m portMapping) bool { return m.covers(port) }) {
		return
	}
	var ports choices
	for _, m := range of.PortMappings {
		if m.ContainerPortRange != "" {
			ports = append(ports, t.quote(m.ContainerPortRange))
		} else {
			ports = append(ports, number(m.ContainerPort, t.secret))
		}
	}
	c.refuse(portAt, "Port not in the container", "%s must name a containerPort in the portMappings of the container %s of %s. %s Use one of those, or map this port.",
		kind, name.equalling(t.quote(of.Name)), t.object.Addr, ports.instead(portAt.text()))
}

// ECS API: portName of ServiceConnectService and of VpcLatticeConfiguration.
func portNames(c *check) {
	blocks := c.each("vpc_lattice_configurations")
	for _, connect := range c.each("service_connect_configuration") {
		if review.True(connect.value, "enabled") {
			blocks = append(blocks, connect.each("service")...)
		}
	}
	c.withTask(blocks, func(t *task, block field) {
		var names choices
		for _, of := range t.containers {
			for _, m := range of.PortMappings {
				if m.Name != "" {
					names = append(names, t.quote(m.Name))
				}
			}
		}
		if at := block.get("port_name"); at.given() && len(t.containers) > 0 && !names.has(at.text()) {
			c.refuse(at, "Port name not in the task", "port_name must be the name of one of the portMappings of %s. %s", t.object.Addr, names.instead(at.text()))
		}
	})
}

// ECS API, ServiceVolumeConfiguration: name.
func serviceVolumes(c *check) {
	c.withTask(c.each("volume_configuration"), func(t *task, block field) {
		volumes, known := t.volumes()
		if at := block.get("name"); known && at.given() && !volumes.has(at.text()) {
			c.refuse(at, "Volume not in the task", "volume_configuration must name a volume of %s. %s", t.object.Addr, volumes.instead(at.text()))
		}
	})
}

// networkMode is that of the tasks, if it is known, and what decides it.
func (c *check) networkMode() (mode text, source string) {
	if c.runsOnFargate() {
		return text{s: "awsvpc"}, "Fargate"
	}
	if t := c.linkedTask(); t != nil {
		return t.networkMode(), t.object.Addr.String()
	}
	return text{}, ""
}

// ECS API, CreateService: networkConfiguration.
func networkConfiguration(c *check) {
	switch mode, source := c.networkMode(); {
	case mode.s == "awsvpc" && c.get("network_configuration").empty():
		c.refuse(c.field, "Network configuration missing",
			"%s gives each task a network interface of its own, so ECS must know where to put it. Add a network_configuration block with subnets.", source)
	case slices.Contains(instanceModes, mode.s) && c.get("network_configuration").given():
		c.refuse(c.get("network_configuration"), "Network configuration does not apply",
			`%s has the network mode %s, and only awsvpc takes a network_configuration. Remove the block, or set network_mode = "awsvpc".`, source, mode)
	}
}

// ECS API, LoadBalancer: targetGroupArn. ECS refuses the converse too, as in
// hashicorp/terraform-provider-aws#12252.
func targetTypes(c *check) {
	if len(c.each("load_balancer")) == 0 {
		return
	}
	mode, source := c.networkMode()
	needed := map[string]string{"awsvpc": "ip", "bridge": "instance", "host": "instance"}[mode.s]
	if needed == "" {
		return
	}
	for _, link := range c.targetGroups() {
		kind := planned(link.group).get("target_type").text()
		if kind.s == needed || !slices.Contains([]string{"instance", "ip", "lambda", "alb"}, kind.s) {
			continue
		}
		c.refuse(link.at, "Target type does not fit the network mode",
			"%s has the target type %s, but %s uses the network mode %s. Set the group's target_type to %s, which replaces a group that exists.",
			link.group.Addr, kind, source, mode, text{s: needed, secret: mode.secret})
	}
}

type targetGroupLink struct {
	at    field
	group *review.Object
}

// targetGroups lists the groups that the load_balancer blocks certainly name.
func (c *check) targetGroups() (links []targetGroupLink) {
	// Blocks that differ only in an unknown ARN cannot be told apart, and share their origins.
	alike := map[[2]string][]field{}
	var order [][2]string
	for _, block := range c.each("load_balancer") {
		at, key := block.get("target_group_arn"), [2]string{block.string("container_name"), block.get("container_port").text().s}
		if !at.known() {
			if alike[key] = append(alike[key], at); len(alike[key]) == 1 {
				order = append(order, key)
			}
		} else if group := c.view.Other(targetGroupsByARN, at.text().s, c.object); group != nil {
			links = append(links, targetGroupLink{at, group})
		}
	}
	for _, key := range order {
		blocks := alike[key]
		// With more groups than blocks, a condition leaves some of them unused.
		if groups := awaited(c.view, c.object, blocks[0], targetGroupTypes, "arn", "id"); len(groups) <= len(blocks) {
			for _, group := range groups {
				links = append(links, targetGroupLink{blocks[0], group})
			}
		}
	}
	return links
}

// ECS API, CreateService: launchType. In an update, it may be left from before.
func launchType(c *check) {
	if at := c.get("launch_type"); c.object.Action.Creates() && at.given() && c.get("capacity_provider_strategy").given() {
		c.refuse(at, "Both a launch type and a strategy", "ECS takes either launch_type or capacity_provider_strategy. Remove one of them.")
	}
}

// ECS API, CreateService: schedulingStrategy.
func daemon(c *check) {
	const summary = "Service cannot be a daemon"
	switch at, kind := c.get("scheduling_strategy"), controller(c.field); {
	case at.text().s != "DAEMON" || !c.object.Action.Creates():
	case c.runsOnFargate():
		c.refuse(at, summary, "A daemon runs once on each instance, and Fargate has none. Use REPLICA, or run it on EC2.")
	case kind == "CODE_DEPLOY" || kind == "EXTERNAL":
		c.refuse(at, summary, "Only the ECS deployment controller runs daemons. Use REPLICA, or remove deployment_controller.")
	}
}

// ECS API, UpdateService: what the CODE_DEPLOY controller lets it change.
func codeDeployUpdate(c *check) {
	o, at := c.object, c.get("task_definition")
	if o.Action != plan.Update || controller(prior(o)) != "CODE_DEPLOY" || controller(c.field) != "CODE_DEPLOY" {
		return
	}
	before, after := lastPart(prior(o).string("task_definition")), lastPart(at.text().s)
	moves := strings.Contains(before, ":") && strings.Contains(after, ":") && before != after
	if !at.known() {
		next := c.taskObject()
		moves = next != nil && c.reads(at, next, "arn", "revision")
	}
	if moves {
		c.refuse(at, "Only CodeDeploy can change this task definition",
			"ECS does not update the task definition of a service whose controller is CODE_DEPLOY. Add task_definition to ignore_changes, and roll it out with a CodeDeploy deployment.")
	}
}
