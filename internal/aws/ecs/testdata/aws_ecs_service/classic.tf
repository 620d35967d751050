resource "aws_ecs_task_definition" "a" {
  family = "a"
  container_definitions = jsonencode([
    { name = "web", image = "web:1", memory = 64, portMappings = [{ containerPort = 80, hostPort = 80 }] },
  ])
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
  import_id = "main/${aws_ecs_service.test.name}"

  cannot_remove = {
    "task_definition"        = "Only an external controller needs none."
    "load_balancer.elb_name" = "It needs a group or a name."
  }
}

resource "aws_ecs_service" "test" {
  name            = "web"
  cluster         = aws_ecs_cluster.main.id
  task_definition = aws_ecs_task_definition.a.arn

  load_balancer {
    elb_name       = edit(aws_elb.one.name, aws_elb.two.name)
    container_name = "web"
    container_port = 80
  }
}
