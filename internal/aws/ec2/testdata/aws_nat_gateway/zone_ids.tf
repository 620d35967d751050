locals {
  replaces_late = { availability_zone_address = "Only having none needs a new gateway, and a guess would cut off its traffic." }
  cannot_remove = {
    "availability_zone_address.availability_zone_id" = "A block needs its zone."
    "availability_zone_address.allocation_ids"       = "A block needs an address."
  }
}

data "aws_availability_zones" "all" {}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_nat_gateway" "test" {
  availability_mode = "regional"
  vpc_id            = aws_vpc.a.id

  availability_zone_address {
    availability_zone_id = data.aws_availability_zones.all.zone_ids[edit(0, 1)]
    allocation_ids       = [aws_eip.a.id]
  }
}
