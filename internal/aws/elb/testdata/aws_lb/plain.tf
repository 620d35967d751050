resource "aws_vpc" "main" {
  cidr_block                       = "10.0.0.0/16"
  assign_generated_ipv6_cidr_block = true
}

resource "aws_subnet" "a" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
  ipv6_cidr_block   = cidrsubnet(aws_vpc.main.ipv6_cidr_block, 8, 1)
}

resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
  ipv6_cidr_block   = cidrsubnet(aws_vpc.main.ipv6_cidr_block, 8, 2)
}

locals {
  cannot_remove = {
    "subnets" = "A load balancer is in some subnets."
  }
  plans_nothing = {
    "enable_cross_zone_load_balancing"  = "It is always on in an Application Load Balancer."
    "-enable_cross_zone_load_balancing" = "It is always on in an Application Load Balancer."
    "dns_record_client_routing_policy"  = "It is for Network Load Balancers."
    "-dns_record_client_routing_policy" = "It is for Network Load Balancers."
  }
}

resource "aws_lb" "test" {
  name_prefix        = edit("web-", "api-")
  load_balancer_type = edit("application", "network")
  subnets            = edit([aws_subnet.a.id, aws_subnet.b.id], [aws_subnet.a.id, aws_subnet.b.id, aws_subnet.c.id], "dual-stack")
  ip_address_type    = edit(null, "dualstack", "dual-stack")

  enable_cross_zone_load_balancing = edit(null, true)
  dns_record_client_routing_policy = edit(null, "availability_zone_affinity")
}
