locals {
  cannot_remove = {
    "port"                             = "Only a Gateway Load Balancer's listener has none."
    "certificate_arn"                  = "A listener that speaks TLS needs one."
    "default_action.authenticate_oidc" = "The type of action needs it."
    "default_action.fixed_response"    = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 443
  certificate_arn   = "arn:aws:acm:us-east-1:123456789012:certificate/web"

  default_action {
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

  default_action {
    type  = "fixed-response"
    order = 20

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}
