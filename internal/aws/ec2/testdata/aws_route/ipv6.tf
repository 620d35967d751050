locals {
  import_id = "${aws_route.test.route_table_id}_${aws_route.test.destination_ipv6_cidr_block}"
  cannot_remove = {
    "destination_ipv6_cidr_block" = "A route needs a destination."
    "egress_only_gateway_id"      = "A route needs a target."
  }
}

resource "aws_route" "test" {
  route_table_id              = aws_route_table.a.id
  destination_ipv6_cidr_block = edit("::/0", "2001:DB8::/32")
  egress_only_gateway_id      = edit("eigw-0000000a", "eigw-0000000b")
}
