locals {
  cannot_remove = {
    "port"     = "Only a group of Lambda functions has none."
    "protocol" = "Only a group of Lambda functions has none."
    "vpc_id"   = "Only a group of Lambda functions has none."
  }
}

resource "aws_lb_target_group" "test" {
  name_prefix      = edit("web-", "api-")
  port             = 443
  protocol         = "HTTPS"
  protocol_version = "GRPC"
  vpc_id           = aws_vpc.main.id

  load_balancing_algorithm_type     = edit("weighted_random", "least_outstanding_requests")
  load_balancing_anomaly_mitigation = edit("off", "on")

  health_check {
    matcher = edit("0", "0-5")
  }
}
