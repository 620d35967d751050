locals {
  cannot_remove = {
    ttl                              = "records need it"
    records                          = "a record needs values or an alias"
    set_identifier                   = "a routing policy needs it"
    weighted_routing_policy          = "a set_identifier needs a policy"
    multivalue_answer_routing_policy = "a set_identifier needs a policy"
  }
}

resource "aws_route53_record" "test" {
  zone_id                          = aws_route53_zone.a.id
  name                             = "www"
  type                             = "A"
  ttl                              = 60
  records                          = ["192.0.2.1"]
  set_identifier                   = edit(edit("blue", "green_A"), null, "simple")
  health_check_id                  = edit("11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222")
  multivalue_answer_routing_policy = edit(null, true, "multivalue")
  dynamic "weighted_routing_policy" {
    for_each = edit(edit([1], [], "simple"), [], "multivalue")
    content { weight = edit(10, 0) }
  }
}
