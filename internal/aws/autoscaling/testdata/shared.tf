# A fixture gets each of these that it refers to and does not declare.

resource "aws_launch_template" "a" {
  image_id      = "ami-0a12023000000a064"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "a" {
  name               = "a"
  min_size           = 0
  max_size           = 4
  availability_zones = ["us-east-1a"]
  launch_template { id = aws_launch_template.a.id }
}

resource "aws_autoscaling_group" "b" {
  name               = "b"
  min_size           = 0
  max_size           = 4
  availability_zones = ["us-east-1a"]
  launch_template { id = aws_launch_template.a.id }
}

resource "aws_launch_template" "b" {
  image_id      = "ami-0a12023000000a064"
  instance_type = "t3.micro"
}

resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }

resource "aws_lb_target_group" "a" {
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.main.id
}

resource "aws_lb_target_group" "b" {
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.main.id
}
