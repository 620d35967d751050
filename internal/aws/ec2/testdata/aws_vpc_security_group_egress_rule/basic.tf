locals {
  cannot_remove = {
    from_port = "TCP needs ports."
    to_port   = "TCP needs ports."
    cidr_ipv4 = "The rule would have no peer."
    cidr_ipv6 = "The rule would have no peer."
  }
}

resource "aws_vpc_security_group_egress_rule" "test" {
  security_group_id = edit(aws_security_group.x.id, aws_security_group.y.id)
  ip_protocol       = edit(edit("tcp", "-1", "all"), "udp")
  from_port         = edit(edit(80, null, "all"), 0)
  to_port           = edit(edit(80, null, "all"), 81)
  cidr_ipv4         = edit(edit("10.2.0.0/16", null, "ipv6"), "10.3.0.0/16")
  cidr_ipv6         = edit(null, "2001:db8:1::/48", "ipv6")
  description       = edit("Web", "Site")
  tags              = edit({ Name = "a", Team = "x" }, { Name = "b" })
}
