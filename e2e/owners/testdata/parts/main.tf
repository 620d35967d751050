# Hand-overs in which owners do not match one to one.

variable "inline" {
  description = "The group's own sources, by number; null leaves the argument out."
  type        = list(number)
  default     = null
}

variable "rules" {
  description = "The sources of each aws_security_group_rule."
  type        = map(list(number))
  default     = {}
}

variable "counted" {
  description = "One resource of several types for each element, by its index."
  type        = list(number)
  default     = []
}

variable "secret" {
  description = "The name of a rule whose source is sensitive."
  type        = string
  default     = null
}

variable "exclusive" {
  type    = list(number)
  default = null
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_ec2_tag" "extra" {
  resource_id = aws_vpc.main.id
  key         = "extra"
  value       = "yes"
}

# For as long as the VPC seems to lose that tag, this is not read, and the group
# seems to be replaced.
data "aws_vpc" "main" {
  id         = aws_vpc.main.id
  depends_on = [aws_ec2_tag.extra]
}

resource "aws_security_group" "main" {
  name   = "main"
  vpc_id = regex("vpc-.*", data.aws_vpc.main.arn)

  dynamic "ingress" {
    for_each = var.inline == null ? [] : [var.inline]
    content {
      protocol    = "tcp"
      from_port   = 443
      to_port     = 443
      cidr_blocks = [for n in ingress.value : "10.${n}.0.0/16" if n > 0]
      self        = contains(ingress.value, 0)
    }
  }
}

resource "aws_security_group_rule" "keyed" {
  for_each          = var.rules
  security_group_id = aws_security_group.main.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = each.value[0] == 0 ? null : [for n in each.value : "10.${n}.0.0/16"]
  self              = each.value[0] == 0 ? true : null
}

resource "aws_security_group_rule" "secret" {
  for_each          = toset(compact([var.secret]))
  security_group_id = aws_security_group.main.id
  type              = "egress"
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_blocks       = [sensitive("192.0.2.7/32")]
}

resource "aws_vpc_security_group_ingress_rule" "counted" {
  count             = length(var.counted)
  security_group_id = aws_security_group.main.id
  ip_protocol       = "udp"
  from_port         = 53
  to_port           = 53
  cidr_ipv4         = "10.${var.counted[count.index]}.0.0/16"
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "counted" {
  count                  = length(var.counted)
  route_table_id         = aws_vpc.main.main_route_table_id
  destination_cidr_block = "10.${var.counted[count.index]}.0.0/16"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_iam_policy" "all" {
  count = 4
  name  = "policy-${count.index}"

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = "*" }]
  })
}

resource "aws_iam_role" "main" {
  name = "main"

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })

  # This asks for no inline policy at all.
  inline_policy {}
}

resource "aws_iam_role_policy" "only" {
  role   = aws_iam_role.main.name
  name   = "only"
  policy = aws_iam_policy.all[0].policy
}

resource "aws_iam_role_policy_attachment" "counted" {
  count      = length(var.counted)
  role       = aws_iam_role.main.name
  policy_arn = aws_iam_policy.all[var.counted[count.index]].arn
}

resource "aws_iam_role_policy_attachments_exclusive" "main" {
  count       = var.exclusive == null ? 0 : 1
  role_name   = aws_iam_role.main.name
  policy_arns = [for n in var.exclusive : aws_iam_policy.all[n].arn]
}
