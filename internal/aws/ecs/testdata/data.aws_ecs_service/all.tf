resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
}
resource "aws_security_group" "a" { vpc_id = aws_vpc.main.id }
resource "aws_security_group" "b" { vpc_id = aws_vpc.main.id }
resource "aws_ecs_service" "web" {
  name            = "web"
  cluster         = aws_ecs_cluster.main.id
  task_definition = aws_ecs_task_definition.a.arn
  launch_type     = "FARGATE"
  desired_count   = 1
  tags            = { a = "1" }
  network_configuration {
    subnets = [aws_subnet.a.id]
  }
}

data "aws_ecs_service" "test" {
  cluster_arn  = aws_ecs_cluster.main.arn
  service_name = aws_ecs_service.web.name
  tags         = edit(null, { a = "1" })
}
