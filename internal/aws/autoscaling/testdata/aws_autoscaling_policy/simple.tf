locals {
  import_id = "${aws_autoscaling_policy.test.autoscaling_group_name}/${aws_autoscaling_policy.test.name}"

  cannot_remove = {
    "adjustment_type" = "The type of policy needs it."
  }
}

resource "aws_autoscaling_policy" "test" {
  autoscaling_group_name   = edit(aws_autoscaling_group.a.name, aws_autoscaling_group.b.name)
  name                     = edit("a", "b/c")
  enabled                  = edit(false, true)
  adjustment_type          = edit("PercentChangeInCapacity", "ExactCapacity", "exact")
  min_adjustment_magnitude = edit(edit(1, 2), null, "exact")
  scaling_adjustment       = edit(10, 0)
  cooldown                 = edit(60, 120)
}
