# A service whose task definition and target group come from other modules, so
# that their ARNs are unknown in the first plan. The defaults are sound.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {}

# Another account, in which the same names are free.
provider "aws" {
  alias = "other"
  assume_role {
    role_arn = "arn:aws:iam::222222222222:role/deploy"
  }
}

variable "container" { default = "web" }
variable "target_type" { default = "ip" }
variable "late" {
  description = "Hides the container's name until apply."
  default     = false
}
variable "secret" {
  description = "Makes container_definitions sensitive."
  default     = false
}

resource "terraform_data" "container" {
  input = var.container
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "main" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_cloudwatch_log_group" "here" {
  name = "app"
}

resource "aws_cloudwatch_log_group" "there" {
  provider = aws.other
  name     = "app"
}

resource "terraform_data" "reader" {
  input = aws_cloudwatch_log_group.here.name
  lifecycle {
    create_before_destroy = true
  }
}

module "task" {
  source = "./task"
  image  = ["example/web:1", sensitive("example/web:2")][var.secret ? 1 : 0]
}

module "routing" {
  source = "./routing"
  vpc    = aws_vpc.main
  types  = { public = "ip", admin = var.target_type }
}

module "service" {
  source          = "./service"
  for_each        = { web = module.task }
  task_definition = each.value.arn
  subnet          = aws_subnet.main.id
  group           = aws_vpc.main.default_security_group_id
  targets = {
    80   = { arn = module.routing.groups["public"].arn, container = "web" }
    9000 = { arn = module.routing.groups["admin"].arn, container = [var.container, terraform_data.container.output][var.late ? 1 : 0] }
  }
}
