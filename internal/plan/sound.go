package plan

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/schema"
)

// sound reports whether a plan has what its users take for granted.
func (p *Plan) sound() bool {
	for _, r := range p.Schemas {
		if r == nil || !soundBlock(r.Block) || r.Identity != nil && !soundBlock(r.Identity) {
			return false
		}
	}
	described := func(provider addr.ProviderConfig, a addr.Instance) bool {
		return a.Resource.Mode <= addr.Action && p.Schemas.Of(provider.Provider, a.Resource) != nil
	}
	badChange := func(c *Change) bool {
		return c == nil || c.Action > CreateThenForget || !described(c.Provider, c.Addr.Instance)
	}
	return p.Mode <= RefreshOnly &&
		!slices.ContainsFunc(p.Changes, badChange) && !slices.ContainsFunc(p.Drift, badChange) &&
		!slices.ContainsFunc(p.Outputs, func(o *OutputChange) bool { return o == nil || o.Action > CreateThenForget }) &&
		!slices.ContainsFunc(p.Invocations, func(in *Invocation) bool { return in == nil || !described(in.Provider, in.Addr) }) &&
		!slices.Contains(p.Waiting, nil) && !slices.Contains(p.Observed, nil) && !slices.Contains(p.Adjustments, nil) && !p.Finds(Refusal+1)
}

func soundBlock(b *schema.Block) bool {
	if b == nil {
		return false
	}
	for _, a := range b.Attributes {
		if a == nil || a.Nested == nil && a.Type == cty.NilType || a.Nested != nil && !soundBlock(a.Nested.Block) {
			return false
		}
	}
	for _, n := range b.Blocks {
		if n == nil || !soundBlock(n.Block) {
			return false
		}
	}
	return true
}
