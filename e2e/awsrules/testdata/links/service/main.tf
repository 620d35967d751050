variable "task_definition" { type = string }
variable "subnet" { type = string }
variable "group" { type = string }
variable "targets" { type = map(object({ arn = string, container = string })) }

locals {
  targets = { for port, target in var.targets : port => merge(target, { port = port }) }
}

resource "aws_ecs_cluster" "this" {
  name = "main"
}

resource "aws_ecs_service" "this" {
  name            = "web"
  cluster         = aws_ecs_cluster.this.id
  task_definition = var.task_definition

  network_configuration {
    subnets         = [var.subnet]
    security_groups = [var.group]
  }

  dynamic "load_balancer" {
    for_each = local.targets

    content {
      target_group_arn = load_balancer.value.arn
      container_name   = load_balancer.value.container
      container_port   = load_balancer.value.port
    }
  }
}
