locals {
  cannot_remove = {
    ttl                                            = "records need it"
    records                                        = "a record needs values or an alias"
    set_identifier                                 = "a routing policy needs it"
    geoproximity_routing_policy                    = "a set_identifier needs a policy"
    "geoproximity_routing_policy.aws_region"       = "a location must be something"
    "geoproximity_routing_policy.local_zone_group" = "a location must be something"
    "geoproximity_routing_policy.coordinates"      = "a location must be something"
  }
}

resource "aws_route53_record" "test" {
  zone_id        = aws_route53_zone.a.id
  name           = "www"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "a"
  geoproximity_routing_policy {
    bias             = edit(10, -10)
    aws_region       = edit(null, "eu-west-1", "aws region")
    local_zone_group = edit(null, "us-west-2-den-1", "local zone")
    dynamic "coordinates" {
      for_each = edit(edit([1], [], "aws region"), [], "local zone")
      content {
        latitude  = edit("49.22", "-10.5")
        longitude = edit("-74.01", "120")
      }
    }
  }
}
