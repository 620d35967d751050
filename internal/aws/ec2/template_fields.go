package ec2

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/aws/res"
)

// optional is a block that EC2 does not report while it holds nothing.
func optional(fields res.Fields) *res.Field { return res.Block(fields).EmptyIsAbsent() }

// triState is a bool in a string, where false differs from leaving it out.
func triState() *res.Field {
	return res.String().Means(func(s string) string {
		if word, ok := map[string]string{"1": "true", "0": "false"}[s]; ok {
			return word
		}
		return s
	}).OneOf("true", "false")
}

// launchData are the settings that a version of a launch template holds.
func launchData() res.Fields {
	return res.Fields{
		"image_id": res.String(), "kernel_id": res.String(), "ram_disk_id": res.String(), "key_name": res.String(), "user_data": res.String(),
		"disable_api_stop": res.Bool(), "disable_api_termination": res.Bool(), "ebs_optimized": triState(),
		"instance_initiated_shutdown_behavior": res.Choice[types.ShutdownBehavior](),

		"instance_type":          res.String().Conflicts("instance_requirements"),
		"instance_requirements":  InstanceRequirements(true),
		"security_group_names":   res.StringSet().As("SecurityGroups").Conflicts("vpc_security_group_ids"),
		"vpc_security_group_ids": res.StringSet().As("SecurityGroupIds"),
		"network_interfaces":     templateInterfaces(),
		"block_device_mappings": res.BlockList(res.Fields{
			"device_name": res.String(), "no_device": res.String(), "virtual_name": res.String(),
			"ebs": optional(res.Fields{
				"delete_on_termination": triState(), "encrypted": triState(), "kms_key_id": res.ARNString(), "snapshot_id": res.String(),
				"iops": res.Int().OrComputed(), "throughput": res.Int().OrComputed(), "volume_size": res.Int().OrComputed(),
				"volume_initialization_rate": res.Int().OrComputed(), "volume_type": res.Choice[types.VolumeType]().OrComputed(),
			}),
		}),
		"capacity_reservation_specification": optional(res.Fields{
			"capacity_reservation_preference": res.Choice[types.CapacityReservationPreference](),
			"capacity_reservation_target": optional(res.Fields{
				"capacity_reservation_id":                 res.String().Conflicts("capacity_reservation_resource_group_arn"),
				"capacity_reservation_resource_group_arn": res.ARNString(),
			}),
		}),
		"cpu_options": optional(res.Fields{
			"amd_sev_snp": res.Choice[types.AmdSevSnpSpecification](), "nested_virtualization": res.Choice[types.NestedVirtualizationSpecification](),
			"core_count": res.Int(), "threads_per_core": res.Int(),
		}),
		"credit_specification": optional(res.Fields{"cpu_credits": res.String().OneOf("standard", "unlimited")}),
		"enclave_options":      res.Block(res.Fields{"enabled": res.Bool().Default(false)}),
		"hibernation_options":  res.Block(res.Fields{"configured": res.Bool().Required()}),
		"monitoring":           res.Block(res.Fields{"enabled": res.Bool().Default(false)}),
		"iam_instance_profile": optional(res.Fields{"arn": res.ARNString().Conflicts("name"), "name": res.String()}),
		"instance_market_options": optional(res.Fields{
			"market_type": res.Choice[types.MarketType](),
			"spot_options": optional(res.Fields{
				"block_duration_minutes": res.Int(), "max_price": res.String(), "spot_instance_type": res.Choice[types.SpotInstanceType](),
				"instance_interruption_behavior": res.Choice[types.InstanceInterruptionBehavior](), "valid_until": res.Timestamp().OrComputed(),
			}),
		}),
		"license_specification": res.BlockSet(res.Fields{"license_configuration_arn": res.ARNString().Required()}),
		"maintenance_options":   optional(res.Fields{"auto_recovery": res.Choice[types.LaunchTemplateAutoRecoveryState]()}),
		"metadata_options": optional(res.Fields{
			"http_endpoint":               res.Choice[types.LaunchTemplateInstanceMetadataEndpointState]().OrComputed(),
			"http_protocol_ipv6":          res.Choice[types.LaunchTemplateInstanceMetadataProtocolIpv6]().OrComputed(),
			"http_put_response_hop_limit": res.Int().OrComputed().Between(1, 64),
			"http_tokens":                 res.Choice[types.LaunchTemplateHttpTokensState]().OrComputed(),
			"instance_metadata_tags":      res.Choice[types.LaunchTemplateInstanceMetadataTagsState]().OrComputed(),
		}).OrComputed(),
		"network_performance_options": optional(res.Fields{"bandwidth_weighting": res.Choice[types.InstanceBandwidthWeighting]()}),
		"placement": optional(res.Fields{
			"affinity": res.String(), "availability_zone": res.String(), "group_id": res.String().Conflicts("group_name"), "group_name": res.String(),
			"host_id": res.String(), "host_resource_group_arn": res.ARNString().Conflicts("host_id"),
			"partition_number": res.Int(), "spread_domain": res.String(), "tenancy": res.Choice[types.Tenancy](),
		}),
		"private_dns_name_options": res.Block(res.Fields{
			"enable_resource_name_dns_a_record": res.Bool().Default(false), "enable_resource_name_dns_aaaa_record": res.Bool().Default(false),
			"hostname_type": res.Choice[types.HostnameType](),
		}),
		"secondary_interfaces": res.BlockList(res.Fields{
			"delete_on_termination": res.Bool(), "device_index": res.Int().Implies(0), "interface_type": res.Choice[types.SecondaryInterfaceType](),
			"network_card_index": res.Int(), "private_ip_address_count": res.Int(), "secondary_subnet_id": res.String(),
			"private_ip_addresses": res.StringSet().Each("PrivateIpAddress"),
		}),
		"tag_specifications": res.BlockList(res.Fields{"resource_type": res.Choice[types.ResourceType](), "tags": res.StringMap()}),
	}
}

func templateInterfaces() *res.Field {
	return res.BlockList(res.Fields{
		"associate_carrier_ip_address": triState(), "associate_public_ip_address": triState(), "delete_on_termination": triState(), "primary_ipv6": triState(),
		"description": res.String(), "device_index": res.Int(), "network_card_index": res.Int(), "network_interface_id": res.String(),
		"private_ip_address": res.String(), "subnet_id": res.String(), "security_groups": res.StringSet().As("Groups"),
		"interface_type":     res.String().OneOf("efa", "efa-only", "interface"),
		"ipv4_address_count": res.Int().As("SecondaryPrivateIpAddressCount"),
		"ipv4_addresses":     res.StringSet().As("PrivateIpAddresses").Each("PrivateIpAddress"),
		"ipv4_prefix_count":  res.Int(), "ipv4_prefixes": cidr(res.StringSet(), false).Each("Ipv4Prefix"),
		"ipv6_prefix_count": res.Int(), "ipv6_prefixes": cidr(res.StringSet(), true).Each("Ipv6Prefix"),
		"ipv6_address_count": res.Int(), "ipv6_addresses": res.StringSet().Each("Ipv6Address"),
		"connection_tracking_specification": optional(res.Fields{
			"tcp_established_timeout": res.Int().Between(60, 432000), "udp_stream_timeout": res.Int().Between(60, 180), "udp_timeout": res.Int().Between(30, 60),
		}),
		"ena_srd_specification": res.Block(res.Fields{
			"ena_srd_enabled":           res.Bool().Default(false),
			"ena_srd_udp_specification": res.Block(res.Fields{"ena_srd_udp_enabled": res.Bool().Default(false)}),
		}),
	})
}

// InstanceRequirements choose instance types by what they have, here and in Auto Scaling and ECS.
// AWS always needs the least memory and CPUs; sized makes the schema ask for them.
func InstanceRequirements(sized bool) *res.Field {
	between := func(number func() *res.Field) *res.Field {
		return optional(res.Fields{"min": number(), "max": number()})
	}
	size := func() *res.Field {
		if sized {
			return res.Block(res.Fields{"min": res.Int().Required(), "max": res.Int()}).Required()
		}
		return res.Block(res.Fields{"min": res.Int().Implies(0), "max": res.Int()})
	}
	return res.Block(res.Fields{
		"accelerator_manufacturers":    res.StringSet().OneOf(res.Enum[types.AcceleratorManufacturer]()...),
		"accelerator_names":            res.StringSet().OneOf(res.Enum[types.AcceleratorName]()...),
		"accelerator_types":            res.StringSet().OneOf(res.Enum[types.AcceleratorType]()...),
		"allowed_instance_types":       res.StringSet().Conflicts("excluded_instance_types"),
		"excluded_instance_types":      res.StringSet(),
		"bare_metal":                   res.Choice[types.BareMetal](),
		"burstable_performance":        res.Choice[types.BurstablePerformance](),
		"cpu_manufacturers":            res.StringSet().OneOf(res.Enum[types.CpuManufacturer]()...),
		"instance_generations":         res.StringSet().OneOf(res.Enum[types.InstanceGeneration]()...),
		"local_storage":                res.Choice[types.LocalStorage](),
		"local_storage_types":          res.StringSet().OneOf(res.Enum[types.LocalStorageType]()...),
		"require_hibernate_support":    res.Bool(),
		"accelerator_count":            between(func() *res.Field { return res.Int().Exact() }), // a max of 0 means none
		"accelerator_total_memory_mib": between(res.Int),
		"baseline_ebs_bandwidth_mbps":  between(res.Int),
		"network_interface_count":      between(res.Int),
		"memory_gib_per_vcpu":          between(res.Float),
		"network_bandwidth_gbps":       between(res.Float),
		"total_local_storage_gb":       between(res.Float),
		"memory_mib":                   size(),
		"vcpu_count":                   size(),

		"max_spot_price_as_percentage_of_optimal_on_demand_price": res.Int(),
		"on_demand_max_price_percentage_over_lowest_price":        res.Int(),
		"spot_max_price_percentage_over_lowest_price":             res.Int(),
	})
}
