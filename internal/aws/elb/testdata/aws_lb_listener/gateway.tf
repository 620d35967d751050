resource "aws_lb" "main" {
  name               = "main"
  load_balancer_type = "gateway"
  subnets            = [aws_subnet.a.id]
}

resource "aws_lb_target_group" "blue" {
  name     = "blue"
  port     = 6081
  protocol = "GENEVE"
  vpc_id   = aws_vpc.main.id
}

locals {
  cannot_remove = {
    "default_action.target_group_arn" = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn        = aws_lb.main.arn
  tcp_idle_timeout_seconds = edit(120, 600)

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.blue.arn
  }
}
