variable "rev" { default = 1 }

resource "template_dir" "site" {
  source_dir      = "${path.module}/source"
  destination_dir = "${path.module}/out"
  vars            = { rev = var.rev }
}

data "template_file" "summary" {
  template = "$${upper(word)} $${rev}"
  vars     = { word = "revision", rev = template_dir.site.vars.rev }
}

output "result" {
  value = data.template_file.summary.rendered
}
