locals {
  import_id = "${aws_autoscaling_policy.test.autoscaling_group_name}/a"

  cannot_remove = {
    "predictive_scaling_configuration" = "The type of policy needs it."
    "policy_type"                      = "Without it the policy is of another type."
  }
}

resource "aws_autoscaling_policy" "test" {
  autoscaling_group_name = aws_autoscaling_group.a.name
  name                   = "a"
  policy_type            = "PredictiveScaling"

  predictive_scaling_configuration {
    metric_specification {
      target_value = 50
      predefined_load_metric_specification {
        predefined_metric_type = edit("ALBTargetGroupRequestCount", "ASGTotalCPUUtilization")
        resource_label         = edit("app/a/1/targetgroup/a/1", "app/b/2/targetgroup/b/2")
      }
      predefined_scaling_metric_specification {
        predefined_metric_type = edit("ALBRequestCountPerTarget", "ASGAverageCPUUtilization")
        resource_label         = edit("app/a/1/targetgroup/a/1", "app/b/2/targetgroup/b/2")
      }
    }
  }
}
