locals {
  import_id = "${aws_route.test.route_table_id}_${aws_route.test.destination_cidr_block}"
  others = sum([
    edit(0, 1, "carrier_gateway_id"),
    edit(0, 1, "core_network_arn"),
    edit(0, 1, "local_gateway_id"),
    edit(0, 1, "nat_gateway_id"),
    edit(0, 1, "network_interface_id"),
    edit(0, 1, "transit_gateway_id"),
    edit(0, 1, "vpc_endpoint_id"),
    edit(0, 1, "vpc_peering_connection_id"),
  ])
  cannot_remove = {
    "destination_cidr_block"    = "A route needs a destination."
    "carrier_gateway_id"        = "A route needs a target."
    "core_network_arn"          = "A route needs a target."
    "gateway_id"                = "A route needs a target."
    "local_gateway_id"          = "A route needs a target."
    "nat_gateway_id"            = "A route needs a target."
    "network_interface_id"      = "A route needs a target."
    "transit_gateway_id"        = "A route needs a target."
    "vpc_endpoint_id"           = "A route needs a target."
    "vpc_peering_connection_id" = "A route needs a target."
  }
}

resource "aws_route" "test" {
  route_table_id            = edit(aws_route_table.a.id, aws_route_table.b.id)
  destination_cidr_block    = edit("0.0.0.0/0", "192.168.0.0/16")
  gateway_id                = local.others == 0 ? edit(aws_internet_gateway.a.id, "vgw-0000000a", "gateway_id") : null
  carrier_gateway_id        = edit(null, "cagw-0000000a", "carrier_gateway_id")
  core_network_arn          = edit(null, "arn:aws:networkmanager::123456789012:core-network/core-network-0000000a", "core_network_arn")
  local_gateway_id          = edit(null, "lgw-0000000a", "local_gateway_id")
  nat_gateway_id            = edit(null, aws_nat_gateway.a.id, "nat_gateway_id")
  network_interface_id      = edit(null, aws_nat_gateway.a.network_interface_id, "network_interface_id")
  transit_gateway_id        = edit(null, "tgw-0000000a", "transit_gateway_id")
  vpc_endpoint_id           = edit(null, "vpce-0000000a", "vpc_endpoint_id")
  vpc_peering_connection_id = edit(null, "pcx-0000000a", "vpc_peering_connection_id")
}
