package edits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/value"
)

const (
	mostShown    = 10  // differences in one finding
	longestShown = 160 // characters of one value
)

// swallowed reports the configured values that are neither planned nor there.
func swallowed(habits Habits, o *review.Object) []plan.Finding {
	gaps := compare(habits, o, o.After)
	if len(gaps) > 0 && o.Action == plan.Update {
		gaps = common(gaps, compare(habits, o, o.Before))
	}
	if len(gaps) == 0 {
		return nil
	}
	var findings []plan.Finding
	certain := slices.DeleteFunc(slices.Clone(gaps), func(g gap) bool { return !g.certain() })
	if len(certain) > 0 {
		findings = append(findings, plan.Finding{
			Severity: plan.Unapplied, Summary: "The provider does not apply an edit", At: o.Source.Locate(certain[0].path),
			Detail: fmt.Sprintf("The provider plans to leave this as it is, so the object will not match its configuration:\n\n%s\n%s",
				describe(certain), wayOut(habits, o)),
		})
	}
	if doubtful := slices.DeleteFunc(gaps, gap.certain); len(doubtful) > 0 {
		findings = append(findings, plan.Finding{
			Severity: plan.Doubt, Summary: "The provider may be ignoring an edit", At: o.Source.Locate(doubtful[0].path),
			Detail: fmt.Sprintf("The provider plans to leave this as it is, though the configuration differs:\n\n%s\n"+
				"If that does not matter, write the actual value, or list the argument in ignore_changes. %s",
				describe(doubtful), wayOut(habits, o)),
		})
	}
	return findings
}

// common keeps the gaps that the existing object has too. At the others the
// provider plans a change, and what it makes of the value is its own affair.
func common(planned, existing []gap) []gap {
	byPath := map[string][]gap{}
	for _, g := range existing {
		byPath[addr.FormatPath(g.path)] = append(byPath[addr.FormatPath(g.path)], g)
	}
	var both []gap
	for _, g := range planned {
		others := byPath[addr.FormatPath(g.path)]
		if i := slices.IndexFunc(others, g.sameValues); i >= 0 {
			// A value that was sensitive when it was stored stays hidden.
			g.secretFrom = min(g.secretFrom, others[i].secretFrom)
			both = append(both, g)
		}
	}
	return both
}

func (g gap) sameValues(h gap) bool {
	same := func(a, b cty.Value) bool {
		a, _ = mark.Strip(a)
		b, _ = mark.Strip(b)
		return zero(a) && zero(b) || value.Equal(a, b)
	}
	return same(g.Configured, h.Configured) && same(g.Actual, h.Actual)
}

// certain reports whether neither another spelling nor the provider's intent can
// explain a gap.
func (g gap) certain() bool {
	switch {
	case !g.InSet || g.InDocument:
		return false
	case g.inMap:
		return true
	case g.secretFrom != public:
		// A secret may be stored in a form of the provider's own.
		return false
	case g.Configured.Type() == cty.Bool:
		return true
	case zero(g.Configured) || zero(g.Actual):
		// The argument may not apply to this kind of element.
		return false
	}
	// A word may be another name for the same thing, as tcp is for 6.
	return !isWord(g.Configured) && !isWord(g.Actual)
}

func isWord(v cty.Value) bool { return v.Type() == cty.String && word().MatchString(v.AsString()) }

func describe(gaps []gap) string {
	var texts []string
	for _, g := range gaps {
		configured, actual := "(sensitive value)", "(sensitive value)"
		if g.secretFrom == public {
			configured, actual = show(g.Configured, g.Actual)
		}
		texts = append(texts, fmt.Sprintf("  %s\n    configured: %s\n    actual:     %s\n", g.where(), configured, actual))
	}
	// All gaps in one secret read the same.
	if texts = slices.Compact(texts); len(texts) > mostShown {
		texts = append(texts[:mostShown], fmt.Sprintf("  and %d more\n", len(texts)-mostShown))
	}
	return strings.Join(texts, "")
}

// where is the path as far as it is no secret. A set's element goes by its name.
func (g gap) where() string {
	var b strings.Builder
	for i, step := range g.path[:min(len(g.path), g.secretFrom)] {
		index, _ := step.(cty.IndexStep)
		switch name := review.String(index.Key, "name"); {
		case name != "":
			fmt.Fprintf(&b, "[name = %s]", addr.Quote(name))
		case i > 0 && index.Key == cty.NilVal:
			b.WriteString("." + addr.FormatPath(cty.Path{step}))
		default:
			b.WriteString(addr.FormatPath(cty.Path{step}))
		}
	}
	return b.String()
}

// show writes two values, cutting long ones down to where they part.
func show(configured, actual cty.Value) (string, string) {
	a, b := []rune(literal(configured)), []rune(literal(actual))
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	cut := func(text []rune) string {
		if max(len(a), len(b)) > longestShown && shared > longestShown/2 {
			text = append([]rune("..."), text[shared-longestShown/2:]...)
		}
		if len(text) > longestShown {
			return string(text[:longestShown]) + "..."
		}
		return string(text)
	}
	return cut(a), cut(b)
}

func literal(v cty.Value) string {
	switch {
	case v.IsNull():
		return "(not set)"
	case v.Type() == cty.String:
		return addr.Quote(v.AsString())
	}
	v = cty.UnknownAsNull(v)
	text, _ := value.AppendJSON(nil, v, v.Type()) // fails only for infinity, which is then left out
	return string(text)
}

func wayOut(habits Habits, o *review.Object) string {
	advice := fmt.Sprintf("A newer version of %s may apply it.", o.Provider.Provider.Short())
	if !habits.Disposable(o.Addr.Resource.Type) {
		return advice + " Otherwise make the change outside Plumb: replacing this object could lose data."
	}
	return fmt.Sprintf("%s Or, since this object holds no data, replace it:\n  plumb apply %s", advice, shellquote.Join("-replace="+o.Addr.String()))
}
