locals {
  rule      = aws_security_group_rule.test
  peers     = concat(coalesce(local.rule.cidr_blocks, []), coalesce(local.rule.ipv6_cidr_blocks, []), coalesce(local.rule.prefix_list_ids, []))
  import_id = join("_", [local.rule.security_group_id, local.rule.type, local.rule.protocol, local.rule.from_port, local.rule.to_port], local.peers)
}

resource "aws_security_group" "y" {
  name   = "y"
  vpc_id = aws_vpc.a.id
}

resource "aws_security_group_rule" "test" {
  security_group_id = aws_security_group.x.id
  type              = "egress"
  protocol          = "tcp"
  from_port         = 80
  to_port           = 80
  description       = edit("Web", "Site")
  cidr_blocks       = ["10.2.0.0/16", "10.3.0.0/16"]
  ipv6_cidr_blocks  = ["2001:db8:1::/48", "2001:db8:2::/48"]
  prefix_list_ids   = ["pl-0000000a", "pl-0000000b"]
}
