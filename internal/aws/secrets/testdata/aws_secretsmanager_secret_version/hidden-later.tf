resource "aws_secretsmanager_secret_version" "test" {
  secret_id                = aws_secretsmanager_secret.db.id
  secret_string            = edit(edit("first", null, "same"), null, "other")
  secret_string_wo         = edit(edit(null, "first", "same"), "second", "other")
  secret_string_wo_version = edit(edit(null, 1, "same"), 1, "other")
}

locals {
  stays         = "AWS cannot delete a version."
  not_imported  = { for name in ["secret_string", "has_secret_string_wo"] : name => "An import stores the value, until the next apply." }
  cannot_remove = { for name in ["secret_string", "secret_string_wo", "secret_string_wo_version"] : name => "A version needs a value." }
}
