package real

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"plumb/e2e/public"
	"plumb/internal/config"
	"plumb/internal/testenv"
)

// reviewed are examples that apply on moto. Those with documents have one to reformat.
var reviewed = []struct {
	public.Example
	documents bool
}{
	{public.Example{Module: public.ContainerDefinition.In("examples/complete"), Args: []string{"-var-file=fixtures.us-east-2.tfvars"}}, true},
	{public.Example{Module: public.DynamoDB.In("examples/autoscaling")}, false},
	{public.Example{Module: public.ECS.In("examples/ec2-autoscaling")}, true},
	{public.Example{Module: public.ECS.In("examples/fargate")}, true},
	{public.Example{Module: public.IAM.In("examples/iam-policy")}, true},
	{public.Example{Module: public.IAM.In("examples/iam-read-only-policy")}, true},
	{public.Example{Module: public.IAM.In("examples/iam-role")}, true},
	{public.Example{Module: public.SecurityGroup.In("examples/http")}, false},
	{public.Example{Module: public.SecurityGroup.In("examples/rules-only")}, false},
	{public.Example{Module: public.VPC.In("examples/secondary-cidr-blocks")}, false},
	{public.Example{Module: public.VPC.In("examples/simple")}, false},
}

// A false alarm is as bad as a miss, and working configurations must raise none.
func TestPublicExamplesHaveNoFindings(t *testing.T) {
	t.Parallel()
	for _, example := range reviewed {
		for _, writer := range []string{"plumb", "terraform"} {
			t.Run(example.Name()+"/"+writer, func(t *testing.T) {
				t.Parallel()
				p := onMoto(t, example.Lay(t))
				tool := map[string]testenv.Tool{"plumb": p.plumb, "terraform": p.terraform}[writer]
				if out := tool.Run(t, append([]string{"apply", "-auto-approve"}, example.Args...)...); strings.Contains(out, "(check ") {
					t.Errorf("findings before the first apply:\n%s", out)
				}
				p.noFindings("after apply", example.Args)
				if documents := p.reformatDocuments(); example.documents != (documents > 0) {
					t.Errorf("%d documents were reformatted", documents)
				} else if example.documents {
					p.noFindings(fmt.Sprintf("with %d documents reformatted", documents), append([]string{"-refresh=false"}, example.Args...))
				}
			})
		}
	}
}

func (p pair) noFindings(step string, args []string) {
	p.t.Helper()
	p.plumb.Run(p.t, append([]string{"plan", "-out=plumb.plan"}, args...)...)
	var plan struct {
		Changes  []json.RawMessage                                   `json:"resource_changes"`
		Findings []struct{ Check, Severity, Address, Detail string } `json:"plumb_findings"`
	}
	p.must(json.Unmarshal([]byte(p.plumb.Run(p.t, "show", "-json", "plumb.plan")), &plan))
	for _, f := range plan.Findings {
		p.t.Errorf("%s: %s from %s at %s:\n%s", step, f.Severity, f.Check, f.Address, f.Detail)
	}
	p.t.Logf("%s: %d objects, %d findings", step, len(plan.Changes), len(plan.Findings))
}

func (p pair) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

var documentArguments = []string{"assume_role_policy", "container_definitions", "policy", "redrive_allow_policy", "redrive_policy"}

// reformatDocuments edits every module so that its JSON documents have another
// layout and order of keys. It returns how many stored objects have one.
func (p pair) reformatDocuments() (documents int) {
	p.t.Helper()
	var manifest struct{ Modules []config.ManifestEntry }
	p.must(json.Unmarshal([]byte(p.read(config.ManifestPath(".terraform"))), &manifest))
	dirs := map[string]bool{p.dir: true}
	for _, module := range manifest.Modules {
		if !filepath.IsAbs(module.Dir) {
			module.Dir = filepath.Join(p.dir, module.Dir)
		}
		dirs[module.Dir] = true
	}
	var edited []string
	for dir := range dirs {
		paths, err := filepath.Glob(filepath.Join(dir, "*.tf"))
		p.must(err)
		for _, path := range paths {
			edited = append(edited, p.reformatFile(path)...)
		}
	}
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Attributes map[string]any }
		}
	}
	p.must(json.Unmarshal([]byte(p.read("terraform.tfstate")), &state))
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			for _, name := range documentArguments {
				if text, _ := instance.Attributes[name].(string); text != "" && slices.Contains(edited, r.Type+"."+r.Name+"."+name) {
					documents++
				}
			}
		}
	}
	return documents
}

// reformatFile returns TYPE.NAME.ARGUMENT for each document that it wraps.
func (p pair) reformatFile(path string) (edited []string) {
	p.t.Helper()
	text, err := os.ReadFile(path)
	p.must(err)
	file, diags := hclwrite.ParseConfig(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		p.t.Fatal(diags)
	}
	for _, block := range file.Body().Blocks() {
		for _, name := range documentArguments {
			if argument := block.Body().GetAttribute(name); argument != nil && block.Type() == "resource" {
				wrapped := fmt.Sprintf(`[for d in [%s`+"\n"+`] : d == null || d == "" ? d : replace(jsonencode(jsondecode(d)), "{\"", "{\n\t\"")][0]`,
					argument.Expr().BuildTokens(nil).Bytes())
				block.Body().SetAttributeRaw(name, hclwrite.TokensForIdentifier(wrapped))
				edited = append(edited, strings.Join(append(block.Labels(), name), "."))
			}
		}
	}
	p.must(os.WriteFile(path, file.Bytes(), 0o600))
	return edited
}
