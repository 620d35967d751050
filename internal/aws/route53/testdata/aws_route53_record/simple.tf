locals {
  cannot_remove = { ttl = "records need it", records = "a record needs values or an alias" }
  plans_nothing = { spelling = "it is the same name" }
}

resource "aws_route53_zone" "b" { name = "example.org" }

resource "aws_route53_record" "test" {
  zone_id         = edit(aws_route53_zone.a.id, aws_route53_zone.b.id)
  name            = edit(edit(edit(edit("www", "_api.v2"), "WWW.", "spelling"), "", "apex"), "*.Dev", "wildcard")
  type            = edit("A", "CNAME", "type")
  ttl             = edit(edit(300, 60), 0)
  records         = edit(edit(["192.0.2.1"], ["192.0.2.2", "192.0.2.3"]), ["example.net"], "type")
  allow_overwrite = edit(false, true)
}
