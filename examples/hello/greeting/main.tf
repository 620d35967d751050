variable "name" {
  type = string

  validation {
    condition     = trimspace(var.name) != ""
    error_message = "A name cannot be blank."
  }
}

resource "terraform_data" "this" {
  input = "Hello, ${var.name}!"
}

output "text" {
  value = terraform_data.this.output
}
