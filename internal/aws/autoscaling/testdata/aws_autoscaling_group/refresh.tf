resource "aws_lb_target_group" "b" {
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.main.id
}
locals {
  cannot_remove = {
    launch_template = "A group needs something to launch."
  }

  plugin_differs = {
    "-capacity_reservation_specification.capacity_reservation_target.capacity_reservation_resource_group_arns" = "AWS does not report a block that holds nothing, and the plugin plans it again on every run."
    "-traffic_source.type"                                                                                     = "AWS reports the type, and the plugin plans to drop it on every run."
  }
}

resource "aws_autoscaling_group" "test" {
  name_prefix           = edit("one-", "two-")
  min_size              = edit(1, 2)
  max_size              = 2
  availability_zones    = edit(["us-east-1a"], ["us-east-1b"])
  min_elb_capacity      = edit(null, 1)
  wait_for_elb_capacity = edit(null, 1)

  launch_template {
    name    = edit(aws_launch_template.a.name, aws_launch_template.b.name)
    version = "1"
  }
  traffic_source {
    identifier = edit(aws_lb_target_group.a.arn, "arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-1", "lattice")
    type       = edit("elbv2", "vpc-lattice", "lattice")
  }
  capacity_reservation_specification {
    capacity_reservation_target {
      capacity_reservation_resource_group_arns = edit(["arn:aws:resource-groups:us-east-1:123456789012:group/a"], ["arn:aws:resource-groups:us-east-1:123456789012:group/b"])
    }
  }
  instance_refresh {
    strategy = edit("Rolling", "ReplaceRootVolume")
    triggers = edit(["tag"], ["max_size"])
    preferences {
      auto_rollback                = true
      skip_matching                = true
      checkpoint_delay             = edit(60, 0, "preferences")
      checkpoint_percentages       = edit([50, 100], [100], "preferences")
      instance_warmup              = edit(60, 0, "preferences")
      max_healthy_percentage       = edit(110, 100, "preferences")
      min_healthy_percentage       = edit(50, 0, "preferences")
      scale_in_protected_instances = edit("Refresh", "Wait", "preferences")
      standby_instances            = edit("Terminate", "Wait", "preferences")
      alarm_specification {
        alarms = edit(["a"], ["b"], "preferences")
      }
    }
  }
}
