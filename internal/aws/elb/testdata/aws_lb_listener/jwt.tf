locals {
  cannot_remove = {
    "port"                          = "Only a Gateway Load Balancer's listener has none."
    "certificate_arn"               = "A listener that speaks TLS needs one."
    "default_action.jwt_validation" = "The type of action needs it."
    "default_action.fixed_response" = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 443
  certificate_arn   = "arn:aws:acm:us-east-1:123456789012:certificate/web"

  default_action {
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

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}
