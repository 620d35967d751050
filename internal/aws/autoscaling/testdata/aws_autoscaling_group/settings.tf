resource "aws_subnet" "a" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
}
resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
}
locals {
  role = "arn:aws:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"

  cannot_remove = {
    launch_template = "A group needs something to launch."
  }

  plugin_differs = {
    "-capacity_reservation_specification.capacity_reservation_target.capacity_reservation_ids" = "AWS does not report a block that holds nothing, and the plugin plans it again on every run."
  }
}

resource "aws_autoscaling_group" "test" {
  name                = edit("one", "two")
  min_size            = edit(1, 2)
  max_size            = edit(4, 5)
  desired_capacity    = edit(2, 3)
  vpc_zone_identifier = edit([aws_subnet.a.id], [aws_subnet.a.id, aws_subnet.b.id])
  target_group_arns   = edit([aws_lb_target_group.a.arn], [aws_lb_target_group.b.arn])

  capacity_rebalance        = true
  protect_from_scale_in     = true
  context                   = edit("a", "b")
  default_cooldown          = edit(100, 0)
  default_instance_warmup   = edit(60, 120)
  enabled_metrics           = edit(["GroupMinSize"], ["GroupMaxSize"])
  metrics_granularity       = "1Minute"
  health_check_grace_period = edit(100, 0)
  health_check_type         = edit("EC2", "ELB")
  max_instance_lifetime     = edit(86400, 172800)
  placement_group           = edit("a", "b")
  service_linked_role_arn   = edit("${local.role}_a", "${local.role}_b")
  suspended_processes       = edit(["AZRebalance"], ["HealthCheck"])
  termination_policies      = edit(["OldestInstance"], ["NewestInstance", "Default"])

  force_delete                     = edit(false, true)
  force_delete_warm_pool           = edit(false, true)
  ignore_failed_scaling_activities = edit(false, true)
  wait_for_capacity_timeout        = edit("5m", "0")

  launch_template {
    id      = edit(aws_launch_template.a.id, aws_launch_template.b.id)
    version = edit("1", "$Latest")
  }
  availability_zone_distribution {
    capacity_distribution_strategy = edit("balanced-only", "balanced-best-effort")
  }
  capacity_reservation_specification {
    capacity_reservation_preference = edit("capacity-reservations-only", "capacity-reservations-first")
    capacity_reservation_target {
      capacity_reservation_ids = edit(["cr-11111111"], ["cr-22222222"])
    }
  }
  instance_maintenance_policy {
    min_healthy_percentage = edit(90, 50)
    max_healthy_percentage = edit(120, 150)
  }
  tag {
    key                 = edit("a", "b")
    value               = edit("1", "")
    propagate_at_launch = edit(true, false)
  }
  warm_pool {
    max_group_prepared_capacity = edit(3, 0)
    min_size                    = edit(1, 2)
    pool_state                  = edit("Running", "Hibernated")
    instance_reuse_policy { reuse_on_scale_in = true }
  }
  initial_lifecycle_hook {
    name                  = edit("a", "b", "hook")
    lifecycle_transition  = edit("autoscaling:EC2_INSTANCE_LAUNCHING", "autoscaling:EC2_INSTANCE_TERMINATING", "hook")
    default_result        = edit("CONTINUE", "ABANDON", "hook")
    heartbeat_timeout     = edit(60, 120, "hook")
    notification_metadata = edit("a", "b", "hook")
  }
}
