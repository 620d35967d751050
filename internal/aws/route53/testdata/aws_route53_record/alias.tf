locals {
  cannot_remove = { alias = "a record needs values or an alias", ttl = "records need it", records = "a record needs values or an alias" }
}

resource "aws_route53_record" "test" {
  zone_id = aws_route53_zone.a.id
  name    = "example.com"
  type    = "A"
  ttl     = edit(null, 60, "values")
  records = edit(null, ["192.0.2.1"], "values")
  dynamic "alias" {
    for_each = edit([1], [], "values")
    content {
      name                   = edit("Web-1.us-east-1.elb.amazonaws.com.", "d1.cloudfront.net")
      zone_id                = edit("Z35SXDOTRQ7X7K", "Z2FDTNDATAQYW2")
      evaluate_target_health = edit(false, true)
    }
  }
}
