locals {
  requirements = "mixed_instances_policy.launch_template.override.instance_requirements"

  cannot_remove = {
    mixed_instances_policy             = "A group needs something to launch."
    "${local.requirements}.memory_mib" = "AWS needs it."
    "${local.requirements}.vcpu_count" = "AWS needs it."
  }

  plugin_differs = {
    "-desired_capacity_type" = "It goes back to units, which the plugin reads as a change on every run."
  }
}

resource "aws_autoscaling_group" "test" {
  min_size              = 0
  max_size              = 6
  availability_zones    = ["us-east-1a"]
  desired_capacity_type = edit("vcpu", "memory-mib")

  dynamic "instance_refresh" {
    for_each = edit([1], [], "unnumbered")
    content {
      strategy = "Rolling"
      preferences { auto_rollback = true }
    }
  }
  mixed_instances_policy {
    launch_template {
      launch_template_specification {
        launch_template_name = edit(aws_launch_template.a.name, aws_launch_template.b.name)
        version              = edit("1", "$Latest", "unnumbered")
      }
      override {
        instance_requirements {
          accelerator_manufacturers = edit(["nvidia"], ["amd"], "requirements")
          accelerator_names         = edit(["t4"], ["v100"], "requirements")
          accelerator_types         = edit(["gpu"], ["fpga"], "requirements")
          allowed_instance_types    = edit(["m5.*"], ["c5.*"], "requirements")
          bare_metal                = edit("excluded", "included", "requirements")
          burstable_performance     = edit("excluded", "included", "requirements")
          cpu_manufacturers         = edit(["intel"], ["amd"], "requirements")
          instance_generations      = edit(["current"], ["previous"], "requirements")
          local_storage             = edit("included", "required", "requirements")
          local_storage_types       = edit(["ssd"], ["hdd"], "requirements")
          require_hibernate_support = true

          max_spot_price_as_percentage_of_optimal_on_demand_price = edit(50, 60, "requirements")
          on_demand_max_price_percentage_over_lowest_price        = edit(20, 30, "requirements")
          accelerator_count {
            min = edit(1, 2, "requirements")
            max = edit(8, 16, "requirements")
          }
          accelerator_total_memory_mib {
            min = edit(1, 2, "requirements")
            max = edit(8, 16, "requirements")
          }
          baseline_ebs_bandwidth_mbps {
            min = edit(1, 2, "requirements")
            max = edit(8, 16, "requirements")
          }
          memory_mib {
            min = edit(1, 2, "requirements")
            max = edit(8, 16, "requirements")
          }
          network_interface_count {
            min = edit(1, 2, "requirements")
            max = edit(8, 16, "requirements")
          }
          vcpu_count {
            min = edit(1, 2, "requirements")
            max = edit(8, 16, "requirements")
          }
          memory_gib_per_vcpu {
            min = edit(0.5, 1.1, "requirements")
            max = edit(8, 16.25, "requirements")
          }
          network_bandwidth_gbps {
            min = edit(0.5, 1.1, "requirements")
            max = edit(8, 16.25, "requirements")
          }
          total_local_storage_gb {
            min = edit(0.5, 1.1, "requirements")
            max = edit(8, 16.25, "requirements")
          }
        }
        launch_template_specification { launch_template_id = aws_launch_template.a.id }
      }
      override {
        instance_requirements {
          excluded_instance_types                     = edit(["t2.*"], ["t3.*"], "requirements")
          spot_max_price_percentage_over_lowest_price = edit(80, 90, "requirements")
          memory_mib {
            min = 512
          }
          vcpu_count {
            min = 1
          }
        }
        launch_template_specification {
          launch_template_id = edit(aws_launch_template.a.id, aws_launch_template.b.id)
        }
      }
    }
  }
}
