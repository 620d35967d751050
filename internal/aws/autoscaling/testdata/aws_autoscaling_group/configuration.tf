resource "aws_elb" "a" {
  availability_zones = ["us-east-1a"]
  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 80
    instance_protocol = "http"
  }
}
resource "aws_elb" "b" {
  availability_zones = ["us-east-1a"]
  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 80
    instance_protocol = "http"
  }
}
resource "aws_launch_configuration" "a" {
  image_id      = "ami-0a12023000000a064"
  instance_type = "t3.micro"
}
resource "aws_launch_configuration" "b" {
  image_id      = "ami-0a12023000000a064"
  instance_type = "t3.micro"
}
locals {
  cannot_remove = {
    launch_configuration                             = "A group needs something to launch."
    launch_template                                  = "A group needs something to launch."
    "initial_lifecycle_hook.notification_target_arn" = "It goes with the role."
    "initial_lifecycle_hook.role_arn"                = "It goes with the target."
  }
}

resource "aws_autoscaling_group" "test" {
  min_size              = edit(1, 2)
  max_size              = 2
  load_balancers        = edit([aws_elb.a.name], [aws_elb.b.name])
  wait_for_elb_capacity = 1
  availability_zones    = ["us-east-1a"]
  launch_configuration  = edit(edit(aws_launch_configuration.a.name, aws_launch_configuration.b.name), null, "template")

  dynamic "launch_template" {
    for_each = edit([], [1], "template")
    content {
      id      = aws_launch_template.a.id
      version = "1"
    }
  }
  instance_refresh {
    strategy = "Rolling"
    preferences {
      auto_rollback = edit(null, true, "template")
    }
  }
  initial_lifecycle_hook {
    name                    = "a"
    lifecycle_transition    = "autoscaling:EC2_INSTANCE_LAUNCHING"
    notification_target_arn = edit("arn:aws:sns:us-east-1:123456789012:a", "arn:aws:sns:us-east-1:123456789012:b")
    role_arn                = edit("arn:aws:iam::123456789012:role/a", "arn:aws:iam::123456789012:role/b")
  }
}
