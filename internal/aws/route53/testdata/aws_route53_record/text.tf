locals {
  cannot_remove = { ttl = "records need it", records = "a record needs values or an alias" }
  long          = join("", [for i in range(25) : "0123456789"])
}

resource "aws_route53_record" "test" {
  zone_id = aws_route53_zone.a.id
  name    = edit(edit("*.a.example.com.", "a/b.example.com"), "caf\\351")
  type    = edit("TXT", "SPF")
  ttl     = 60
  records = edit(["v=spf1 -all", "say \\\"hi\\\" <&>"], ["${local.long}\"\"${local.long}"])
}
