locals {
  plugin_differs = {
    account = "The plugin drops the caller's own account on reading, and plans to put it back for ever."
  }
  cannot_remove = {
    referenced_security_group_id = "The rule would have no peer."
  }
}

resource "aws_vpc_security_group_ingress_rule" "test" {
  security_group_id            = edit(aws_security_group.x.id, aws_security_group.y.id, "account")
  ip_protocol                  = "-1"
  description                  = "Neighbours"
  referenced_security_group_id = edit(edit(aws_security_group.x.id, "123456789012/${aws_security_group.y.id}", "account"), aws_security_group.y.id)
}
