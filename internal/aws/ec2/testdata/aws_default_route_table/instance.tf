locals {
  cannot_remove = {
    "route.cidr_block"  = "A route needs a destination."
    "route.instance_id" = "A route needs a target."
  }
  plugin_differs = {
    "route.instance_id" = "The plugin misses the change."
  }
  import_id = aws_default_route_table.test.vpc_id
  stays     = "It lasts as long as its VPC."
}

resource "aws_default_route_table" "test" {
  default_route_table_id = aws_vpc.a.default_route_table_id

  route {
    cidr_block  = "0.0.0.0/0"
    instance_id = edit("i-0000000a", "i-0000000b")
  }
}
