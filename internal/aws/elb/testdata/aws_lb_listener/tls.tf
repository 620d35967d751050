resource "aws_lb" "main" {
  name               = "main"
  load_balancer_type = "network"
  subnets            = [aws_subnet.a.id]
}

resource "aws_lb_target_group" "blue" {
  name     = "blue"
  port     = 80
  protocol = "TCP"
  vpc_id   = aws_vpc.main.id
}

locals {
  cannot_remove = {
    "port"                            = "Only a Gateway Load Balancer's listener has none."
    "certificate_arn"                 = "A listener that speaks TLS needs one."
    "default_action.target_group_arn" = "The type of action needs it."
  }
  plugin_differs = {
    "-alpn_policy" = "It takes the policy None for a change from none, in every plan."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 443
  protocol          = edit("TLS", "TCP", "tcp")
  certificate_arn   = edit("arn:aws:acm:us-east-1:123456789012:certificate/web", null, "tcp")
  alpn_policy       = edit(edit("HTTP2Preferred", "HTTP1Only"), null, "tcp")

  tcp_idle_timeout_seconds = edit(null, 600, "tcp")

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.blue.arn
  }
}
