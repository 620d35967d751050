package sequence

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"plumb/internal/testenv"
)

// gatedStep is a configuration in which count and for_each may need the id of
// a gate: a single resource of the root module.
type gatedStep struct {
	step
	gates []string // each after those that it may depend on
}

// steppable lists the edits that Terraform can make in -target steps with the
// same result as in one. Moves are refused there, and triggers are lost.
var steppable = []string{
	"new value", "new size", "toggle sensitive", "set argument", "edit argument", "add beside", "add output", "delete",
	"new keys", "new depends_on", "toggle create_before_destroy", "drift",
}

func generateGated(seed uint64) []gatedStep {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), root: &module{}}
	g.start()
	g.root.blocks[0].repeat = once
	var steps []gatedStep
	for i := range 4 {
		for range min(i, 1) * (1 + g.IntN(3)) {
			g.mutateAmong(slices.DeleteFunc(slices.Clone(mutations), func(m mutation) bool { return !slices.Contains(steppable, m.name) }))
		}
		s := gatedStep{gates: g.placeGates()}
		s.Files = renderer{declare: true, gated: true}.render(g.root, "")
		s.Edits, s.Drift, g.step = g.step.Edits, g.step.Drift, step{}
		steps = append(steps, s)
	}
	return steps
}

func (g *generator) placeGates() (gates []string) {
	used := map[*block]bool{}
	for _, b := range g.root.all(repeated...) {
		// An argument that forces replacement does so while it is unknown, which it
		// no longer is in a later -target step.
		delete(b.arguments, "options")
		b.trigger, b.wasOnce, b.wasCount, b.late, b.gate = nil, false, false, g.chance(60), nil
		if gate := g.visible(b, resource); b.in == g.root && gate != nil && gate.repeat == once {
			b.gate, used[gate] = gate, true
		}
	}
	for _, b := range g.root.blocks {
		if used[b] {
			b.size += g.IntN(2)
			gates = append(gates, b.address())
		}
	}
	return gates
}

// gateValue is the string that a late block's instances wait for.
func (b *block) gateValue() string {
	switch {
	case b.in.parent != nil:
		return "var.gate"
	case b.gate != nil:
		return b.gate.address() + ".id"
	default:
		return `"open"`
	}
}

// gated is a repeat argument's value, known only once the block's gate is.
func (b *block) gated(value string) string {
	if !b.late {
		return value
	}
	return fmt.Sprintf("[%s][length(regexall(\"never\", %s))]", value, b.gateValue())
}

func TestRoundsAgainstTargetSteps(t *testing.T) {
	engine := engineUnderTest(t)
	var waited atomic.Int32
	t.Cleanup(func() {
		if t.Logf("%d applies took more than one round", waited.Load()); waited.Load() == 0 {
			t.Error("no sequence had an unknown count or for_each")
		}
	})
	eachSeed(t, "6", func(t *testing.T, seed uint64) {
		dir := t.TempDir()
		terraform, plumb := newRunner(t, testenv.Terraform, filepath.Join(dir, "terraform")), newRunner(t, engine, filepath.Join(dir, "plumb"))
		for i, s := range generateGated(seed) {
			refused := terraform.applyInSteps(s)
			plumb.prepare(s.step)
			rounds := strings.Contains(plumb.tool.Run(t, "apply", "-auto-approve"), "Round 2")
			want, got := terraform.holdings(), plumb.holdings()
			evenOutState(s.step, want, got)
			d := firstDifference(want, got)
			if rounds != refused || d.text != "" {
				t.Fatalf("seed %d, step %d: Terraform refused: %v, Plumb took rounds: %v\n%s\n%s", seed, i+1, refused, rounds, d.text, s.Files["main.tf"])
			}
			if rounds {
				waited.Add(1)
			}
		}
	})
}

// applyInSteps applies, through the gates one by one if it has to, and reports
// whether it had to.
func (r *runner) applyInSteps(s gatedStep) (refused bool) {
	r.prepare(s.step)
	result := r.tool.Try(r.t, "apply", "-auto-approve", "-no-color")
	if result.Code == 0 {
		return false
	}
	if !strings.Contains(result.Stderr, "Invalid count argument") && !strings.Contains(result.Stderr, "Invalid for_each argument") {
		r.t.Fatal(result.Stderr)
	}
	for _, gate := range s.gates {
		r.tool.Run(r.t, "apply", "-auto-approve", "-target="+gate)
	}
	r.tool.Run(r.t, "apply", "-auto-approve")
	return true
}

// holdings is the state and the cloud, as entries to compare.
func (r *runner) holdings() object {
	entries := stateEntries(r.t, []byte(r.readFile("terraform.tfstate")))
	ids, err := r.cloud.IDs()
	check(r.t, err)
	entries["the set of objects"] = object{"ids": ids}
	return entries
}

func (r *runner) readFile(name string) string {
	data, err := os.ReadFile(filepath.Join(r.tool.Dir, name))
	check(r.t, err)
	return string(data)
}
