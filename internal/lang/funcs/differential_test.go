package funcs

import (
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/testenv"
)

// setting reads a number from the environment. For a long run:
//
//	PLUMB_FUNCS_CALLS=500 PLUMB_FUNCS_SEED=7 go test ./internal/lang/funcs -run Agree
func setting(t *testing.T, name string, fallback int) int {
	t.Helper()
	if os.Getenv(name) == "" {
		return fallback
	}
	n, err := strconv.Atoi(os.Getenv(name))
	if err != nil {
		t.Fatalf("%s: %s", name, err)
	}
	return n
}

func TestAgreeWithTerraform(t *testing.T) {
	s := newScope(t, Env{})
	terraform := newPeer(t, testenv.Terraform, s)
	signatures := terraform.signatures()
	for name := range BuiltinProvider() {
		signatures["provider::terraform::"+name] = signature{Parameters: []struct{ Type cty.Type }{{cty.DynamicPseudoType}}}
	}
	compare(t, s, terraform, signatures, slices.Collect(maps.Keys(likeTerraform)))
}

func TestAgreeWithOpenTofuOnItsOwnFunctions(t *testing.T) {
	s := newScope(t, Env{})
	tofu := newPeer(t, testenv.Tofu, s)
	signatures := tofu.signatures()
	for name := range newPeer(t, testenv.Terraform, s).signatures() {
		if name != "fileset" {
			delete(signatures, name)
		}
	}
	compare(t, s, tofu, signatures, nil)
}

// compare makes random calls of each function, and the calls in also, here and in the peer.
func compare(t *testing.T, s scope, p *peer, signatures map[string]signature, also []string) {
	g := generator{rand.New(rand.NewPCG(uint64(setting(t, "PLUMB_FUNCS_SEED", 1)), 0)), plausible(t)}
	var names, sources []string
	for _, name := range slices.Sorted(maps.Keys(signatures)) {
		if _, ok := s.ctx.Functions[name]; !ok {
			t.Errorf("%s is missing", name)
		} else if !strings.HasPrefix(name, namespace) {
			for _, src := range g.calls(name, signatures[name], setting(t, "PLUMB_FUNCS_CALLS", 40)) {
				names, sources = append(names, name), append(sources, src)
			}
		}
	}
	slices.Sort(also)
	sources = append(sources, also...)
	for i, src := range sources {
		sources[i] = plannable(t, s, src)
	}
	wants := p.outcomes(sources)
	register(s.ctx.Functions, "plantimestamp", planTimestamp(p.planTime))

	worked, failures := map[string]bool{}, 0
	for i, src := range sources {
		got := fails
		if v, diags := s.eval(t, src); diags.HasErrors() {
			failures++
		} else if got = describe(asPlanned(t, v)); i < len(names) {
			worked[names[i]] = worked[names[i]] || v.IsWhollyKnown() || impure[names[i]].call != nil
		}
		if got != wants[i] && !p.excuses(src, got, wants[i]) {
			t.Errorf("%.300s\n  plumb: %.300s\n   peer: %.300s", src, got, wants[i])
		}
	}
	for _, name := range slices.Compact(names) {
		if !worked[name] {
			t.Errorf("no call of %s had a known result", name)
		}
	}
	t.Logf("%d calls of %d functions, of which %d fail", len(sources), len(worked), failures)
}

// differences are where we part from a peer on purpose: patterns for a call, our outcome and the peer's.
var differences = map[string][][3]string{
	testenv.Terraform: {
		// Terraform plans an empty result, which apply then contradicts.
		{`matchkeys\(.*local\.(unknown|dynamic)`, `^(sensitive\()?UnknownVal`, `\[\]\)?$`},
		// Terraform returns a network outside the given one.
		{`cidrsubnet\(.*, (sensitive\()?-[^,]*$`, `^fails$`, `.`},
		// fileset follows OpenTofu where Terraform reads a pattern otherwise, or misses a name.
		{`fileset\(.*(\[!|\*\*/\*\*|\{e/f|\{b,\{|"\["|"\{b")`, `.`, `.`},
		{`fileset\(.*"\*\*?\.txt"`, `日本`, `^[^日]*$`},
		{`fileset\(.*"\*\*"`, `^fails$`, `whole\.tpl`}, // at a link to nothing
		// Terraform panics.
		{`merge\(.*\(true \? null : \{a = 1\}\)`, `^object\[\]$`, `^fails$`},
		// OpenTofu lets a template give any value.
		{`templatestring\(local\.t\.whole,`, `^(sensitive\()?(NullVal|tuple|list|set|object|map)`, `^fails$`},
		{`templatefile\(.*t/whole.*null`, `^(sensitive\()?NullVal`, `^fails$`},
		// Terraform sees that the template is not a string only once the variables are known.
		{`templatestring\(local\.t,`, `^fails$`, `UnknownVal|DynamicVal`},
	},
	testenv.Tofu: {
		// OpenTofu forgets that an unknown argument is sensitive.
		{`sensitive\(`, `^sensitive\(UnknownVal`, `^UnknownVal`},
	},
}

func (p *peer) excuses(src, ours, theirs string) bool {
	matches := func(pattern, s string) bool { return regexp.MustCompile(pattern).MatchString(s) }
	return slices.ContainsFunc(differences[p.tool.Program], func(d [3]string) bool {
		return matches(d[0], src) && matches(d[1], ours) && matches(d[2], theirs)
	})
}

// plannable wraps an expression whose value a plan cannot hold.
func plannable(t *testing.T, s scope, src string) string {
	v, _ := s.eval(t, src)
	if n, ok := peek(v, cty.Number); ok && n.AsBigFloat().IsInf() {
		src = "tostring(" + src + ")"
	}
	if strings.Contains(src, "var.e") {
		src = "ephemeralasnull(" + src + ")"
	}
	return src
}

type generator struct {
	*rand.Rand
	plausible map[string][]pool
}

func (g generator) pick(p pool) string { return p[g.IntN(len(p))] }

// calls returns up to n different calls. Half of them have only plausible arguments.
func (g generator) calls(name string, sig signature, n int) []string {
	var calls []string
	for i := range n {
		count := len(sig.Parameters)
		if sig.Variadic != nil {
			count += []int{0, 1, 1, 1, 2, 2, 2, 3}[g.IntN(8)]
		}
		args := make([]string, count)
		for j := range args {
			args[j] = g.pick(g.poolOf(name, sig, j))
			// Terraform takes only a reference for a template, where OpenTofu and Plumb take any expression.
			if i%2 == 1 && (name != "templatestring" || j > 0) {
				args[j] = g.disturb(args[j])
			}
		}
		calls = append(calls, name+"("+strings.Join(args, ", ")+")")
	}
	slices.Sort(calls)
	return slices.Compact(calls)
}

func (g generator) poolOf(name string, sig signature, i int) pool {
	if pools, ok := g.plausible[name]; ok {
		return pools[min(i, len(pools)-1)]
	}
	if i < len(sig.Parameters) {
		return poolFor(sig.Parameters[i].Type)
	}
	return poolFor(sig.Variadic.Type)
}

func (g generator) disturb(arg string) string {
	switch g.IntN(10) {
	case 0, 1, 2:
		arg = g.pick(odd)
	case 3:
		arg = g.pick(anything)
	}
	if g.IntN(3) == 0 {
		arg = "sensitive(" + arg + ")"
	}
	return arg
}
