locals {
  cannot_remove = {
    "condition.path_pattern"        = "A condition tests something."
    "condition.path_pattern.values" = "A condition tests something."
    "action.jwt_validation"         = "The type of action needs it."
    "action.fixed_response"         = "The type of action needs it."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = aws_lb_listener.main.arn
  priority     = 10

  action {
    type = "jwt-validation"

    jwt_validation {
      issuer        = edit("https://id.example.com", "https://other.example.com")
      jwks_endpoint = edit("https://id.example.com/keys", "https://id.example.com/v2/keys")

      additional_claim {
        format = edit("string-array", "space-separated-values")
        name   = edit("groups", "roles")
        values = edit(["admin"], ["admin", "staff"])
      }
    }
  }

  action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }

  condition {
    path_pattern {
      values = ["/api/*"]
    }
  }
}
