locals {
  not_imported = {
    "associate_with_private_ip" = "It is read only where it is written; private_ip has the address."
  }
}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_nat_gateway" "a" {
  connectivity_type              = "private"
  subnet_id                      = aws_subnet.x.id
  private_ip                     = "10.0.1.10"
  secondary_private_ip_addresses = ["10.0.1.11"]
}

resource "aws_eip" "test" {
  network_interface         = edit(aws_nat_gateway.a.network_interface_id, aws_nat_gateway.b.network_interface_id)
  associate_with_private_ip = edit(null, "10.0.1.11")
}
