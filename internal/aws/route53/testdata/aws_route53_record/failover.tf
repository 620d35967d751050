locals {
  cannot_remove = {
    ttl                     = "records need it"
    records                 = "a record needs values or an alias"
    set_identifier          = "a routing policy needs it"
    failover_routing_policy = "a set_identifier needs a policy"
  }
}

resource "aws_route53_record" "test" {
  zone_id        = aws_route53_zone.a.id
  name           = "www"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "a"
  failover_routing_policy { type = edit("PRIMARY", "SECONDARY") }
}
