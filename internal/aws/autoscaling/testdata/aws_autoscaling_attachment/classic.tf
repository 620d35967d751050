resource "aws_elb" "a" {
  availability_zones = ["us-east-1a"]
  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 80
    instance_protocol = "http"
  }
}
resource "aws_elb" "b" {
  availability_zones = ["us-east-1a"]
  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 80
    instance_protocol = "http"
  }
}
locals {
  import_id = "${aws_autoscaling_attachment.test.autoscaling_group_name},${aws_autoscaling_attachment.test.elb}"

  cannot_remove = {
    "elb" = "It must attach something."
  }

  plugin_differs = {
    "import" = "The plugin has no import for this type."
  }
}

resource "aws_autoscaling_attachment" "test" {
  autoscaling_group_name = aws_autoscaling_group.a.name
  elb                    = edit(aws_elb.a.name, aws_elb.b.name)
}
