# Each list has three entries: "inline" is always the parent's, "fixed" always a separate
# resource's, and "moving" belongs to whoever var.owner says.

variable "owner" {
  description = "first or second, which are separate resources; inline; or nobody."
  type        = string
}

variable "fixed" {
  type    = bool
  default = true
}

variable "revision" {
  description = "Gives every parent something else to update."
  default     = "1"
}

locals {
  inline = toset(concat(["inline"], var.owner == "inline" ? ["moving"] : []))
  first  = merge(var.fixed ? { fixed = "fixed" } : {}, var.owner == "first" ? { first = "moving" } : {})
  second = var.owner == "second" ? { second = "moving" } : {}
  either = merge(local.first, local.second)

  number = { inline = 1, fixed = 2, moving = 3 }
  cidr   = { for name, n in local.number : name => "10.${n}.0.0/16" }
  tags   = { revision = var.revision }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = merge(local.tags, { for name in local.inline : name => "yes" })
}

resource "aws_ec2_tag" "member" {
  for_each    = local.either
  resource_id = aws_vpc.main.id
  key         = each.value
  value       = "yes"
}

resource "aws_ecs_cluster" "main" {
  name = "main"
  tags = merge(local.tags, { for name in local.inline : name => "yes" })
}

resource "aws_ecs_tag" "member" {
  for_each     = local.either
  resource_arn = aws_ecs_cluster.main.arn
  key          = each.value
  value        = "yes"
}

resource "aws_lb_target_group" "all" {
  for_each    = local.number
  name        = each.key
  target_type = "lambda"
}

resource "aws_elb" "all" {
  for_each           = local.number
  name               = each.key
  availability_zones = ["us-east-1a"]
  instances          = each.key == "inline" ? [for name in local.inline : "i-0000000${local.number[name]}"] : null
  tags               = local.tags

  # moto has no default for this, and the plugin crashes without one.
  health_check {
    target              = "TCP:80"
    healthy_threshold   = 2
    unhealthy_threshold = 2
    interval            = 30
    timeout             = 3
  }

  listener {
    instance_port     = 80
    instance_protocol = "http"
    lb_port           = 80
    lb_protocol       = "http"
  }
}

resource "aws_elb_attachment" "member" {
  for_each = local.either
  elb      = aws_elb.all["inline"].id
  instance = "i-0000000${local.number[each.value]}"
}

resource "aws_launch_template" "node" {
  name          = "node"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "arguments" {
  name               = "arguments"
  min_size           = 0
  max_size           = var.revision
  availability_zones = ["us-east-1a"]
  target_group_arns  = [for name in local.inline : aws_lb_target_group.all[name].arn]
  load_balancers     = [for name in local.inline : aws_elb.all[name].name]

  launch_template {
    id = aws_launch_template.node.id
  }

  dynamic "tag" {
    for_each = local.inline
    content {
      key                 = tag.key
      value               = "yes"
      propagate_at_launch = false
    }
  }
}

resource "aws_autoscaling_attachment" "target_group" {
  for_each               = local.either
  autoscaling_group_name = aws_autoscaling_group.arguments.name
  lb_target_group_arn    = aws_lb_target_group.all[each.value].arn
}

resource "aws_autoscaling_attachment" "classic" {
  for_each               = local.either
  autoscaling_group_name = aws_autoscaling_group.arguments.name
  elb                    = aws_elb.all[each.value].name
}

resource "aws_autoscaling_group_tag" "member" {
  for_each               = local.either
  autoscaling_group_name = aws_autoscaling_group.arguments.name

  tag {
    key                 = each.value
    value               = "yes"
    propagate_at_launch = false
  }
}

resource "aws_autoscaling_group" "sources" {
  name               = "sources"
  min_size           = 0
  max_size           = var.revision
  availability_zones = ["us-east-1a"]

  launch_template {
    id = aws_launch_template.node.id
  }

  dynamic "traffic_source" {
    for_each = local.inline
    content {
      identifier = aws_lb_target_group.all[traffic_source.key].arn
      type       = "elbv2"
    }
  }
}

resource "aws_autoscaling_traffic_source_attachment" "member" {
  for_each               = local.first
  autoscaling_group_name = aws_autoscaling_group.sources.name

  traffic_source {
    identifier = aws_lb_target_group.all[each.value].arn
    type       = "elbv2"
  }
}

resource "aws_autoscaling_attachment" "source" {
  for_each               = local.second
  autoscaling_group_name = aws_autoscaling_group.sources.name
  lb_target_group_arn    = aws_lb_target_group.all[each.value].arn
}

# The inline entries share one block, and all entries a protocol and port.
resource "aws_security_group" "main" {
  name   = "main"
  vpc_id = aws_vpc.main.id
  tags   = local.tags

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = [for name in local.inline : local.cidr[name]]
  }

  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = [for name in local.inline : local.cidr[name]]
  }
}

resource "aws_security_group_rule" "ingress" {
  for_each          = local.first
  security_group_id = aws_security_group.main.id
  type              = "ingress"
  protocol          = "6"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = [local.cidr[each.value]]
}

resource "aws_vpc_security_group_ingress_rule" "member" {
  for_each          = local.second
  security_group_id = aws_security_group.main.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = local.cidr[each.value]
}

resource "aws_vpc_security_group_egress_rule" "member" {
  for_each          = local.first
  security_group_id = aws_security_group.main.id
  ip_protocol       = "-1"
  cidr_ipv4         = local.cidr[each.value]
}

resource "aws_security_group_rule" "egress" {
  for_each          = local.second
  security_group_id = aws_security_group.main.id
  type              = "egress"
  protocol          = "all"
  from_port         = 0
  to_port           = 0
  cidr_blocks       = [local.cidr[each.value]]
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route_table" "main" {
  vpc_id = aws_vpc.main.id
  tags   = local.tags

  dynamic "route" {
    for_each = local.inline
    content {
      cidr_block = local.cidr[route.key]
      gateway_id = aws_internet_gateway.main.id
    }
  }
}

resource "aws_route" "member" {
  for_each               = local.either
  route_table_id         = aws_route_table.main.id
  destination_cidr_block = local.cidr[each.value]
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_network_acl" "main" {
  vpc_id = aws_vpc.main.id
  tags   = local.tags

  dynamic "ingress" {
    for_each = local.inline
    content {
      rule_no    = local.number[ingress.key]
      action     = "allow"
      protocol   = "tcp"
      from_port  = 443
      to_port    = 443
      cidr_block = local.cidr[ingress.key]
    }
  }
}

resource "aws_network_acl_rule" "member" {
  for_each       = local.either
  network_acl_id = aws_network_acl.main.id
  rule_number    = local.number[each.value]
  rule_action    = "allow"
  protocol       = "tcp"
  from_port      = 443
  to_port        = 443
  cidr_block     = local.cidr[each.value]
}

locals {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = "*" }]
  })
}

resource "aws_iam_policy" "all" {
  for_each = local.number
  name     = each.key
  policy   = local.policy
}

resource "aws_iam_role" "main" {
  name                = "main"
  tags                = local.tags
  managed_policy_arns = [for name in local.inline : aws_iam_policy.all[name].arn]

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })

  dynamic "inline_policy" {
    for_each = local.inline
    content {
      name   = inline_policy.key
      policy = local.policy
    }
  }
}

resource "aws_iam_role_policy" "member" {
  for_each = local.either
  role     = aws_iam_role.main.name
  name     = each.value
  policy   = local.policy
}

resource "aws_iam_role_policy_attachment" "member" {
  for_each   = local.either
  role       = aws_iam_role.main.name
  policy_arn = aws_iam_policy.all[each.value].arn
}
