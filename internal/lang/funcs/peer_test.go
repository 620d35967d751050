package funcs

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"plumb/internal/mark"
	"plumb/internal/testenv"
)

// A peer evaluates expressions in the same scope as we do, thousands to a plan.
type peer struct {
	t    *testing.T
	tool testenv.Tool
	// planTime is that of the last plan.
	planTime time.Time
}

func newPeer(t *testing.T, program string, s scope) *peer {
	t.Helper()
	// What the peer writes stays out of the fixtures, but for main.tf.
	return &peer{t: t, tool: testenv.NewTool(t, program, s.dir, "HOME="+s.dir, "TF_DATA_DIR="+t.TempDir())}
}

type signature struct {
	Parameters []struct{ Type cty.Type }
	Variadic   *struct{ Type cty.Type } `json:"variadic_parameter"`
}

func (p *peer) signatures() map[string]signature {
	var list struct {
		Signatures map[string]signature `json:"function_signatures"`
	}
	p.check(json.Unmarshal([]byte(p.tool.Run(p.t, "metadata", "functions", "-json")), &list))
	return list.Signatures
}

func (p *peer) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// outcomes is scope.outcome for many expressions. One plan finds those that fail, and a second the values of the rest.
func (p *peer) outcomes(sources []string) []string {
	var probes, working []string
	for _, src := range sources {
		probes = append(probes, "can("+src+")")
	}
	outcomes := make([]string, len(sources))
	var places []int
	for i, works := range p.values(probes) {
		if outcomes[i] = fails; !works.RawEquals(cty.False) {
			working, places = append(working, sources[i]), append(places, i)
		}
	}
	for i, v := range p.values(working) {
		outcomes[places[i]] = describe(v)
	}
	return outcomes
}

const preamble = `
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
variable "e" {
  type      = string
  ephemeral = true
  default   = %q
}
locals {
  t       = %s
  secret  = sensitive("$${a}!")
  dynamic = jsondecode(uuid())
  unknown = tostring(local.dynamic)
}
`

// values plans the expressions as arguments of resources. The JSON view of a plan tells what is sensitive,
// but has no types. Those are in the plan file, with what is known of each unknown value.
func (p *peer) values(sources []string) []cty.Value {
	texts := map[string]cty.Value{}
	for name, text := range templateTexts {
		texts[name] = cty.StringVal(text)
	}
	config := fmt.Appendf(nil, preamble, ephemeralText, hclwrite.TokensForValue(cty.ObjectVal(texts)).Bytes())
	batches := slices.Collect(slices.Chunk(sources, 25))
	for i, batch := range batches {
		config = fmt.Appendf(config, "resource \"terraform_data\" %q {\n  triggers_replace = { %[1]s = [\n%s\n] }\n}\n",
			batchName(i), strings.Join(batch, ",\n"))
	}
	p.check(testenv.WriteFiles(p.tool.Dir, map[string]string{"main.tf": string(config)}))
	planFile := filepath.Join(p.t.TempDir(), "plan")
	if r := p.tool.Try(p.t, "plan", "-json", "-lock=false", "-out", planFile); r.Code != 0 {
		_, problems, _ := strings.Cut(r.Stdout, `"error"`)
		p.t.Fatalf("%s could not plan: %.4000s%.4000s", p.tool.Program, problems, r.Stderr)
	}
	var view struct {
		Timestamp time.Time
		Resources []struct {
			Change struct {
				Sensitive struct {
					Batch map[string]any `json:"triggers_replace"`
				} `json:"after_sensitive"`
			}
		} `json:"resource_changes"`
	}
	p.check(json.Unmarshal([]byte(p.tool.Run(p.t, "show", "-json", planFile)), &view))
	p.planTime = view.Timestamp
	sensitive := map[string]any{}
	for _, r := range view.Resources {
		maps.Copy(sensitive, r.Change.Sensitive.Batch)
	}
	archive, err := zip.OpenReader(planFile)
	p.check(err)
	defer archive.Close()
	plan, err := fs.ReadFile(archive, "tfplan")
	p.check(err)
	var values []cty.Value
	for i := range batches {
		values = append(values, withSensitivity(p.find(plan, batchName(i)), sensitive[batchName(i)]).AsValueSlice()...)
	}
	return values
}

func batchName(i int) string { return fmt.Sprint("batch", i) }

// find decodes the object with the one attribute name. In MessagePack, cty writes a value of no
// fixed type as a pair of a type in JSON and the value, and the JSON is easy to find.
func (p *peer) find(plan []byte, name string) cty.Value {
	const pair, shortBytes = 0x92, 0xc4 // the next two codes have lengths of two and of four bytes
	at := bytes.Index(plan, fmt.Appendf(nil, `["object",{%q:`, name))
	for i, width := range []int{1, 2, 4} {
		if start := at - width - 2; start >= 0 && bytes.HasPrefix(plan[start:], []byte{pair, shortBytes + byte(i)}) {
			v, err := ctymsgpack.Unmarshal(plan[start:], cty.DynamicPseudoType)
			p.check(err)
			return v.GetAttr(name)
		}
	}
	p.t.Fatalf("the plan file has no %s", name)
	return cty.NilVal
}

// withSensitivity marks v wherever shape, a part of after_sensitive, has true.
func withSensitivity(v cty.Value, shape any) cty.Value {
	v, _ = cty.Transform(v, func(path cty.Path, part cty.Value) (cty.Value, error) {
		if at(shape, path) == true {
			return part.Mark(mark.Sensitive), nil
		}
		return part, nil
	})
	return v
}

func at(shape any, path cty.Path) any {
	for _, step := range path {
		fields, _ := shape.(map[string]any)
		items, _ := shape.([]any)
		shape = nil
		switch step := step.(type) {
		case cty.GetAttrStep:
			shape = fields[step.Name]
		case cty.IndexStep:
			if key, ok := textOf(step.Key); ok {
				shape = fields[key]
			} else if n, ok := peek(step.Key, cty.Number); ok {
				if i, _ := n.AsBigFloat().Int64(); i >= 0 && i < int64(len(items)) {
					shape = items[i]
				}
			}
		}
	}
	return shape
}

// asPlanned changes v as a plan does, so that it can be compared with a peer's: it is encoded,
// which rounds some numbers, and shows no marks inside a sensitive value.
func asPlanned(t *testing.T, v cty.Value) cty.Value {
	t.Helper()
	bare, marks := v.UnmarkDeepWithPaths()
	encoded, err := ctymsgpack.Marshal(bare, cty.DynamicPseudoType)
	if err == nil {
		bare, err = ctymsgpack.Unmarshal(encoded, cty.DynamicPseudoType)
	}
	if err != nil {
		t.Fatalf("%s: %s", describe(v), err)
	}
	return bare.MarkWithPaths(slices.DeleteFunc(slices.Clone(marks), func(inner cty.PathValueMarks) bool {
		return slices.ContainsFunc(marks, func(outer cty.PathValueMarks) bool {
			return len(outer.Path) < len(inner.Path) && inner.Path.HasPrefix(outer.Path)
		})
	}))
}
