locals {
  import_id = aws_default_route_table.test.vpc_id
  stays     = "It lasts as long as its VPC."
}

resource "aws_default_route_table" "test" {
  default_route_table_id = edit(aws_vpc.a.default_route_table_id, aws_vpc.b.default_route_table_id)
  propagating_vgws       = edit(["vgw-0000000a"], ["vgw-0000000b"])
  tags                   = edit({ Name = "one", Team = "net" }, { Name = "two" })
}
