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

resource "aws_security_group" "one" {
  name   = edit("one", "two", "unknown-group")
  vpc_id = aws_vpc.main.id
}

locals {
  replaces_late = {
    for leaf in ["security_groups", "subnet_mapping", "subnet_mapping.subnet_id"] :
    leaf => "A guess must not replace a load balancer. As under the plugin, the apply then stops and changes nothing."
  }
  plugin_differs = {
    "unknown-group" = "It plans an update, and the replacement only once the id of the group is known."
  }
  cannot_remove = {
    "load_balancer_type"                  = "Only a Network Load Balancer is given addresses."
    "subnet_mapping"                      = "A load balancer is in some subnets."
    "subnet_mapping.ipv6_address"         = "AWS does not change the addresses in a subnet."
    "subnet_mapping.private_ipv4_address" = "AWS does not change the addresses in a subnet."
  }
}

resource "aws_lb" "test" {
  name               = "web"
  load_balancer_type = "network"
  internal           = true
  ip_address_type    = "dualstack"
  security_groups    = edit(edit(null, [aws_security_group.one.id]), [aws_security_group.one.id], "unknown-group")

  subnet_mapping {
    subnet_id            = edit(aws_subnet.a.id, aws_subnet.c.id, "other-subnet")
    private_ipv4_address = edit("10.0.1.10", "10.0.3.10", "other-subnet")
    ipv6_address         = cidrhost(edit(aws_subnet.a, aws_subnet.c, "other-subnet").ipv6_cidr_block, 10)
  }

  dynamic "subnet_mapping" {
    for_each = edit([1], [], "fewer-subnets")
    content {
      subnet_id = aws_subnet.b.id
    }
  }
}
