package real

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"plumb/e2e/public"
	"plumb/internal/testenv"
)

func TestPublicVPCLifecycle(t *testing.T) {
	t.Parallel()
	onMoto(t, public.VPC.In("examples/simple").Lay(t)).lifecycle(13, summary{add: 2, change: 1, destroy: 2}, override, `
module "vpc" {
  private_subnets = [for k in [0, 1, 5] : cidrsubnet(local.vpc_cidr, 4, k)]
  vpc_tags        = { Changed = "yes" }
}`)
}

func TestPublicFargateLifecycle(t *testing.T) {
	t.Parallel()
	onMoto(t, public.ECS.In("examples/fargate").Lay(t)).
		lifecycle(62, summary{add: 1, change: 1, destroy: 1}, override, `module "ecs_service" { cpu = 2048 }`)
}

// The repository's top calls consul-cluster twice, for servers and clients.
func TestPublicConsulCluster(t *testing.T) {
	t.Parallel()
	dir := public.Consul.Lay(t)
	p := withAWS(t, dir, "4.67.0")
	// This version ignores AWS_ENDPOINT_URL.
	p.write("provider.tf", fmt.Sprintf(`
provider "aws" {
  skip_metadata_api_check = true
  endpoints {
    autoscaling = %[1]q
    ec2         = %[1]q
    iam         = %[1]q
    sts         = %[1]q
  }
}`, testenv.Moto(t)))
	// moto lacks the publisher's image.
	p.write("override.tf", `
data "aws_ami" "consul" {
  owners = ["amazon"]
  filter {
    name   = "name"
    values = ["al2023-ami-*"]
  }
}`)
	p.lifecycle(52, summary{change: 1}, variables, "num_clients = 2")
}

func TestPublicExamples(t *testing.T) {
	t.Parallel()
	for _, example := range public.Examples {
		t.Run(example.Name(), func(t *testing.T) {
			t.Parallel()
			p := onMoto(t, example.Lay(t))
			if _, changes := p.plan("create", example.Args...); !changes {
				t.Error("there is nothing to create")
			}
			if example.PlanOnly == "" {
				p.apply()
				p.settled(example.Args...)
			}
		})
	}
}

// unwarned is where Terraform warns that an object holds a deprecated attribute
// and Plumb does not, as docs/compatibility.md says.
var unwarned = map[public.Module][]string{public.Logs: {"outputs.tf:23"}}

func TestPublicModulesValidate(t *testing.T) {
	t.Parallel()
	check := func(m public.Module, valid bool) {
		t.Run(m.Name(), func(t *testing.T) {
			t.Parallel()
			p := withAWS(t, m.Lay(t), currentAWS)
			want := validate(t, p.terraform)
			if want.Valid != valid {
				t.Errorf("Terraform's verdict is %+v", want)
			}
			for _, place := range unwarned[m] {
				i := slices.Index(want.Diagnostics, "warning at "+place)
				if i < 0 {
					t.Fatalf("Terraform no longer warns at %s", place)
				}
				want.Diagnostics = slices.Delete(want.Diagnostics, i, i+1)
			}
			if diff := cmp.Diff(want, validate(t, p.plumb), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("-terraform +plumb:\n%s", diff)
			}
			t.Logf("%+v", want)
		})
	}
	for _, m := range public.Modules {
		check(m, true)
	}
	check(public.Consul.In("modules/consul-cluster"), false) // it sets tags, which version 5 removed
}

// verdict is the outcome of validate without its words, which differ.
type verdict struct {
	Code        int
	Valid       bool
	Diagnostics []string // the severity and line of each
}

func validate(t *testing.T, tool testenv.Tool) verdict {
	t.Helper()
	r := tool.Try(t, "validate", "-json")
	var out struct {
		Valid       bool
		Diagnostics []struct {
			Severity string
			Range    struct {
				Filename string
				Start    struct{ Line int }
			}
		}
	}
	if err := json.Unmarshal([]byte(r.Stdout), &out); err != nil {
		t.Fatalf("%s validate: %s\n%s%s", tool.Program, err, r.Stdout, r.Stderr)
	}
	var places []string
	for _, d := range out.Diagnostics {
		places = append(places, fmt.Sprintf("%s at %s:%d", d.Severity, d.Range.Filename, d.Range.Start.Line))
	}
	slices.Sort(places)
	return verdict{r.Code, out.Valid, slices.Compact(places)}
}
