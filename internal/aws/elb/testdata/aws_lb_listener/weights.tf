resource "aws_lb_target_group" "red" {
  name     = "red"
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.main.id
}

locals {
  cannot_remove = {
    "port"                   = "Only a Gateway Load Balancer's listener has none."
    "default_action.forward" = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 80

  default_action {
    type = "forward"

    forward {
      target_group {
        arn    = edit(aws_lb_target_group.blue.arn, aws_lb_target_group.red.arn)
        weight = edit(80, 0)
      }

      dynamic "target_group" {
        for_each = edit([1], [], "one-group")
        content {
          arn = aws_lb_target_group.green.arn
        }
      }

      stickiness {
        enabled  = edit(true, false)
        duration = edit(600, 1200)
      }
    }
  }
}
