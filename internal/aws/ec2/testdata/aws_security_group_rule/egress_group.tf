locals {
  rule      = aws_security_group_rule.test
  import_id = "${local.rule.security_group_id}_${local.rule.type}_all_0_0_${local.rule.self ? "self" : local.rule.source_security_group_id}"
  cannot_remove = {
    self                     = "The rule would have no peer."
    source_security_group_id = "The rule would have no peer."
  }
}

resource "aws_security_group" "z" {
  name   = "z"
  vpc_id = aws_vpc.a.id
}

resource "aws_security_group_rule" "test" {
  security_group_id        = aws_security_group.x.id
  type                     = "egress"
  protocol                 = "-1"
  from_port                = 0
  to_port                  = 0
  description              = edit("Neighbours", "Friends")
  source_security_group_id = edit(edit(aws_security_group.y.id, null, "self"), aws_security_group.z.id)
  self                     = edit(null, true, "self")
}
