locals {
  stays = "It lasts as long as its VPC."
}

resource "aws_security_group" "x" {
  name   = "x"
  vpc_id = aws_vpc.a.id

  revoke_rules_on_delete = true
}

resource "aws_security_group" "y" {
  name   = "y"
  vpc_id = aws_vpc.a.id

  revoke_rules_on_delete = true
}

resource "aws_default_security_group" "test" {
  vpc_id = aws_vpc.a.id

  ingress {
    protocol         = edit("tcp", "udp")
    from_port        = edit(80, 79)
    to_port          = edit(80, 81)
    description      = edit("Web", "Site")
    cidr_blocks      = edit(["10.2.0.0/16", "10.3.0.0/16"], ["10.2.0.0/16", "10.4.0.0/16"])
    ipv6_cidr_blocks = edit(["2001:db8:1::/48"], ["2001:db8:2::/48"])
    prefix_list_ids  = edit(["pl-0000000a"], ["pl-0000000b"])
    security_groups  = edit([aws_security_group.x.id], [aws_security_group.y.id])
    self             = edit(true, false)
  }

  egress {
    protocol         = edit("tcp", "udp")
    from_port        = edit(80, 79)
    to_port          = edit(80, 81)
    description      = edit("Web", "Site")
    cidr_blocks      = edit(["10.2.0.0/16", "10.3.0.0/16"], ["10.2.0.0/16", "10.4.0.0/16"])
    ipv6_cidr_blocks = edit(["2001:db8:1::/48"], ["2001:db8:2::/48"])
    prefix_list_ids  = edit(["pl-0000000a"], ["pl-0000000b"])
    security_groups  = edit([aws_security_group.x.id], [aws_security_group.y.id])
    self             = edit(true, false)
  }
}
