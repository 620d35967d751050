package habits

// overlooked has the arguments whose differences the provider suppresses, each
// with all that is inside it. It plans their changes wherever they matter.
var overlooked = map[string][]string{
	// These matter only when the object is created.
	"aws_db_instance":     {"snapshot_identifier"},
	"aws_docdb_cluster":   {"snapshot_identifier"},
	"aws_neptune_cluster": {"snapshot_identifier"},
	"aws_rds_cluster":     {"snapshot_identifier"},
	"aws_eks_cluster":     {"access_config.bootstrap_cluster_creator_admin_permissions"},

	// These say when a change takes effect, and AWS reports what it likes.
	"aws_db_parameter_group":          {"parameter.apply_method"},
	"aws_rds_cluster_parameter_group": {"parameter.apply_method"},

	// These apply to some kinds of the object only.
	"aws_cloudwatch_log_group": {"retention_in_days"},
	"aws_dynamodb_table": {
		"read_capacity", "write_capacity", "global_secondary_index.read_capacity", "global_secondary_index.write_capacity",
		"ttl.attribute_name",
	},
	"aws_ecs_service":           {"desired_count", "deployment_maximum_percent", "deployment_minimum_healthy_percent"},
	"aws_instance":              instanceKinds,
	"aws_spot_instance_request": instanceKinds,
	"aws_lb": {
		"access_logs", "client_keep_alive", "connection_logs", "desync_mitigation_mode", "dns_record_client_routing_policy",
		"drop_invalid_header_fields", "enable_cross_zone_load_balancing", "enable_http2",
		"enable_tls_version_and_cipher_suite_headers", "enable_waf_fail_open", "enable_xff_client_port", "enable_zonal_shift",
		"health_check_logs", "idle_timeout", "preserve_host_header", "xff_header_processing_mode",
	},
	"aws_lb_target_group":     {"port", "protocol", "protocol_version", "stickiness", "vpc_id"},
	"aws_network_acl_rule":    {"from_port", "to_port"},
	"aws_security_group_rule": {"from_port", "to_port"},
	"aws_sqs_queue":           {"kms_data_key_reuse_period_seconds"},

	// These have two spellings: a forward block or target_group_arn; a name with or without its zone.
	"aws_lb_listener":      {"default_action.forward", "default_action.order"},
	"aws_lb_listener_rule": {"action.forward", "action.order"},
	"aws_route53_record":   {"name", "alias.name"},
}

var instanceKinds = []string{
	"credit_specification", "source_dest_check",
	"root_block_device.iops", "root_block_device.throughput", "ebs_block_device.iops", "ebs_block_device.throughput",
}

// documentDefaults has the keys, in lower case, that a stored document may lack
// because they were configured with their default.
var documentDefaults = map[string][]string{
	"aws_ecs_task_definition": {
		"container_definitions.essential", "container_definitions.portmappings.hostport", "container_definitions.portmappings.protocol",
		"container_definitions.healthcheck.interval", "container_definitions.healthcheck.retries", "container_definitions.healthcheck.timeout",
	},
	"aws_batch_job_definition": {"container_properties.fargateplatformconfiguration", "container_properties.networkconfiguration"},
}

// protocols are those that EC2 knows by name. The provider knows all of IANA's.
var protocols = map[string]string{"all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}

// disposable lists the types that are all configuration.
var disposable = []string{
	"aws_appautoscaling_policy", "aws_appautoscaling_scheduled_action", "aws_autoscaling_lifecycle_hook",
	"aws_autoscaling_policy", "aws_autoscaling_schedule", "aws_batch_job_definition", "aws_cloudwatch_dashboard",
	"aws_cloudwatch_event_rule", "aws_cloudwatch_event_target", "aws_cloudwatch_log_metric_filter",
	"aws_cloudwatch_metric_alarm", "aws_ecs_service", "aws_ecs_task_definition", "aws_iam_group_policy",
	"aws_iam_role_policy", "aws_iam_user_policy", "aws_lambda_permission", "aws_launch_configuration",
	"aws_launch_template", "aws_lb_listener", "aws_lb_listener_rule", "aws_lb_target_group", "aws_network_acl",
	"aws_network_acl_rule", "aws_route", "aws_route53_record", "aws_route_table", "aws_security_group_rule",
	"aws_ses_receipt_rule", "aws_vpc_security_group_egress_rule", "aws_vpc_security_group_ingress_rule",
}
