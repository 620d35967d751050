resource "aws_lb_target_group" "web" {
  name     = "web"
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.a.id
  tags     = { Team = "web" }
}

resource "aws_lb_target_group" "tcp" {
  name     = "tcp"
  port     = 80
  protocol = "TCP"
  vpc_id   = aws_vpc.a.id
  tags     = { Team = "tcp" }
}

data "aws_lb_target_group" "test" {
  name                              = edit(edit(aws_lb_target_group.web.name, null, "arn"), null, "tags")
  arn                               = edit(null, aws_lb_target_group.web.arn, "arn")
  tags                              = edit(null, aws_lb_target_group.web.tags, "tags")
  load_balancing_anomaly_mitigation = edit(null, "off")
}
