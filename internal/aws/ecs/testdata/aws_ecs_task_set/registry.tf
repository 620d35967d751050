resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.0.0/24"
}
resource "aws_service_discovery_private_dns_namespace" "main" {
  name = "internal"
  vpc  = aws_vpc.main.id
}
resource "aws_service_discovery_service" "a" {
  name = "a"
  dns_config {
    namespace_id = aws_service_discovery_private_dns_namespace.main.id
    dns_records {
      type = "SRV"
      ttl  = 10
    }
  }
}
resource "aws_service_discovery_service" "b" {
  name = "b"
  dns_config {
    namespace_id = aws_service_discovery_private_dns_namespace.main.id
    dns_records {
      type = "SRV"
      ttl  = 10
    }
  }
}
resource "aws_ecs_task_definition" "a" {
  family       = "a"
  network_mode = "awsvpc"
  container_definitions = jsonencode([
    { name = "web", image = "web:1", memory = 64, portMappings = [{ containerPort = 80 }] },
    { name = "side", image = "side:1", memory = 64, portMappings = [{ containerPort = 82 }] },
  ])
}
resource "aws_ecs_service" "a" {
  name    = "a"
  cluster = aws_ecs_cluster.main.id
  deployment_controller {
    type = "EXTERNAL"
  }
}

locals {
  cannot_remove = {
    "network_configuration"             = "The network mode awsvpc needs it."
    "service_registries.container_name" = "SRV records need a port."
    "service_registries.container_port" = "SRV records need a port."
    "service_registries.port"           = "SRV records need a port."
  }

  not_imported = {
    "cluster" = "An import cannot know how it is spelt."
  }
}

resource "aws_ecs_task_set" "test" {
  cluster         = aws_ecs_cluster.main.name
  service         = aws_ecs_service.a.name
  task_definition = aws_ecs_task_definition.a.arn

  network_configuration {
    subnets = [aws_subnet.a.id]
  }

  service_registries {
    registry_arn   = edit(aws_service_discovery_service.a.arn, aws_service_discovery_service.b.arn)
    container_name = edit(edit("web", "side", "container"), null, "port")
    container_port = edit(edit(80, 82, "container"), null, "port")
    port           = edit(null, 80, "port")
  }
}
