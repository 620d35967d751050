package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"plumb/internal/plan"
)

var fargateTypes = []string{taskType, serviceType, taskSetType}

// onFargate runs a rule on a new task definition that requires Fargate, or for
// a service on Fargate whose task definition does not say so.
func onFargate(run func(*check, *task)) func(*check) {
	own := onTask(func(c *check, t *task) {
		if t.requires("FARGATE") {
			run(c, t)
		}
	})
	linked := onDeployment(func(c *check) {
		if !c.runsOnFargate() {
			return
		}
		if t := c.linkedTask(); t != nil && !t.requires("FARGATE") {
			run(c, t)
		}
	})
	return func(c *check) {
		if c.is(taskType) {
			own(c)
		} else {
			linked(c)
		}
	}
}

func (c *check) runsOnFargate() bool {
	// launch_type keeps its old value in a plan that adds a strategy.
	if c.get("capacity_provider_strategy").empty() {
		return c.string("launch_type") == "FARGATE"
	}
	return slices.ContainsFunc(c.each("capacity_provider_strategy"), func(f field) bool {
		name := f.string("capacity_provider")
		return name == "FARGATE" || name == "FARGATE_SPOT"
	})
}

// fault reports on a part of a task definition, at the service's link to it if
// it is the service that would be refused.
func (c *check) fault(severity plan.Severity, t *task, at field, summary, detail string, args ...any) {
	if t.object.Addr != c.object.Addr {
		at, detail, args = c.get("task_definition"), "This runs %s on Fargate. "+detail, append([]any{t.object.Addr}, args...)
	}
	c.say(severity, at, summary, detail, args...)
}

// ECS API, RegisterTaskDefinition: networkMode.
func fargateNetworkMode(c *check, t *task) {
	if mode := t.networkMode(); slices.Contains(instanceModes, mode.s) {
		c.fault(plan.Refusal, t, t.get("network_mode"), "Fargate needs the awsvpc network mode",
			`The task definition's network mode is %s. Set its network_mode = "awsvpc", or run it on EC2.`, mode)
	}
}

// memories are the MiB that go with one amount of cpu.
type memories struct {
	listed         []int64
	from, to, step int64
}

// ECS API, RegisterTaskDefinition: memory; ECS guide, task-cpu-memory-error.
var fargateSizes = map[int64]memories{
	256:       {listed: []int64{512, 1024, 2048}},
	512:       {from: 1024, to: 4096, step: 1024},
	1024:      {from: 2048, to: 8192, step: 1024},
	2048:      {from: 4096, to: 16384, step: 1024},
	4096:      {from: 8192, to: 30720, step: 1024},
	8192:      {from: 16384, to: 61440, step: 4096},
	16384:     {from: 32768, to: 122880, step: 8192},
	newestCPU: {listed: []int64{61440, 122880, 249856}},
}

// newestCPU is in the guide but not yet in the API reference.
const newestCPU = 32768

func (m memories) has(n int64) bool {
	return slices.Contains(m.listed, n) || m.step > 0 && m.from <= n && n <= m.to && n%m.step == 0
}

func (m memories) String() string {
	if m.step > 0 {
		return fmt.Sprintf("%d to %d MiB, in steps of %d", m.from, m.to, m.step)
	}
	return fmt.Sprintf("%d, %d or %d MiB", m.listed[0], m.listed[1], m.listed[2])
}

// amount reads a number of units, or of 1,024 units as in "2 vCPU" or "0.5GB".
func amount(s, large string) (int64, bool) {
	s, scaled := strings.CutSuffix(strings.ToLower(s), large)
	n, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if scaled {
		n *= 1024
	}
	return int64(n), err == nil && n > 0 && n < math.MaxInt32 && n == math.Trunc(n)
}

// AWS adds sizes, so a whole number of vCPUs that the table lacks is only doubted.
func fargateSize(c *check, t *task) {
	const summary = "Fargate has no such task size"
	cpu, memory := t.get("cpu"), t.get("memory")
	if cpu.empty() || memory.empty() {
		c.fault(plan.Refusal, t, t.field, "Fargate needs a task size",
			"Set both cpu and memory in the task definition itself, not only in its containers. The smallest size is cpu = 256 with memory = 512.")
		return
	}
	units, readable := amount(cpu.text().s, "vcpu")
	mib, sized := amount(memory.text().s, "gb")
	row, listed := fargateSizes[units]
	severity := plan.Refusal
	if units >= newestCPU || !listed && units%1024 == 0 {
		severity = plan.Doubt
	}
	switch {
	case !readable:
	case !listed:
		c.fault(severity, t, cpu, summary, "cpu is %s. The sizes that Plumb knows of are 256, 512, 1024, 2048, 4096, 8192, 16384 and 32768.", cpu.text())
	case units < 1024 && t.windows():
		c.fault(severity, t, cpu, summary, "A Windows task needs a cpu of at least 1024. Raise it, and memory with it.")
	case !sized || row.has(mib):
	case cpu.text().secret:
		c.fault(severity, t, memory, summary, "This memory does not go with this cpu. Change one of them.")
	default:
		c.fault(severity, t, memory, summary, "memory is %s, but a cpu of %d takes %s. Change one of them.", memory.text(), units, row)
	}
}

func (t *task) windows() bool {
	return slices.ContainsFunc(t.each("runtime_platform"), func(f field) bool {
		return strings.HasPrefix(f.string("operating_system_family"), "WINDOWS")
	})
}

// ECS API: ContainerDefinition's privileged, HostVolumeProperties and Volume's
// dockerVolumeConfiguration. Fargate keeps gaining settings, so these are only
// the ones that reach into the host.
func fargateUnsupported(c *check, t *task) {
	unsupported := func(at field, what string) {
		c.fault(plan.Refusal, t, at, "Setting not available on Fargate",
			"The task definition has %s, which needs a host of your own. Remove that, or run it on EC2.", what)
	}
	for _, of := range t.containers {
		if of.Privileged {
			unsupported(c.inside(of, "privileged"), "the privileged container "+t.quote(of.Name).String())
		}
	}
	for _, volume := range t.each("volume") {
		for _, name := range []string{"host_path", "docker_volume_configuration"} {
			if at := volume.get(name); at.given() {
				unsupported(at, "a volume with "+name)
			}
		}
	}
}
