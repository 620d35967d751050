locals {
  stays = "It lasts as long as its VPC."
  cannot_remove = {
    "ingress.cidr_block"      = "An entry needs an address range."
    "ingress.ipv6_cidr_block" = "An entry needs an address range."
    "egress.cidr_block"       = "An entry needs an address range."
    "egress.ipv6_cidr_block"  = "An entry needs an address range."
  }
}

resource "aws_default_network_acl" "test" {
  default_network_acl_id = edit(aws_vpc.a.default_network_acl_id, aws_vpc.b.default_network_acl_id)
  tags                   = edit({ Name = "one", Team = "net" }, { Name = "two" })

  ingress {
    rule_no    = edit(100, 90)
    action     = edit("allow", "deny")
    protocol   = edit("tcp", "17")
    from_port  = edit(80, 79)
    to_port    = edit(80, 81)
    cidr_block = edit("0.0.0.0/0", "10.2.0.0/16")
  }

  ingress {
    rule_no         = 110
    action          = "allow"
    protocol        = "58"
    from_port       = 0
    to_port         = 0
    icmp_type       = edit(3, 1)
    icmp_code       = edit(1, -1)
    ipv6_cidr_block = edit("::/0", "2001:db8::/32")
  }

  egress {
    rule_no    = edit(100, 90)
    action     = edit("allow", "deny")
    protocol   = edit("tcp", "17")
    from_port  = edit(80, 79)
    to_port    = edit(80, 81)
    cidr_block = edit("0.0.0.0/0", "10.2.0.0/16")
  }

  egress {
    rule_no         = 110
    action          = "allow"
    protocol        = "58"
    from_port       = 0
    to_port         = 0
    icmp_type       = edit(3, 1)
    icmp_code       = edit(1, -1)
    ipv6_cidr_block = edit("::/0", "2001:db8::/32")
  }
}
