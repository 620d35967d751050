resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_subnet" "b" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.2.0/24"
}
locals {
  iam = "arn:aws:iam::123456789012"

  cannot_remove = {
    "managed_instances_provider"                                                = "A capacity provider is of one kind or the other."
    "cluster"                                                                   = "Managed instances need it."
    "managed_instances_provider.instance_launch_template.instance_requirements" = "The API cannot clear them."
  }

  plugin_differs = {
    "-managed_instances_provider.infrastructure_optimization"                    = "The plugin takes the default that ECS then reports for a change."
    "-managed_instances_provider.instance_launch_template.monitoring"            = "The plugin takes the default that ECS then reports for a change."
    "-managed_instances_provider.instance_launch_template.storage_configuration" = "The plugin takes the default that ECS then reports for a change."
    "-managed_instances_provider.propagate_tags"                                 = "The plugin takes the default that ECS then reports for a change."
  }
}

resource "aws_ecs_capacity_provider" "test" {
  name    = edit(edit("managed", "other", "made with all"), "third", "made otherwise")
  cluster = edit(aws_ecs_cluster.a.name, aws_ecs_cluster.b.name)

  managed_instances_provider {
    infrastructure_role_arn    = edit("${local.iam}:role/a", "${local.iam}:role/b")
    propagate_tags             = edit("CAPACITY_PROVIDER", "NONE")
    auto_repair_actions_status = edit(edit(null, "DISABLED"), "DISABLED", "made with all")

    infrastructure_optimization {
      scale_in_after = edit(60, -1)
    }

    instance_launch_template {
      ec2_instance_profile_arn           = edit("${local.iam}:instance-profile/a", "${local.iam}:instance-profile/b")
      capacity_option_type               = edit("ON_DEMAND", "SPOT")
      monitoring                         = edit("DETAILED", "BASIC")
      fips_enabled                       = edit(null, true)
      nitro_enclaves_enabled             = edit(null, true)
      instance_metadata_tags_propagation = edit(edit(null, false), false, "made with all")
      use_local_storage                  = edit(edit(null, true), true, "made with all")

      dynamic "capacity_reservations" {
        for_each = edit(edit([], [1]), [1], "made with all")
        content {
          reservation_group_arn  = "arn:aws:resource-groups:us-east-1:123456789012:group/a"
          reservation_preference = "RESERVATIONS_ONLY"
        }
      }

      network_configuration {
        subnets         = edit([aws_subnet.a.id], [aws_subnet.b.id])
        security_groups = edit([aws_vpc.main.default_security_group_id], [aws_security_group.a.id])
      }

      storage_configuration {
        storage_size_gib = edit(30, 40)
        iops             = edit(edit(null, 4000), 4000, "made with all")
        throughput       = edit(edit(null, 200), 200, "made with all")
        volume_type      = edit(edit(null, "io2"), "io2", "made with all")
      }

      instance_requirements {
        accelerator_manufacturers = edit(["nvidia"], ["amd"])
        accelerator_names         = edit(["t4"], ["v100"])
        accelerator_types         = edit(["gpu"], ["fpga"])
        allowed_instance_types    = edit(edit(["m5.*"], null, "excluded"), null, "made otherwise")
        excluded_instance_types   = edit(edit(null, ["t2.*"], "excluded"), ["t2.*"], "made otherwise")
        bare_metal                = edit("excluded", "included")
        burstable_performance     = edit("excluded", "included")
        cpu_manufacturers         = edit(["intel"], ["amd"])
        instance_generations      = edit(["current"], ["previous"])
        local_storage             = edit("included", "required")
        local_storage_types       = edit(["ssd"], ["hdd"])
        require_hibernate_support = true

        max_spot_price_as_percentage_of_optimal_on_demand_price = edit(edit(50, null, "spot price"), null, "made otherwise")
        spot_max_price_percentage_over_lowest_price             = edit(edit(null, 80, "spot price"), 80, "made otherwise")
        on_demand_max_price_percentage_over_lowest_price        = edit(20, 30)

        accelerator_count {
          min = edit(1, 2)
          max = edit(8, 16)
        }

        accelerator_total_memory_mib {
          min = edit(1, 2)
          max = edit(8, 16)
        }

        baseline_ebs_bandwidth_mbps {
          min = edit(1, 2)
          max = edit(8, 16)
        }

        memory_mib {
          min = edit(1, 2)
          max = edit(8, 16)
        }

        network_interface_count {
          min = edit(1, 2)
          max = edit(8, 16)
        }

        vcpu_count {
          min = edit(1, 2)
          max = edit(8, 16)
        }

        memory_gib_per_vcpu {
          min = edit(0.5, 1.1)
          max = edit(8, 16.25)
        }

        network_bandwidth_gbps {
          min = edit(0.5, 1.1)
          max = edit(8, 16.25)
        }

        total_local_storage_gb {
          min = edit(0.5, 1.1)
          max = edit(8, 16.25)
        }
      }
    }
  }
}
