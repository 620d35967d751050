locals {
  import_id = "${aws_autoscaling_policy.test.autoscaling_group_name}/a"

  cannot_remove = {
    "target_tracking_configuration"                                 = "The type of policy needs it."
    "policy_type"                                                   = "Without it the policy is of another type."
    "target_tracking_configuration.predefined_metric_specification" = "A policy needs a metric."
  }
}

resource "aws_autoscaling_policy" "test" {
  autoscaling_group_name = aws_autoscaling_group.a.name
  name                   = "a"
  policy_type            = "TargetTrackingScaling"

  target_tracking_configuration {
    target_value     = edit(50, 60.5)
    disable_scale_in = true
    predefined_metric_specification {
      predefined_metric_type = edit("ALBRequestCountPerTarget", "ASGAverageCPUUtilization")
      resource_label         = edit("app/a/1/targetgroup/a/1", "app/b/2/targetgroup/b/2")
    }
  }
}
