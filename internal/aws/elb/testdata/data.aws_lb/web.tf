resource "aws_subnet" "x" {
  vpc_id            = aws_vpc.a.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_subnet" "y" {
  vpc_id            = aws_vpc.a.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
}

resource "aws_lb" "web" {
  name               = "web"
  load_balancer_type = "application"
  subnets            = [aws_subnet.x.id, aws_subnet.y.id]
  tags               = { Team = "web" }
}

resource "aws_lb" "tcp" {
  name               = "tcp"
  load_balancer_type = "network"
  subnets            = [aws_subnet.x.id, aws_subnet.y.id]
  tags               = { Team = "tcp" }
}

data "aws_lb" "test" {
  name = edit(edit(aws_lb.web.name, null, "arn"), null, "tags")
  arn  = edit(null, aws_lb.web.arn, "arn")
  tags = edit(null, aws_lb.web.tags, "tags")
}
