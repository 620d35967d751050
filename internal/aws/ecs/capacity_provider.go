package ecs

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/ec2"
	"plumb/internal/aws/res"
)

func capacityProvider() *res.Type {
	return &res.Type{
		Name: "aws_ecs_capacity_provider", Summary: "A capacity provider: an Auto Scaling group, or instances that ECS manages.",
		ImportID: "arn:aws:ecs:us-east-1:123456789012:capacity-provider/workers",
		Fields: res.Fields{
			"arn":     res.String().Output().As("CapacityProviderArn"),
			"name":    nameField(),
			"cluster": res.String().Replaces().Means(res.LastPart).Respelt(),
			"auto_scaling_group_provider": res.Block(res.Fields{
				"auto_scaling_group_arn":         res.ARNString().Required().Replaces(),
				"managed_draining":               res.Choice[types.ManagedDraining]().OrComputed(),
				"managed_termination_protection": res.Choice[types.ManagedTerminationProtection]().OrComputed(),
				"managed_scaling": res.Block(res.Fields{
					"instance_warmup_period":    res.Int().OrComputed().Exact().Between(0, 10000),
					"maximum_scaling_step_size": res.Int().OrComputed().Between(1, 10000),
					"minimum_scaling_step_size": res.Int().OrComputed().Between(1, 10000),
					"status":                    res.Choice[types.ManagedScalingStatus]().OrComputed(),
					"target_capacity":           res.Int().OrComputed().Between(1, 100),
				}).OrComputed(),
			}).Conflicts("managed_instances_provider", "cluster"),
			"managed_instances_provider": managedInstances(),
		},
		Tags: tagging(), Identity: res.IdentifiedBy("arn"),
		Validate: func(c res.Values) error {
			switch group, managed := "auto_scaling_group_provider", "managed_instances_provider"; {
			case c.Known(group, managed) && !c.Has(group) && !c.Has(managed):
				return res.Invalid(group, "A capacity provider needs an %s block or a %s block.", group, managed)
			case c.Has(managed) && c.Known("cluster") && !c.Has("cluster"):
				return res.Invalid("cluster", "With %s, cluster must name the cluster that the instances join.", managed)
			}
			return nil
		},
		Plan: func(p *res.Planning) error {
			const name = "instance_requirements"
			if next := launchTemplate(p.Values); launchTemplate(p.Old).Has(name) && next.Has("network_configuration") && next.Known(name) && !next.Has(name) {
				return res.Invalid("managed_instances_provider", "ECS has no way to take %s off a capacity provider. Widen them, or make another provider.", name)
			}
			return nil
		},
		Create: createCapacityProvider, Update: updateCapacityProvider, Delete: deleteCapacityProvider,
		Read: func(o *res.Object) error {
			p, err := findCapacityProvider(o, o.ID())
			if err == nil {
				o.Take(p)
				o.SetID(o.Str("arn"))
			}
			return err
		},
		Unique: &res.Unique{Attribute: "name", Find: func(o *res.Object) (string, string, error) {
			arn, err := capacityProviderARN(o)
			return arn, arn, err
		}},
		Permissions: []string{
			"ecs:CreateCapacityProvider", "ecs:DescribeCapacityProviders", "ecs:UpdateCapacityProvider", "ecs:DeleteCapacityProvider",
			"ecs:TagResource", "ecs:UntagResource", "iam:PassRole",
		},
	}
}

func launchTemplate(v res.Values) res.Values {
	return v.Block("managed_instances_provider").Block("instance_launch_template")
}

func managedInstances() *res.Field {
	return res.Block(res.Fields{
		"infrastructure_role_arn":     res.ARNString().Required(),
		"propagate_tags":              res.Choice[types.PropagateMITags]().Implies("NONE"),
		"infrastructure_optimization": res.Block(res.Fields{"scale_in_after": res.Int().Exact().Between(-1, 3600)}).EmptyIsAbsent(),
		"auto_repair_actions_status":  res.Choice[types.AutoRepairActionsStatus]().Implies("ENABLED").As("AutoRepairConfiguration.ActionsStatus").Own(),
		"instance_launch_template": res.Block(res.Fields{
			"ec2_instance_profile_arn":           res.ARNString().Required(),
			"capacity_option_type":               res.Choice[types.CapacityOptionType]().OrComputed().Replaces(),
			"monitoring":                         res.Choice[types.ManagedInstancesMonitoringOptions]().Implies("BASIC"),
			"fips_enabled":                       res.Bool().Replaces().Own(),
			"nitro_enclaves_enabled":             res.Bool().Replaces().Own(),
			"instance_metadata_tags_propagation": res.Bool().Implies(true).Own(),
			"use_local_storage":                  res.Bool().Implies(false).As("LocalStorageConfiguration.UseLocalStorage").Own(),
			"instance_requirements":              ec2.InstanceRequirements(true),
			"capacity_reservations": res.Block(res.Fields{
				"reservation_group_arn":  res.ARNString(),
				"reservation_preference": res.Choice[types.CapacityReservationPreference](),
			}).EmptyIsAbsent().Own(),
			"network_configuration": res.Block(res.Fields{
				"subnets":         res.StringSet().Required(),
				"security_groups": res.StringSet(),
			}).Required(),
			"storage_configuration": res.Block(res.Fields{
				"storage_size_gib": res.Int().Required(),
				"iops":             res.Int().Own(),
				"throughput":       res.Int().As("ThroughputMiBps").Own(),
				"volume_type":      res.String().Implies("gp3").Own(),
			}).EmptyIsAbsent(),
		}).Required(),
	})
}

var capacityProviders = res.Batch[types.CapacityProvider]{Size: 100, Fetch: fetchCapacityProviders}

// fetchCapacityProviders looks providers up by name or, given a cluster, lists all that it has.
func fetchCapacityProviders(o *res.Object, cluster string, names []string) (map[string]types.CapacityProvider, error) {
	in := ecs.DescribeCapacityProvidersInput{Include: []types.CapacityProviderField{types.CapacityProviderFieldTags}}
	if cluster == "" {
		in.CapacityProviders = names
	} else {
		in.Cluster = &cluster
	}
	var failures []types.Failure
	found, err := res.Pages(func(token *string) ([]types.CapacityProvider, *string, error) {
		in.NextToken = token
		out, err := conn.ECS(o.Region).DescribeCapacityProviders(o.Ctx, &in)
		if err != nil {
			return nil, nil, res.GoneIf(err, "ClusterNotFoundException")
		}
		failures = append(failures, out.Failures...)
		return out.CapacityProviders, out.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	return byName(in.CapacityProviders, found, failures, func(p types.CapacityProvider) *string { return p.Name })
}

func findCapacityProvider(o *res.Object, nameOrARN string) (types.CapacityProvider, error) {
	p, err := capacityProviders.Get(o, "", res.LastPart(nameOrARN))
	if res.IsGone(err) && o.Has("cluster") {
		// One with managed instances belongs to its cluster, and AWS does not promise that its name alone finds it.
		p, err = capacityProviders.Get(o, res.LastPart(o.Str("cluster")), res.LastPart(nameOrARN))
	}
	if err == nil && p.Status == types.CapacityProviderStatusInactive {
		return types.CapacityProvider{}, res.ErrGone
	}
	return p, err
}

func capacityProviderARN(o *res.Object) (string, error) {
	p, err := findCapacityProvider(o, o.Str("name"))
	return aws.ToString(p.CapacityProviderArn), err
}

func createCapacityProvider(o *res.Object) error {
	var in ecs.CreateCapacityProviderInput
	o.Fill(&in)
	passes := func(err error) bool { return lacksLinkedRole(err) || conn.Is(err, "UpdateInProgressException") }
	err := o.CreateOnce(func() (string, error) { return capacityProviderARN(o) }, func(ctx context.Context) (arn string, err error) {
		err = o.Retry(res.Propagation, passes, func() error {
			out, err := conn.ECS(o.Region).CreateCapacityProvider(ctx, &in)
			if err == nil {
				arn = aws.ToString(out.CapacityProvider.CapacityProviderArn)
			}
			return err
		})
		return arn, err
	})
	if err != nil {
		return err
	}
	return awaitCapacityProvider(o, types.CapacityProviderUpdateStatusCreateInProgress, types.CapacityProviderUpdateStatusCreateFailed)
}

func awaitCapacityProvider(o *res.Object, busy, failed types.CapacityProviderUpdateStatus) error {
	return o.Wait("the capacity provider", func() (bool, error) {
		p, err := findCapacityProvider(o, o.ID())
		switch {
		case res.IsGone(err) && o.New():
			return false, nil
		case p.UpdateStatus == failed:
			return false, fmt.Errorf("ECS reports %s: %s", failed, aws.ToString(p.UpdateStatusReason))
		}
		return p.UpdateStatus != busy && busy != "", err
	})
}

func updateCapacityProvider(o *res.Object) error {
	in := ecs.UpdateCapacityProviderInput{Name: o.Ptr("name"), Cluster: o.Ptr("cluster")}
	o.FillChanged(&in)
	if m := in.ManagedInstancesProvider; m != nil {
		// What is omitted stays as it is, so a block that is removed goes as an empty one.
		t, old := m.InstanceLaunchTemplate, launchTemplate(o.Old)
		emptyIf(o.Old.Block("managed_instances_provider").Has("infrastructure_optimization"), &m.InfrastructureOptimization)
		emptyIf(old.Has("storage_configuration"), &t.StorageConfiguration)
		emptyIf(old.Has("capacity_reservations"), &t.CapacityReservations)
	}
	if err := whenIdle(o, func() error { return res.Err(conn.ECS(o.Region).UpdateCapacityProvider(o.Ctx, &in)) }); err != nil {
		return err
	}
	return awaitCapacityProvider(o, types.CapacityProviderUpdateStatusUpdateInProgress, types.CapacityProviderUpdateStatusUpdateFailed)
}

func emptyIf[T any](had bool, member **T) {
	if had && *member == nil {
		*member = new(T)
	}
}

func deleteCapacityProvider(o *res.Object) error {
	if _, err := findCapacityProvider(o, o.ID()); err != nil {
		return err
	}
	in := ecs.DeleteCapacityProviderInput{CapacityProvider: new(o.ID()), Cluster: o.Ptr("cluster")}
	if err := whenIdle(o, func() error { return res.Err(conn.ECS(o.Region).DeleteCapacityProvider(o.Ctx, &in)) }); err != nil {
		// A repeat after a lost reply is refused.
		if _, now := findCapacityProvider(o, o.ID()); res.IsGone(now) {
			return now
		}
		return err
	}
	// It is never done while it exists, so this ends with ErrGone.
	return awaitCapacityProvider(o, "", types.CapacityProviderUpdateStatusDeleteFailed)
}
