variable "rev" { default = 1 }

resource "framework_object" "base" {
  name   = "base"
  single = { key = "k${var.rev}", secret = "hunter2" }
}

resource "framework_object" "nested" {
  name      = "nested"
  list      = [for i in range(var.rev + 1) : { key = "l${i}", weight = i == 0 ? 5 : null }]
  set       = [{ key = "fixed", secret = "hunter2" }, { key = framework_object.base.single.ref }]
  map       = { "m${var.rev}" = { key = sensitive("hidden") }, stays = { key = "s" } }
  defaulted = { key = "d" }
}

resource "framework_object" "replaced" {
  name = "name-${var.rev}"
  list = []
}

output "result" {
  value = nonsensitive(sensitive(join(" ", concat(
    [for e in framework_object.nested.list : e.weight],
    sort([for e in framework_object.nested.set : e.ref]),
  ))))
}
