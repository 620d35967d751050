variable "rev" { default = 1 }

variable "port" { type = number }

terraform {
  required_providers {
    postgresql = { source = "hashicorp/postgresql" }
  }
}

provider "postgresql" {
  host     = "127.0.0.1"
  port     = var.port
  username = "postgres"
  sslmode  = "disable"
}

resource "postgresql_role" "owner" {
  name             = "owner"
  login            = true
  password         = "hunter${var.rev}"
  connection_limit = var.rev
}

resource "postgresql_role" "reader" {
  name = "reader"
}

resource "postgresql_database" "app" {
  name  = "app"
  owner = postgresql_role.owner.name
}

resource "postgresql_schema" "part" {
  for_each = toset(["kept", "rev${var.rev}"])
  name     = each.key
  database = postgresql_database.app.name
  owner    = postgresql_role.owner.name
}

resource "postgresql_grant" "read" {
  for_each    = postgresql_schema.part
  database    = each.value.database
  schema      = each.value.name
  role        = postgresql_role.reader.name
  object_type = "schema"
  privileges  = ["USAGE"]
}

data "postgresql_schemas" "all" {
  database   = postgresql_database.app.name
  depends_on = [postgresql_schema.part]
}

output "result" {
  value = contains(data.postgresql_schemas.all.schemas, "rev${var.rev}") ? "rev${var.rev}" : "missing"
}
