# Nested attributes.
terraform {
  required_providers {
    framework = { source = "hashicorp/framework" }
  }
}

variable "step" { type = number }

locals {
  first = var.step == 1
}

resource "framework_object" "edited" {
  name   = "edited"
  single = { key = "k", weight = var.step }
  list   = [for k in local.first ? ["a", "b", "c"] : ["a", "x"] : { key = k }]
  set    = [for k in local.first ? ["a", "b"] : ["a", "x"] : { key = k }]
  map    = { for k in local.first ? ["a", "long"] : ["a", "x"] : k => { key = k } }
}

resource "framework_object" "emptied" {
  name   = "emptied"
  single = local.first ? { key = "k", secret = "s" } : null
  list   = local.first ? [{ key = "a" }] : null
  set    = local.first ? [{ key = "a", secret = "s" }] : []
  map    = local.first ? { a = { key = "a" } } : null
}
