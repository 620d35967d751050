# Needs no plugin, account or init: terraform_data lives only in the state.

variable "names" {
  description = "Whom to greet."
  type        = set(string)
  default     = ["world", "Plumb"]
}

module "greeting" {
  source   = "./greeting"
  for_each = var.names

  name = each.key
}

resource "terraform_data" "card" {
  input = join(" ", [for greeting in module.greeting : greeting.text])
}

output "card" {
  value = terraform_data.card.output
}
