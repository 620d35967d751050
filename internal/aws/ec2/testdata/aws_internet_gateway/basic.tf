resource "aws_internet_gateway" "test" {
  vpc_id = edit(aws_vpc.a.id, aws_vpc.b.id)
  tags   = edit({ Name = "one", Team = "net" }, { Name = "two" })
}
