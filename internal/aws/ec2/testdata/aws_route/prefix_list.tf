locals {
  import_id = "${aws_route.test.route_table_id}_${aws_route.test.destination_prefix_list_id}"
  cannot_remove = {
    "destination_prefix_list_id" = "A route needs a destination."
    "network_interface_id"       = "A route needs a target."
    "nat_gateway_id"             = "A route needs a target."
  }
}

resource "aws_route" "test" {
  route_table_id             = aws_route_table.a.id
  destination_prefix_list_id = edit("pl-0000000a", "pl-0000000b")
  network_interface_id       = edit(aws_nat_gateway.a.network_interface_id, null, "target")
  nat_gateway_id             = edit(null, aws_nat_gateway.b.id, "target")
}
