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
      customized_capacity_metric_specification {
        metric_data_queries {
          id          = edit("m1", "m2", "capacity")
          label       = edit("a", "b", "capacity")
          return_data = edit(false, true, "capacity")
          metric_stat {
            stat = edit("Sum", "Average", "capacity")
            unit = edit("Count", "Percent", "capacity")
            metric {
              metric_name = edit("a", "b", "capacity")
              namespace   = edit("a", "b", "capacity")
              dimensions {
                name  = edit("a", "b", "capacity")
                value = edit("1", "2", "capacity")
              }
            }
          }
        }
        metric_data_queries {
          id         = "e1"
          expression = edit("m1 / 2", "m2 / 3", "capacity")
        }
      }
      customized_load_metric_specification {
        metric_data_queries {
          id          = edit("m1", "m2", "load")
          label       = edit("a", "b", "load")
          return_data = edit(false, true, "load")
          metric_stat {
            stat = edit("Sum", "Average", "load")
            unit = edit("Count", "Percent", "load")
            metric {
              metric_name = edit("a", "b", "load")
              namespace   = edit("a", "b", "load")
              dimensions {
                name  = edit("a", "b", "load")
                value = edit("1", "2", "load")
              }
            }
          }
        }
        metric_data_queries {
          id         = "e1"
          expression = edit("m1 / 2", "m2 / 3", "load")
        }
      }
      customized_scaling_metric_specification {
        metric_data_queries {
          id          = edit("m1", "m2", "scaling")
          label       = edit("a", "b", "scaling")
          return_data = edit(false, true, "scaling")
          metric_stat {
            stat = edit("Sum", "Average", "scaling")
            unit = edit("Count", "Percent", "scaling")
            metric {
              metric_name = edit("a", "b", "scaling")
              namespace   = edit("a", "b", "scaling")
              dimensions {
                name  = edit("a", "b", "scaling")
                value = edit("1", "2", "scaling")
              }
            }
          }
        }
        metric_data_queries {
          id         = "e1"
          expression = edit("m1 / 2", "m2 / 3", "scaling")
        }
      }
    }
  }
}
