variable "rev" { default = 1 }

resource "terraform_data" "rev" {
  input = var.rev
}

data "external" "now" {
  program = ["cat"]
  query   = { text = "a \"quoted\" é" }
}

data "external" "deferred" {
  program = ["cat"]
  query   = { rev = terraform_data.rev.output }
}

output "result" {
  value = "${data.external.now.result.text} ${data.external.deferred.result.rev}"
}
