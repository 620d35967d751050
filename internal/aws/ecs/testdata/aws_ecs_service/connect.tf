resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
}
resource "aws_security_group" "a" { vpc_id = aws_vpc.main.id }
resource "aws_security_group" "b" { vpc_id = aws_vpc.main.id }
resource "aws_service_discovery_http_namespace" "b" { name = "b" }

locals {
  account   = "us-east-1:123456789012"
  import_id = "main/${aws_ecs_service.test.name}"

  cannot_remove = {
    "task_definition" = "Only an external controller needs none."
    "network_configuration" = "awsvpc needs it."
    "service_connect_configuration.log_configuration" = "The access logs need it."
    "service_connect_configuration.service.client_alias.test_traffic_rules.header" = "The API requires it."
  }

  plugin_differs = {
    "service_connect_configuration.enabled" = "ECS does not report a configuration that is switched off, so the plugin updates the service in every plan."
  }
}

resource "aws_ecs_service" "test" {
  name            = edit("web", "all", "made with all")
  cluster         = aws_ecs_cluster.main.id
  task_definition = aws_ecs_task_definition.a.arn
  launch_type     = "FARGATE"

  network_configuration {
    subnets = [aws_subnet.a.id]
  }

  service_connect_configuration {
    enabled         = edit(true, false)
    namespace       = edit(aws_service_discovery_http_namespace.a.arn, aws_service_discovery_http_namespace.b.arn)
    proxy_log_level = edit(edit(null, "debug"), "debug", "made with all")

    access_log_configuration {
      format                   = edit("TEXT", "JSON")
      include_query_parameters = edit("DISABLED", "ENABLED")
    }

    log_configuration {
      log_driver = edit("splunk", "awsfirelens")
      options    = edit({ a = "1" }, { a = "2" })

      secret_option {
        name       = edit("a", "b")
        value_from = edit("arn:aws:ssm:${local.account}:parameter/a", "arn:aws:ssm:${local.account}:parameter/b")
      }
    }

    service {
      port_name             = edit("http", "admin")
      discovery_name        = edit("one", "two")
      ingress_port_override = edit(8080, 8081)

      client_alias {
        port     = edit(80, 81)
        dns_name = edit("one", "two")

        test_traffic_rules {
          header {
            name = edit("x-one", "x-two")

            value {
              exact = edit("one", "two")
            }
          }
        }
      }

      timeout {
        idle_timeout_seconds        = edit(60, 120)
        per_request_timeout_seconds = edit(15, 0)
      }

      tls {
        kms_key  = edit("arn:aws:kms:${local.account}:key/a", "arn:aws:kms:${local.account}:key/b")
        role_arn = edit("arn:aws:iam::123456789012:role/a", "arn:aws:iam::123456789012:role/b")

        issuer_cert_authority {
          aws_pca_authority_arn = edit("arn:aws:acm-pca:${local.account}:certificate-authority/a", "arn:aws:acm-pca:${local.account}:certificate-authority/b")
        }
      }
    }
  }
}
