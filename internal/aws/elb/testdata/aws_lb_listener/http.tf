resource "aws_lb" "other" {
  name    = "other"
  subnets = [aws_subnet.a.id, aws_subnet.b.id]
}

locals {
  cannot_remove = {
    "port"                            = "Only a Gateway Load Balancer's listener has none."
    "certificate_arn"                 = "A listener that speaks TLS needs one."
    "default_action.target_group_arn" = "The type of action needs it."
    "default_action.fixed_response"   = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = edit(aws_lb.main.arn, aws_lb.other.arn)
  port              = edit(80, 8080)
  protocol          = edit("HTTP", "HTTPS", "secure")
  certificate_arn   = edit(null, "arn:aws:acm:us-east-1:123456789012:certificate/web", "secure")
  tags              = edit({ a = "1", b = "2" }, { a = "3", c = "4" })

  routing_http_response_access_control_allow_credentials_header_value = edit(null, "true")
  routing_http_response_access_control_allow_headers_header_value     = edit("X-A", "X-B")
  routing_http_response_access_control_allow_methods_header_value     = edit("GET", "GET,POST")
  routing_http_response_access_control_allow_origin_header_value      = edit("*", "https://example.com")
  routing_http_response_access_control_expose_headers_header_value    = edit("X-A", "X-B")
  routing_http_response_access_control_max_age_header_value           = edit("60", "120")
  routing_http_response_content_security_policy_header_value          = edit("default-src 'self'", "default-src 'none'")
  routing_http_response_strict_transport_security_header_value        = edit("max-age=60", "max-age=120")
  routing_http_response_x_content_type_options_header_value           = edit(null, "nosniff")
  routing_http_response_x_frame_options_header_value                  = edit("DENY", "SAMEORIGIN")
  routing_http_response_server_enabled                                = edit(false, true)

  default_action {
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
}
