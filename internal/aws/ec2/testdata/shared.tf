# A fixture gets each of these that it refers to and does not declare.

resource "aws_eip" "a" {}

resource "aws_eip" "c" {}

resource "aws_vpc" "a" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_internet_gateway" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_subnet" "x" {
  vpc_id     = aws_vpc.a.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_nat_gateway" "a" {
  connectivity_type = "private"
  subnet_id         = aws_subnet.x.id
}

resource "aws_nat_gateway" "b" {
  connectivity_type = "private"
  subnet_id         = aws_subnet.x.id
}

resource "aws_route_table" "a" {
  vpc_id = aws_vpc.a.id
}

resource "aws_route_table" "b" {
  vpc_id = aws_vpc.a.id
}

resource "aws_security_group" "x" {
  name   = "x"
  vpc_id = aws_vpc.a.id
}

resource "aws_security_group" "y" {
  name   = "y"
  vpc_id = aws_vpc.a.id
}

resource "aws_vpc" "b" {
  cidr_block = "10.1.0.0/16"
}
