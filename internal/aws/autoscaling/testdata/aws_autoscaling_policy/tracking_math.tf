locals {
  import_id = "${aws_autoscaling_policy.test.autoscaling_group_name}/a"

  cannot_remove = {
    "target_tracking_configuration"                                         = "The type of policy needs it."
    "policy_type"                                                           = "Without it the policy is of another type."
    "target_tracking_configuration.customized_metric_specification"         = "A policy needs a metric."
    "target_tracking_configuration.customized_metric_specification.metrics" = "A policy needs a metric."
  }
}

resource "aws_autoscaling_policy" "test" {
  autoscaling_group_name = aws_autoscaling_group.a.name
  name                   = "a"
  policy_type            = "TargetTrackingScaling"

  target_tracking_configuration {
    target_value = 50
    customized_metric_specification {
      metrics {
        id          = edit("m1", "m2", "math")
        label       = edit("a", "b", "math")
        return_data = edit(false, true, "math")
        metric_stat {
          period = edit(10, 30, "math")
          stat   = edit("Sum", "Average", "math")
          unit   = edit("Count", "Percent", "math")
          metric {
            metric_name = edit("a", "b", "math")
            namespace   = edit("a", "b", "math")
            dimensions {
              name  = edit("a", "b", "math")
              value = edit("1", "2", "math")
            }
          }
        }
      }
      metrics {
        id         = "e1"
        expression = edit("m1 / 2", "m2 / 3", "math")
      }
    }
  }
}
