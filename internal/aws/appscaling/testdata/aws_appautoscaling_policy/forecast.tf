resource "aws_appautoscaling_policy" "test" {
  service_namespace  = aws_appautoscaling_target.main.service_namespace
  resource_id        = aws_appautoscaling_target.main.resource_id
  scalable_dimension = aws_appautoscaling_target.main.scalable_dimension

  name        = "forecast"
  policy_type = "PredictiveScaling"

  predictive_scaling_policy_configuration {
    mode                         = edit("ForecastAndScale", "ForecastOnly")
    scheduling_buffer_time       = edit(600, 900)
    max_capacity_breach_behavior = edit("IncreaseMaxCapacity", "HonorMaxCapacity", "breach")
    max_capacity_buffer          = edit(10, null, "breach")

    metric_specification {
      target_value = edit(40, 50.5)

      predefined_metric_pair_specification {
        predefined_metric_type = edit("ALBRequestCount", "ECSServiceCPUUtilization")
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
    "predictive_scaling_policy_configuration.max_capacity_breach_behavior",
    "predictive_scaling_policy_configuration.max_capacity_buffer",
    "predictive_scaling_policy_configuration.metric_specification.predefined_metric_pair_specification",
  ] : name => "The policy would be incomplete." }
}
