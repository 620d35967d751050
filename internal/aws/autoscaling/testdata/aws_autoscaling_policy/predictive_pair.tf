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
    mode                         = edit("ForecastAndScale", "ForecastOnly")
    max_capacity_breach_behavior = edit("IncreaseMaxCapacity", "HonorMaxCapacity")
    max_capacity_buffer          = edit(10, 0)
    scheduling_buffer_time       = edit(60, 0)
    metric_specification {
      target_value = edit(50, 60)
      predefined_metric_pair_specification {
        predefined_metric_type = edit("ALBRequestCount", "ASGCPUUtilization")
        resource_label         = edit("app/a/1/targetgroup/a/1", "app/b/2/targetgroup/b/2")
      }
    }
  }
}
