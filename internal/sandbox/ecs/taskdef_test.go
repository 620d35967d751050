package ecs_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
)

func TestTaskDefinitionDefaults(t *testing.T) {
	w, in := newWorld(t), definition("web:2")
	in.Cpu, in.Memory = new("0.5 vCPU"), new("1GB")
	in.ContainerDefinitions[0].HealthCheck = &types.HealthCheck{Command: []string{"CMD", "true"}}
	for _, name := range []string{"A", "B", "C"} {
		in.ContainerDefinitions[0].Environment = append(in.ContainerDefinitions[0].Environment, types.KeyValuePair{Name: &name})
	}
	must(w.RegisterTaskDefinition(w.ctx, in))
	d := must(w.DescribeTaskDefinition(w.ctx, &ecs.DescribeTaskDefinitionInput{TaskDefinition: new("web")})).TaskDefinition
	w.equal("task", []string{*d.TaskDefinitionArn, *d.Cpu, *d.Memory}, []string{prefix + "task-definition/web:2", "512", "1024"})
	w.equal("container", d.ContainerDefinitions[0], types.ContainerDefinition{
		Name: new("app"), Image: new("web:2"), Essential: new(true),
		PortMappings: []types.PortMapping{{Name: new("http"), ContainerPort: aws.Int32(80), HostPort: aws.Int32(80), Protocol: "tcp"}},
		HealthCheck:  &types.HealthCheck{Command: []string{"CMD", "true"}, Interval: aws.Int32(30), Timeout: aws.Int32(5), Retries: aws.Int32(3)},
		Environment:  []types.KeyValuePair{{Name: new("C")}, {Name: new("B")}, {Name: new("A")}},
		MountPoints:  []types.MountPoint{}, VolumesFrom: []types.VolumeFrom{}, SystemControls: []types.SystemControl{},
	})
}

func TestTaskDefinitionRules(t *testing.T) {
	type input = ecs.RegisterTaskDefinitionInput
	w := newWorld(t)
	for name, edit := range map[string]func(*input, *types.ContainerDefinition){
		"no such Fargate size": func(in *input, _ *types.ContainerDefinition) { in.Memory = new("4096") },
		"size is no number":    func(in *input, _ *types.ContainerDefinition) { in.Cpu = new("lots") },
		"bridge on Fargate":    func(in *input, _ *types.ContainerDefinition) { in.NetworkMode = "bridge" },
		"nothing essential":    func(_ *input, c *types.ContainerDefinition) { c.Essential = new(false) },
		"no image":             func(_ *input, c *types.ContainerDefinition) { c.Image = nil },
		"other host port":      func(_ *input, c *types.ContainerDefinition) { c.PortMappings[0].HostPort = aws.Int32(81) },
		"larger than the task": func(_ *input, c *types.ContainerDefinition) { c.Memory = aws.Int32(1024) },
		"unknown volume": func(_ *input, c *types.ContainerDefinition) {
			c.MountPoints = []types.MountPoint{{SourceVolume: new("x")}}
		},
		"name twice": func(in *input, c *types.ContainerDefinition) {
			in.ContainerDefinitions = append(in.ContainerDefinitions, types.ContainerDefinition{Name: c.Name, Image: c.Image})
		},
		"secret without a role": func(_ *input, c *types.ContainerDefinition) {
			c.Secrets = []types.Secret{{Name: new("A"), ValueFrom: new("a")}}
		},
		"containers reserve too much": func(in *input, c *types.ContainerDefinition) {
			c.Cpu = 200
			in.ContainerDefinitions = append(in.ContainerDefinitions, types.ContainerDefinition{Name: new("side"), Image: c.Image, Cpu: 100})
		},
		"too little cpu":                    func(in *input, _ *types.ContainerDefinition) { in.RequiresCompatibilities, in.Cpu = nil, new("64") },
		"waits for an essential one to end": func(in *input, _ *types.ContainerDefinition) { waitOnApp(in, "SUCCESS") },
		"waits for health with no check":    func(in *input, _ *types.ContainerDefinition) { waitOnApp(in, "HEALTHY") },
		"link on the host network": func(in *input, _ *types.ContainerDefinition) {
			waitOnApp(in, "START")
			in.RequiresCompatibilities, in.NetworkMode, in.ContainerDefinitions[1].Links = nil, "host", []string{"app"}
		},
		"restart period": func(_ *input, c *types.ContainerDefinition) {
			c.RestartPolicy = &types.ContainerRestartPolicy{Enabled: new(true), RestartAttemptPeriod: aws.Int32(59)}
		},
		"no stream prefix on Fargate": func(_ *input, c *types.ContainerDefinition) {
			c.LogConfiguration = &types.LogConfiguration{LogDriver: "awslogs", Options: map[string]string{"awslogs-group": "g", "awslogs-region": "r"}}
		},
		"swap on Fargate": func(_ *input, c *types.ContainerDefinition) {
			c.LinuxParameters = &types.LinuxParameters{MaxSwap: aws.Int32(1)}
		},
		"capability on Fargate": func(_ *input, c *types.ContainerDefinition) {
			c.LinuxParameters = &types.LinuxParameters{Capabilities: &types.KernelCapabilities{Add: []string{"NET_ADMIN"}}}
		},
		"stop timeout on Fargate": func(_ *input, c *types.ContainerDefinition) { c.StopTimeout = aws.Int32(121) },
		"two volumes at launch": func(in *input, _ *types.ContainerDefinition) {
			in.Volumes = []types.Volume{{Name: new("a"), ConfiguredAtLaunch: new(true)}, {Name: new("b"), ConfiguredAtLaunch: new(true)}}
		},
		"unknown proxy": func(in *input, _ *types.ContainerDefinition) {
			in.ProxyConfiguration = &types.ProxyConfiguration{ContainerName: new("envoy")}
		},
	} {
		in := definition("web:2")
		edit(in, &in.ContainerDefinitions[0])
		w.equal(name, code(w.RegisterTaskDefinition(w.ctx, in)), "ClientException")
	}
	w.equal("a refusal takes no revision", *w.register("web:2"), prefix+"task-definition/web:2")
	in := definition("web:3")
	waitOnApp(in, "START")
	w.equal("waits for a start", code(w.RegisterTaskDefinition(w.ctx, in)), "")
}

func waitOnApp(in *ecs.RegisterTaskDefinitionInput, condition types.ContainerCondition) {
	in.ContainerDefinitions = append(in.ContainerDefinitions, types.ContainerDefinition{
		Name: new("side"), Image: new("side"), DependsOn: []types.ContainerDependency{{ContainerName: new("app"), Condition: condition}},
	})
}

func TestTaskDefinitionLife(t *testing.T) {
	w := newWorld(t)
	second, third := w.register("web:2"), w.register("web:3")
	describe := func(ref string) (*ecs.DescribeTaskDefinitionOutput, error) {
		return w.DescribeTaskDefinition(w.ctx, &ecs.DescribeTaskDefinitionInput{TaskDefinition: &ref})
	}
	page := must(w.ListTaskDefinitions(w.ctx, &ecs.ListTaskDefinitionsInput{Sort: "DESC", MaxResults: aws.Int32(2)}))
	w.equal("newest first", page.TaskDefinitionArns, []string{*third, *second})
	must(w.CreateService(w.ctx, w.request()))

	remove := &ecs.DeleteTaskDefinitionsInput{TaskDefinitions: []string{"web:3"}}
	w.equal("failures while active", len(must(w.DeleteTaskDefinitions(w.ctx, remove)).Failures), 1)
	must(w.DeregisterTaskDefinition(w.ctx, &ecs.DeregisterTaskDefinitionInput{TaskDefinition: third}))
	w.equal("latest active", must(describe("web")).TaskDefinition.TaskDefinitionArn, second)
	w.equal("deploying it", code(w.update(ecs.UpdateServiceInput{TaskDefinition: third})), "ClientException")

	must(w.DeleteTaskDefinitions(w.ctx, remove))
	must(w.update(ecs.UpdateServiceInput{DesiredCount: aws.Int32(3)}))
	w.equal("while in use", string(must(describe(*third)).TaskDefinition.Status), "DELETE_IN_PROGRESS")
	must(w.update(ecs.UpdateServiceInput{TaskDefinition: second}))
	w.equal("once unused", code(describe(*third)), "ClientException")
	w.equal("numbers are not reused", *w.register("web:4"), prefix+"task-definition/web:4")
}
