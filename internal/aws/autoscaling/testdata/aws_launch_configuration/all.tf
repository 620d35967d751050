resource "aws_security_group" "a" { vpc_id = aws_vpc.main.id }

locals {
  cannot_remove = {
    "ephemeral_block_device.virtual_name" = "A device must be something."
  }
}

resource "aws_launch_configuration" "test" {
  name                        = edit("one", "two")
  image_id                    = edit("ami-0a12023000000a064", "ami-0b002404000000064")
  instance_type               = edit("t3.micro", "t3.small")
  associate_public_ip_address = edit(true, false)
  ebs_optimized               = edit(true, false)
  enable_monitoring           = edit(false, true)
  iam_instance_profile        = edit("a", "b")
  key_name                    = edit("a", "b")
  placement_tenancy           = edit("default", "dedicated")
  security_groups             = edit([aws_security_group.a.id], [aws_vpc.main.default_security_group_id])
  spot_price                  = edit("0.5", "0.6")
  user_data                   = edit("echo a", "ZWNobyBi")

  metadata_options {
    http_endpoint               = edit("enabled", "disabled")
    http_put_response_hop_limit = edit(1, 2)
    http_tokens                 = edit("required", "optional")
  }
  root_block_device {
    delete_on_termination = edit(false, true)
    encrypted             = edit(true, false)
    iops                  = edit(3000, 4000)
    throughput            = edit(125, 250)
    volume_size           = edit(20, 30)
    volume_type           = edit("gp3", "io1")
  }
  ebs_block_device {
    device_name           = edit("/dev/sdb", "/dev/sdc")
    snapshot_id           = edit("snap-11111111", "snap-22222222")
    delete_on_termination = edit(false, true)
    encrypted             = edit(true, false)
    iops                  = edit(3000, 4000)
    throughput            = edit(125, 250)
    volume_size           = edit(20, 30)
    volume_type           = edit("gp3", "io1")
  }
  ephemeral_block_device {
    device_name  = edit("/dev/sdd", "/dev/sde")
    virtual_name = edit("ephemeral0", "ephemeral1")
  }
}
