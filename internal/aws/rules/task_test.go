package rules

// newTask is a task definition that is being created.
func newTask(arguments, containers string) string {
	return `"aws_ecs_task_definition.t" = { after = { container_definitions = jsonencode([` + containers + `]), ` + arguments + " } }\n"
}

const (
	fargate = `requires_compatibilities = ["FARGATE"], `
	web     = `{ name = "web", portMappings = [{ name = "http", containerPort = 80 }, { containerPortRange = "90-95" }] }`
	ports   = `AppPorts = "80", ProxyIngressPort = "1", ProxyEgressPort = "2"`
)

var taskExamples = []example{
	{
		rule: "ecs-proxy-container", world: newTask(`proxy_configuration = [{ container_name = $ }]`, `{ name = "envoy" }, `+web),
		fires: each{`"envoy-proxy"`, `"Envoy"`}, quiet: each{`"envoy"`, `unknown`},
		says: `It has "envoy" and "web". Did you mean "envoy"?`, at: "proxy_configuration[0].container_name",
	},
	{
		rule:  "ecs-proxy-container",
		world: `"aws_ecs_task_definition.t" = { after = { proxy_configuration = [{ container_name = "a" }], container_definitions = $ } }`,
		fires: each{`jsonencode([{ NAME = "b" }])`}, quiet: each{`jsonencode([{ Name = "a" }])`, `unknown`, `"not JSON"`, `jsonencode([{ name = 1 }])`},
		says: `It has "b".`, at: "proxy_configuration[0].container_name",
	},
	{
		rule:  "ecs-proxy-container",
		world: `"aws_ecs_task_definition.t" = { action = $, both = { proxy_configuration = [{ container_name = "a" }], container_definitions = jsonencode([{ name = "b" }]) } }`,
		fires: each{`"-/+"`, `"+/-"`}, quiet: each{`"keep"`, `"update"`, `"delete"`}, at: "proxy_configuration[0].container_name",
	},
	{
		rule: "ecs-proxy-properties", world: newTask(`proxy_configuration = [{ $ }]`, web),
		fires: each{`properties = { IgnoredUid = "1", ` + ports + ` }`, `type = "APPMESH"`, `properties = { IgnoredUID = "", ` + ports + ` }`},
		quiet: each{`properties = { IgnoredGID = "1", ` + ports + ` }`, `properties = { IgnoredUID = unknown, ` + ports + ` }`, `properties = unknown`, `type = "NEWER"`},
		says:  `IgnoredUID or IgnoredGID. Add that to properties. It has "IgnoredUid". Did you mean "IgnoredUID"?`, at: "proxy_configuration[0].properties",
	},
	{
		rule: "ecs-container-reference", world: newTask(``, web+`, { name = "app", $ }`),
		fires: each{`dependsOn = [{ containerName = "web" }, { containerName = "wbe" }]`, `volumesFrom = [{ sourceContainer = "x" }]`, `links = ["x:web"]`},
		quiet: each{`dependsOn = [{ containerName = "web" }]`, `volumesFrom = [{ sourceContainer = "web" }]`, `links = ["web:x"]`, `volumesFrom = [{}]`},
		says:  `Did you mean "web"?`, at: "container_definitions[1].dependsOn[1].containerName",
	},
	{
		rule: "ecs-dependency-condition", world: newTask(``, `{ name = "a", dependsOn = [{ containerName = "b", condition = "SUCCESS" }] }, { name = "b", $ }`),
		fires: each{``, `essential = true`}, quiet: each{`essential = false`},
		says: "Set its essential to false", at: "container_definitions[0].dependsOn[0].condition",
	},
	{
		rule: "ecs-dependency-condition", world: newTask(``, `{ name = "a", dependsOn = [{ containerName = "b", condition = "HEALTHY" }] }, { name = "b", $ }`),
		fires: each{``, `healthCheck = null`}, quiet: each{`healthCheck = { command = ["true"] }`},
		says: "has no healthCheck", at: "container_definitions[0].dependsOn[0].condition",
	},
	{
		rule: "ecs-mount-volume", world: newTask(`volume = $`, `{ name = "a", mountPoints = [{ sourceVolume = "data" }] }`),
		fires: each{`[{ name = "date" }]`, `[]`}, quiet: each{`[{ name = "data" }]`, `[{ name = "x" }, { name = unknown }]`, `unknown`},
		says: `Did you mean "date"?`, at: "container_definitions[0].mountPoints[0].sourceVolume",
	},
	{
		rule: "ecs-essential-container", world: newTask(``, `{ name = "a", essential = false }, $`),
		fires: each{``}, quiet: each{web}, at: "container_definitions[0].essential",
	},
	{
		rule: "ecs-container-memory", world: newTask(`$`, web),
		fires: each{``, `requires_compatibilities = ["EC2"]`},
		quiet: each{`memory = "512"`, `memory = unknown`, fargate, `requires_compatibilities = ["NEWER"]`, `requires_compatibilities = unknown`},
		at:    "container_definitions[0].name",
	},
	{
		rule: "ecs-container-memory", world: newTask(`memory = "1 GB"`, `{ name = "a", $ }`),
		fires: each{`memory = 1025`, `memory = 128, memoryReservation = 129`}, quiet: each{`memory = 1024`, `memory = 128, memoryReservation = 128`},
		says: "more memory than the whole task", at: "container_definitions[0].memory",
	},
	{
		rule: "ecs-host-port", world: newTask(`network_mode = $`, `{ name = "a", portMappings = [{ containerPort = 80, hostPort = 81 }] }`),
		fires: each{`"awsvpc"`, `"host"`}, quiet: each{`"bridge"`, `unknown`},
		says: "maps port 80 to 81", at: "container_definitions[0].portMappings[0].hostPort",
	},
	{
		rule: "ecs-host-port", world: newTask(`network_mode = "awsvpc"`, `{ name = "a", portMappings = [{ containerPort = 80, hostPort = $ }] }`),
		fires: each{`81`}, quiet: each{`80`, `0`, `null`}, at: "container_definitions[0].portMappings[0].hostPort",
	},
	{
		rule: "ecs-execution-role", world: newTask(`$`, `{ name = "a", secrets = [{ name = "s" }] }`),
		fires: each{``, `execution_role_arn = ""`}, quiet: each{`execution_role_arn = "r"`, `execution_role_arn = unknown`},
		says: "read the secrets", at: "container_definitions[0].secrets",
	},
	{
		rule: "ecs-execution-role", world: newTask(fargate, `{ name = "a", $ }`),
		fires:  each{`secrets = [{ name = "s" }]`},
		doubts: each{`image = "1.dkr.ecr.us-east-1.amazonaws.com/a"`, `logConfiguration = { logDriver = "awslogs" }`},
		quiet:  each{`image = "public.ecr.aws/a"`, `secrets = []`}, at: "container_definitions[0].secrets",
	},
	{
		rule: "ecs-log-options", world: newTask(`$`, `{ name = "a", logConfiguration = { logDriver = "awslogs", options = { awslogs-group = "g", awslogs-region = "r" } } }`),
		fires: each{fargate}, quiet: each{``}, says: "needs awslogs-stream-prefix", at: "container_definitions[0].logConfiguration.options",
	},
	{
		rule: "ecs-efs-authorization", world: newTask(`volume = [{ efs_volume_configuration = [{ authorization_config = [{ access_point_id = "p" }], $ }] }]`, web),
		fires: each{``, `transit_encryption = "DISABLED"`, `transit_encryption = "ENABLED", root_directory = "/a"`},
		quiet: each{`transit_encryption = "ENABLED", root_directory = "/"`, `transit_encryption = unknown`},
		at:    "volume[0].efs_volume_configuration[0].transit_encryption",
	},
	{
		rule: "fargate-network-mode", world: newTask(fargate+`network_mode = $`, web),
		fires: each{`"host"`, `null`}, quiet: each{`"awsvpc"`, `unknown`, `"newer"`}, says: `is "host"`, at: "network_mode",
	},
	{
		rule: "fargate-network-mode", world: `"aws_ecs_task_definition.t" = { after = { ` + fargate + `network_mode = unknown }, config = { network_mode = $ } }`,
		fires: each{`null`}, quiet: each{`unknown`}, says: `is "bridge"`, at: "network_mode",
	},
	{
		rule: "fargate-size", world: newTask(fargate+`$`, web),
		fires: each{
			`cpu = "512", memory = "512"`, `cpu = "256"`, `memory = "512"`, `cpu = "256", memory = "1536"`, `cpu = "300", memory = unknown`,
			`cpu = "8 vCPU", memory = "17GB"`, `cpu = "512", memory = "1024", runtime_platform = [{ operating_system_family = "WINDOWS_SERVER_2022_CORE" }]`,
		},
		doubts: each{`cpu = "65536", memory = "262144"`, `cpu = "6144", memory = "16384"`, `cpu = "32768", memory = "65536"`},
		quiet: each{
			`cpu = "256", memory = "2048"`, `cpu = ".25 vcpu", memory = "0.5 GB"`, `cpu = "16384", memory = "122880"`, `cpu = "32768", memory = "249856"`,
			`cpu = unknown, memory = "1"`, `cpu = "256", memory = unknown`, `cpu = "NaN", memory = "512"`,
		},
		says: "takes 1024 to 4096 MiB, in steps of 1024", at: "memory",
	},
	{
		rule: "fargate-unsupported", world: newTask(fargate+`volume = [{ $ }]`, web),
		fires: each{`host_path = "/a"`, `docker_volume_configuration = [{}]`}, quiet: each{`host_path = "", docker_volume_configuration = []`, `host_path = unknown`},
		at: "volume[0].host_path",
	},
	{
		rule: "fargate-unsupported", world: newTask(`requires_compatibilities = [$]`, `{ name = "a", privileged = true }`),
		fires: each{`"EC2", "FARGATE"`}, quiet: each{`"EC2"`}, at: "container_definitions[0].privileged",
	},
}
