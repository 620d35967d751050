resource "aws_lb_target_group" "blue" {
  name     = "blue"
  port     = 443
  protocol = "QUIC"
  vpc_id   = aws_vpc.main.id
}

locals {
  cannot_remove = {
    "quic_server_id" = "A target of a QUIC group needs one."
  }
}

resource "aws_lb_target_group_attachment" "test" {
  target_group_arn = aws_lb_target_group.blue.arn
  target_id        = "i-0123456789abcdef0"
  quic_server_id   = edit("0x0123456789abcdef", "0xfedcba9876543210")
}
