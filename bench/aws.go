package main

import (
	"time"

	"plumb/bench/workload"
	"plumb/e2e/public"
	"plumb/internal/sandbox"
)

const (
	unchangedAt10  = "nothing to do, -parallelism=10"
	throttledPlan  = "nothing to do, throttled"
	throttledApply = "apply, throttled"

	builtIn = "PLUMB_BUILTIN=aws"
	latency = 50 * time.Millisecond
)

// pluginFleet has every tool plan through hashicorp/aws.
func pluginFleet(t trial) trial {
	t.phases = []phase{
		{args: command("apply -auto-approve"), env: []string{builtIn}, keeps: everything},
		{name: unchanged + ", cold", args: command("plan"), pace: 20, cold: true, plans: exactly(counts{})},
		{name: unchanged, args: command("plan"), pace: 40, plans: exactly(counts{})},
	}
	return t
}

// builtinFleet gives no tool -parallelism but where it says so: each runs as its users run it.
func builtinFleet(t trial) trial {
	slow, throttled := sandbox.Options{Latency: latency}, sandbox.Options{Latency: latency, Throttle: true}
	apply, all, none := command("apply -auto-approve"), makes(t.Resources(t.size)), exactly(counts{})
	t.phases = []phase{
		{name: throttledApply, args: apply, cloud: throttled, pace: alone, plans: all},
		{name: applyAll, args: apply, cloud: slow, pace: 6, plans: all, keeps: everything},
		{name: unchanged, args: command("plan"), cloud: slow, pace: 50, plans: none, checks: []check{noOtherCalls}},
		{name: unchangedAt10, args: command("plan -parallelism=10"), cloud: slow, pace: 20, plans: none},
		{name: throttledPlan, args: command("plan"), cloud: throttled, pace: alone, plans: none},
		// Keeping the cloud and not the state makes this someone else's change.
		{args: apply, edit: workload.Files{"drift_override.tf": drift}, keeps: []string{cloudDir}},
		{
			name: "plan after drift, no latency", args: command("plan"), edit: workload.Files{"drift_override.tf": ""},
			pace: patient, aside: true, plans: exactly(counts{Change: 5 * t.size}),
		},
	}
	for i := range t.phases {
		t.phases[i].env = []string{builtIn}
	}
	return t
}

// drift changes something in every service's objects that each of a refresh's calls must find.
const drift = `
resource "aws_cloudwatch_log_group" "app" {
  retention_in_days = each.value % 2 == 0 ? 7 : null
  tags              = each.value % 2 == 0 ? null : { drifted = "yes" }
}
resource "aws_lb_target_group" "app" {
  deregistration_delay = each.value % 2 == 0 ? 5 : null
  tags                 = each.value % 2 == 0 ? null : { drifted = "yes" }
}
resource "aws_lb_listener_rule" "app" {
  priority = each.value % 2 == 0 ? each.value + 10001 : each.value + 1
  tags     = each.value % 2 == 0 ? null : { drifted = "yes" }
}
resource "aws_ecs_task_definition" "app" { tags = { drifted = "yes" } }
resource "aws_ecs_service" "app" { desired_count = 1 }
`

func fargate() trial {
	const resources = 62
	validate := []string{"validate", "-no-color"}
	return trial{
		Workload: workload.Workload{Name: "fargate", AWS: true}, public: new(public.ECS.In("examples/fargate")),
		phases: []phase{
			{name: "validate, cold", args: validate, pace: 20, cold: true},
			{name: "validate", args: validate, pace: 40},
			{name: "first plan, cold", args: command("plan"), pace: 20, cold: true, plans: makes(resources)},
			{name: "first plan", args: command("plan"), pace: 20, plans: makes(resources)},
		},
	}
}
