package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Inputs is what one compiled block needs from others.
type Inputs struct {
	// Refs has every mention, in source order.
	Refs []Ref
	// Symbols has each block that is mentioned.
	Symbols []Symbol
	// ProviderCalls has the full name of each provider's function that is called.
	ProviderCalls []string
	hoisted       int
	readsFiles    bool
}

// Symbol sums up the mentions of one block.
type Symbol struct {
	Name
	Use Use
	// Outputs lists the outputs of a module that are named, sorted. It is nil
	// when the whole module is.
	Outputs []string

	path [3]string
}

func symbolsOf(refs []Ref) []Symbol {
	all := make([]Symbol, len(refs))
	for i := range refs {
		r := &refs[i]
		all[i] = Symbol{Name: r.Name, Use: r.Use, path: r.path()}
		if output := r.Output(); r.Kind == Module && output != "" {
			all[i].Outputs = []string{output}
		}
	}
	slices.SortFunc(all, func(a, b Symbol) int { return slices.Compare(a.path[:], b.path[:]) })
	merged := all[:0]
	for _, s := range all {
		if len(merged) == 0 || merged[len(merged)-1].path != s.path {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		last.Use |= s.Use
		if last.Outputs == nil || s.Outputs == nil {
			last.Outputs = nil
		} else if i, found := slices.BinarySearch(last.Outputs, s.Outputs[0]); !found {
			last.Outputs = slices.Insert(last.Outputs, i, s.Outputs[0])
		}
	}
	return merged
}

// Context makes the context in which a block is evaluated in one module
// instance. value gives the value of the symbol at an index; it is shared, not
// copied.
func (in *Inputs) Context(base *hcl.EvalContext, value func(symbol int) cty.Value) *hcl.EvalContext {
	ctx := base.NewChild()
	ctx.Variables = in.gather(0, len(in.Symbols), 0, value)
	if in.hoisted > 0 {
		ctx.Variables[memoName] = newMemo(in.hoisted)
	}
	return ctx
}

// Shareable reports whether module instances with the same values gain by having one context.
// Those that read files cannot: a provisioner of one may write what the next reads.
func (in *Inputs) Shareable() bool { return in.hoisted > 0 && !in.readsFiles }

// gather nests the symbols from i to end, whose paths agree above depth.
func (in *Inputs) gather(i, end, depth int, value func(int) cty.Value) map[string]cty.Value {
	values := map[string]cty.Value{}
	for i < end {
		s, next := &in.Symbols[i], i+1
		for next < end && in.Symbols[next].path[depth] == s.path[depth] {
			next++
		}
		switch leaf := depth == 2 || s.path[depth+1] == ""; {
		case !leaf:
			values[s.path[depth]] = cty.ObjectVal(in.gather(i, next, depth+1, value))
		case s.Use&Read != 0:
			values[s.path[depth]] = value(i)
		}
		i = next
	}
	return values
}

// With returns a context in which name has a value.
func With(ctx *hcl.EvalContext, name string, v cty.Value) *hcl.EvalContext {
	child := ctx.NewChild()
	child.Variables = map[string]cty.Value{name: v}
	return child
}
