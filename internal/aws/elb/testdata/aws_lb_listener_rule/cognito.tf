locals {
  cannot_remove = {
    "condition.path_pattern"        = "A condition tests something."
    "condition.path_pattern.values" = "A condition tests something."
    "action.authenticate_cognito"   = "The type of action needs it."
    "action.fixed_response"         = "The type of action needs it."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = aws_lb_listener.main.arn
  priority     = 10

  action {
    type = "authenticate-cognito"

    authenticate_cognito {
      user_pool_arn       = "arn:aws:cognito-idp:us-east-1:123456789012:userpool/${edit("us-east-1_a", "us-east-1_b")}"
      user_pool_client_id = edit("web", "api")
      user_pool_domain    = edit("example", "other")

      authentication_request_extra_params = edit({ display = "page" }, { prompt = "login" })
      on_unauthenticated_request          = edit("deny", "allow")
      scope                               = edit("email", "profile")
      session_cookie_name                 = edit("session", "login")
      session_timeout                     = edit(3600, 7200)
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
