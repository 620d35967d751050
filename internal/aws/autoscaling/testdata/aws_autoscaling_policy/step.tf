locals {
  import_id = "${aws_autoscaling_policy.test.autoscaling_group_name}/a"

  cannot_remove = {
    "adjustment_type" = "The type of policy needs it."
    "step_adjustment" = "The type of policy needs it."
    "policy_type"     = "Without it the policy is of another type."
  }
}

resource "aws_autoscaling_policy" "test" {
  autoscaling_group_name    = aws_autoscaling_group.a.name
  name                      = "a"
  policy_type               = edit("StepScaling", "SimpleScaling", "simple")
  adjustment_type           = "ChangeInCapacity"
  estimated_instance_warmup = edit(edit(60, 120), null, "simple")
  metric_aggregation_type   = edit(edit("Minimum", "Maximum"), null, "simple")

  dynamic "step_adjustment" {
    for_each = edit([1], [], "simple")
    content {
      metric_interval_lower_bound = edit(0, 1.5)
      metric_interval_upper_bound = edit(10, 20)
      scaling_adjustment          = edit(1, 0)
    }
  }
}
