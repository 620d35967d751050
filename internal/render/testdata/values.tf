# Values with no schema, modules, outputs and checks.
variable "step" {
  type = number
  validation {
    condition     = var.step > 0
    error_message = "Steps start at 1."
  }
}

locals {
  first = var.step == 1
  later = terraform_data.replaced.id
}

resource "terraform_data" "edited" {
  input = [{
    id        = "x", name = "n", same = 1, tags = { a = 1 }, "odd key" = "k"
    gone      = true, unset = null, blank = "", number = 1.5
    inserted  = tolist(["a", "b", "c", "d", "e", "f", "g"])
    edited    = tolist(["a", "b", "c", "d", "e", "f", "g"])
    shuffled  = ["a", "b", "c", "d"]
    mixed     = [1, 2]
    set       = toset(["a", "b", "c"])
    map       = tomap({ a = "1", bbb = "2", c = "3" })
    lines     = "one\ntwo\nthree\nfour\n"
    to_lines  = "one"
    json      = jsonencode({ a = 1, b = [1, 2, 3], c = { d = "e", f = null }, "x:y" = 1, n = null })
    spaced    = "{\"a\": 1}"
    from_json = jsonencode([1])
    empties   = "{}"
    objects   = [{ a = 1, b = 2 }, { a = 2, b = 3 }, { a = 3, b = 3 }]
    primitive = "s", shape = [1], to_null = { a = 1 }, from_null = null
    text      = "u", list = ["a"], heredoc = "a\nb", document = "{\"a\":1}"
    actions   = jsonencode(["a", "b"])
    filled    = [], empty = {}
    }, {
    id        = "x", name = "n", same = 1, tags = { a = 1 }, "odd key" = "k2"
    new       = false, unset = null, blank = null, number = 2
    inserted  = tolist(["a", "b", "c", "X", "d", "e", "f", "g"])
    edited    = tolist(["a", "b", "c", "X", "e", "f", "g"])
    shuffled  = ["b", "a", "d", "c"]
    mixed     = [1, "2"]
    set       = toset(["a", "b", "d"])
    map       = tomap({ a = "1", bbb = "3", e = "3" })
    lines     = "one\ntwo\n3\nfour\n"
    to_lines  = "one\ntwo"
    json      = jsonencode({ a = 2, b = [1, 3], c = { d = "e", f = null, g = [] }, "x:y" = 1, n = 1 })
    spaced    = "{\"a\":  1}"
    from_json = "plain"
    empties   = "[]"
    objects   = [{ a = 1, b = 2 }, { a = 2, b = 4 }, { a = 3, b = 3 }, { a = 4 }]
    primitive = 1, shape = { a = 1 }, to_null = null, from_null = [1]
    text      = local.later, list = split(",", local.later), heredoc = local.later, document = local.later
    actions   = jsonencode(["a", "c"])
    filled    = [1], empty = {}
  }][var.step - 1]
}

resource "terraform_data" "replaced" {
  triggers_replace = var.step
  lifecycle {
    create_before_destroy = true
  }
}

resource "terraform_data" "counted" {
  count = local.first ? 12 : 11
  lifecycle {
    precondition {
      condition     = count.index >= 0
      error_message = "Never."
    }
  }
}

module "outer" {
  source   = "./outer"
  for_each = toset(local.first ? ["a", "b"] : ["a"])
}

output "step" { value = var.step }

output "typed" {
  value = {
    tuple = [1, var.step], lines = "x\ny", list = tolist(["a"]), set = toset([1]), map = tomap({ a = true })
    unset = null, string = tostring(null), strings = local.first ? null : ["a"], empty = [], none = {}
  }
}

output "secret" {
  value     = "secret${var.step}"
  sensitive = true
}

output "partly" { value = { a = local.later, b = 1 } }
output "gone" { value = local.first ? "x" : null }
output "lines" { value = "a\nEOT\n" }
