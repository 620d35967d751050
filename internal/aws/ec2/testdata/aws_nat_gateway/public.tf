locals {
  cannot_remove = {
    "subnet_id"     = "A zonal gateway needs it."
    "allocation_id" = "A public gateway needs it."
  }
}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_subnet" "y" {
  vpc_id     = aws_vpc.a.id
  cidr_block = "10.0.2.0/24"
}

resource "aws_eip" "b" {}

resource "aws_nat_gateway" "test" {
  subnet_id                = edit(aws_subnet.x.id, aws_subnet.y.id)
  allocation_id            = edit(aws_eip.a.id, aws_eip.c.id)
  secondary_allocation_ids = edit(edit([aws_eip.b.id], [], "none"), [aws_eip.c.id])
  tags                     = edit({ Name = "one", Team = "net" }, { Name = "two" })
}
