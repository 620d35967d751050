# Run with: plumb -sandbox test

run "deploys" {
  assert {
    condition     = output.url == "http://files.internal.example.com"
    error_message = "The address is ${output.url}."
  }

  assert {
    condition     = aws_ecs_task_definition.web.revision == 1
    error_message = "The first apply must register one revision."
  }

  assert {
    condition     = length(toset(aws_subnet.zone[*].availability_zone)) == 2
    error_message = "The subnets must be in two zones."
  }
}

run "the_same_options_keep_the_revision" {
  assert {
    condition     = aws_ecs_task_definition.web.revision == 1
    error_message = "An apply with no edit registered revision ${aws_ecs_task_definition.web.revision}."
  }
}

run "a_mount_option_registers_a_revision" {
  variables {
    nfs_timeout = 300
  }

  assert {
    condition     = aws_ecs_task_definition.web.revision == 2
    error_message = "The edit must reach ECS as a new revision."
  }

  assert {
    condition     = endswith(one(aws_ecs_task_definition.web.volume).docker_volume_configuration[0].driver_opts.o, ",timeo=300")
    error_message = "The new revision must mount with the new timeout."
  }

  assert {
    condition     = output.url == run.deploys.url
    error_message = "The address must stay the same."
  }
}
