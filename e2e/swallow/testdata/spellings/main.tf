# Arguments written in ways that hashicorp/aws stores otherwise.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "main" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_security_group" "protocols" {
  vpc_id = aws_vpc.main.id
  ingress {
    protocol    = "6"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/16"]
  }
  ingress {
    protocol    = "UDP"
    from_port   = 53
    to_port     = 53
    cidr_blocks = ["10.0.0.0/16"]
  }
  egress {
    protocol    = "all"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_network_acl" "protocols" {
  vpc_id = aws_vpc.main.id
  ingress {
    rule_no    = 100
    action     = "ALLOW"
    protocol   = "tcp"
    from_port  = 443
    to_port    = 443
    cidr_block = "10.0.0.0/16"
  }
}

resource "aws_iam_role" "lists_of_one" {
  assume_role_policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": { "Sid": "", "Effect": "Allow", "Action": ["sts:AssumeRole"], "Principal": { "AWS": ["123456789012"] } }
    }
  JSON
}

resource "aws_lb_target_group" "lambda" {
  target_type = "lambda"
  port        = 80
  protocol    = "HTTP"
}

resource "aws_launch_configuration" "hashed" {
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
  user_data     = "#!/bin/sh\necho hello\n"
}

resource "aws_dynamodb_table" "on_demand" {
  name         = "odd"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
  ttl {
    enabled        = false
    attribute_name = "expires"
  }
}

resource "aws_ecs_cluster" "main" {
  name = "odd"
}

resource "aws_ecs_task_definition" "defaults" {
  family       = "odd"
  network_mode = "awsvpc"
  container_definitions = jsonencode([{
    Name         = "web"
    image        = "example/web:1"
    memory       = 128
    cpu          = 0
    environment  = [{ name = "B", value = "2" }, { name = "A", value = "" }]
    portMappings = [{ containerPort = 80, hostPort = 0, protocol = "tcp" }]
    mountPoints  = []
  }])
}

resource "aws_ecs_service" "daemon" {
  name                = "odd"
  cluster             = aws_ecs_cluster.main.name
  task_definition     = "odd:${aws_ecs_task_definition.defaults.revision}"
  scheduling_strategy = "DAEMON"
  desired_count       = 3
  network_configuration {
    subnets = [aws_subnet.main.id]
  }
}

resource "aws_cloudwatch_event_rule" "pattern" {
  event_pattern = "{ \"source\" : [ \"aws.ec2\" ],\n \"detail\": {\"n\": [{\"numeric\": [\">\", 1.0]}]} }"
}
