locals {
  stays = "It lasts as long as its VPC."
}

resource "aws_default_security_group" "test" {
  vpc_id                 = edit(aws_vpc.a.id, aws_vpc.b.id)
  revoke_rules_on_delete = edit(false, true)
  tags                   = edit({ Name = "one", Team = "net" }, { Name = "two" })
}
