locals {
  cannot_remove = {
    "port"                    = "Only a Gateway Load Balancer's listener has none."
    "default_action.redirect" = "The type of action needs it."
  }
}

resource "aws_lb_listener" "test" {
  load_balancer_arn = aws_lb.main.arn
  port              = 80

  default_action {
    type = "redirect"

    redirect {
      host        = edit("example.com", "www.example.com")
      path        = edit("/old", "/new")
      port        = edit("443", "8443")
      protocol    = edit("HTTPS", "HTTP")
      query       = edit("from=lb", "")
      status_code = edit("HTTP_301", "HTTP_302")
    }
  }
}
