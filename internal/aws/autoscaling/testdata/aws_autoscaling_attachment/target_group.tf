locals {
  import_id = "${aws_autoscaling_attachment.test.autoscaling_group_name},${aws_autoscaling_attachment.test.lb_target_group_arn}"

  cannot_remove = {
    "lb_target_group_arn" = "It must attach something."
  }

  plugin_differs = {
    "import" = "The plugin has no import for this type."
  }
}

resource "aws_autoscaling_attachment" "test" {
  autoscaling_group_name = edit(aws_autoscaling_group.a.name, aws_autoscaling_group.b.name)
  lb_target_group_arn    = edit(aws_lb_target_group.a.arn, aws_lb_target_group.b.arn)
}
