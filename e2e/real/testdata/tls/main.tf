variable "rev" { default = 1 }

resource "tls_private_key" "key" {
  for_each  = toset(["ca", "leaf"])
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.key["ca"].private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 24
  allowed_uses          = ["cert_signing"]
  subject { common_name = "ca" }
}

resource "tls_cert_request" "leaf" {
  private_key_pem = tls_private_key.key["leaf"].private_key_pem
  subject { common_name = "leaf-${var.rev}" }
}

resource "tls_locally_signed_cert" "leaf" {
  cert_request_pem      = tls_cert_request.leaf.cert_request_pem
  ca_private_key_pem    = tls_private_key.key["ca"].private_key_pem
  ca_cert_pem           = tls_self_signed_cert.ca.cert_pem
  validity_period_hours = 12
  allowed_uses          = ["server_auth"]
}

ephemeral "tls_private_key" "unstored" {
  algorithm = "ED25519"
}

data "tls_certificate" "leaf" {
  content = tls_locally_signed_cert.leaf.cert_pem
}

output "result" {
  value = join(" ", [for c in data.tls_certificate.leaf.certificates : "${c.subject} by ${c.issuer}"])
}
