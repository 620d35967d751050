locals {
  cannot_remove = {
    "subnet_id"         = "A zonal gateway needs it."
    "connectivity_type" = "A public gateway needs an address."
  }
}

resource "aws_nat_gateway" "test" {
  subnet_id                          = aws_subnet.x.id
  connectivity_type                  = "private"
  secondary_private_ip_address_count = edit(1, 2)
}
