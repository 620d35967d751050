resource "aws_lb_target_group" "blue" {
  name        = "blue"
  port        = 80
  protocol    = "HTTP"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
}

resource "aws_lb_target_group" "green" {
  name        = "green"
  port        = 80
  protocol    = "HTTP"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
}

locals {
  cannot_remove = {
    "availability_zone" = "An address outside the VPC needs one."
  }
}

resource "aws_lb_target_group_attachment" "test" {
  target_group_arn  = edit(aws_lb_target_group.blue.arn, aws_lb_target_group.green.arn)
  target_id         = edit("192.168.0.1", "192.168.0.2")
  port              = edit(8080, 8081)
  availability_zone = edit("all", "us-east-1a")
}
