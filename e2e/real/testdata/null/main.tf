variable "rev" { default = 1 }

resource "null_resource" "first" {
  triggers = { rev = var.rev }
}

resource "null_resource" "chained" {
  count    = var.rev
  triggers = { first = null_resource.first.id }
}

output "result" {
  value = join(" ", [for r in null_resource.chained : r.triggers.first == null_resource.first.id])
}
