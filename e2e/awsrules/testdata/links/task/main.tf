variable "image" {}

resource "aws_ecs_task_definition" "this" {
  count        = 1
  family       = "web"
  network_mode = "awsvpc"
  container_definitions = jsonencode([
    { name = "web", image = var.image, memory = 128, portMappings = [{ containerPort = 80 }, { containerPort = 9000 }] },
  ])
}

output "arn" { value = try(aws_ecs_task_definition.this[0].arn, null) }
