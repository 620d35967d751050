resource "aws_route_table" "test" {
  vpc_id           = edit(aws_vpc.a.id, aws_vpc.b.id)
  propagating_vgws = edit(["vgw-0000000a"], ["vgw-0000000b"])
  tags             = edit({ Name = "one", Team = "net" }, { Name = "two" })
}
