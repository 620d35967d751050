locals {
  import_id = "${aws_autoscaling_policy.test.autoscaling_group_name}/a"

  cannot_remove = {
    "target_tracking_configuration"                                 = "The type of policy needs it."
    "policy_type"                                                   = "Without it the policy is of another type."
    "target_tracking_configuration.customized_metric_specification" = "A policy needs a metric."
  }
}

resource "aws_autoscaling_policy" "test" {
  autoscaling_group_name = aws_autoscaling_group.a.name
  name                   = "a"
  policy_type            = "TargetTrackingScaling"

  target_tracking_configuration {
    target_value = 50
    customized_metric_specification {
      metric_name = edit("a", "b")
      namespace   = edit("a", "b")
      period      = edit(10, 30)
      statistic   = edit("Average", "Sum")
      unit        = edit("Count", "Percent")
      metric_dimension {
        name  = edit("a", "b")
        value = edit("1", "2")
      }
    }
  }
}
