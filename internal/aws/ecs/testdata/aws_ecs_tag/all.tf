resource "aws_ecs_tag" "test" {
  resource_arn = edit(aws_ecs_cluster.a.arn, aws_ecs_cluster.b.arn)
  key          = edit("team", "owner")
  value        = edit("one", "two")
}
