package sandbox

import (
	"slices"
	"testing"
	"time"

	"plumb/internal/sandbox/api"
)

func TestDeclarationsNameRealMembers(t *testing.T) {
	for _, route := range routes(services()) {
		if len(route.ops) != len(route.service.Ops) {
			t.Errorf("%s declares an operation twice", route.service.Name)
		}
		for _, op := range route.ops {
			if err := op.Check(); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestRecordChangesCostByTheirAction(t *testing.T) {
	route53, buckets, start := &api.Service{Name: "route53"}, throttle{}, time.Unix(0, 0)
	for i, step := range []struct {
		second, changes int
		region, action  string
		want            bool
	}{
		{0, 500, "a", "UPSERT", true}, {0, 501, "b", "CREATE", false}, {0, 500, "b", "DELETE", true},
		{1, 51, "a", "UPSERT", false}, {1, 50, "a", "UPSERT", true},
	} {
		changes := slices.Repeat([]any{map[string]any{"Action": step.action}}, step.changes)
		r := api.Request{
			Service: route53, Region: step.region, Op: api.Operation{Name: "ChangeResourceRecordSets"},
			Input: map[string]any{"ChangeBatch": map[string]any{"Changes": changes}},
		}
		if got := buckets.take(r, start.Add(time.Duration(step.second)*time.Second)); got != step.want {
			t.Errorf("step %d passed: %t", i, got)
		}
	}
}

func TestBuckets(t *testing.T) {
	ecs, elb, iam := &api.Service{Name: "ecs"}, &api.Service{Name: elbName}, &api.Service{Name: "iam"}
	buckets, start := throttle{}, time.Unix(0, 0)
	for i, step := range []struct {
		second     int
		service    *api.Service
		region, op string
		want       int // of 200 at once
	}{
		{0, ecs, "a", "RegisterTaskDefinition", 20},
		{0, ecs, "a", "DeregisterTaskDefinition", 0},
		{0, ecs, "b", "DeregisterTaskDefinition", 20},
		{0, ecs, "a", "DescribeServices", 100},
		{3, ecs, "a", "DeregisterTaskDefinition", 3},
		{3, elb, "a", "CreateLoadBalancer", 10},
		{3, elb, "a", "DescribeTags", 30}, // the refused creates took nothing from the bucket of all calls
		{3, elb, "a", "CreateRule", 0},
		{4, elb, "a", "DescribeTags", 10},
		{4, iam, "a", "GetRole", 200},
	} {
		got := 0
		for range 200 {
			r := api.Request{Service: step.service, Region: step.region, Op: api.Operation{Name: step.op}}
			if buckets.take(r, start.Add(time.Duration(step.second)*time.Second)) {
				got++
			}
		}
		if got != step.want {
			t.Errorf("step %d: %d calls of %s passed, want %d", i, got, step.op, step.want)
		}
	}
	// 23 writes of task definitions are 3 past their burst, at 1 a second. The load balancers' 50 calls need 1 second.
	if got := (&Sandbox{throttle: buckets}).Floor(); got != 3*time.Second {
		t.Errorf("the floor is %s", got)
	}
}
