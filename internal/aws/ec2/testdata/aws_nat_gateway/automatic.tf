locals {
  cannot_remove = {
    "subnet_id"     = "A zonal gateway needs it."
    "allocation_id" = "A public gateway needs it."
  }
}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_internet_gateway" "b" {
  vpc_id = aws_vpc.b.id
}

resource "aws_nat_gateway" "test" {
  availability_mode = edit("regional", "zonal", "zonal")
  vpc_id            = edit(edit(aws_vpc.a.id, aws_vpc.b.id), null, "zonal")
  subnet_id         = edit(null, aws_subnet.x.id, "zonal")
  allocation_id     = edit(null, aws_eip.a.id, "zonal")
}
