variable "vpc" { type = object({ id = string }) }
variable "types" { type = map(string) }

resource "aws_lb_target_group" "this" {
  for_each    = var.types
  name        = each.key
  target_type = each.value
  port        = 80
  protocol    = "HTTP"
  vpc_id      = var.vpc.id
}

output "groups" { value = aws_lb_target_group.this }
