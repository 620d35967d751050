# Run with: plumb -sandbox test

run "deploys" {
  assert {
    condition     = startswith(output.url, "http://internal-consul-")
    error_message = "The load balancer must be internal, but is at ${output.url}."
  }

  assert {
    condition     = aws_lb_target_group.consul.port == 8500 && aws_vpc_security_group_egress_rule.servers.to_port == 8500
    error_message = "Without certificates, the load balancer must use and reach Consul's HTTP port."
  }

  assert {
    condition     = startswith(aws_autoscaling_attachment.consul.autoscaling_group_name, "consul-")
    error_message = "The servers' group must be attached to the target group."
  }

  assert {
    condition     = length(toset(aws_subnet.private[*].availability_zone)) == 3
    error_message = "The loss of a zone must leave a quorum, so the subnets must be in three."
  }
}

# An unknown value fails an assertion, so these also show that the plan replaces neither.
run "larger_servers_keep_the_group_and_the_address" {
  command = plan

  variables {
    instance_type = "t3.large"
  }

  assert {
    condition     = aws_autoscaling_attachment.consul.autoscaling_group_name == module.consul.autoscaling_group_name
    error_message = "The group must stay attached."
  }

  assert {
    condition     = output.url == run.deploys.url
    error_message = "The address must stay the same."
  }
}
