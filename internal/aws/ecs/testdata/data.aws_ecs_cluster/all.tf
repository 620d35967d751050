resource "aws_ecs_cluster" "main" {
  name = "main"
  tags = { a = "1" }
  service_connect_defaults {
    namespace = aws_service_discovery_http_namespace.a.arn
  }
}

data "aws_ecs_cluster" "test" {
  cluster_name = aws_ecs_cluster.main.name
  tags         = edit(null, { a = "1" })
}
