resource "aws_vpc" "a" {
  cidr_block                       = "10.0.0.0/16"
  assign_generated_ipv6_cidr_block = true
}

resource "aws_security_group" "test" {
  name                   = edit("web *", "api")
  description            = edit(null, "Web servers")
  vpc_id                 = edit(aws_vpc.a.id, aws_vpc.b.id)
  revoke_rules_on_delete = edit(null, true)
  tags                   = edit({ Name = "a", Team = "x" }, { Name = "b" })
}
