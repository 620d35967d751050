resource "aws_vpc" "b" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "test" {
  vpc_id                                      = edit(aws_vpc.a.id, aws_vpc.b.id)
  cidr_block                                  = edit("10.0.1.0/24", "10.0.2.0/24")
  availability_zone                           = edit(null, "us-east-1b")
  availability_zone_id                        = edit(null, "use1-az3")
  map_public_ip_on_launch                     = edit(null, true)
  enable_resource_name_dns_a_record_on_launch = edit(null, true)
  private_dns_hostname_type_on_launch         = edit(null, "resource-name")
  tags                                        = edit({ Name = "a", Team = "x" }, { Name = "b" })
}
