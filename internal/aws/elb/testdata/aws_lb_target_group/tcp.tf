locals {
  cannot_remove = {
    "port"     = "Only a group of Lambda functions has none."
    "protocol" = "Only a group of Lambda functions has none."
    "vpc_id"   = "Only a group of Lambda functions has none."
  }
  plugin_differs = {
    "health_check.protocol" = "It takes the matcher in state for a written one, and refuses it with TCP."
  }
}

resource "aws_lb_target_group" "test" {
  name     = "web"
  port     = 80
  protocol = "TCP"
  vpc_id   = aws_vpc.main.id

  connection_termination = edit(true, false)
  preserve_client_ip     = edit("false", "true")
  proxy_protocol_v2      = true

  health_check {
    protocol = edit("HTTP", "TCP")
  }

  stickiness {
    type = "source_ip"
  }

  target_health_state {
    enable_unhealthy_connection_termination = edit(false, true, "terminate")
    unhealthy_draining_interval             = edit(edit(60, 120), null, "terminate")
  }
}
