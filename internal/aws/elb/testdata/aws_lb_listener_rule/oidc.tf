locals {
  cannot_remove = {
    "condition.path_pattern"        = "A condition tests something."
    "condition.path_pattern.values" = "A condition tests something."
    "action.authenticate_oidc"      = "The type of action needs it."
    "action.fixed_response"         = "The type of action needs it."
  }
}

resource "aws_lb_listener_rule" "test" {
  listener_arn = aws_lb_listener.main.arn
  priority     = 10

  action {
    type  = "authenticate-oidc"
    order = edit(10, 15)

    authenticate_oidc {
      authorization_endpoint = edit("https://id.example.com/authorize", "https://id.example.com/login")
      client_id              = edit("web", "api")
      client_secret          = edit("first", "second")
      issuer                 = edit("https://id.example.com", "https://other.example.com")
      token_endpoint         = edit("https://id.example.com/token", "https://id.example.com/v2/token")
      user_info_endpoint     = edit("https://id.example.com/user", "https://id.example.com/v2/user")

      authentication_request_extra_params = edit({ display = "page" }, { prompt = "login" })
      on_unauthenticated_request          = edit("deny", "allow")
      scope                               = edit("email", "profile")
      session_cookie_name                 = edit("session", "login")
      session_timeout                     = edit(3600, 7200)
    }
  }

  action {
    type  = "fixed-response"
    order = 20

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
