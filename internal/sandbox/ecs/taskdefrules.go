package ecs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"plumb/internal/sandbox/api"
)

// checkTaskDefinition applies the rules of RegisterTaskDefinition to a definition whose defaults are filled in.
func checkTaskDefinition(d *types.TaskDefinition) error {
	if !validName(aws.ToString(d.Family)) {
		return refused("The family must be 1 to 255 letters, digits, hyphens and underscores.")
	}
	if n := len(d.ContainerDefinitions); n == 0 || n > 10 {
		return refused("A task definition must have 1 to 10 containers.")
	}
	if name, ok := repeated(d.ContainerDefinitions, func(c types.ContainerDefinition) string { return aws.ToString(c.Name) }); ok {
		return refused("The container name %q is used more than once.", name)
	}
	if !slices.ContainsFunc(d.ContainerDefinitions, func(c types.ContainerDefinition) bool { return *c.Essential }) {
		return refused("The task definition has no essential container.")
	}
	if name, ok := repeated(portMappings(d), func(p types.PortMapping) string { return aws.ToString(p.Name) }); ok {
		return refused("The port mapping name %q is used more than once.", name)
	}
	for i := range d.ContainerDefinitions {
		c := &d.ContainerDefinitions[i]
		if err := cmp.Or(checkContainer(d, c), checkLinks(d, c), checkPorts(d, c), checkHealthCheck(c.HealthCheck), checkLogs(d, c), checkConditions(d, c)); err != nil {
			return err
		}
	}
	if len(d.PlacementConstraints) > 10 {
		return refused("A task definition can have at most 10 placement constraints.")
	}
	if s := d.EphemeralStorage; s != nil && outside(&s.SizeInGiB, 21, 200) {
		return refused("The ephemeral storage must be 21 to 200 GiB.")
	}
	if p := d.ProxyConfiguration; p != nil && container(d, aws.ToString(p.ContainerName)) == nil {
		return refused("The proxy container %q is not in the task definition.", aws.ToString(p.ContainerName))
	}
	if slices.Contains(d.RequiresCompatibilities, types.CompatibilityFargate) {
		if err := checkFargate(d); err != nil {
			return err
		}
	}
	return cmp.Or(checkSizes(d), checkVolumes(d.Volumes))
}

func checkContainer(d *types.TaskDefinition, c *types.ContainerDefinition) error {
	name := aws.ToString(c.Name)
	switch {
	case !validName(name):
		return refused("A container's name must be 1 to 255 letters, digits, hyphens and underscores.")
	case aws.ToString(c.Image) == "":
		return refused("Container %q has no image.", name)
	case d.Memory == nil && c.Memory == nil && c.MemoryReservation == nil:
		return refused("Container %q needs memory or memoryReservation, as the task has no memory size.", name)
	case c.Memory != nil && aws.ToInt32(c.MemoryReservation) > *c.Memory:
		return refused("The memoryReservation of container %q is greater than its memory.", name)
	case d.Memory != nil && int(aws.ToInt32(c.Memory)) > number(d.Memory):
		return refused("The memory of container %q is greater than that of the task.", name)
	case len(c.EnvironmentFiles) > 10:
		return refused("Container %q has more than 10 environment files.", name)
	case c.RestartPolicy != nil && (outside(c.RestartPolicy.RestartAttemptPeriod, 60, 1800) || len(c.RestartPolicy.IgnoredExitCodes) > 50):
		return refused("Container %q: restartAttemptPeriod must be 60 to 1800 seconds, and at most 50 exit codes can be ignored.", name)
	case len(c.Links) > 0 && cmp.Or(d.NetworkMode, types.NetworkModeBridge) != types.NetworkModeBridge:
		return refused("Container %q has links, which need the bridge network mode.", name)
	case len(c.Secrets) > 0 && d.ExecutionRoleArn == nil:
		return refused("Container %q has secrets, which need an executionRoleArn.", name)
	case d.NetworkMode == types.NetworkModeAwsvpc && (c.Hostname != nil || len(c.ExtraHosts) > 0):
		return refused("Container %q: hostname and extraHosts are not supported in the awsvpc network mode.", name)
	}
	return nil
}

// checkSizes holds what the containers reserve to the task's size. Their hard limits of memory may add up to more.
func checkSizes(d *types.TaskDefinition) error {
	var cpu, memory int
	for _, c := range d.ContainerDefinitions {
		cpu, memory = cpu+int(c.Cpu), memory+int(aws.ToInt32(cmp.Or(c.MemoryReservation, c.Memory)))
	}
	switch {
	case d.Cpu != nil && (number(d.Cpu) < 128 || number(d.Cpu) > 196608):
		return refused("The task's cpu must be 128 to 196608 units.")
	case d.Cpu != nil && cpu > number(d.Cpu), d.Memory != nil && memory > number(d.Memory):
		return refused("The containers reserve more cpu or memory than the task has.")
	}
	return nil
}

// checkConditions checks that each container on which c waits can reach the condition.
func checkConditions(d *types.TaskDefinition, c *types.ContainerDefinition) error {
	for _, dep := range c.DependsOn {
		switch other := container(d, aws.ToString(dep.ContainerName)); {
		case other == nil: // checkLinks refuses it
		case *other.Essential && (dep.Condition == types.ContainerConditionComplete || dep.Condition == types.ContainerConditionSuccess):
			return refused("The condition %s cannot be set on the essential container %q.", dep.Condition, *dep.ContainerName)
		case other.HealthCheck == nil && dep.Condition == types.ContainerConditionHealthy:
			return refused("The condition HEALTHY needs a health check on container %q.", *dep.ContainerName)
		}
	}
	return nil
}

// checkLinks checks that the volumes and containers that c names are in the task.
func checkLinks(d *types.TaskDefinition, c *types.ContainerDefinition) error {
	for _, m := range c.MountPoints {
		if volume(d, aws.ToString(m.SourceVolume)) == nil {
			return refused("Unknown volume %q.", aws.ToString(m.SourceVolume))
		}
	}
	var others []string
	for _, v := range c.VolumesFrom {
		others = append(others, aws.ToString(v.SourceContainer))
	}
	for _, dep := range c.DependsOn {
		others = append(others, aws.ToString(dep.ContainerName))
	}
	for _, link := range c.Links {
		name, _, _ := strings.Cut(link, ":")
		others = append(others, name)
	}
	for _, name := range others {
		if other := container(d, name); other == nil || other == c {
			return refused("Container %q refers to %q, which is not another container of the task.", aws.ToString(c.Name), name)
		}
	}
	return nil
}

func checkPorts(d *types.TaskDefinition, c *types.ContainerDefinition) error {
	direct := d.NetworkMode == types.NetworkModeAwsvpc || d.NetworkMode == types.NetworkModeHost
	for _, p := range c.PortMappings {
		switch {
		case d.NetworkMode == types.NetworkModeNone:
			return refused("Port mappings are not supported in the none network mode.")
		case (p.ContainerPort == nil) == (p.ContainerPortRange == nil):
			return refused("A port mapping needs either containerPort or containerPortRange.")
		case p.ContainerPortRange != nil && d.NetworkMode == types.NetworkModeHost:
			return refused("A port range needs the bridge or the awsvpc network mode.")
		case outside(p.ContainerPort, 1, 65535) || outside(p.HostPort, 0, 65535):
			return refused("Container %q has a port outside 1 to 65535.", aws.ToString(c.Name))
		case direct && aws.ToInt32(p.HostPort) != 0 && *p.HostPort != aws.ToInt32(p.ContainerPort):
			return refused("In the %s network mode, host ports and container ports must match.", d.NetworkMode)
		}
	}
	return nil
}

func checkHealthCheck(h *types.HealthCheck) error {
	switch {
	case h == nil:
		return nil
	case len(h.Command) == 0:
		return refused("A health check needs a command.")
	case outside(h.Interval, 5, 300):
		return refused("A health check's interval must be 5 to 300 seconds.")
	case outside(h.Timeout, 2, 60):
		return refused("A health check's timeout must be 2 to 60 seconds.")
	case outside(h.Retries, 1, 10):
		return refused("A health check's retries must be 1 to 10.")
	case outside(h.StartPeriod, 0, 300):
		return refused("A health check's startPeriod must be 0 to 300 seconds.")
	}
	return nil
}

func checkLogs(d *types.TaskDefinition, c *types.ContainerDefinition) error {
	l := c.LogConfiguration
	if l == nil || l.LogDriver != types.LogDriverAwslogs {
		return nil
	}
	needed := []string{"awslogs-group", "awslogs-region"}
	if slices.Contains(d.RequiresCompatibilities, types.CompatibilityFargate) {
		needed = append(needed, "awslogs-stream-prefix")
	}
	for _, option := range needed {
		if l.Options[option] == "" && !slices.ContainsFunc(l.SecretOptions, func(s types.Secret) bool { return aws.ToString(s.Name) == option }) {
			return refused("The log driver awslogs needs the option %s.", option)
		}
	}
	return nil
}

func checkVolumes(volumes []types.Volume) error {
	if name, ok := repeated(volumes, func(v types.Volume) string { return aws.ToString(v.Name) }); ok {
		return refused("The volume name %q is used more than once.", name)
	}
	if api.Count(api.Map(volumes, func(v types.Volume) bool { return aws.ToBool(v.ConfiguredAtLaunch) })...) > 1 {
		return refused("Only one volume can be configured at launch.")
	}
	for _, v := range volumes {
		name, docker, efs, files := aws.ToString(v.Name), v.DockerVolumeConfiguration, v.EfsVolumeConfiguration, v.S3filesVolumeConfiguration
		switch {
		case !validName(name):
			return refused("A volume's name must be 1 to 255 letters, digits, hyphens and underscores.")
		case volumeKinds(v) > 1:
			return refused("Volume %q has more than one kind of configuration.", name)
		case docker != nil && aws.ToBool(docker.Autoprovision) && docker.Scope != types.ScopeShared:
			return refused("Volume %q: autoprovision applies only to the shared scope.", name)
		case files != nil && files.AccessPointArn != nil && cmp.Or(aws.ToString(files.RootDirectory), "/") != "/":
			return refused("Volume %q: with an access point the root directory must be / or left out.", name)
		case efs != nil && efs.AuthorizationConfig != nil:
			auth := efs.AuthorizationConfig
			point := aws.ToString(auth.AccessPointId) != ""
			if (point || auth.Iam == types.EFSAuthorizationConfigIAMEnabled) && efs.TransitEncryption != types.EFSTransitEncryptionEnabled {
				return refused("Volume %q: an access point or IAM authorization needs transit encryption.", name)
			}
			if point && aws.ToString(efs.RootDirectory) != "/" {
				return refused("Volume %q: with an access point the root directory must be / or left out.", name)
			}
		}
	}
	return nil
}

func volumeKinds(v types.Volume) int {
	return api.Count(hasHostPath(v), v.DockerVolumeConfiguration != nil, v.EfsVolumeConfiguration != nil,
		v.FsxWindowsFileServerVolumeConfiguration != nil, v.S3filesVolumeConfiguration != nil, aws.ToBool(v.ConfiguredAtLaunch))
}

func hasHostPath(v types.Volume) bool { return v.Host != nil && aws.ToString(v.Host.SourcePath) != "" }

// checkFargate says why Fargate could not run d.
func checkFargate(d *types.TaskDefinition) error {
	windows := d.RuntimePlatform != nil && strings.HasPrefix(string(d.RuntimePlatform.OperatingSystemFamily), "WINDOWS")
	switch {
	case d.NetworkMode != types.NetworkModeAwsvpc:
		return refused("Fargate supports only the awsvpc network mode.")
	case d.Cpu == nil || d.Memory == nil:
		return refused("Fargate needs cpu and memory at the task level.")
	case !fargateSize(number(d.Cpu), number(d.Memory), windows):
		return refused("No Fargate configuration exists for %s CPU and %s memory.", *d.Cpu, *d.Memory)
	case len(d.PlacementConstraints) > 0:
		return refused("Fargate does not support placement constraints.")
	case d.IpcMode != "" || d.PidMode == types.PidModeHost:
		return refused("Fargate supports no ipcMode, and only task as pidMode.")
	case slices.ContainsFunc(d.Volumes, func(v types.Volume) bool { return hasHostPath(v) || v.DockerVolumeConfiguration != nil }):
		return refused("Fargate supports neither host paths nor Docker volumes.")
	}
	return cmp.Or(api.Map(d.ContainerDefinitions, checkFargateContainer)...)
}

func checkFargateContainer(c types.ContainerDefinition) error {
	linux := cmp.Or(c.LinuxParameters, &types.LinuxParameters{})
	switch {
	case aws.ToBool(c.Privileged) || len(c.DockerSecurityOptions) > 0:
		return refused("Fargate supports neither privileged containers nor dockerSecurityOptions.")
	case len(linux.Devices) > 0 || cmp.Or(linux.MaxSwap, linux.SharedMemorySize, linux.Swappiness) != nil:
		return refused("Fargate supports none of devices, maxSwap, sharedMemorySize and swappiness.")
	case linux.Capabilities != nil && slices.ContainsFunc(linux.Capabilities.Add, func(name string) bool { return name != "SYS_PTRACE" }):
		return refused("Fargate can add only the capability SYS_PTRACE.")
	case outside(c.StopTimeout, 0, 120):
		return refused("On Fargate, stopTimeout can be at most 120 seconds.")
	}
	return nil
}

func fargateSize(cpu, memory int, windows bool) bool {
	within := func(least, most, step int) bool { return least <= memory && memory <= most && memory%step == 0 }
	if windows && (cpu < 1024 || cpu > 4096) {
		return false
	}
	switch cpu {
	case 256:
		return memory == 512 || within(1024, 2048, 1024)
	case 512, 1024, 2048:
		return within(2*cpu, 8*cpu, 1024)
	case 4096:
		return within(8192, 30720, 1024)
	case 8192:
		return within(16384, 61440, 4096)
	case 16384:
		return within(32768, 122880, 8192)
	case 32768:
		return memory == 61440 || memory == 122880 || memory == 249856
	}
	return false
}

// number reads a size that inUnits has written.
func number(s *string) int {
	n, _ := strconv.Atoi(aws.ToString(s))
	return n
}

func container(d *types.TaskDefinition, name string) *types.ContainerDefinition {
	return find(d.ContainerDefinitions, func(c types.ContainerDefinition) bool { return aws.ToString(c.Name) == name })
}

func volume(d *types.TaskDefinition, name string) *types.Volume {
	return find(d.Volumes, func(v types.Volume) bool { return aws.ToString(v.Name) == name })
}

func portMappings(d *types.TaskDefinition) []types.PortMapping {
	var all []types.PortMapping
	for _, c := range d.ContainerDefinitions {
		all = append(all, c.PortMappings...)
	}
	return all
}
