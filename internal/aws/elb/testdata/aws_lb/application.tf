resource "aws_vpc" "main" {
  cidr_block                       = "10.0.0.0/16"
  assign_generated_ipv6_cidr_block = true
}

resource "aws_subnet" "a" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
  ipv6_cidr_block   = cidrsubnet(aws_vpc.main.ipv6_cidr_block, 8, 1)
}

resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1b"
  ipv6_cidr_block   = cidrsubnet(aws_vpc.main.ipv6_cidr_block, 8, 2)
}

resource "aws_security_group" "one" {
  name   = "one"
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group" "two" {
  name   = "two"
  vpc_id = aws_vpc.main.id
}

locals {
  cannot_remove = {
    "subnets" = "A load balancer is in some subnets."
  }
}

resource "aws_lb" "test" {
  name            = edit("web", "api")
  internal        = edit(false, true)
  subnets         = edit([aws_subnet.a.id, aws_subnet.b.id], [aws_subnet.a.id, aws_subnet.c.id])
  security_groups = edit([aws_security_group.one.id], [aws_security_group.two.id])
  ip_address_type = edit("ipv4", "dualstack")

  client_keep_alive                           = edit(120, 240)
  desync_mitigation_mode                      = edit("monitor", "strictest")
  drop_invalid_header_fields                  = true
  enable_deletion_protection                  = edit(null, true)
  enable_http2                                = false
  enable_tls_version_and_cipher_suite_headers = true
  enable_waf_fail_open                        = true
  enable_xff_client_port                      = true
  enable_zonal_shift                          = true
  idle_timeout                                = edit(30, 90)
  preserve_host_header                        = true
  xff_header_processing_mode                  = edit("preserve", "remove")
  tags                                        = edit({ a = "1", b = "2" }, { a = "3", c = "4" })

  access_logs {
    enabled = true
    bucket  = edit("logs", "other-logs")
    prefix  = edit("web", "api")
  }

  connection_logs {
    enabled = true
    bucket  = edit("logs", "other-logs")
    prefix  = edit("web", "api")
  }

  health_check_logs {
    enabled = true
    bucket  = edit("logs", "other-logs")
    prefix  = edit("web", "api")
  }

  minimum_load_balancer_capacity {
    capacity_units = edit(100, 200)
  }
}
