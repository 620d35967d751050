locals {
  stays = "The cluster outlives its capacity providers."

  cannot_remove = {
    "capacity_providers" = "The default strategy names one of them."
  }
}

resource "aws_ecs_cluster_capacity_providers" "test" {
  cluster_name       = edit(aws_ecs_cluster.a.name, aws_ecs_cluster.b.name)
  capacity_providers = edit(["FARGATE", "FARGATE_SPOT"], ["FARGATE"])

  default_capacity_provider_strategy {
    capacity_provider = edit("FARGATE", "FARGATE_SPOT")
    base              = edit(1, 2)
    weight            = edit(10, 20)
  }
}
