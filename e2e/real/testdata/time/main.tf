variable "rev" { default = 1 }

resource "time_static" "start" {
  rfc3339 = "2020-02-28T12:00:00Z"
}

resource "time_offset" "later" {
  base_rfc3339 = time_static.start.rfc3339
  offset_days  = var.rev
}

resource "time_rotating" "yearly" {
  rotation_years = 1
}

resource "time_sleep" "pause" {
  create_duration = "1ms"
  triggers        = { at = time_offset.later.rfc3339 }
}

terraform {
  required_providers {
    time = { source = "hashicorp/time" }
  }
}

output "result" {
  value = provider::time::rfc3339_parse(time_sleep.pause.triggers.at).weekday_name
}
