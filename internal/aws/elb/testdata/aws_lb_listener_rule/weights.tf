resource "aws_lb_target_group" "red" {
  name     = "red"
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.main.id
}

resource "aws_lb_listener" "main" {
  load_balancer_arn = aws_lb.main.arn
  port              = 80

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}

locals {
  cannot_remove = {
    "action.forward"                               = "The type of action needs it."
    "condition.path_pattern"                       = "A condition tests something."
    "condition.path_pattern.values"                = "A condition tests something."
    "transform.host_header_rewrite_config"         = "The type of transform needs it."
    "transform.host_header_rewrite_config.rewrite" = "The type of transform needs it."
    "transform.url_rewrite_config"                 = "The type of transform needs it."
    "transform.url_rewrite_config.rewrite"         = "The type of transform needs it."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = aws_lb_listener.main.arn
  priority     = 10

  action {
    type = "forward"

    forward {
      target_group {
        arn    = edit(aws_lb_target_group.blue.arn, aws_lb_target_group.red.arn)
        weight = edit(80, 0)
      }

      dynamic "target_group" {
        for_each = edit([1], [], "one-group")
        content {
          arn = aws_lb_target_group.green.arn
        }
      }

      stickiness {
        enabled  = edit(true, false)
        duration = edit(600, 1200)
      }
    }
  }

  condition {
    path_pattern {
      values = ["/api/*"]
    }
  }

  transform {
    type = "url-rewrite"

    url_rewrite_config {
      rewrite {
        regex   = edit("^/api/(.*)", "^/v2/(.*)")
        replace = edit("/$1", "/new/$1")
      }
    }
  }

  dynamic "transform" {
    for_each = edit([1], [], "one-transform")
    content {
      type = "host-header-rewrite"

      host_header_rewrite_config {
        rewrite {
          regex   = edit("^a", "^b")
          replace = edit("a.internal", "b.internal")
        }
      }
    }
  }
}
