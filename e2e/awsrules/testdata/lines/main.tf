# Each line that ends in "wrong" is refused, and no other. It is only planned,
# and the provider makes no call.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}

resource "terraform_data" "later" {}

locals {
  unknown = terraform_data.later.id == "" ? [] : ["data"]
}

resource "aws_ecs_task_definition" "faulty" {
  count  = 1
  family = "faulty"
  memory = 512
  container_definitions = jsonencode([
    {
      name  = "web" # the provider may sort this one last
      image = "example/web:1"
      dependsOn = [
        { containerName = "agent", condition = "START" },
        { containerName = "agnet", condition = "START" }, # wrong
      ]
    },
    { name = "agent", image = "example/agent:1" },
  ])
}

resource "aws_ecs_task_definition" "sound" {
  family = "sound"
  memory = 512
  container_definitions = jsonencode([
    { name = "web", image = "example/web:1", portMappings = [{ containerPort = 80 }], mountPoints = [{ sourceVolume = "data" }] },
  ])

  dynamic "volume" {
    for_each = local.unknown
    content {
      name = volume.value
    }
  }
}

resource "aws_lb_target_group" "this" {
  for_each    = toset(["instance", "ip"])
  target_type = each.key
  port        = 80
  protocol    = "HTTP"
  vpc_id      = "vpc-1"
}

resource "aws_ecs_service" "faulty" {
  name            = "faulty"
  task_definition = "${aws_ecs_task_definition.sound.family}:${aws_ecs_task_definition.sound.revision}"

  load_balancer {
    target_group_arn = aws_lb_target_group.this["instance"].arn
    container_name   = "web"
    container_port   = 81 # wrong
  }

  load_balancer {
    target_group_arn = aws_lb_target_group.this["ip"].arn # wrong
    container_name   = "web"
    container_port   = 80
  }
}

# Either task definition may be meant, so apply has to decide.
resource "aws_ecs_service" "open" {
  name            = "open"
  task_definition = length(local.unknown) > 0 ? aws_ecs_task_definition.sound.arn : aws_ecs_task_definition.faulty[0].arn

  load_balancer {
    target_group_arn = aws_lb_target_group.this["instance"].arn
    container_name   = "agent"
    container_port   = 80
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "one" {
  name   = "web" # wrong
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group" "another" {
  name   = "WEB" # wrong
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group" "in_the_default_vpc" {
  name = "web"
}
