resource "aws_service_discovery_http_namespace" "b" { name = "b" }

locals {
  key       = "arn:aws:kms:us-east-1:123456789012:key/"
  import_id = aws_ecs_cluster.test.name

  cannot_remove = {
    "configuration.execute_command_configuration.log_configuration" = "OVERRIDE needs it."
  }

  plugin_differs = {
    "-configuration" = "ECS then reports an empty configuration, which the plugin takes for a change."
  }
}

resource "aws_ecs_cluster" "test" {
  name = edit("one", "two")
  tags = edit({ a = "1" }, { a = "2", b = "" })

  configuration {
    execute_command_configuration {
      kms_key_id = edit("${local.key}1", "${local.key}2")
      logging    = edit("OVERRIDE", "NONE", "no logs")

      dynamic "log_configuration" {
        for_each = edit([1], [], "no logs")
        content {
          cloud_watch_encryption_enabled = true
          cloud_watch_log_group_name     = edit("one", "two")
          s3_bucket_encryption_enabled   = true
          s3_bucket_name                 = edit("one", "two")
          s3_key_prefix                  = edit("one", "two")
        }
      }
    }

    managed_storage_configuration {
      fargate_ephemeral_storage_kms_key_id = edit("${local.key}1", "${local.key}2")
      kms_key_id                           = edit("${local.key}1", "${local.key}2")
    }
  }

  service_connect_defaults {
    namespace = edit(aws_service_discovery_http_namespace.a.arn, aws_service_discovery_http_namespace.b.arn)
  }

  setting {
    name  = "containerInsights"
    value = edit("enabled", "enhanced")
  }
}
