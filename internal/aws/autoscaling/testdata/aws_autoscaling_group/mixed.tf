locals {
  cannot_remove = {
    mixed_instances_policy = "A group needs something to launch."
  }
}

resource "aws_autoscaling_group" "test" {
  min_size           = 3
  max_size           = 6
  availability_zones = ["us-east-1a"]

  instance_refresh {
    strategy = "Rolling"
    preferences { auto_rollback = true }
  }
  mixed_instances_policy {
    instances_distribution {
      on_demand_allocation_strategy            = edit("prioritized", "lowest-price")
      on_demand_base_capacity                  = edit(1, 0)
      on_demand_percentage_above_base_capacity = edit(50, 0)
      spot_allocation_strategy                 = edit("lowest-price", "capacity-optimized", "strategy")
      spot_instance_pools                      = edit(edit(3, 4), null, "strategy")
      spot_max_price                           = edit("0.5", "0.6")
    }
    launch_template {
      launch_template_specification {
        launch_template_id = edit(aws_launch_template.a.id, aws_launch_template.b.id)
        version            = "1"
      }
      override {
        instance_type     = edit("m5.large", "c5.large")
        weighted_capacity = edit("2", "1")
        launch_template_specification {
          launch_template_name = edit(aws_launch_template.a.name, aws_launch_template.b.name)
          version              = edit("1", "$Latest")
        }
      }
    }
  }
}
