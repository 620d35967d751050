locals {
  rule      = aws_security_group_rule.test
  peers     = concat(coalesce(local.rule.cidr_blocks, []), coalesce(local.rule.ipv6_cidr_blocks, []), coalesce(local.rule.prefix_list_ids, []))
  import_id = join("_", [local.rule.security_group_id, local.rule.type, local.rule.protocol, local.rule.from_port, local.rule.to_port], local.peers)
}

resource "aws_security_group_rule" "test" {
  security_group_id = edit(aws_security_group.x.id, aws_security_group.y.id)
  type              = edit("ingress", "egress")
  protocol          = edit("tcp", "udp")
  from_port         = edit(80, 79)
  to_port           = edit(80, 81)
  description       = edit("Web", "Site")
  cidr_blocks       = edit(["10.2.0.0/16", "10.3.0.0/16"], ["10.2.0.0/16"])
  ipv6_cidr_blocks  = edit(["2001:db8:1::/48", "2001:db8:2::/48"], ["2001:db8:2::/48"])
  prefix_list_ids   = edit(["pl-0000000a", "pl-0000000b"], ["pl-0000000b"])
}
