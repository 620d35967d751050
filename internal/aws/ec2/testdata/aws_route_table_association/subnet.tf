locals {
  import_id = "${aws_route_table_association.test.subnet_id}/${aws_route_table_association.test.route_table_id}"
  cannot_remove = {
    "subnet_id" = "It needs a subnet or a gateway."
  }
}

resource "aws_subnet" "y" {
  vpc_id     = aws_vpc.a.id
  cidr_block = "10.0.2.0/24"
}

resource "aws_route_table_association" "test" {
  route_table_id = edit(aws_route_table.a.id, aws_route_table.b.id)
  subnet_id      = edit(aws_subnet.x.id, aws_subnet.y.id)
}
