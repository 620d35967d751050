locals {
  cannot_remove = {
    "port"                                = "Only a Gateway Load Balancer's listener has none."
    "certificate_arn"                     = "A listener that speaks TLS needs one."
    "default_action.authenticate_cognito" = "The type of action needs it."
    "default_action.fixed_response"       = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 443
  certificate_arn   = "arn:aws:acm:us-east-1:123456789012:certificate/web"

  default_action {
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

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}
