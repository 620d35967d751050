locals {
  cannot_remove = {
    "subnets" = "A load balancer is in some subnets."
  }
  plugin_differs = {
    "timeouts" = "It fills in the empty access_logs block that its own read left null."
  }
}

resource "aws_lb" "test" {
  load_balancer_type               = "gateway"
  subnets                          = [aws_subnet.a.id, aws_subnet.b.id]
  enable_cross_zone_load_balancing = edit(null, true)
}
