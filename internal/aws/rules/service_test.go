package rules

const (
	taskARN = "arn:aws:ecs:r:1:task-definition/f:7"
	fromNew = `from = { task_definition = "aws_ecs_task_definition.t.arn" }`
	badName = `load_balancer = [{ container_name = "wbe" }]`
)

// pair is a new task definition with the container web, and a new service that waits for its ARN.
func pair(task, service string) string {
	return newTask(`arn = unknown, `+task, web) + `"aws_ecs_service.s" = { ` + fromNew + `, after = { task_definition = unknown, ` + service + " } }\n"
}

func storedTask(action string) string {
	return `"aws_ecs_task_definition.t" = { action = ` + action + `, both = { network_mode = "bridge", family = "f", revision = 7, arn = "` + taskARN + `", container_definitions = jsonencode([` + web + "]) } }\n"
}

const groups = `
"aws_lb_target_group.ip" = { after = { arn = unknown, target_type = "ip" } }
"aws_alb_target_group.instance" = { after = { arn = unknown, target_type = "instance" } }
"aws_lb_target_group.old" = { action = "keep", both = { arn = "old", target_type = "instance" } }
"aws_lb_target_group.newer" = { action = "keep", both = { arn = "newer", target_type = "newer" } }
`

var serviceExamples = []example{
	{
		rule: "ecs-load-balancer-container", world: pair(``, `load_balancer = [{ $ }]`),
		fires: each{`container_name = "web", container_port = 8080`, `container_name = "wbe", container_port = 80`},
		quiet: each{
			`container_name = "web", container_port = 80`, `container_name = "web", container_port = 93`,
			`container_name = unknown, container_port = 1`, `container_name = "web", container_port = unknown`,
		},
		says: `It has 80 and "90-95".`, at: "load_balancer[0].container_port",
	},
	{ // by value
		rule: "ecs-load-balancer-container", world: storedTask(`"keep"`) + `"aws_ecs_service.s" = { ` + fromNew + `, after = { ` + badName + `, $ } }`,
		fires: each{`task_definition = "` + taskARN + `"`, `task_definition = "f:7"`},
		quiet: each{`task_definition = "f:6"`, `task_definition = "f"`, `task_definition = "arn:aws:ecs:r:2:task-definition/f:7"`, `task_definition = "f:7", region = "other"`, ``},
		says:  `Did you mean "web"?`, at: "load_balancer[0].container_name",
	},
	{ // by origin
		rule: "ecs-load-balancer-container",
		world: newTask(`family = "f", arn = unknown, revision = unknown`, web) + `
			"aws_ecs_task_definition.u" = { after = { arn = unknown } }
			"aws_ecs_task_definition.kept" = { action = "keep", both = { arn = "arn:kept:1" } }
			"terraform_data.d" = { after = { id = unknown, input = "a" } }
			"aws_ecs_service.s" = { after = { task_definition = unknown, ` + badName + ` }, from = { task_definition = "$" } }`,
		fires: each{
			"aws_ecs_task_definition.t.arn", "var.v aws_ecs_task_definition.t.arn terraform_data.d.input",
			"aws_ecs_task_definition.t.family aws_ecs_task_definition.t.revision",
		},
		quiet: each{
			"", "aws_ecs_task_definition.t.arn aws_ecs_task_definition.u.arn", "aws_ecs_task_definition.t.arn terraform_data.d.id",
			"aws_ecs_task_definition.t.revision", "aws_ecs_task_definition.t.arn data.aws_ecs_task_definition.t.arn",
			"aws_ecs_task_definition.kept.arn aws_ecs_task_definition.t.arn",
		},
		at: "load_balancer[0].container_name",
	},
	{ // by family
		rule:  "ecs-load-balancer-container",
		world: storedTask(`"-/+"`) + `"aws_ecs_service.s" = { after = { task_definition = "f", ` + badName + ` }, from = { task_definition = "aws_ecs_task_definition.t.family" }, $ }`,
		fires: each{``},
		quiet: each{`from = {}`, `action = "update", before = { task_definition = "f" }`, "}\n" + `"aws_ecs_task_definition.u" = { after = { family = "f" }`},
		at:    "load_balancer[0].container_name",
	},
	{ // in an update
		rule:  "ecs-load-balancer-container",
		world: storedTask(`"keep"`) + `"aws_ecs_service.s" = { action = "update", after = { task_definition = "f:7", ` + badName + ` }, before = { task_definition = $, ` + badName + ` } }`,
		fires: each{`"f:6"`}, quiet: each{`"f:7"`}, at: "load_balancer[0].container_name",
	},
	{
		rule: "ecs-registry-container", world: pair(``, `service_registries = [{ $ }]`),
		fires: each{`container_name = "x"`, `container_name = "web", container_port = 1`, `container_name = "web", container_port = 80, port = 80`},
		quiet: each{`container_name = "web", container_port = 80, port = 0`, `container_name = "", container_port = 0, port = 1`, `container_name = "web"`},
		says:  "service_registries must name", at: "service_registries[0].container_name",
	},
	{
		rule: "ecs-port-name", world: pair(``, `$`),
		fires: each{`service_connect_configuration = [{ enabled = true, service = [{ port_name = "https" }] }]`, `vpc_lattice_configurations = [{ port_name = "x" }]`},
		quiet: each{
			`service_connect_configuration = [{ enabled = true, service = [{ port_name = "http" }] }]`,
			`service_connect_configuration = [{ enabled = false, service = [{ port_name = "x" }] }]`,
		},
		says: `Did you mean "http"?`, at: "service_connect_configuration[0].service[0].port_name",
	},
	{
		rule: "ecs-service-volume", world: pair(`volume = $`, `volume_configuration = [{ name = "disk" }]`),
		fires: each{`[]`}, quiet: each{`[{ name = "disk" }]`, `unknown`}, says: "It has none.", at: "volume_configuration[0].name",
	},
	{
		rule: "ecs-network-configuration", world: pair(`network_mode = "awsvpc"`, `$`),
		fires: each{``, `deployment_controller = [{ type = "CODE_DEPLOY" }]`},
		quiet: each{`network_configuration = [{}]`, `network_configuration = unknown`, `deployment_controller = [{ type = "EXTERNAL" }]`, `deployment_controller = unknown`},
		says:  "Add a network_configuration",
	},
	{
		rule: "ecs-network-configuration", world: pair(`network_mode = $`, `network_configuration = [{}]`),
		fires: each{`"bridge"`, `null`}, quiet: each{`"awsvpc"`, `unknown`, `"newer"`}, at: "network_configuration",
	},
	{
		rule: "ecs-network-configuration", world: `"aws_ecs_task_set.s" = { after = { task_definition = "elsewhere:1", $ } }`,
		fires: each{`launch_type = "FARGATE"`, `capacity_provider_strategy = [{ capacity_provider = "FARGATE_SPOT" }]`},
		quiet: each{`launch_type = "EC2"`, `launch_type = "FARGATE", capacity_provider_strategy = [{ capacity_provider = "own" }]`}, says: "Fargate gives",
	},
	{
		rule: "fargate-network-mode", world: pair(`network_mode = "bridge"`, `launch_type = $`),
		fires: each{`"FARGATE"`}, quiet: each{`"EC2"`, `unknown`}, says: "This runs aws_ecs_task_definition.t on Fargate", at: "task_definition",
	},
	{
		rule: "fargate-size", world: pair(`$`, `launch_type = "FARGATE"`),
		fires: each{``}, quiet: each{`cpu = "256", memory = "512"`}, at: "task_definition",
	},
	{
		rule: "ecs-target-type", world: groups + pair(`network_mode = "awsvpc"`, `load_balancer = [{ target_group_arn = $ }]`),
		fires: each{`"old"`}, quiet: each{`"newer"`, `"elsewhere"`, `unknown`},
		says: `Set the group's target_type to "ip"`, at: "load_balancer[0].target_group_arn",
	},
	{
		rule: "ecs-target-type",
		world: groups + storedTask(`"keep"`) + `"aws_ecs_service.s" = {
			after = { task_definition = "f:7", load_balancer = [{ target_group_arn = unknown }] }, from = { load_balancer = "$" } }`,
		fires: each{"aws_lb_target_group.ip.arn"}, quiet: each{"aws_alb_target_group.instance.arn", "aws_alb_target_group.instance.arn aws_lb_target_group.ip.arn"},
		says: `target_type to "instance"`, at: "load_balancer[0].target_group_arn",
	},
	{
		rule: "ecs-launch-type", world: `"aws_ecs_service.s" = { after = { launch_type = "EC2", capacity_provider_strategy = [{}] }, $ }`,
		fires: each{``}, quiet: each{`action = "update", before = { launch_type = "EC2" }`, `after = { launch_type = unknown, capacity_provider_strategy = [{}] }`},
		at: "launch_type",
	},
	{
		rule: "ecs-daemon", world: `"aws_ecs_service.s" = { after = { scheduling_strategy = "DAEMON", $ } }`,
		fires: each{`launch_type = "FARGATE"`, `deployment_controller = [{ type = "EXTERNAL" }]`},
		quiet: each{`launch_type = "EC2"`, `launch_type = "FARGATE", scheduling_strategy = "REPLICA"`}, at: "scheduling_strategy",
	},
	{
		rule: "ecs-code-deploy-update",
		world: newTask(`arn = unknown`, web) + `"aws_ecs_service.s" = { action = "update", ` + fromNew + `
			before = { deployment_controller = [{ type = "CODE_DEPLOY" }], task_definition = "` + taskARN + `" }
			after  = { deployment_controller = [{ type = "CODE_DEPLOY" }], $ } }`,
		fires: each{`task_definition = unknown`, `task_definition = "f:8"`},
		quiet: each{`task_definition = "f:7"`, `task_definition = "f"`, `task_definition = "f:8", deployment_controller = [{ type = "ECS" }]`},
		says:  "ignore_changes", at: "task_definition",
	},
}
