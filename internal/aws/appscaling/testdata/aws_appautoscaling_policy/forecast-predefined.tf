resource "aws_appautoscaling_policy" "test" {
  service_namespace  = aws_appautoscaling_target.main.service_namespace
  resource_id        = aws_appautoscaling_target.main.resource_id
  scalable_dimension = aws_appautoscaling_target.main.scalable_dimension

  name        = "forecast"
  policy_type = "PredictiveScaling"

  predictive_scaling_policy_configuration {
    metric_specification {
      target_value = 40

      predefined_load_metric_specification {
        predefined_metric_type = edit("TotalALBRequestCount", "ECSServiceTotalCPUUtilization")
        resource_label         = edit("app/web/1/targetgroup/web/2", "app/api/1/targetgroup/api/2")
      }

      predefined_scaling_metric_specification {
        predefined_metric_type = edit("ALBRequestCountPerTarget", "ECSServiceAverageCPUUtilization")
        resource_label         = edit("app/web/1/targetgroup/web/2", "app/api/1/targetgroup/api/2")
      }
    }
  }
}

locals {
  import_id = "${aws_appautoscaling_policy.test.service_namespace}/${aws_appautoscaling_policy.test.resource_id}/${aws_appautoscaling_policy.test.scalable_dimension}/${aws_appautoscaling_policy.test.name}"
  cannot_remove = { for name in [
    "policy_type",
    "predictive_scaling_policy_configuration",
    "predictive_scaling_policy_configuration.metric_specification.predefined_load_metric_specification",
    "predictive_scaling_policy_configuration.metric_specification.predefined_scaling_metric_specification",
  ] : name => "The policy would be incomplete." }
}
