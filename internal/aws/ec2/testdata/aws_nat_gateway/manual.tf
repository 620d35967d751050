locals {
  replaces_late = { availability_zone_address = "Only having none needs a new gateway, and a guess would cut off its traffic." }
  cannot_remove = {
    "availability_zone_address.availability_zone" = "A block needs its zone."
    "availability_zone_address.allocation_ids"    = "A block needs an address."
  }
}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_eip" "b" {}

resource "aws_nat_gateway" "test" {
  availability_mode = "regional"
  vpc_id            = aws_vpc.a.id

  availability_zone_address {
    availability_zone = edit("us-east-1a", "us-east-1b")
    allocation_ids    = edit([aws_eip.a.id], [aws_eip.a.id, aws_eip.c.id])
  }
}
