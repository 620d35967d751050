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
    "condition.path_pattern"        = "A condition tests something."
    "condition.path_pattern.values" = "A condition tests something."
    "action.redirect"               = "The type of action needs it."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = aws_lb_listener.main.arn
  priority     = 10

  action {
    type = "redirect"

    redirect {
      host        = edit("example.com", "www.example.com")
      path        = edit("/old", "/new")
      port        = edit("443", "8443")
      protocol    = edit("HTTPS", "HTTP")
      query       = edit("from=lb", "")
      status_code = edit("HTTP_301", "HTTP_302")
    }
  }

  condition {
    path_pattern {
      values = ["/api/*"]
    }
  }
}
