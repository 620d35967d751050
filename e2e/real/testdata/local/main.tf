variable "rev" { default = 1 }

resource "local_file" "note" {
  filename = "${path.module}/out/note.txt"
  content  = "revision ${var.rev}, naïve"
}

resource "local_sensitive_file" "key" {
  filename = "${path.module}/out/key"
  content  = "hunter2"
}

# It must wait for the file to be written.
data "local_file" "note" {
  filename = local_file.note.filename
}

output "result" {
  value = data.local_file.note.content
}
