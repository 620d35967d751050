variable "rev" { default = 1 }

resource "cloudinit_config" "kept" {
  gzip          = false
  base64_encode = false

  part {
    content_type = "text/x-shellscript"
    content      = "echo revision-${var.rev}"
  }
}

data "cloudinit_config" "wrapped" {
  gzip = false

  part {
    content = cloudinit_config.kept.rendered
  }
}

output "result" {
  value = regex("revision-\\d", base64decode(data.cloudinit_config.wrapped.rendered))
}
