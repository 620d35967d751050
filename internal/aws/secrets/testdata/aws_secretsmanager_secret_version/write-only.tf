resource "aws_secretsmanager_secret_version" "test" {
  secret_id                = aws_secretsmanager_secret.db.id
  secret_string_wo         = edit("first", "second", "rotation")
  secret_string_wo_version = edit(1, 2, "rotation")
}

locals {
  not_imported = { for name in ["secret_string", "has_secret_string_wo"] : name => "An import stores the value, until the next apply." }
  stays        = "AWS cannot delete a version."
  cannot_remove = { for name in [
    "secret_string_wo", "secret_string_wo_version",
  ] : name => "They go together." }
}
