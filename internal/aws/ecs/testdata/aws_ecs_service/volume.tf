resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
}
resource "aws_security_group" "a" { vpc_id = aws_vpc.main.id }
resource "aws_security_group" "b" { vpc_id = aws_vpc.main.id }
resource "aws_ecs_task_definition" "a" {
  family                   = "a"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 256
  memory                   = 512
  task_role_arn            = "arn:aws:iam::123456789012:role/task"
  execution_role_arn       = "arn:aws:iam::123456789012:role/execution"
  container_definitions = jsonencode([
    { name = "web", image = "web:1", portMappings = [{ name = "http", containerPort = 80 }, { name = "admin", containerPort = 81 }] },
    { name = "side", image = "side:1", portMappings = [{ name = "side", containerPort = 82 }] },
  ])
  volume {
    name                = edit("a", "b", "other volume")
    configure_at_launch = true
  }
}
resource "aws_ecs_cluster_capacity_providers" "main" {
  cluster_name       = aws_ecs_cluster.main.name
  capacity_providers = ["FARGATE", "FARGATE_SPOT"]
}

locals {
  role      = "arn:aws:iam::123456789012:role/"
  import_id = "main/web"

  cannot_remove = {
    "task_definition" = "Only an external controller needs none."
    "network_configuration" = "awsvpc needs it."
    "volume_configuration.managed_ebs_volume.snapshot_id" = "The initialization rate needs it."
  }
}

resource "aws_ecs_service" "test" {
  name                 = "web"
  cluster              = aws_ecs_cluster.main.id
  task_definition      = aws_ecs_task_definition.a.arn
  force_new_deployment = true

  network_configuration {
    subnets = [aws_subnet.a.id]
  }

  capacity_provider_strategy {
    capacity_provider = edit("FARGATE", "FARGATE_SPOT")
    base              = edit(1, 2)
    weight            = edit(1, 2)
  }

  volume_configuration {
    name = edit("a", "b", "other volume")

    managed_ebs_volume {
      role_arn                   = edit("${local.role}a", "${local.role}b")
      encrypted                  = edit(true, false, "plain")
      kms_key_id                 = edit(edit("alias/a", "alias/b"), null, "plain")
      file_system_type           = edit("ext4", "ext3")
      iops                       = edit(3000, 4000)
      size_in_gb                 = edit(10, 20)
      snapshot_id                = edit("snap-11111111", "snap-22222222")
      throughput                 = edit(125, 250)
      volume_initialization_rate = edit(100, 200)
      volume_type                = edit("gp3", "io2")

      tag_specifications {
        resource_type  = "volume"
        propagate_tags = edit("SERVICE", "TASK_DEFINITION")
        tags           = edit({ a = "1" }, { b = "2" })
      }
    }
  }
}
