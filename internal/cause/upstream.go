package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/state"
)

// mostNamed is how many links, and how many inputs, a cause names.
const mostNamed = 3

// follow sorts the origins of a value into those that change and the rest.
func (e *explainer) follow(cause *plan.Cause, origins []review.Origin, result cty.Value) {
	var steady []string
	known, last := review.Known(result), addr.Instance{}
	for _, o := range origins {
		if o.Variable != "" {
			name(cause, "var."+o.Variable)
			continue
		}
		link := plan.Link{Addr: o.Instance, Attribute: o.Attribute}
		switch now, changes := e.changing(link); {
		case changes && known && !now.IsKnown():
			// No known value comes from an unknown one: this is a branch not taken.
		case changes:
			e.link(cause, link)
		case o.Instance != last:
			last, steady = o.Instance, append(steady, o.Instance.String())
		}
	}
	if len(cause.From) == 0 {
		for _, input := range steady {
			name(cause, input)
		}
	}
}

func name(cause *plan.Cause, input string) {
	if len(cause.Inputs) < mostNamed {
		cause.Inputs = append(cause.Inputs, input)
	} else {
		cause.MoreInputs++
	}
}

// changing gives an attribute's planned value, and whether that is known to
// differ from what its readers were last given.
func (e *explainer) changing(l plan.Link) (now cty.Value, changes bool) {
	was := cty.NullVal(cty.DynamicPseudoType)
	c, drift := e.changes[l.Addr], e.drift[l.Addr]
	switch {
	case l.Addr.Resource.Mode == addr.Data:
		r := e.reading(l.Addr)
		if was, now = r.before, r.after; e.deferred(l.Addr) {
			now = c.After
		}
		// Of a first read nothing can be told, but for what it leaves unknown.
		if was.IsNull() && review.Known(now, l.Attribute) {
			return now, false
		}
	case c != nil && drift != nil:
		was, now = drift.Before, c.After
	case c != nil:
		was, now = c.Before, c.After
	case drift != nil:
		was, now = drift.Before, drift.After
	default:
		return was, false
	}
	now = review.Get(now, l.Attribute)
	return now, !alike(review.Get(was, l.Attribute), now)
}

func (e *explainer) deferred(at addr.Instance) bool {
	c := e.changes[at]
	return c != nil && c.Action == plan.Read && c.Reason != plan.ReadInCheck
}

// link adds a change to those that a cause follows from, and sees that it is explained.
func (e *explainer) link(cause *plan.Cause, l plan.Link) {
	if len(cause.From) == mostNamed {
		cause.MoreFrom++
		return
	}
	cause.From = append(cause.From, l)
	switch c := e.changes[l.Addr]; {
	case e.observed[l] != nil:
	case l.Addr.Resource.Mode == addr.Data && !e.deferred(l.Addr):
		e.observe(l, e.reread(l))
	case c != nil && (c.Action == plan.Read || l.Attribute == "" || !same(review.Get(c.Before, l.Attribute), review.Get(c.After, l.Attribute))):
		e.want(c)
	default:
		e.observe(l, slices.DeleteFunc(drifted(e.drift[l.Addr]), func(c plan.Cause) bool { return c.Attribute != l.Attribute && c.Attribute != "" }))
	}
}

func (e *explainer) observe(l plan.Link, causes []plan.Cause) {
	o := &plan.Observation{Link: l, Causes: causes}
	e.observed[l], e.plan.Observed = o, append(e.plan.Observed, o)
}

// reading is a data source's result at the last apply and now. Either may be null.
type reading struct {
	before, after cty.Value
	// arguments explains those that differ, once explained is set.
	arguments []plan.Cause
	explained bool
}

func (e *explainer) reading(at addr.Instance) *reading {
	if e.readings[at] == nil {
		e.readings[at] = &reading{before: e.result(e.stored, at), after: e.result(e.plan.Prior, at)}
	}
	return e.readings[at]
}

func (e *explainer) result(s *state.State, at addr.Instance) cty.Value {
	if o := s.Objects[at.Current()]; o != nil {
		if v, _, err := e.plan.Schemas.Decode(at.Current(), o); err == nil {
			return v
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// reread explains a data source's new result by its arguments, if any differ.
func (e *explainer) reread(l plan.Link) []plan.Cause {
	r := e.reading(l.Addr)
	if !r.explained {
		r.explained = true
		s := e.subject(l.Addr, r.before, r.after)
		for _, path := range differences(r.before, r.after) {
			// A result that has become empty looks like an argument that was removed.
			if cause := s.configured(path, r.before); cause.Kind != plan.CauseProvider && (cause.Kind != plan.CauseUnset || cause.At != place(s.source.Locate(nil))) {
				r.arguments = append(r.arguments, cause)
			}
		}
	}
	if len(r.arguments) > 0 {
		return behind(r.arguments, l.Attribute)
	}
	return []plan.Cause{about(plan.CauseReread, cty.GetAttrPath(l.Attribute), r.before, r.after)}
}
