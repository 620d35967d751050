package ecs

import (
	"encoding/json"
	"errors"
	"math"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ecs/document"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/res"
)

func serviceFields() res.Fields {
	return res.Fields{
		"arn":                               res.String().Output().As("ServiceArn"),
		"name":                              nameField().As("ServiceName"),
		"cluster":                           res.String().OrComputed().Replaces().Means(res.LastPart).Respelt().Noted("A name or an ARN; changing from one to the other replaces nothing."),
		"iam_role":                          res.String().OrComputed().Replaces().Means(res.LastPart).Respelt().As("Role"),
		"launch_type":                       launchType().Conflicts("capacity_provider_strategy"),
		"scheduling_strategy":               res.Choice[types.SchedulingStrategy]().Default("REPLICA").Implies("REPLICA").Replaces(),
		"task_definition":                   res.String().Means(res.LastPart),
		"desired_count":                     res.Int().Between(0, math.MaxInt32),
		"platform_version":                  res.String().OrComputed(),
		"availability_zone_rebalancing":     res.Choice[types.AvailabilityZoneRebalancing]().OrComputed(),
		"enable_ecs_managed_tags":           res.Bool().Default(false),
		"enable_execute_command":            res.Bool().Default(false),
		"health_check_grace_period_seconds": res.Int().Between(0, math.MaxInt32),
		"propagate_tags":                    propagateTags(),
		"capacity_provider_strategy":        res.BlockSet(strategyFields()).Noted("A change starts a new deployment."),
		"network_configuration":             networkConfiguration(),
		"service_registries":                serviceRegistries(),
		"service_connect_configuration":     serviceConnect(),
		"volume_configuration":              serviceVolume(),
		"gateway_connector":                 gatewayConnector(),
		"load_balancer": res.BlockSet(res.Fields{
			"container_name":   res.String().Required(),
			"container_port":   portField().Required(),
			"elb_name":         res.String().As("LoadBalancerName"),
			"target_group_arn": res.ARNString(),
			"advanced_configuration": res.Block(res.Fields{
				"alternate_target_group_arn": res.ARNString().Required(),
				"production_listener_rule":   res.ARNString().Required(),
				"test_listener_rule":         res.ARNString(),
				"role_arn":                   res.ARNString().Required(),
			}),
		}),
		"vpc_lattice_configurations": res.BlockSet(res.Fields{
			"port_name":        res.String().Required(),
			"role_arn":         res.ARNString().Required(),
			"target_group_arn": res.ARNString().Required(),
			"advanced_configuration": res.Block(res.Fields{
				"alternate_target_group_arn": res.ARNString(),
				"production_listener_rule":   res.ARNString(),
				"test_listener_rule":         res.ARNString(),
			}).Own(),
		}),
		"ordered_placement_strategy": res.BlockList(res.Fields{
			"type":  res.Choice[types.PlacementStrategyType]().Required(),
			"field": res.String().Means(placementField),
		}).AtMost(5).As("PlacementStrategy"),
		"placement_constraints": res.BlockSet(res.Fields{
			"type":       res.Choice[types.PlacementConstraintType]().Required(),
			"expression": res.String(),
		}).AtMost(10),
		"monitoring": res.Block(res.Fields{
			"metric_configuration": res.BlockSet(res.Fields{
				"metric_names":       res.StringSet().Required().OneOf(serviceMetrics()...),
				"resolution_seconds": res.Int().Required().Among(20, usualResolution),
			}).Required(),
		}).Own(),

		"force_delete":          res.Bool().Local().Noted("Deletes without scaling to zero first."),
		"wait_for_steady_state": res.Bool().Default(false).Local().Noted("Shows events and why tasks stop, and fails if the deployment fails or is rolled back."),
		"sigint_rollback":       res.Bool().Local().Noted("An interrupt during that wait rolls the deployment back."),
		"force_new_deployment":  res.Bool().Manual().Unread(),
		"triggers":              res.StringMap().OrComputed().Manual().Unread().Noted("With force_new_deployment, a change starts a deployment."),
	}.With(deploymentFields())
}

func serviceMetrics() []string { return []string{"CPUUtilization", "MemoryUtilization"} }

func portField() *res.Field { return res.Int().Between(0, 65535) }

func launchType() *res.Field {
	return res.Choice[types.LaunchType]().OrComputed().Replaces()
}

func propagateTags() *res.Field {
	return res.Choice[types.PropagateTags]().Implies("NONE")
}

// placementField undoes ECS's rewriting: cpu comes back as CPU, and host as instanceId.
func placementField(field string) string {
	switch lower := strings.ToLower(field); lower {
	case "host":
		return "instanceId"
	case "cpu", "memory":
		return lower
	}
	return field
}

func networkConfiguration() *res.Field {
	return res.Block(res.Fields{
		"subnets":         res.StringSet().Required(),
		"security_groups": res.StringSet(),
		"assign_public_ip": res.Via(res.Bool().Default(false),
			func(cty.Value) types.AssignPublicIp { return types.AssignPublicIpEnabled },
			func(v types.AssignPublicIp) cty.Value { return cty.BoolVal(v == types.AssignPublicIpEnabled) }),
	}).As("NetworkConfiguration.AwsvpcConfiguration")
}

func serviceRegistries() *res.Field {
	return res.Block(res.Fields{
		"registry_arn":   res.ARNString().Required(),
		"port":           portField(),
		"container_name": res.String(),
		"container_port": portField(),
	})
}

// deploymentFields make up the API's one deploymentConfiguration, and the controller.
func deploymentFields() res.Fields {
	minutes := func() *res.Field { return res.String().OrComputed().Between(0, 1440) }
	return res.Fields{
		"deployment_maximum_percent":         res.Int().Default(200).As("DeploymentConfiguration.MaximumPercent"),
		"deployment_minimum_healthy_percent": res.Int().Default(100).As("DeploymentConfiguration.MinimumHealthyPercent"),
		"deployment_controller": res.Block(res.Fields{
			"type": res.Choice[types.DeploymentControllerType]().Default("ECS"),
		}).EmptyIsAbsent(),
		"alarms": res.Block(res.Fields{
			"alarm_names": res.StringSet().Required(),
			"enable":      res.Bool().Required(),
			"rollback":    res.Bool().Required(),
		}).EmptyIsAbsent().As("DeploymentConfiguration.Alarms"),
		"deployment_circuit_breaker": res.Block(res.Fields{
			"enable":                res.Bool().Required(),
			"rollback":              res.Bool().Required(),
			"reset_on_healthy_task": res.Bool().Implies(true).Own(),
			"threshold_type":        res.Choice[types.ThresholdType]().Implies("BOUNDED_PERCENT").As("ThresholdConfiguration.Type").Own(),
			"threshold_value":       res.Int().Implies(usualThreshold).As("ThresholdConfiguration.Value").Own(),
		}).EmptyIsAbsent().As("DeploymentConfiguration.DeploymentCircuitBreaker"),
		"deployment_early_success_criteria": res.Block(res.Fields{
			"enable":                          res.Bool().Required(),
			"healthy_percent":                 res.Int().Exact().Between(0, 100),
			"source_service_revision_cleanup": res.Choice[types.ServiceRevisionCleanup](),
		}).EmptyIsAbsent().As("DeploymentConfiguration.EarlySuccessCriteria").Own(),
		"deployment_configuration": res.Block(res.Fields{
			"strategy":             res.Choice[types.DeploymentStrategy]().OrComputed(),
			"bake_time_in_minutes": minutes(),
			"canary_configuration": res.Block(res.Fields{
				"canary_percent":              res.Float().OrComputed().Between(0.1, 100),
				"canary_bake_time_in_minutes": minutes(),
			}).OrComputed(),
			"linear_configuration": res.Block(res.Fields{
				"step_percent":              res.Float().OrComputed().Between(3, 100),
				"step_bake_time_in_minutes": minutes(),
			}).OrComputed(),
			"lifecycle_hook": res.BlockSet(res.Fields{
				"hook_target_arn":  res.ARNString().Required().Noted(`For a PAUSE hook, write "".`),
				"role_arn":         res.ARNString().Required().Noted(`For a PAUSE hook, write "".`),
				"lifecycle_stages": res.StringList().Required().OneOf(res.Enum[types.DeploymentLifecycleHookStage]()...),
				"hook_details":     res.Via(res.String().Check(jsonObject).Means(compactJSON), sendDocument, takeDocument),
				"target_type":      res.Choice[types.DeploymentLifecycleHookTargetType]().Implies("AWS_LAMBDA").Own(),
				"timeout_configuration": res.Block(res.Fields{
					"action":             res.Choice[types.DeploymentLifecycleHookAction]().Implies("ROLLBACK"),
					"timeout_in_minutes": res.Int().Implies(1440).Between(1, 20160),
				}).EmptyIsAbsent().Own(),
			}),
		}).OrComputed(),
	}
}

const usualThreshold = 50

func jsonObject(text string) error {
	if json.Unmarshal([]byte(text), new(object)) != nil {
		return errors.New("must be a JSON object")
	}
	return nil
}

func compactJSON(text string) string {
	var tree any
	if json.Unmarshal([]byte(text), &tree) != nil {
		return text
	}
	return encode(tree)
}

func sendDocument(v cty.Value) document.Interface {
	var tree any
	_ = json.Unmarshal([]byte(v.AsString()), &tree) // validated
	return document.NewLazyDocument(tree)
}

func takeDocument(d document.Interface) cty.Value {
	text, _ := d.MarshalSmithyDocument() // it was read as JSON
	return cty.StringVal(compactJSON(string(text)))
}

func serviceConnect() *res.Field {
	type setting = types.ServiceConnectContainerConfiguration
	type logLevel = types.ServiceConnectContainerConfigurationMemberLogLevel
	return res.Block(res.Fields{
		"enabled":   res.Bool().Required(),
		"namespace": res.String().OrComputed(),
		"proxy_log_level": res.Via(res.Choice[types.ServiceConnectContainerLogLevel]().Implies("info").As("ContainerConfigurations").Own(),
			func(v cty.Value) []setting {
				return []setting{&logLevel{Value: types.ServiceConnectContainerLogLevel(v.AsString())}}
			},
			func(settings []setting) cty.Value {
				for _, s := range settings {
					if level, ok := s.(*logLevel); ok {
						return cty.StringVal(string(level.Value))
					}
				}
				return cty.StringVal("")
			}),
		"access_log_configuration": res.Block(res.Fields{
			"format":                   res.Choice[types.ServiceConnectAccessLoggingFormat]().Required(),
			"include_query_parameters": res.Choice[types.ServiceConnectIncludeQueryParameters]().OrComputed(),
		}),
		"log_configuration": res.Block(res.Fields{
			"log_driver":    res.Choice[types.LogDriver]().Required(),
			"options":       res.StringMap().OrComputed(),
			"secret_option": res.BlockList(res.Fields{"name": res.String().Required(), "value_from": res.String().Required()}),
		}),
		"service": res.BlockList(res.Fields{
			"port_name":             res.String().Required(),
			"discovery_name":        res.String().OrComputed(),
			"ingress_port_override": portField(),
			"client_alias": res.Block(res.Fields{
				"port":     portField().Required(),
				"dns_name": res.String().OrComputed(),
				"test_traffic_rules": res.BlockList(res.Fields{
					"header": res.Block(res.Fields{
						"name":  res.String().Required(),
						"value": res.Block(res.Fields{"exact": res.String().Required()}).Required(),
					}),
				}),
			}).As("ClientAliases"),
			"timeout": res.Block(res.Fields{
				"idle_timeout_seconds":        res.Int().Exact().Between(0, math.MaxInt32),
				"per_request_timeout_seconds": res.Int().Exact().Between(0, math.MaxInt32),
			}),
			"tls": res.Block(res.Fields{
				"kms_key":               res.String(),
				"role_arn":              res.ARNString(),
				"issuer_cert_authority": res.Block(res.Fields{"aws_pca_authority_arn": res.ARNString().Required()}).Required().As("IssuerCertificateAuthority"),
			}),
		}),
	})
}

func serviceVolume() *res.Field {
	return res.Block(res.Fields{
		"name": res.String().Required(),
		"managed_ebs_volume": res.Block(res.Fields{
			"role_arn":                   res.ARNString().Required(),
			"encrypted":                  res.Bool().Default(true).Implies(true),
			"file_system_type":           res.Choice[types.TaskFilesystemType]().Default("xfs").Implies("xfs"),
			"iops":                       res.Int(),
			"kms_key_id":                 res.String(),
			"size_in_gb":                 res.Int().As("SizeInGiB"),
			"snapshot_id":                res.String(),
			"throughput":                 res.Int(),
			"volume_initialization_rate": res.Int(),
			"volume_type":                res.String(),
			"tag_specifications": res.BlockList(res.Fields{
				"resource_type":  res.Choice[types.EBSResourceType]().Required(),
				"propagate_tags": propagateTags(),
				"tags":           res.StringMap(),
			}),
		}).Required(),
	})
}

func gatewayConnector() *res.Field {
	return res.Block(res.Fields{
		"port_name":            res.String().Required(),
		"deregistration_delay": res.Int().Implies(300).Between(0, 3600).As("DeregistrationDelay.TimeoutSeconds"),
		"access_types":         res.StringSet().OneOf(res.Enum[types.AccessType]()...).As("Filters.AccessTypes"),
		"health_check": res.Block(res.Fields{
			"interval":            res.Int().As("HealthCheckIntervalSeconds"),
			"path":                res.String().As("HealthCheckPath"),
			"port":                portField().As("HealthCheckPort"),
			"protocol":            res.Choice[types.GatewayConnectorHealthCheckProtocol]().As("HealthCheckProtocol"),
			"timeout":             res.Int().As("HealthCheckTimeoutSeconds"),
			"healthy_threshold":   res.Int().As("HealthyThresholdCount"),
			"unhealthy_threshold": res.Int().As("UnhealthyThresholdCount"),
			"http_code":           res.String().As("Matcher.HttpCode").Conflicts("grpc_code"),
			"grpc_code":           res.String().As("Matcher.GrpcCode"),
		}),
	}).Own()
}
