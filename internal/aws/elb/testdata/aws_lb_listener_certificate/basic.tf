resource "aws_lb_listener" "other" {
  load_balancer_arn = aws_lb.main.arn
  port              = 8443
  certificate_arn   = "arn:aws:acm:us-east-1:123456789012:certificate/web"

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}

resource "aws_lb_listener_certificate" "test" {
  listener_arn    = edit(aws_lb_listener.main.arn, aws_lb_listener.other.arn)
  certificate_arn = edit("arn:aws:iam::123456789012:server-certificate/with_underscore", "arn:aws:acm:us-east-1:123456789012:certificate/api")
}
