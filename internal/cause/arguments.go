package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
)

// arguments explains each value that an update or a replacement changes.
func (e *explainer) arguments(c *plan.Change) []plan.Cause {
	s := e.subject(c.Addr.Instance, c.Before, c.After)
	if s == nil {
		return nil
	}
	paths := differences(c.Before, c.After)
	paths, forces := forcing(paths, c.ReplacePaths)
	var causes, results []plan.Cause
	for i, path := range paths {
		found := s.explain(path)
		for j := range found {
			found[j].Incidental = c.Action.Replaces() && !forces[i]
		}
		if found[0].Kind == plan.CauseProvider && !forces[i] {
			results = append(results, found...)
		} else {
			causes = append(causes, found...)
		}
	}
	// What the provider works out follows from the rest, where there is a rest.
	if len(causes) == 0 && c.Action == plan.Update {
		return results
	}
	return causes
}

// forcing tells which of the paths force a replacement. It adds the attributes
// that do so without a difference, as write-only ones can.
func forcing(paths, replace []cty.Path) ([]cty.Path, []bool) {
	forces := make([]bool, len(paths))
	pick := func(r cty.Path) (found bool) {
		for i, path := range paths {
			if path.HasPrefix(r) || r.HasPrefix(path) {
				forces[i], found = true, true
			}
		}
		return found
	}
	for _, r := range replace {
		if !pick(r) && len(r) > 0 && !pick(r[:1]) {
			paths, forces = append(paths, r[:1]), append(forces, true)
		}
	}
	return paths, forces
}

// subject is an instance whose values are being explained.
type subject struct {
	*explainer
	at                    addr.Instance
	source                review.Source
	before, after, config cty.Value
	// like is set if the instance is not traced, and names one that was.
	like *addr.Instance
}

func (e *explainer) subject(at addr.Instance, before, after cty.Value) *subject {
	source := e.world.Source(at)
	if source == nil {
		return nil
	}
	return &subject{explainer: e, at: at, source: source, before: before, after: after, config: source.Config(), like: e.admit(at, source)}
}

// allowance keeps tracing linear. Where each of a block's instances reads all of
// another's, the origins of all of them would be quadratic.
type allowance struct {
	left int
	last addr.Instance
}

// The origins that a block may have, and that each of its instances adds.
const originsPerBlock, originsPerInstance = 20_000, 64

// admit gives nil if an instance may be traced, or else the last that was.
func (e *explainer) admit(at addr.Instance, source review.Source) *addr.Instance {
	a := e.tracing[at.Block()]
	if a == nil {
		a = &allowance{left: originsPerBlock}
		e.tracing[at.Block()] = a
	}
	if a.left < 0 {
		return &a.last
	}
	a.left, a.last = a.left+originsPerInstance-len(source.Origins(nil)), at
	return nil
}

// explain gives the causes of the difference at path: one, or drift and one more.
func (s *subject) explain(path cty.Path) []plan.Cause {
	drift := s.drift[s.at]
	if drift == nil || alike(at(drift.Before, path), at(drift.After, path)) {
		return []plan.Cause{s.configured(path, s.before)}
	}
	outside := about(plan.CauseDrift, path, drift.Before, drift.After, s.after, s.config)
	if alike(at(drift.Before, path), at(s.after, path)) {
		outside.At = place(s.source.Locate(path))
		return []plan.Cause{outside}
	}
	return []plan.Cause{s.configured(path, s.before, drift.Before), outside}
}

// configured explains a difference by the block. The objects are as for about.
func (s *subject) configured(path cty.Path, before cty.Value, others ...cty.Value) plan.Cause {
	cause := about(plan.CauseProvider, path, append([]cty.Value{before, s.after, s.config}, others...)...)
	was, wanted := at(before, path), at(s.config, path)
	switch {
	case blank(wanted) && !blank(was) && blank(at(s.after, path)):
		cause.Kind = plan.CauseUnset
	case wanted.IsNull() || same(wanted, was):
		return cause
	default:
		cause.Kind = plan.CauseConfigured
	}
	cause.At = place(s.source.Locate(path))
	if s.like != nil {
		cause.Kind, cause.From = plan.CauseUntraced, []plan.Link{{Addr: *s.like, Attribute: cause.Attribute}}
	} else if s.follow(&cause, s.source.Origins(path), wanted); len(cause.From) > 0 {
		cause.Kind = plan.CauseUpstream
	}
	return cause
}

// read explains why a data source is read only during apply.
func (e *explainer) read(c *plan.Change) []plan.Cause {
	switch c.Reason {
	case plan.ReadInCheck:
		return []plan.Cause{{Kind: plan.CauseCheck}}
	case plan.ReadDependencyPending:
		return []plan.Cause{e.dependency(c.Addr.Instance)}
	}
	s := e.subject(c.Addr.Instance, c.Before, c.After)
	var causes []plan.Cause
	plain, _ := mark.Strip(s.config)
	for _, path := range differences(cty.UnknownAsNull(plain), s.config) {
		cause := s.configured(path, s.before)
		cause.Before = cty.NilVal
		causes = append(causes, cause)
	}
	return causes
}

// blockIn is a resource block in one module instance, or else in any.
type blockIn struct {
	block  addr.Block
	module addr.ModuleInstance
}

// findAltered has one instance with a change for each block.
func (e *explainer) findAltered() map[blockIn]addr.Instance {
	altered := map[blockIn]addr.Instance{}
	for _, c := range slices.Backward(e.plan.Changes) {
		if at := c.Addr.Instance; c.Action != plan.NoOp && c.Addr.Deposed == "" {
			altered[blockIn{at.Block(), at.Module}], altered[blockIn{block: at.Block()}] = at, at
		}
	}
	return altered
}

func (e *explainer) dependency(at addr.Instance) plan.Cause {
	cause := plan.Cause{Kind: plan.CauseDependency, At: place(e.world.Source(at).Locate(nil))}
	own := at.Module.Module()
	for _, block := range e.world.Watched(at) {
		key := blockIn{block: block}
		if block.Module() == own {
			key.module = at.Module
		}
		if changed, ok := e.altered()[key]; ok {
			e.link(&cause, plan.Link{Addr: changed})
		}
	}
	return cause
}
