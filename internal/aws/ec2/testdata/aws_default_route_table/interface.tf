locals {
  cannot_remove = {
    "route.cidr_block"           = "A route needs a destination."
    "route.network_interface_id" = "A route needs a target."
  }
  not_imported = {
    "route" = "A route to an interface that AWS owns is read only where it is written."
  }
  plugin_differs = {
    "base"     = "The plugin never reads a route to an interface that AWS owns, and a fixture can make no other."
    "timeouts" = "Likewise."
  }
  import_id = aws_default_route_table.test.vpc_id
  stays     = "It lasts as long as its VPC."
}

resource "aws_default_route_table" "test" {
  default_route_table_id = aws_vpc.a.default_route_table_id

  route {
    cidr_block           = "0.0.0.0/0"
    network_interface_id = aws_nat_gateway.a.network_interface_id
  }
}
