locals {
  cannot_remove = {
    ttl                 = "records need it"
    records             = "a record needs values or an alias"
    set_identifier      = "a routing policy needs it"
    cidr_routing_policy = "a set_identifier needs a policy"
  }
}

resource "aws_route53_record" "test" {
  zone_id        = aws_route53_zone.a.id
  name           = "www"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "a"
  cidr_routing_policy {
    collection_id = edit("11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222")
    location_name = edit("office", "*")
  }
}
