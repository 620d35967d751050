locals {
  cannot_remove = {
    "subnet_id"         = "A zonal gateway needs it."
    "connectivity_type" = "A public gateway needs an address."
  }
}

resource "aws_nat_gateway" "test" {
  subnet_id                      = aws_subnet.x.id
  connectivity_type              = "private"
  private_ip                     = edit("10.0.1.10", "10.0.1.20")
  secondary_private_ip_addresses = edit(["10.0.1.11", "10.0.1.12"], ["10.0.1.12", "10.0.1.13", "10.0.1.14"])
}
