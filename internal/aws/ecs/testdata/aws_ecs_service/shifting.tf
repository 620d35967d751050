resource "aws_security_group" "a" { vpc_id = aws_vpc.main.id }
resource "aws_security_group" "b" { vpc_id = aws_vpc.main.id }
resource "aws_lb_target_group" "a" {
  port        = 80
  protocol    = "HTTP"
  target_type = "ip"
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
  target_type = "ip"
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
  target_type = "ip"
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

locals {
  role      = "arn:aws:iam::123456789012:role/"
  function  = "arn:aws:lambda:us-east-1:123456789012:function:"
  lattice   = "arn:aws:vpc-lattice:us-east-1:123456789012:"
  import_id = "main/${aws_ecs_service.test.name}"

  cannot_remove = {
    "task_definition" = "Only an external controller needs none."
    "network_configuration" = "awsvpc needs it."
    "deployment_configuration.lifecycle_hook.target_type" = "A hook that does not pause needs a function."
    "load_balancer.target_group_arn" = "It needs a group or a name."
  }

  plugin_differs = {
    "revision by ARN" = "The plugin updates the service, though the revision is the same."
    "cluster by name" = "The plugin replaces the object, though the cluster is the same."
  }

  not_imported = {
    "cluster" = "An import cannot know how it is spelt."
  }

  plans_nothing = {
    "revision by ARN" = "It is the same revision."
  }
}

resource "aws_ecs_service" "test" {
  name            = edit("web", "all", "made with all")
  cluster         = edit(aws_ecs_cluster.main.arn, aws_ecs_cluster.main.name, "cluster by name")
  task_definition = edit("a:1", aws_ecs_task_definition.a.arn, "revision by ARN")
  launch_type     = "FARGATE"

  network_configuration {
    subnets = [aws_subnet.a.id]
  }

  deployment_controller {
    type = "ECS"
  }

  load_balancer {
    target_group_arn = edit(aws_lb_target_group.a.arn, aws_lb_target_group.c.arn)
    container_name   = edit("web", "side", "container")
    container_port   = edit(80, 82, "container")

    advanced_configuration {
      alternate_target_group_arn = edit(aws_lb_target_group.b.arn, aws_lb_target_group.c.arn)
      production_listener_rule   = edit(aws_lb_listener.a.arn, aws_lb_listener.c.arn)
      test_listener_rule         = edit(aws_lb_listener.b.arn, aws_lb_listener.c.arn)
      role_arn                   = edit("${local.role}a", "${local.role}b")
    }
  }

  vpc_lattice_configurations {
    port_name        = edit("http", "admin")
    role_arn         = edit("${local.role}a", "${local.role}b")
    target_group_arn = edit("${local.lattice}targetgroup/tg-1", "${local.lattice}targetgroup/tg-2")

    dynamic "advanced_configuration" {
      for_each = edit(edit([], [1]), [1], "made with all")
      content {
        alternate_target_group_arn = "${local.lattice}targetgroup/tg-3"
        production_listener_rule   = "${local.lattice}service/svc-1/listener/listener-1"
        test_listener_rule         = "${local.lattice}service/svc-1/listener/listener-2"
      }
    }
  }

  deployment_configuration {
    strategy             = edit(edit("CANARY", "LINEAR", "linear"), "LINEAR", "made with all")
    bake_time_in_minutes = edit(5, 0)

    dynamic "canary_configuration" {
      for_each = edit(edit([1], [], "linear"), [], "made with all")
      content {
        canary_percent              = edit(10, 12.3)
        canary_bake_time_in_minutes = edit(5, 0)
      }
    }

    dynamic "linear_configuration" {
      for_each = edit(edit([], [1], "linear"), [1], "made with all")
      content {
        step_percent              = 25
        step_bake_time_in_minutes = 2
      }
    }

    lifecycle_hook {
      hook_target_arn  = edit("${local.function}a", "${local.function}b")
      role_arn         = edit("${local.role}a", "${local.role}b")
      lifecycle_stages = edit(["PRE_SCALE_UP"], ["PRE_SCALE_UP", "POST_SCALE_UP"])
      hook_details     = edit(jsonencode({ a = [true], b = "1" }), jsonencode({ b = "2" }))
    }

    dynamic "lifecycle_hook" {
      for_each = edit(edit([], [1], "pause"), [1], "made with all")
      content {
        target_type      = "PAUSE"
        hook_target_arn  = ""
        role_arn         = ""
        lifecycle_stages = ["POST_TEST_TRAFFIC_SHIFT"]

        timeout_configuration {
          action             = "CONTINUE"
          timeout_in_minutes = 10
        }
      }
    }
  }
}
