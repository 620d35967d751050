locals {
  import_id = "${aws_autoscaling_schedule.test.autoscaling_group_name}/${aws_autoscaling_schedule.test.scheduled_action_name}"
}

resource "aws_autoscaling_schedule" "test" {
  autoscaling_group_name = edit(aws_autoscaling_group.a.name, aws_autoscaling_group.b.name)
  scheduled_action_name  = edit("a", "b")
  min_size               = edit(1, 0)
  max_size               = edit(4, -1)
  desired_capacity       = edit(2, -1)
  start_time             = edit("2090-01-01T00:00:00Z", "2090-02-01T00:00:00Z")
  end_time               = edit("2091-01-01T00:00:00Z", "2091-02-01T00:00:00Z")
  recurrence             = edit("0 8 * * *", "0 9 * * 1-5")
  time_zone              = edit("Europe/Paris", "Etc/UTC")
}
