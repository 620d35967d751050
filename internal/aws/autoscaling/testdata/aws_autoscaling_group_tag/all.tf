resource "aws_autoscaling_group_tag" "test" {
  autoscaling_group_name = edit(aws_autoscaling_group.a.name, aws_autoscaling_group.b.name)

  tag {
    key                 = edit("a", "b,c")
    value               = edit("1", "")
    propagate_at_launch = edit(true, false)
  }
}
