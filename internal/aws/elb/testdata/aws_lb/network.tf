resource "aws_subnet" "c" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = edit("10.0.3.0/24", "10.0.4.0/24", "unknown-subnet")
  availability_zone = "us-east-1c"
}

resource "aws_security_group" "one" {
  name   = "one"
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group" "two" {
  name   = "two"
  vpc_id = aws_vpc.main.id
}

locals {
  replaces_late = {
    for leaf in ["secondary_ips_auto_assigned_per_subnet", "security_groups", "subnets"] :
    leaf => "A guess must not replace a load balancer. As under the plugin, the apply then stops and changes nothing."
  }
  cannot_remove = {
    "subnets" = "A load balancer is in some subnets."
  }
  plans_nothing = {
    "idle_timeout"  = "It is for Application Load Balancers."
    "-idle_timeout" = "It is for Application Load Balancers."
  }
}

resource "aws_lb" "test" {
  name               = "web"
  load_balancer_type = "network"
  subnets = concat(
    edit([aws_subnet.a.id], [], "fewer-subnets"),
    edit([aws_subnet.b.id], [aws_subnet.c.id], "other-subnet"),
    edit([], [aws_subnet.c.id], "more-subnets"),
    edit([], [aws_subnet.c.id], "unknown-subnet"),
  )
  security_groups = edit(edit([aws_security_group.one.id], [], "no-groups"), [aws_security_group.two.id], "other-group")

  dns_record_client_routing_policy                             = edit("availability_zone_affinity", "partial_availability_zone_affinity")
  enable_cross_zone_load_balancing                             = true
  enforce_security_group_inbound_rules_on_private_link_traffic = edit(edit("off", "on"), null, "no-groups")
  idle_timeout                                                 = edit(null, 30)
  secondary_ips_auto_assigned_per_subnet                       = edit(edit(2, 1, "fewer-addresses"), 3, "more-addresses")
}
