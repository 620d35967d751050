resource "aws_security_group" "a" { vpc_id = aws_vpc.main.id }
resource "aws_security_group" "b" { vpc_id = aws_vpc.main.id }
resource "aws_lb_target_group" "a" {
  port        = 80
  protocol    = "HTTP"
  target_type = "instance"
  vpc_id      = aws_vpc.main.id
}
resource "aws_lb_listener" "a" {
  load_balancer_arn = aws_lb.main.arn
  port              = 80
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.a.arn
  }
}
resource "aws_lb_target_group" "b" {
  port        = 80
  protocol    = "HTTP"
  target_type = "instance"
  vpc_id      = aws_vpc.main.id
}
resource "aws_lb_listener" "b" {
  load_balancer_arn = aws_lb.main.arn
  port              = 81
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.b.arn
  }
}
resource "aws_lb_target_group" "c" {
  port        = 80
  protocol    = "HTTP"
  target_type = "instance"
  vpc_id      = aws_vpc.main.id
}
resource "aws_lb_listener" "c" {
  load_balancer_arn = aws_lb.main.arn
  port              = 82
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.c.arn
  }
}
resource "aws_ecs_task_definition" "a" {
  family = "a"
  container_definitions = jsonencode([
    { name = "web", image = "web:1", memory = 64, portMappings = [{ containerPort = 80 }] },
    { name = "side", image = "side:1", memory = 64, portMappings = [{ containerPort = 82 }] },
  ])
}
resource "aws_iam_role" "a" {
  name               = "a"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs.amazonaws.com" } }] })
}

locals {
  import_id = "main/web"

  cannot_remove = {
    "task_definition" = "Only an external controller needs none."
    "load_balancer.target_group_arn" = "It needs a group or a name."
    "ordered_placement_strategy.field" = "binpack needs it."
    "placement_constraints.expression" = "memberOf needs it."
  }

  not_imported = {
    "iam_role" = "An import cannot know how it is spelt."
  }
}

resource "aws_ecs_service" "test" {
  name                = "web"
  cluster             = aws_ecs_cluster.main.id
  task_definition     = aws_ecs_task_definition.a.arn
  scheduling_strategy = edit("REPLICA", "DAEMON", "daemon")
  iam_role            = edit(null, aws_iam_role.a.arn)

  load_balancer {
    target_group_arn = aws_lb_target_group.a.arn
    container_name   = "web"
    container_port   = 80
  }

  dynamic "ordered_placement_strategy" {
    for_each = edit([1], [], "daemon")
    content {
      type  = edit("binpack", "spread", "spread")
      field = edit("cpu", "host", "spread")
    }
  }

  placement_constraints {
    type       = edit("memberOf", "distinctInstance", "distinct")
    expression = edit(edit("attribute:a == 1", "attribute:a == 2"), null, "distinct")
  }

  deployment_controller {
    type = edit("ECS", "CODE_DEPLOY")
  }
}
