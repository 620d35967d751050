package ecs

import (
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func clusterCapacityProviders() *res.Type {
	clusterStrategy := strategyFields()
	clusterStrategy["base"].Default(0)
	clusterStrategy["weight"].Default(0)
	put := func(o *res.Object) error {
		// Both lists are required, even if they are empty.
		in := ecs.PutClusterCapacityProvidersInput{CapacityProviders: []string{}, DefaultCapacityProviderStrategy: []types.CapacityProviderStrategyItem{}}
		o.Fill(&in)
		return putCapacityProviders(o, &in)
	}
	return &res.Type{
		Name: "aws_ecs_cluster_capacity_providers", Summary: "The capacity providers of a cluster, and its default strategy.", ImportID: "my-cluster",
		Fields: res.Fields{
			"cluster_name":                       nameField().As("ClusterName", "Cluster"),
			"capacity_providers":                 res.StringSet(),
			"default_capacity_provider_strategy": res.BlockSet(clusterStrategy),
		},
		Create: put, Update: put,
		Read: func(o *res.Object) error {
			c, err := findCluster(o, o.ID())
			if err == nil {
				o.Take(c)
			}
			return err
		},
		Delete: func(o *res.Object) error {
			c, err := findCluster(o, o.ID())
			if err != nil || len(c.CapacityProviders)+len(c.DefaultCapacityProviderStrategy) == 0 {
				return err
			}
			return putCapacityProviders(o, &ecs.PutClusterCapacityProvidersInput{
				Cluster: new(o.ID()), CapacityProviders: []string{}, DefaultCapacityProviderStrategy: []types.CapacityProviderStrategyItem{},
			})
		},
		Permissions: []string{"ecs:PutClusterCapacityProviders", "ecs:DescribeClusters"},
	}
}

func putCapacityProviders(o *res.Object, in *ecs.PutClusterCapacityProvidersInput) error {
	busy := func(err error) bool {
		return conn.Is(err, "ResourceInUseException", "UpdateInProgressException") || res.Says(err, "ClientException", "cluster was not ACTIVE")
	}
	err := o.Retry(clusterPatience, busy, func() error {
		return res.Err(conn.ECS(o.Region).PutClusterCapacityProviders(o.Ctx, in))
	})
	if err != nil {
		return err
	}
	o.SetID(*in.Cluster)
	c, err := awaitCluster(o)
	if err == nil && aws.ToString(c.AttachmentsStatus) == "UPDATE_FAILED" {
		return errors.New("ECS reports UPDATE_FAILED for the cluster's capacity providers")
	}
	return err
}
