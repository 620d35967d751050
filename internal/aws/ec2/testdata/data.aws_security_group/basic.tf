resource "aws_security_group" "x" {
  name   = "x"
  vpc_id = aws_vpc.a.id
  tags   = { Team = "net" }
}

data "aws_security_group" "test" {
  name   = edit("x", null, "id")
  id     = edit(null, aws_security_group.x.id, "id")
  vpc_id = edit(aws_security_group.x.vpc_id, null, "id")
  tags   = edit(null, { Team = "net" })

  dynamic "filter" {
    for_each = edit([], [1])
    content {
      name   = "description"
      values = ["Managed*"]
    }
  }
}
