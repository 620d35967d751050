locals {
  cannot_remove = {
    prefix_list_id = "The rule would have no peer."
  }
}

resource "aws_vpc_security_group_egress_rule" "test" {
  security_group_id = aws_security_group.x.id
  ip_protocol       = "-1"
  description       = "Neighbours"
  prefix_list_id    = edit("pl-0000000a", "pl-0000000b")
}
