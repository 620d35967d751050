locals {
  import_id = "${aws_autoscaling_lifecycle_hook.test.autoscaling_group_name}/${aws_autoscaling_lifecycle_hook.test.name}"

  cannot_remove = {
    "role_arn"                = "It goes with the target."
    "notification_target_arn" = "It goes with the role."
  }

  plugin_differs = {
    "-heartbeat_timeout"     = "The plugin reads the default that AWS fills in as a change, on every run."
    "autoscaling_group_name" = "The plugin updates in place, and so leaves the hook on the old group."
  }
}

resource "aws_autoscaling_lifecycle_hook" "test" {
  autoscaling_group_name  = edit(aws_autoscaling_group.a.name, aws_autoscaling_group.b.name)
  name                    = edit("a", "b")
  lifecycle_transition    = edit("autoscaling:EC2_INSTANCE_LAUNCHING", "autoscaling:EC2_INSTANCE_TERMINATING")
  default_result          = edit("CONTINUE", "ABANDON")
  heartbeat_timeout       = edit(60, 120)
  notification_metadata   = edit("a", "b")
  notification_target_arn = edit(edit("arn:aws:sns:us-east-1:123456789012:a", "arn:aws:sns:us-east-1:123456789012:b"), null, "silent")
  role_arn                = edit(edit("arn:aws:iam::123456789012:role/a", "arn:aws:iam::123456789012:role/b"), null, "silent")
}
