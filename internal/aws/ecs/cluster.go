package ecs

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func clusterFields() res.Fields {
	return res.Fields{
		"arn":  res.String().Output().As("ClusterArn"),
		"name": nameField().As("ClusterName"),
		"configuration": res.Block(res.Fields{
			"execute_command_configuration": res.Block(res.Fields{
				"kms_key_id": res.String(),
				"logging":    res.Choice[types.ExecuteCommandLogging]().Implies("DEFAULT"),
				"log_configuration": res.Block(res.Fields{
					"cloud_watch_encryption_enabled": res.Bool(),
					"cloud_watch_log_group_name":     res.String(),
					"s3_bucket_encryption_enabled":   res.Bool().As("S3EncryptionEnabled"),
					"s3_bucket_name":                 res.String(),
					"s3_key_prefix":                  res.String(),
				}).EmptyIsAbsent(),
			}).EmptyIsAbsent(),
			"managed_storage_configuration": res.Block(res.Fields{
				"fargate_ephemeral_storage_kms_key_id": res.String(),
				"kms_key_id":                           res.String(),
			}).EmptyIsAbsent(),
		}).EmptyIsAbsent(),
		"service_connect_defaults": res.Block(res.Fields{"namespace": res.ARNString().Required()}).EmptyIsAbsent(),
		"setting": res.BlockSet(res.Fields{
			"name":  res.Choice[types.ClusterSettingName]().Required(),
			"value": res.String().Required(),
		}).OrComputed(),
	}
}

func cluster() *res.Type {
	const ownType = "Set by aws_ecs_cluster_capacity_providers."
	return &res.Type{
		Name: "aws_ecs_cluster", Summary: "An ECS cluster.", ImportID: "my-cluster",
		Fields: clusterFields(), Tags: tagging(),
		Create: createCluster, Update: updateCluster, Delete: deleteCluster,
		Read: func(o *res.Object) error {
			c, err := findCluster(o, o.ID())
			if err == nil {
				o.Take(c)
				o.SetID(o.Str("arn"))
			}
			return err
		},
		Unique: &res.Unique{Attribute: "name", Find: func(o *res.Object) (string, string, error) {
			c, err := findCluster(o, o.Str("name"))
			return aws.ToString(c.ClusterArn), o.Str("name"), err
		}},
		Permissions: []string{"ecs:CreateCluster", "ecs:DescribeClusters", "ecs:UpdateCluster", "ecs:DeleteCluster", "ecs:TagResource", "ecs:UntagResource"},
		Unsent:      map[string]string{"CreateCluster.capacityProviders": ownType, "CreateCluster.defaultCapacityProviderStrategy": ownType},
	}
}

var clusters = res.Batch[types.Cluster]{Size: 100, Fetch: fetchClusters}

func fetchClusters(o *res.Object, _ string, names []string) (map[string]types.Cluster, error) {
	out, err := conn.ECS(o.Region).DescribeClusters(o.Ctx, &ecs.DescribeClustersInput{
		Clusters: names,
		Include:  []types.ClusterField{types.ClusterFieldTags, types.ClusterFieldConfigurations, types.ClusterFieldSettings, types.ClusterFieldAttachments},
	})
	if err != nil {
		return nil, err
	}
	return byName(names, out.Clusters, out.Failures, func(c types.Cluster) *string { return c.ClusterName })
}

func findCluster(o *res.Object, nameOrARN string) (types.Cluster, error) {
	c, err := clusters.Get(o, "", res.LastPart(nameOrARN))
	if err == nil && aws.ToString(c.Status) == "INACTIVE" {
		return types.Cluster{}, res.ErrGone
	}
	return c, err
}

// awaitCluster returns the cluster once nothing is under way in it.
func awaitCluster(o *res.Object) (c types.Cluster, err error) {
	err = o.Wait("the cluster to be ready", func() (_ bool, err error) {
		switch c, err = findCluster(o, o.ID()); {
		case res.IsGone(err) && o.New():
			return false, nil
		case aws.ToString(c.Status) == "FAILED":
			return false, errors.New("ECS reports the cluster as FAILED: it could not make what a capacity provider needs")
		}
		return aws.ToString(c.Status) == "ACTIVE" && aws.ToString(c.AttachmentsStatus) != "UPDATE_IN_PROGRESS", err
	})
	return c, err
}

// lacksLinkedRole is how ECS answers while the role that it makes for a new account spreads.
func lacksLinkedRole(err error) bool {
	return res.Says(err, "InvalidParameterException", "unable to assume the service linked role")
}

func createCluster(o *res.Object) error {
	var in ecs.CreateClusterInput
	o.Fill(&in)
	// CreateCluster would answer with a cluster that is already there.
	err := o.CreateOnce(func() (string, error) {
		c, err := findCluster(o, o.Str("name"))
		return aws.ToString(c.ClusterArn), err
	}, func(ctx context.Context) (arn string, err error) {
		err = o.Retry(res.Propagation, lacksLinkedRole, func() error {
			out, err := conn.ECS(o.Region).CreateCluster(ctx, &in)
			if err == nil {
				arn = aws.ToString(out.Cluster.ClusterArn)
			}
			return err
		})
		return arn, err
	})
	if err != nil {
		return err
	}
	return res.Err(awaitCluster(o))
}

func updateCluster(o *res.Object) error {
	in := ecs.UpdateClusterInput{Cluster: new(o.ID())}
	o.FillChanged(&in)
	if d := in.ServiceConnectDefaults; d != nil && d.Namespace == nil {
		d.Namespace = new("")
	}
	if err := whenIdle(o, func() error { return res.Err(conn.ECS(o.Region).UpdateCluster(o.Ctx, &in)) }); err != nil {
		return err
	}
	return res.Err(awaitCluster(o))
}

// clusterPatience is how long what a cluster holds may take to drain.
const clusterPatience = 10 * time.Minute

// whenIdle repeats a call while ECS is still at another change.
func whenIdle(o *res.Object, call func() error) error {
	return o.Retry(clusterPatience, res.Codes("UpdateInProgressException"), call)
}

func deleteCluster(o *res.Object) error {
	err := o.Retry(clusterPatience, res.Codes(
		"ClusterContainsContainerInstancesException", "ClusterContainsServicesException", "ClusterContainsTasksException",
		"ClusterContainsCapacityProviderException", "UpdateInProgressException",
	), func() error {
		_, err := conn.ECS(o.Region).DeleteCluster(o.Ctx, &ecs.DeleteClusterInput{Cluster: new(o.ID())})
		return res.GoneIf(err, "ClusterNotFoundException")
	})
	if err != nil {
		return err
	}
	return o.WaitGone(func() error { return res.Err(findCluster(o, o.ID())) })
}

func clusterData() *res.Type {
	return &res.Type{
		Name: "aws_ecs_cluster", Data: true, Summary: "Looks up an ECS cluster by name.",
		Fields: clusterFields().Outputs("name", "configuration").With(res.Fields{
			"cluster_name":                         res.String().Required().Manual(),
			"status":                               res.String().Output(),
			"pending_tasks_count":                  res.Int().Output(),
			"running_tasks_count":                  res.Int().Output(),
			"registered_container_instances_count": res.Int().Output(),
			"tags":                                 res.StringMap().OrComputed(),
		}),
		Read: func(o *res.Object) error {
			c, err := findCluster(o, o.Str("cluster_name"))
			if err == nil {
				o.Take(c)
				o.Set("tags", o.Managed(o.Map("tags")))
				o.SetID(o.Str("arn"))
			}
			return err
		},
		Permissions: []string{"ecs:DescribeClusters"},
	}
}
