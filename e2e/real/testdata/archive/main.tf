variable "rev" { default = 1 }

resource "archive_file" "kept" {
  type        = "zip"
  output_path = "${path.module}/kept.zip"

  dynamic "source" {
    for_each = range(var.rev)
    content {
      filename = "${source.value}.txt"
      content  = "file ${source.value}"
    }
  }
}

data "archive_file" "outer" {
  type        = "tar.gz"
  source_file = archive_file.kept.output_path
  output_path = "${path.module}/outer.tar.gz"
}

output "result" {
  value = "${length(archive_file.kept.source)} ${data.archive_file.outer.output_sha256 == filesha256(data.archive_file.outer.output_size > 0 ? data.archive_file.outer.output_path : "")}"
}
