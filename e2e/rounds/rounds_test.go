// Package rounds tests, with hashicorp/aws on moto, a module whose instances
// depend on an ARN that the same run creates.
package rounds

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"plumb/e2e/cases"
	"plumb/internal/testenv"
)

const (
	task    = "aws_ecs_task_definition.dashboard[0]"
	counted = "module.counted[0].aws_ecs_service.this"
)

// One state goes through every row, since starting the plugin is most of the cost.
func TestModuleInputUnknown(t *testing.T) {
	testenv.Mirror(t)
	plumb := testenv.NewTool(t, testenv.Plumb(t), cases.Copy(t, "module-input-unknown"), "AWS_ENDPOINT_URL="+testenv.Moto(t))
	plumb.Run(t, "init")
	apply := func(args ...string) string {
		return plumb.Run(t, append([]string{"apply", "-auto-approve"}, args...)...)
	}
	apply()

	for _, row := range []struct {
		add, service string
		rounds       bool
	}{
		{"input", "module.input[0].", false},
		{"for_each", `module.keyed["arn:aws:ecs:`, true},
		{"inner_count", "module.optional.", true},
		{"count", "module.counted[0].", true},
	} {
		// Back to the cluster alone, so that the ARN is unknown again.
		if row.add != "input" {
			says(t, apply(), "0 added, 0 changed, 2 destroyed")
		}
		out := apply("-var=add=" + row.add)
		says(t, out, "2 added, 0 changed, 0 destroyed")
		if strings.Contains(out, "Round 2") != row.rounds || strings.Contains(out, "Round 3") {
			t.Errorf("add=%s took the wrong number of rounds:\n%s", row.add, out)
		}
		if address, _ := service(t, plumb); !strings.HasPrefix(address, row.service) {
			t.Errorf("add=%s made %s", row.add, address)
		}
	}

	_, before := service(t, plumb)
	edit := []string{"-var=add=count", "-var=image_tag=2"}
	says(t, plumb.Run(t, append([]string{"plan", "-out=saved"}, edit...)...),
		`root cause: data.template_file.containers: vars["image_tag"] changes from "1" to "2"`, "may still be used by "+counted)
	says(t, plumb.Run(t, "why", counted, "saved"), "module.counted waits", task+" must be replaced", "from var.image_tag")
	checkDeferred(t, plumb.Run(t, "show", "-json", "saved"))

	out := apply(append(edit, "-verify")...)
	says(t, out, "Round 2", counted+": Modifications complete", "1 added, 1 changed, 1 destroyed", "Verified")
	if _, after := service(t, plumb); after == before || strings.Contains(out, counted+": Destroying") {
		t.Errorf("the service was not updated in place from %s:\n%s", before, out)
	}
}

func says(t *testing.T, out string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(out, phrase) {
			t.Fatalf("want %q in:\n%s", phrase, out)
		}
	}
}

// service gives the address of the only service, and its task definition, which
// must be the one in the state.
func service(t *testing.T, plumb testenv.Tool) (address string, definition any) {
	t.Helper()
	var s struct {
		Resources []struct {
			Module, Type string
			Instances    []struct{ Attributes map[string]any }
		}
	}
	if err := json.Unmarshal([]byte(plumb.Run(t, "state", "pull")), &s); err != nil {
		t.Fatal(err)
	}
	var arn any
	services := 0
	for _, r := range s.Resources {
		for _, i := range r.Instances {
			switch r.Type {
			case "aws_ecs_task_definition":
				arn = i.Attributes["arn"]
			case "aws_ecs_service":
				services, address, definition = services+1, r.Module+"."+r.Type, i.Attributes["task_definition"]
			}
		}
	}
	if services != 1 || arn == nil || definition != arn {
		t.Fatalf("%d services, one running %v; the task definition is %v", services, definition, arn)
	}
	return address, definition
}

// checkDeferred reads a plan as other programs do.
func checkDeferred(t *testing.T, text string) {
	t.Helper()
	var p tfjson.Plan
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(p.DeferredChanges, func(d *tfjson.DeferredResourceChange) bool {
		return d.ResourceChange.ModuleAddress == "module.counted"
	})
	if i < 0 || p.Complete == nil || *p.Complete {
		t.Fatalf("the plan does not say that module.counted waits:\n%s", text)
	}
	d := p.DeferredChanges[i]
	if c := d.ResourceChange; d.Reason != "instance_count_unknown" || c.Address != "module.counted.aws_ecs_service.this" ||
		c.Mode != tfjson.ManagedResourceMode || c.Type != "aws_ecs_service" || c.Name != "this" ||
		c.ProviderName != "registry.terraform.io/hashicorp/aws" || !c.Change.Actions.NoOp() {
		t.Errorf("deferred for %s: %+v", d.Reason, c)
	}
}
