# Typed collections, nested blocks, secrets and identities.
terraform {
  required_providers {
    fake = { source = "hashicorp/fake" }
  }
}

variable "step" { type = number }

locals {
  first = var.step == 1
}

resource "fake_thing" "edited" {
  name    = "edited"
  value   = local.first ? "one" : null
  tags    = local.first ? { a = "1", long = "2", same = "3" } : { a = "2", new = "4", same = "3" }
  items   = local.first ? ["a", "b", "c", "d", "e"] : ["e", "a", "b", "c", "d"]
  members = local.first ? ["a", "b", "c"] : ["a", "c", "d"]

  dynamic "rule" {
    for_each = local.first ? [1, 2, 3, 4] : [1, 5, 3]
    content { port = rule.value }
  }
  dynamic "grant" {
    for_each = local.first ? ["ann", "bob"] : ["ann", "cy"]
    content { who = grant.value }
  }
  setting "a" { value = var.step }
  setting "b" { value = "same" }
}

resource "fake_thing" "replaced" {
  name = "replaced"
  size = local.first ? 1 : length(fake_thing.edited.output)
  options {
    mode  = "m"
    fixed = "f${var.step}"
  }
}

resource "fake_thing" "unknown" {
  name    = "unknown"
  tags    = local.first ? { a = "1" } : { (fake_thing.edited.output) = "1" }
  items   = local.first ? ["a"] : split(",", fake_thing.edited.output)
  members = ["a", local.first ? "b" : fake_thing.edited.output]

  dynamic "rule" {
    for_each = local.first ? ["a"] : split(",", fake_thing.edited.output)
    content { port = 1 }
  }
}

resource "fake_thing" "blank" {
  name  = "blank"
  value = local.first ? "" : "set"
  zone  = local.first ? "set" : ""
  tags  = local.first ? {} : null
  items = local.first ? null : []
  options {}
}

resource "fake_thing" "gone" {
  count   = local.first ? 1 : 0
  name    = "gone"
  value   = ""
  tags    = { a = "1" }
  members = ["a"]
  rule { port = 1 }
  rule { port = 2 }
  grant { who = "ann" }
}

resource "fake_thing" "hidden" {
  name  = "hidden"
  tags  = { a = local.first ? "1" : sensitive("1") }
  items = ["a", local.first ? sensitive("b") : "c"]

  anything = { secret = sensitive("z${var.step}"), secrets = sensitive({ a = var.step }) }

  grant { who = sensitive("who${var.step}") }
}

resource "fake_secret" "secret" {
  name        = "secret"
  password    = "password${var.step}"
  password_wo = "written"
  login {
    user = "u"
    pin  = var.step
  }
}

resource "fake_disk" "disk" {
  value = var.step
}

resource "fake_legacy" "routes" {
  value  = local.first ? "" : "set"
  sticky = ""
  route {
    cidr = "blank"
    via  = ""
  }
  route {
    cidr = "a"
    via  = local.first ? null : "v"
  }
  route {
    cidr = "b${var.step}"
  }
}
