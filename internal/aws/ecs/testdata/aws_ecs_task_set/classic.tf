resource "aws_ecs_task_definition" "a" {
  family = "a"
  container_definitions = jsonencode([
    { name = "web", image = "web:1", memory = 64, portMappings = [{ containerPort = 80, hostPort = 80 }] },
  ])
}
resource "aws_ecs_service" "a" {
  name    = "a"
  cluster = aws_ecs_cluster.main.id
  deployment_controller {
    type = "EXTERNAL"
  }
}

resource "aws_elb" "one" {
  name               = "one"
  availability_zones = ["us-east-1a"]

  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 80
    instance_protocol = "http"
  }
}

resource "aws_elb" "two" {
  name               = "two"
  availability_zones = ["us-east-1a"]

  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 80
    instance_protocol = "http"
  }
}

locals {
  cannot_remove = {
    "load_balancer.container_port"     = "ECS needs it."
    "load_balancer.load_balancer_name" = "It needs a group or a name."
  }

  plugin_differs = {
    "cluster by ARN" = "The plugin replaces the object, though the cluster is the same."
  }

  not_imported = {
    "cluster" = "An import cannot know how it is spelt."
  }
}

resource "aws_ecs_task_set" "test" {
  cluster         = edit(aws_ecs_cluster.main.name, aws_ecs_cluster.main.arn, "cluster by ARN")
  service         = aws_ecs_service.a.name
  task_definition = aws_ecs_task_definition.a.arn
  force_delete    = true

  load_balancer {
    load_balancer_name = edit(aws_elb.one.name, aws_elb.two.name)
    container_name     = "web"
    container_port     = 80
  }

  dynamic "scale" {
    for_each = edit([], [1])
    content {
      unit  = "PERCENT"
      value = 10
    }
  }
}
