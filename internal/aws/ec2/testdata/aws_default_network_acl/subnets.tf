locals {
  stays = "It lasts as long as its VPC."
  plans_nothing = {
    "-subnet_ids" = "A subnet cannot leave the default ACL by itself."
  }
  plugin_differs = {
    "-subnet_ids" = "The plugin plans to remove the subnet for ever."
  }
}

resource "aws_subnet" "x" {
  vpc_id     = aws_vpc.a.id
  cidr_block = edit("10.0.1.0/24", "10.0.2.0/24", "subnet_ids")
}

resource "aws_default_network_acl" "test" {
  default_network_acl_id = aws_vpc.a.default_network_acl_id
  subnet_ids             = [aws_subnet.x.id]
}
