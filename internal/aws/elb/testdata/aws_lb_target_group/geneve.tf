locals {
  cannot_remove = {
    "port"     = "Only a group of Lambda functions has none."
    "protocol" = "Only a group of Lambda functions has none."
    "vpc_id"   = "Only a group of Lambda functions has none."
  }
}

resource "aws_lb_target_group" "test" {
  name     = "appliances"
  port     = 6081
  protocol = "GENEVE"
  vpc_id   = aws_vpc.main.id

  target_failover {
    on_deregistration = edit("rebalance", "no_rebalance", "failover")
    on_unhealthy      = edit("rebalance", "no_rebalance", "failover")
  }
}
