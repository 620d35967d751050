locals {
  plugin_differs = {
    "-map_customer_owned_ip_on_launch" = "The plugin wants it written with the pool, even as false."
  }
  cannot_remove = {
    outpost_arn              = "Customer-owned addresses are on an Outpost."
    customer_owned_ipv4_pool = "Mapping customer-owned addresses needs their pool."
  }
}

resource "aws_subnet" "test" {
  vpc_id                          = aws_vpc.a.id
  cidr_block                      = "10.0.1.0/24"
  availability_zone               = "us-east-1a"
  outpost_arn                     = "arn:aws:outposts:us-east-1:123456789012:outpost/op-0000000000000000${edit("a", "b")}"
  customer_owned_ipv4_pool        = edit("ipv4pool-coip-0000000000000000a", "ipv4pool-coip-0000000000000000b")
  map_customer_owned_ip_on_launch = edit(true, false)
  enable_lni_at_device_index      = edit(1, 2)
}
