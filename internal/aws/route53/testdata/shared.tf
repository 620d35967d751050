# A fixture gets each of these that it refers to and does not declare.

resource "aws_route53_zone" "a" { name = "example.com" }
