resource "aws_appautoscaling_target" "main" {
  service_namespace  = edit("custom-resource", "rds", "target")
  resource_id        = edit("https://example.com/prod/1", "cluster:orders", "target")
  scalable_dimension = edit("custom-resource:ResourceType:Property", "rds:cluster:ReadReplicaCount", "target")
  min_capacity       = 1
  max_capacity       = 4
}

resource "aws_appautoscaling_policy" "test" {
  service_namespace  = aws_appautoscaling_target.main.service_namespace
  resource_id        = aws_appautoscaling_target.main.resource_id
  scalable_dimension = aws_appautoscaling_target.main.scalable_dimension

  name = edit("out", "cpu:out/fast")

  step_scaling_policy_configuration {
    adjustment_type          = edit("PercentChangeInCapacity", "ChangeInCapacity", "adjustment")
    min_adjustment_magnitude = edit(edit(1, 2), null, "adjustment")
    cooldown                 = edit(60, 0)
    metric_aggregation_type  = edit("Maximum", "Minimum")

    step_adjustment {
      metric_interval_lower_bound = 0
      metric_interval_upper_bound = edit(10, 12.5, "bound")
      scaling_adjustment          = edit(10, 0)
    }
    step_adjustment {
      metric_interval_lower_bound = edit(10, 12.5, "bound")
      scaling_adjustment          = 30
    }
  }
}

locals {
  import_id = "${aws_appautoscaling_policy.test.service_namespace}/${aws_appautoscaling_policy.test.resource_id}/${aws_appautoscaling_policy.test.scalable_dimension}/${aws_appautoscaling_policy.test.name}"
  cannot_remove = { for name in [
    "step_scaling_policy_configuration",
    "step_scaling_policy_configuration.adjustment_type",
    "step_scaling_policy_configuration.step_adjustment",
    "step_scaling_policy_configuration.step_adjustment.metric_interval_lower_bound",
    "step_scaling_policy_configuration.step_adjustment.metric_interval_upper_bound",
  ] : name => "The steps must cover one range, and say how they adjust." }
}
