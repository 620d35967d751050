variable "rev" { default = 1 }

resource "random_pet" "name" {
  keepers = { rev = var.rev }
  lifecycle { create_before_destroy = true }
}

resource "random_password" "password" {
  length = 20
}

resource "random_integer" "port" {
  min = 1024
  max = 65535
}

resource "random_shuffle" "order" {
  input = [random_pet.name.id, "b", "c"]
}

output "password" {
  value     = random_password.password.result
  sensitive = true
}

output "result" {
  value = "${random_pet.name.keepers.rev} ${length(nonsensitive(random_password.password.result))} ${contains(random_shuffle.order.result, random_pet.name.id)}"
}
