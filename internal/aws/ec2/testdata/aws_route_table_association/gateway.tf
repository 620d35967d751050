locals {
  import_id = "${aws_route_table_association.test.gateway_id}/${aws_route_table_association.test.route_table_id}"
  cannot_remove = {
    "gateway_id" = "It needs a subnet or a gateway."
  }
}

resource "aws_route_table_association" "test" {
  route_table_id = edit(aws_route_table.a.id, aws_route_table.b.id)
  gateway_id     = edit(aws_internet_gateway.a.id, "vgw-0000000a")
}
