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

resource "aws_lb_listener" "other" {
  load_balancer_arn = aws_lb.main.arn
  port              = 8080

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
    "action.target_group_arn"       = "The type of action needs it."
    "action.fixed_response"         = "The type of action needs it."
    "condition.host_header"         = "A condition tests something."
    "condition.host_header.values"  = "A condition tests something."
    "condition.path_pattern"        = "A condition tests something."
    "condition.path_pattern.values" = "A condition tests something."
    "condition.http_request_method" = "A condition tests something."
    "condition.source_ip"           = "A condition tests something."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = edit(aws_lb_listener.main.arn, aws_lb_listener.other.arn)
  priority     = edit(10, 20)
  tags         = edit({ a = "1", b = "2" }, { a = "3", c = "4" })

  action {
    type             = edit("forward", "fixed-response", "respond")
    target_group_arn = edit(edit(aws_lb_target_group.blue.arn, aws_lb_target_group.green.arn), null, "respond")

    dynamic "fixed_response" {
      for_each = edit([], [1], "respond")
      content {
        content_type = "text/plain"
        status_code  = "503"
      }
    }
  }

  condition {
    host_header {
      values = edit(["a.example.com"], ["a.example.com", "b.example.com"])
    }
  }

  condition {
    path_pattern {
      values = edit(["/api/*"], ["/v2/*"])
    }
  }

  condition {
    http_request_method {
      values = edit(["GET"], ["POST"])
    }
  }

  condition {
    source_ip {
      values = edit(["10.0.0.0/8"], ["192.168.0.0/16"])
    }
  }
}
