locals {
  cannot_remove = {
    "port"                                  = "Only a Gateway Load Balancer's listener has none."
    "certificate_arn"                       = "A listener that speaks TLS needs one."
    "default_action.fixed_response"         = "The type of action needs it."
    "mutual_authentication.trust_store_arn" = "Verifying needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 443
  protocol          = "HTTPS"
  certificate_arn   = "arn:aws:acm:us-east-1:123456789012:certificate/${edit("web", "api")}"
  ssl_policy        = edit("ELBSecurityPolicy-TLS13-1-2-2021-06", "ELBSecurityPolicy-TLS13-1-3-2021-06")

  routing_http_request_x_amzn_mtls_clientcert_header_name               = edit("X-Clientcert", "X-Other")
  routing_http_request_x_amzn_mtls_clientcert_issuer_header_name        = edit("X-Issuer", "X-Other")
  routing_http_request_x_amzn_mtls_clientcert_leaf_header_name          = edit("X-Leaf", "X-Other")
  routing_http_request_x_amzn_mtls_clientcert_serial_number_header_name = edit("X-Number", "X-Other")
  routing_http_request_x_amzn_mtls_clientcert_subject_header_name       = edit("X-Subject", "X-Other")
  routing_http_request_x_amzn_mtls_clientcert_validity_header_name      = edit("X-Validity", "X-Other")
  routing_http_request_x_amzn_tls_cipher_suite_header_name              = edit("X-Suite", "X-Other")
  routing_http_request_x_amzn_tls_version_header_name                   = edit("X-Version", "X-Other")

  mutual_authentication {
    mode                             = edit("verify", "passthrough", "passthrough")
    trust_store_arn                  = edit("arn:aws:elasticloadbalancing:us-east-1:123456789012:truststore/clients/${edit("1", "2")}", null, "passthrough")
    ignore_client_certificate_expiry = edit(true, null, "passthrough")
    advertise_trust_store_ca_names   = edit(edit("on", "off"), null, "passthrough")
  }

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = edit("text/plain", "text/html")
      message_body = edit("Not found", "Gone")
      status_code  = edit("404", "410")
    }
  }
}
