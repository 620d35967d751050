resource "aws_appautoscaling_policy" "test" {
  service_namespace  = aws_appautoscaling_target.main.service_namespace
  resource_id        = aws_appautoscaling_target.main.resource_id
  scalable_dimension = aws_appautoscaling_target.main.scalable_dimension

  name        = "forecast"
  policy_type = "PredictiveScaling"

  predictive_scaling_policy_configuration {
    metric_specification {
      target_value = 40

      customized_load_metric_specification {
        metric_data_query {
          id          = edit("depth", "age")
          label       = edit("Depth", "Age")
          return_data = false

          metric_stat {
            stat = edit("Sum", "Average")
            unit = edit("Count", "Seconds")

            metric {
              metric_name = edit("Depth", "Age")
              namespace   = edit("Shop", "Mail")

              dimension {
                name  = edit("Queue", "Topic")
                value = edit("orders", "refunds")
              }
            }
          }
        }
        metric_data_query {
          id          = "result"
          expression  = edit("SUM(METRICS())", "MAX(METRICS())")
          return_data = true
        }
      }

      customized_scaling_metric_specification {
        metric_data_query {
          id          = edit("depth", "age")
          label       = edit("Depth", "Age")
          return_data = false

          metric_stat {
            stat = edit("Sum", "Average")
            unit = edit("Count", "Seconds")

            metric {
              metric_name = edit("Depth", "Age")
              namespace   = edit("Shop", "Mail")

              dimension {
                name  = edit("Queue", "Topic")
                value = edit("orders", "refunds")
              }
            }
          }
        }
        metric_data_query {
          id          = "result"
          expression  = edit("SUM(METRICS())", "MAX(METRICS())")
          return_data = true
        }
      }

      customized_capacity_metric_specification {
        metric_data_query {
          id          = edit("depth", "age")
          label       = edit("Depth", "Age")
          return_data = false

          metric_stat {
            stat = edit("Sum", "Average")
            unit = edit("Count", "Seconds")

            metric {
              metric_name = edit("Depth", "Age")
              namespace   = edit("Shop", "Mail")

              dimension {
                name  = edit("Queue", "Topic")
                value = edit("orders", "refunds")
              }
            }
          }
        }
        metric_data_query {
          id          = "result"
          expression  = edit("SUM(METRICS())", "MAX(METRICS())")
          return_data = true
        }
      }
    }
  }
}

locals {
  import_id = "${aws_appautoscaling_policy.test.service_namespace}/${aws_appautoscaling_policy.test.resource_id}/${aws_appautoscaling_policy.test.scalable_dimension}/${aws_appautoscaling_policy.test.name}"
  cannot_remove = { for name in [
    "policy_type",
    "predictive_scaling_policy_configuration",
    "predictive_scaling_policy_configuration.metric_specification.customized_load_metric_specification",
    "predictive_scaling_policy_configuration.metric_specification.customized_scaling_metric_specification",
  ] : name => "The policy would be incomplete." }
}
