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
    "action.fixed_response"               = "The type of action needs it."
    "condition.host_header"               = "A condition tests something."
    "condition.host_header.regex_values"  = "A condition tests something."
    "condition.path_pattern"              = "A condition tests something."
    "condition.path_pattern.regex_values" = "A condition tests something."
    "condition.http_header"               = "A condition tests something."
    "condition.http_header.values"        = "A condition tests something."
    "condition.http_header.regex_values"  = "A condition tests something."
    "condition.query_string"              = "A condition tests something."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = aws_lb_listener.main.arn

  action {
    type = "fixed-response"

    fixed_response {
      content_type = edit("text/plain", "text/html")
      message_body = edit("Not found", "Gone")
      status_code  = edit("404", "410")
    }
  }

  condition {
    host_header {
      regex_values = edit(["^a"], ["^b"])
    }
  }

  condition {
    path_pattern {
      regex_values = edit(["^/a"], ["^/b"])
    }
  }

  condition {
    http_header {
      http_header_name = edit("X-A", "X-B")
      values           = edit(["a"], ["b"])
    }
  }

  condition {
    http_header {
      http_header_name = "X-C"
      regex_values     = edit(["^a"], ["^b"])
    }
  }

  condition {
    query_string {
      key   = edit("page", "view")
      value = edit("1", "2")
    }
  }
}
