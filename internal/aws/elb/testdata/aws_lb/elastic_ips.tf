resource "aws_subnet" "c" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.3.0/24"
  availability_zone = "us-east-1c"
}

locals {
  replaces_late = {
    for leaf in ["subnet_mapping", "subnet_mapping.allocation_id", "subnet_mapping.subnet_id"] :
    leaf => "A guess must not replace a load balancer. As under the plugin, the apply then stops and changes nothing."
  }
  cannot_remove = {
    "load_balancer_type"           = "Only a Network Load Balancer is given addresses."
    "subnet_mapping"               = "A load balancer is in some subnets."
    "subnet_mapping.allocation_id" = "AWS does not change the addresses in a subnet."
  }
}

resource "aws_lb" "test" {
  name               = "web"
  load_balancer_type = "network"

  dynamic "subnet_mapping" {
    for_each = edit(edit({ 1 = aws_subnet.a.id }, { 1 = aws_subnet.a.id, 2 = aws_subnet.b.id }, "more-subnets"), { 2 = aws_subnet.b.id, 3 = aws_subnet.c.id }, "more-and-other-subnets")
    content {
      subnet_id     = subnet_mapping.value
      allocation_id = "eipalloc-0000000${subnet_mapping.key}"
    }
  }
}
