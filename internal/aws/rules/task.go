package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/diag"
	"plumb/internal/plan"
	"plumb/internal/review"
)

// ECS API, ProxyConfiguration: containerName is the container that serves as the proxy.
func proxyContainer(c *check, t *task) {
	for _, proxy := range t.each("proxy_configuration") {
		at := proxy.get("container_name")
		if name := at.text(); t.lacks(name) {
			c.refuse(at, "Proxy container not in the task",
				"proxy_configuration must name a container of this task definition. %s", t.names().instead(name))
		}
	}
}

// ECS API, ProxyConfiguration: properties. It also calls EgressIgnoredPorts and
// EgressIgnoredIPs required, but lets them be empty, so they are not asked for.
var neededProperties = [][]string{{"AppPorts"}, {"IgnoredUID", "IgnoredGID"}, {"ProxyEgressPort"}, {"ProxyIngressPort"}}

func proxyProperties(c *check, t *task) {
	for _, proxy := range t.each("proxy_configuration") {
		// Another type of proxy would have other properties.
		if kind := proxy.get("type"); !kind.empty() && kind.text().s != "APPMESH" {
			continue
		}
		properties := proxy.get("properties")
		var missing []string
		for _, either := range neededProperties {
			if !slices.ContainsFunc(either, func(name string) bool { return !properties.get(name).empty() }) {
				missing = append(missing, strings.Join(either, " or "))
			}
		}
		if len(missing) > 0 {
			c.refuse(properties, "Proxy properties missing",
				"An App Mesh proxy needs a value for %s. Add that to properties.%s", list(missing), misspeltProperty(properties))
		}
	}
}

func misspeltProperty(properties field) string {
	if !properties.given() || properties.value.IsMarked() {
		return ""
	}
	needed := slices.Concat(neededProperties...)
	for _, key := range slices.Sorted(maps.Keys(properties.value.AsValueMap())) {
		if hint := diag.Suggest(key, slices.Values(needed)); hint != "" && !slices.Contains(needed, key) {
			return " It has " + text{s: key}.String() + "." + hint
		}
	}
	return ""
}

// ECS API: ContainerDependency's containerName, VolumeFrom's sourceContainer
// and ContainerDefinition's links name containers of the same task definition.
func containerReferences(c *check, t *task) {
	for _, from := range t.containers {
		refer := func(name, key string, rest cty.Path) {
			if name := t.quote(name); t.lacks(name) {
				c.refuse(c.inside(from, key, rest...), "Container not in the task",
					"%s of the container %s names %s, but must name a container of this task definition. %s",
					key, t.quote(from.Name), name, t.names().instead(name))
			}
		}
		for i, dependency := range from.DependsOn {
			refer(dependency.ContainerName, "dependsOn", entry(i, "containerName"))
		}
		for i, source := range from.VolumesFrom {
			refer(source.SourceContainer, "volumesFrom", entry(i, "sourceContainer"))
		}
		for i, link := range from.Links {
			name, _, _ := strings.Cut(link, ":")
			refer(name, "links", cty.IndexIntPath(i))
		}
	}
}

// ECS API, ContainerDependency: condition.
func dependencyConditions(c *check, t *task) {
	const summary = "Container dependency can never be met"
	for _, from := range t.containers {
		for i, dependency := range from.DependsOn {
			switch on, condition := t.container(dependency.ContainerName), dependency.Condition; {
			case on == nil:
			case condition == "HEALTHY" && on.HealthCheck == nil:
				c.refuse(c.inside(from, "dependsOn", entry(i, "condition")...), summary,
					"The container %s waits for %s to be healthy, which has no healthCheck. Give it one, or wait for START.",
					t.quote(from.Name), t.quote(on.Name))
			case (condition == "COMPLETE" || condition == "SUCCESS") && on.essential():
				c.refuse(c.inside(from, "dependsOn", entry(i, "condition")...), summary,
					"The container %s waits for %s to exit, which is essential and so would end the task. Set its essential to false, or wait for START.",
					t.quote(from.Name), t.quote(on.Name))
			}
		}
	}
}

// ECS API, MountPoint: sourceVolume.
func mountVolumes(c *check, t *task) {
	volumes, known := t.volumes()
	for _, from := range t.containers {
		for i, mount := range from.MountPoints {
			if name := t.quote(mount.SourceVolume); known && name.s != "" && !volumes.has(name) {
				c.refuse(c.inside(from, "mountPoints", entry(i, "sourceVolume")...), "Volume not in the task",
					"The container %s mounts %s, so this task definition needs a volume block of that name. %s",
					t.quote(from.Name), name, volumes.instead(name))
			}
		}
	}
}

// ECS API, ContainerDefinition: essential.
func essentialContainer(c *check, t *task) {
	if len(t.containers) > 0 && !slices.ContainsFunc(t.containers, container.essential) {
		c.refuse(c.inside(t.containers[0], "essential"), "Task has no essential container",
			"ECS needs one container whose exit ends the task. Set essential to true for one of them.")
	}
}

// ECS API, ContainerDefinition: memory and memoryReservation.
func containerMemory(c *check, t *task) {
	const summary = "Container memory does not fit"
	memory := t.get("memory")
	limit, limited := amount(memory.text().s, "gb")
	// Fargate's need of a size is another rule, and newer compatibilities may differ.
	onInstances := t.get("requires_compatibilities").empty() || t.requires("EC2") && !t.requires("FARGATE")
	for _, of := range t.containers {
		switch name := t.quote(of.Name); {
		case of.Memory == 0 && of.MemoryReservation == 0 && memory.empty() && onInstances:
			c.refuse(c.inside(of, "name"), summary,
				"Neither the container %s nor the task says how much memory it needs. Set the container's memory or memoryReservation, or the task's memory.", name)
		case of.Memory > 0 && of.MemoryReservation > of.Memory:
			c.refuse(c.inside(of, "memoryReservation"), summary,
				"The container %s reserves more memory than its limit. Lower memoryReservation, or raise memory.", name)
		case limited && of.Memory > limit:
			c.refuse(c.inside(of, "memory"), summary,
				"The container %s asks for more memory than the whole task has. Lower it, or raise the task's memory.", name)
		}
	}
}

// ECS API, PortMapping: hostPort.
func hostPorts(c *check, t *task) {
	mode := t.get("network_mode").text()
	if mode.s != "awsvpc" && mode.s != "host" {
		return
	}
	for _, of := range t.containers {
		for i, m := range of.PortMappings {
			if m.HostPort != 0 && m.ContainerPort != 0 && m.HostPort != m.ContainerPort {
				c.refuse(c.inside(of, "portMappings", entry(i, "hostPort")...), "Host port differs from the container's",
					"The container %s maps port %s to %s, but the network mode %s cannot map ports. Leave hostPort out.",
					t.quote(of.Name), number(m.ContainerPort, t.secret), number(m.HostPort, t.secret), mode)
			}
		}
	}
}

// ECS guide, task_execution_IAM_role. For logs and images it says that a task
// needs the role, not that registering fails without it, so those are doubts.
func executionRole(c *check, t *task) {
	if !t.get("execution_role_arn").empty() {
		return
	}
	fargate := t.requires("FARGATE")
	for _, of := range t.containers {
		var key, need string
		severity := plan.Doubt
		switch registry, _, _ := strings.Cut(of.Image, "/"); {
		case len(of.Secrets) > 0:
			key, need, severity = "secrets", "read the secrets", plan.Refusal
		case fargate && of.LogConfiguration.LogDriver == "awslogs":
			key, need = "logConfiguration", "send the logs"
		case fargate && strings.Contains(registry, ".dkr.ecr.") && strings.Contains(registry, ".amazonaws.com"):
			key, need = "image", "pull the image"
		default:
			continue
		}
		c.say(severity, c.inside(of, key), "Task needs an execution role",
			"ECS needs a role with which to %s of the container %s. Set execution_role_arn.", need, t.quote(of.Name))
		return
	}
}

// ECS guide, using_awslogs.
func logOptions(c *check, t *task) {
	for _, of := range t.containers {
		log := of.LogConfiguration
		if log.LogDriver != "awslogs" || len(log.SecretOptions) > 0 {
			continue
		}
		needed := []string{"awslogs-group", "awslogs-region"}
		if t.requires("FARGATE") {
			needed = append(needed, "awslogs-stream-prefix")
		}
		missing := slices.DeleteFunc(needed, func(name string) bool { _, ok := log.Options[name]; return ok })
		if len(missing) > 0 {
			c.refuse(c.inside(of, "logConfiguration", cty.GetAttrPath("options")...), "Log options missing",
				"The log driver of the container %s needs %s. Add that to its options.", t.quote(of.Name), list(missing))
		}
	}
}

// ECS API, EFSAuthorizationConfig.
func efsAuthorization(c *check, t *task) {
	const summary = "EFS settings conflict"
	for _, efs := range t.each("volume", "efs_volume_configuration") {
		encryption, root := efs.get("transit_encryption"), efs.get("root_directory")
		for _, authorization := range efs.each("authorization_config") {
			accessPoint := authorization.get("access_point_id").given()
			if (accessPoint || authorization.string("iam") == "ENABLED") && (encryption.empty() || review.String(encryption.value) == "DISABLED") {
				c.refuse(encryption, summary, `An access point or IAM authorization works only over TLS. Set transit_encryption = "ENABLED".`)
			}
			if accessPoint && root.given() && root.text().s != "/" {
				c.refuse(root, summary, "An access point brings its own root directory. Leave root_directory out, and set the path on the access point.")
			}
		}
	}
}
