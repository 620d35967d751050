locals {
  cannot_remove = {
    ttl                                    = "records need it"
    records                                = "a record needs values or an alias"
    set_identifier                         = "a routing policy needs it"
    geolocation_routing_policy             = "a set_identifier needs a policy"
    "geolocation_routing_policy.continent" = "a location must be something"
    "geolocation_routing_policy.country"   = "a subdivision needs it"
  }
}

resource "aws_route53_record" "test" {
  zone_id        = aws_route53_zone.a.id
  name           = "www"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "a"
  geolocation_routing_policy {
    continent   = edit(null, "EU", "continent")
    country     = edit(edit("US", null, "continent"), "*", "default")
    subdivision = edit(edit(edit("CA", "NY"), null, "continent"), null, "default")
  }
}
