# A fixture gets each of these that it refers to and does not declare.

resource "aws_ecs_cluster" "main" { name = "main" }

resource "aws_ecs_service" "web" {
  name    = "web"
  cluster = aws_ecs_cluster.main.name
  deployment_controller { type = "EXTERNAL" }
}

resource "aws_appautoscaling_target" "main" {
  service_namespace  = "ecs"
  resource_id        = "service/main/${aws_ecs_service.web.name}"
  scalable_dimension = "ecs:service:DesiredCount"
  min_capacity       = 0
  max_capacity       = 4
}
