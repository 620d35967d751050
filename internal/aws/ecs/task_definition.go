package ecs

import (
	"context"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// taskSettings are what a revision is registered with. ECS can change none of them.
func taskSettings() res.Fields {
	fields := res.Fields{
		"family": nameField(),
		"container_definitions": res.String().Required().Manual().Check(checkContainers).
			Means(func(document string) string { return meaningOfContainers(document, "") }).
			Noted("Compared by meaning. A key that ECS does not know is an error."),
		"cpu":                      res.String().Means(inUnits("vcpu")),
		"memory":                   res.String().Means(inUnits("gb")),
		"enable_fault_injection":   res.Bool().OrComputed(),
		"execution_role_arn":       res.ARNString(),
		"task_role_arn":            res.ARNString(),
		"ipc_mode":                 res.Choice[types.IpcMode](),
		"pid_mode":                 res.Choice[types.PidMode](),
		"network_mode":             res.Choice[types.NetworkMode]().OrComputed(),
		"requires_compatibilities": res.StringSet().OneOf(res.Enum[types.Compatibility]()...),
		"ephemeral_storage":        res.Block(res.Fields{"size_in_gib": res.Int().Required().Between(21, 200)}),
		"placement_constraints": res.BlockSet(res.Fields{
			"type":       res.Choice[types.TaskDefinitionPlacementConstraintType]().Required(),
			"expression": res.String(),
		}).AtMost(10),
		"proxy_configuration": res.Block(res.Fields{
			"container_name": res.String().Required(),
			"properties":     res.StringMap(),
			"type":           res.Choice[types.ProxyConfigurationType]().Default("APPMESH"),
		}),
		"runtime_platform": res.Block(res.Fields{
			"cpu_architecture":        res.Choice[types.CPUArchitecture](),
			"operating_system_family": res.Choice[types.OSFamily](),
		}).EmptyIsAbsent(),
		"volume": res.BlockSet(volumeFields()),
		"inference_accelerator": res.BlockSet(res.Fields{
			"device_name": res.String().Required(),
			"device_type": res.String().Required(),
		}).Own(),
		"trusted_execution_configuration": res.Block(res.Fields{
			"isolation_mode":     res.Choice[types.IsolationMode]().Required().Implies("SHARED"),
			"attestation_policy": res.String(),
		}).EmptyIsAbsent().Own(),
	}
	for _, f := range fields {
		f.Replaces()
	}
	return fields
}

func volumeFields() res.Fields {
	return res.Fields{
		"name":                res.String().Required(),
		"host_path":           res.String().As("Host.SourcePath"),
		"configure_at_launch": res.Bool().OrComputed().As("ConfiguredAtLaunch"),
		"docker_volume_configuration": res.Block(res.Fields{
			"autoprovision": res.Bool().Default(false),
			"driver":        res.String().OrComputed(),
			"driver_opts":   res.StringMap(),
			"labels":        res.StringMap(),
			"scope":         res.Choice[types.Scope]().OrComputed(),
		}),
		"efs_volume_configuration": res.Block(res.Fields{
			"file_system_id":          res.String().Required(),
			"root_directory":          res.String().Default("/").Implies("/"),
			"transit_encryption":      res.Choice[types.EFSTransitEncryption]().Implies("DISABLED"),
			"transit_encryption_port": portField(),
			"authorization_config": res.Block(res.Fields{
				"access_point_id": res.String(),
				"iam":             res.Choice[types.EFSAuthorizationConfigIAM]().Implies("DISABLED"),
			}).EmptyIsAbsent(),
		}),
		"fsx_windows_file_server_volume_configuration": res.Block(res.Fields{
			"file_system_id": res.String().Required(),
			"root_directory": res.String().Required(),
			"authorization_config": res.Block(res.Fields{
				"credentials_parameter": res.ARNString().Required(),
				"domain":                res.String().Required(),
			}).Required(),
		}),
		"s3files_volume_configuration": res.Block(res.Fields{
			"file_system_arn":         res.ARNString().Required(),
			"access_point_arn":        res.ARNString(),
			"root_directory":          res.String().Default("/").Implies("/"),
			"transit_encryption_port": portField(),
		}),
	}
}

// inUnits turns "1 vCPU" and "1 GB" into the 1024 that ECS stores.
func inUnits(unit string) func(string) string {
	return func(s string) string {
		number, ok := strings.CutSuffix(strings.ToLower(s), unit)
		if n, err := strconv.ParseFloat(strings.TrimSpace(number), 64); ok && err == nil {
			return strconv.FormatFloat(n*1024, 'f', -1, 64)
		}
		return s
	}
}

func taskResults() res.Fields {
	return res.Fields{
		"arn":                  res.String().Output().As("TaskDefinitionArn"),
		"arn_without_revision": res.String().Output(),
		"revision":             res.Int().Output(),
	}
}

func taskDefinition() *res.Type {
	return &res.Type{
		Name: "aws_ecs_task_definition", Version: 1, Summary: "One revision of a task definition.",
		ImportID: "arn:aws:ecs:us-east-1:123456789012:task-definition/web:3",
		Fields: taskSettings().With(taskResults()).With(res.Fields{
			"skip_destroy": res.Bool().Default(false).Local().Noted("Leaves the revision active when it is replaced or destroyed."),
			"track_latest": res.Bool().Default(false).Local().Noted("Follows the family's latest active revision, whoever registered it."),
		}),
		Tags: tagging(), Identity: &res.Identity{Fields: []string{"family", "revision"}, Join: ":"},
		Plan: planTaskDefinition, Create: registerTaskDefinition, Read: readTaskDefinition, Delete: deregisterTaskDefinition,
		Import: func(o *res.Object, id string) error {
			o.Set("arn", id)
			return nil
		},
		Permissions: []string{
			"ecs:RegisterTaskDefinition", "ecs:DescribeTaskDefinition", "ecs:DeregisterTaskDefinition", "ecs:TagResource", "ecs:UntagResource", "iam:PassRole",
		},
	}
}

func sameContainers(a, b, networkMode string) bool {
	return a == b || meaningOfContainers(a, networkMode) == meaningOfContainers(b, networkMode)
}

// dropsScope reports whether a shared Docker volume is no longer written as one, and so is to get the default scope.
func dropsScope(p *res.Planning) bool {
	shared := func(task res.Values) (n int) {
		for _, v := range task.Blocks("volume") {
			if v.Block("docker_volume_configuration").Str("scope") == string(types.ScopeShared) {
				n++
			}
		}
		return n
	}
	return p.Known("volume") && shared(p.Values) > shared(p.Config)
}

func planTaskDefinition(p *res.Planning) error {
	const name = "container_definitions"
	if !p.New() && dropsScope(p) {
		p.Unknown("volume")
	}
	switch {
	case !p.Known(name):
		return nil
	case !p.New() && sameContainers(p.Str(name), p.Old.Str(name), p.Str("network_mode")):
		p.Keep(name)
		return nil
	}
	containers, err := decodeContainers(p.Str(name))
	if err != nil {
		return err
	}
	document, err := encodeContainers(containers)
	p.Set(name, document)
	return err
}

func describeTaskDefinition(o *res.Object, name string) (*ecs.DescribeTaskDefinitionOutput, error) {
	out, err := conn.ECS(o.Region).DescribeTaskDefinition(o.Ctx, &ecs.DescribeTaskDefinitionInput{
		TaskDefinition: &name, Include: []types.TaskDefinitionField{types.TaskDefinitionFieldTags},
	})
	// ClientException also stands for a missing permission.
	if res.Says(err, "ClientException", "unable to describe task definition") {
		return nil, res.ErrGone
	}
	return out, err
}

func takeTaskDefinition(o *res.Object, d *types.TaskDefinition) error {
	document, err := encodeContainers(d.ContainerDefinitions)
	if !sameContainers(document, o.Str("container_definitions"), string(d.NetworkMode)) {
		o.Set("container_definitions", document)
	}
	o.Take(d)
	o.Set("arn_without_revision", withoutRevision(o.Str("arn")))
	return err
}

// withoutRevision takes the revision off family:revision, or off an ARN.
func withoutRevision(name string) string {
	if i := strings.LastIndexByte(name, ':'); i > strings.LastIndexByte(name, '/') {
		return name[:i]
	}
	return name
}

func readTaskDefinition(o *res.Object) error {
	name := o.Str("arn")
	// A deposed revision must not become its successor, which would then be deregistered.
	if o.Bool("track_latest") && !o.Wrote() && !o.New() && !o.Deposed() {
		name = o.Str("family")
	}
	out, err := describeTaskDefinition(o, name)
	if err != nil {
		return err
	}
	if out.TaskDefinition.Status != types.TaskDefinitionStatusActive {
		return res.ErrGone
	}
	o.Set("tags_all", out.Tags)
	o.SetID(aws.ToString(out.TaskDefinition.Family))
	return takeTaskDefinition(o, out.TaskDefinition)
}

func registerTaskDefinition(o *res.Object) (err error) {
	var in ecs.RegisterTaskDefinitionInput
	o.Fill(&in)
	// As written, since the planned document has its containers sorted.
	if in.ContainerDefinitions, err = decodeContainers(o.Config.Str("container_definitions")); err != nil {
		return err
	}
	for _, v := range in.Volumes {
		// ECS takes autoprovision only for a shared volume.
		if d := v.DockerVolumeConfiguration; d != nil && d.Scope != types.ScopeShared && !aws.ToBool(d.Autoprovision) {
			d.Autoprovision = nil
		}
	}
	// The call has no token. After a lost reply, a new latest revision with our containers is ours.
	latest := func() ([]string, error) {
		out, err := describeTaskDefinition(o, o.Str("family"))
		if res.IsGone(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		d := out.TaskDefinition
		document, err := encodeContainers(d.ContainerDefinitions)
		if err != nil || !sameContainers(document, o.Str("container_definitions"), string(d.NetworkMode)) {
			return nil, err
		}
		return []string{aws.ToString(d.TaskDefinitionArn)}, nil
	}
	contended := func(err error) bool { return res.Says(err, "ClientException", "too many concurrent attempts") }
	arn, err := o.CreateAmong("family "+o.Str("family"), latest, func(ctx context.Context) (arn string, err error) {
		err = o.Retry(res.Propagation, contended, func() error {
			out, err := conn.ECS(o.Region).RegisterTaskDefinition(ctx, &in)
			if err == nil {
				arn = aws.ToString(out.TaskDefinition.TaskDefinitionArn)
			}
			return err
		})
		return arn, err
	})
	if err == nil {
		o.Set("arn", arn)
		o.SetID(o.Str("family"))
	}
	return err
}

func deregisterTaskDefinition(o *res.Object) error {
	if o.Bool("skip_destroy") {
		return nil
	}
	_, err := conn.ECS(o.Region).DeregisterTaskDefinition(o.Ctx, &ecs.DeregisterTaskDefinitionInput{TaskDefinition: o.Ptr("arn")})
	if conn.Is(err, "ClientException", "InvalidParameterException") {
		out, failed := describeTaskDefinition(o, o.Str("arn"))
		if res.IsGone(failed) || failed == nil && out.TaskDefinition.Status != types.TaskDefinitionStatusActive {
			return res.ErrGone
		}
	}
	return err
}

func taskDefinitionData() *res.Type {
	return &res.Type{
		Name: "aws_ecs_task_definition", Data: true, Summary: "Looks up a revision, or the latest active one of a family.",
		Fields: taskSettings().With(taskResults()).Outputs().With(res.Fields{
			"task_definition": res.String().Required().Manual(),
			"status":          res.String().Output(),
		}),
		Read: func(o *res.Object) error {
			out, err := describeTaskDefinition(o, o.Str("task_definition"))
			if err != nil {
				return err
			}
			o.SetID(aws.ToString(out.TaskDefinition.TaskDefinitionArn))
			return takeTaskDefinition(o, out.TaskDefinition)
		},
		Permissions: []string{"ecs:DescribeTaskDefinition"},
	}
}
