locals {
  cannot_remove = {
    ttl                    = "records need it"
    records                = "a record needs values or an alias"
    set_identifier         = "a routing policy needs it"
    latency_routing_policy = "a set_identifier needs a policy"
  }
}

resource "aws_route53_record" "test" {
  zone_id        = aws_route53_zone.a.id
  name           = "www"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "a"
  latency_routing_policy { region = edit("us-east-1", "eu-west-1") }
}
