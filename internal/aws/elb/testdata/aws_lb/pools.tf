resource "aws_subnet" "a" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
  outpost_arn       = "arn:aws:outposts:us-east-1:123456789012:outpost/op-0123456789abcdef0"
}

locals {
  cannot_remove = {
    "subnets" = "A load balancer is in some subnets."
  }
}

resource "aws_lb" "test" {
  name                     = "web"
  customer_owned_ipv4_pool = edit("ipv4pool-coip-00000001", "ipv4pool-coip-00000002")
  subnets                  = [aws_subnet.a.id]

  ipam_pools {
    ipv4_ipam_pool_id = edit("ipam-pool-00000001", "ipam-pool-00000002")
  }
}
