locals {
  cannot_remove = {
    "route.cidr_block"                 = "A route needs a destination."
    "route.ipv6_cidr_block"            = "A route needs a destination."
    "route.destination_prefix_list_id" = "A route needs a destination."
    "route.egress_only_gateway_id"     = "A route needs a target."
    "route.carrier_gateway_id"         = "A route needs a target."
    "route.core_network_arn"           = "A route needs a target."
    "route.gateway_id"                 = "A route needs a target."
    "route.local_gateway_id"           = "A route needs a target."
    "route.nat_gateway_id"             = "A route needs a target."
    "route.transit_gateway_id"         = "A route needs a target."
    "route.vpc_endpoint_id"            = "A route needs a target."
    "route.vpc_peering_connection_id"  = "A route needs a target."
  }
}

resource "aws_route_table" "test" {
  vpc_id = aws_vpc.a.id

  route {
    cidr_block         = edit("192.168.0.0/24", "0.0.0.0/0")
    carrier_gateway_id = edit("cagw-0000000a", "cagw-0000000b")
  }

  route {
    cidr_block       = "192.168.1.0/24"
    core_network_arn = edit("arn:aws:networkmanager::123456789012:core-network/core-network-0000000a", "arn:aws:networkmanager::123456789012:core-network/core-network-0000000b")
  }

  route {
    cidr_block = "192.168.2.0/24"
    gateway_id = edit("vgw-0000000a", "vgw-0000000b")
  }

  route {
    cidr_block       = "192.168.3.0/24"
    local_gateway_id = edit("lgw-0000000a", "lgw-0000000b")
  }

  route {
    cidr_block     = "192.168.4.0/24"
    nat_gateway_id = edit(aws_nat_gateway.a.id, aws_nat_gateway.b.id)
  }

  route {
    cidr_block         = "192.168.5.0/24"
    transit_gateway_id = edit("tgw-0000000a", "tgw-0000000b")
  }

  route {
    cidr_block      = "192.168.6.0/24"
    vpc_endpoint_id = edit("vpce-0000000a", "vpce-0000000b")
  }

  route {
    cidr_block                = "192.168.7.0/24"
    vpc_peering_connection_id = edit("pcx-0000000a", "pcx-0000000b")
  }

  route {
    ipv6_cidr_block        = edit("::/0", "2001:db8::/32")
    egress_only_gateway_id = edit("eigw-0000000a", "eigw-0000000b")
  }

  route {
    destination_prefix_list_id = edit("pl-0000000a", "pl-0000000b")
    transit_gateway_id         = edit("tgw-0000000c", "tgw-0000000d")
  }
}
