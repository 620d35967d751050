resource "aws_secretsmanager_secret_version" "test" {
  secret_id     = aws_secretsmanager_secret.db.id
  secret_binary = edit("AAEC", "/w==")
}

locals {
  stays         = "AWS cannot delete a version."
  cannot_remove = { secret_binary = "A version needs a value." }
}
