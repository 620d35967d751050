locals {
  cannot_remove = {
    "traffic_source" = "It must attach something."
  }
}

resource "aws_autoscaling_traffic_source_attachment" "test" {
  autoscaling_group_name = edit(aws_autoscaling_group.a.name, aws_autoscaling_group.b.name)

  traffic_source {
    identifier = edit(edit(aws_lb_target_group.a.arn, aws_lb_target_group.b.arn), "arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-1", "lattice")
    type       = edit("elbv2", "vpc-lattice", "lattice")
  }
}
