package refactor_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/refactor"
	"plumb/internal/testenv"
)

var peerCases = flag.Int("peer-cases", 25, "random sets of moves to compare with Terraform")

// The random configurations declare these, and nothing else.
const (
	declaredInRoot = `
module "m" {
  source = "./m"
  count  = 2
}
resource "terraform_data" "c" { count = 1 }
`
	declaredInChild = `resource "terraform_data" "c" {}` + "\n"
)

func declaredInPeerCase(t addr.Target) bool {
	return slices.Contains([]string{
		"module.m[0]", "module.m[1]", "terraform_data.c[0]", "module.m[0].terraform_data.c", "module.m[1].terraform_data.c",
	}, t.String())
}

func instancesInPeerCase(m addr.Module) []addr.ModuleInstance {
	if m == "" {
		return []addr.ModuleInstance{addr.Root}
	}
	return []addr.ModuleInstance{addr.Root.Child("m", addr.IntKey(0)), addr.Root.Child("m", addr.IntKey(1))}
}

type chooser struct{ *rand.Rand }

func (c chooser) of(options ...string) string { return options[c.IntN(len(options))] }

// module always keys the counted call, since Terraform implies no move for it.
func (c chooser) module() string {
	return c.of("module.m[0]", "module.m[2]", "module.p", "module.p", "module.p[0]", "module.q", "module.p.module.q", "module.m[0].module.q")
}

func (c chooser) resource() string {
	return "terraform_data." + c.of("a", "a", "b", "b", "c") + c.of("", "", "", "[0]", `["k"]`)
}

func (c chooser) instance() string {
	if c.IntN(3) == 0 {
		return c.resource()
	}
	return c.module() + "." + c.resource()
}

func (c chooser) moves(n int, module, resource func() string) string {
	var text string
	for range n {
		end := resource
		if c.IntN(5) < 2 {
			end = module
		}
		from, to := end(), end()
		// When a module moves into itself, Terraform's result varies between runs.
		for from == to || strings.HasPrefix(to, from+".") || strings.HasPrefix(from, to+".") {
			from, to = end(), end()
		}
		text += moved(from, to)
	}
	return text
}

func stateFile(instances []string) string {
	byResource := map[addr.Instance][]string{}
	for _, text := range instances {
		i, _ := addr.ParseInstance(text)
		key := "null"
		if i.Key != addr.NoKey {
			key = strings.Trim(i.Key.String(), "[]")
		}
		i.Key = addr.NoKey
		byResource[i] = append(byResource[i], fmt.Sprintf(`{"index_key": %s, "attributes": {"id": %q}}`, key, text))
	}
	var resources []string
	for r, objects := range byResource {
		resources = append(resources, fmt.Sprintf(`{"module": %q, "mode": "managed", "type": "terraform_data", "name": %q, "provider": %q, "instances": [%s]}`,
			r.Module, r.Resource.Name, addr.ProviderConfig{Provider: addr.Builtin}, strings.Join(objects, ",")))
	}
	return `{"version": 4, "serial": 1, "lineage": "x", "resources": [` + strings.Join(resources, ",") + `]}`
}

// terraformMoves reads the moves out of plan -json, as "FROM -> TO".
func terraformMoves(t *testing.T, stream string) []string {
	t.Helper()
	var moves []string
	for line := range strings.Lines(stream) {
		var event struct {
			Change struct {
				Resource struct{ Addr string }
				Previous struct{ Addr string } `json:"previous_resource"`
			}
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err)
		}
		if c := event.Change; c.Previous.Addr != "" {
			moves = append(moves, c.Previous.Addr+" -> "+c.Resource.Addr)
		}
	}
	slices.Sort(moves)
	return slices.Compact(moves)
}

func TestAgreesWithTerraform(t *testing.T) {
	testenv.Need(t, "terraform")
	for seed := range *peerCases {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := chooser{rand.New(rand.NewPCG(uint64(seed), 0))}
			unique := map[string]bool{}
			for range 4 + c.IntN(14) {
				unique[c.instance()] = true
			}
			stored := slices.Sorted(maps.Keys(unique))
			files := map[string]string{
				"main.tf":           declaredInRoot + c.moves(1+c.IntN(3), c.module, c.instance),
				"m/main.tf":         declaredInChild + c.moves(c.IntN(2), func() string { return c.of("module.q", "module.q[0]", "module.r") }, c.resource),
				"terraform.tfstate": stateFile(stored),
			}
			dir := testenv.Dir(t, files)
			tree, diags := config.NewLoader(config.Options{}).Load(dir, nil)
			if diags.HasErrors() {
				t.Fatal(diags)
			}
			moves, diags := refactor.Move(tree, stateOf(t, stored...))
			diags = append(diags, moves.CheckDeclared(declaredInPeerCase, instancesInPeerCase)...)

			terraform := testenv.NewTool(t, "terraform", dir)
			terraform.Run(t, "get")
			plan := terraform.Try(t, "plan", "-json", "-refresh=false", "-lock=false")
			about := fmt.Sprintf("root:%s\nchild:\n%s\nstored: %s", files["main.tf"], files["m/main.tf"], stored)
			if failed := plan.Code != 0; failed != diags.HasErrors() {
				t.Fatalf("Terraform exits with %d, we say %v\n%s\n%s", plan.Code, diags, about, plan.Stdout)
			}
			if got, want := pairs(moves), terraformMoves(t, plan.Stdout); plan.Code == 0 && !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q\n%s", got, want, about)
			}
		})
	}
}
