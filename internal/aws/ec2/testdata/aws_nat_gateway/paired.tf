locals {
  plugin_differs = {
    "private" = "The plugin refuses the allocations of the gateway that is being replaced."
  }
  cannot_remove = {
    "subnet_id"     = "A zonal gateway needs it."
    "allocation_id" = "A public gateway needs it."
  }
}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_eip" "b" {}

resource "aws_nat_gateway" "test" {
  subnet_id                      = aws_subnet.x.id
  allocation_id                  = edit(aws_eip.a.id, null, "private")
  connectivity_type              = edit("public", "private", "private")
  secondary_allocation_ids       = edit(edit([aws_eip.b.id], [aws_eip.c.id], "pair"), null, "private")
  secondary_private_ip_addresses = edit(["10.0.1.11"], ["10.0.1.12"], "pair")
}
