variable "rev" { default = 1 }

variable "url" { type = string }

resource "terraform_data" "rev" {
  input = var.rev
}

data "http" "now" {
  url = "${var.url}/now"
}

data "http" "deferred" {
  url          = "${var.url}/deferred"
  method       = "POST"
  request_body = terraform_data.rev.output

  lifecycle {
    postcondition {
      condition     = self.status_code == 200
      error_message = "The server refused."
    }
  }
}

output "result" {
  value = "${data.http.now.response_body}, ${data.http.deferred.response_body}"
}
