# A fixture gets each of these that it refers to and does not declare.

resource "aws_secretsmanager_secret" "db" {
  name                    = "db"
  recovery_window_in_days = 0
}
