locals {
  cannot_remove = {
    cidr_ipv6 = "The rule would have no peer."
  }
}

resource "aws_vpc_security_group_egress_rule" "test" {
  security_group_id = aws_security_group.x.id
  ip_protocol       = "-1"
  description       = "Neighbours"
  cidr_ipv6         = edit("2001:db8:1::/48", "2001:db8:2::/48")
}
