package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/render/diff"
)

// plainCauses are the causes that need no particulars.
var plainCauses = map[plan.CauseKind]string{
	plan.CauseUndeclared:  "the configuration does not declare it",
	plan.CauseVanished:    "it was deleted outside of plumb",
	plan.CauseDestroy:     "this is a destroy",
	plan.CauseDeposed:     "an earlier replacement left it behind",
	plan.CauseTainted:     "it is tainted, by a failed create or by the taint command",
	plan.CauseRequested:   "-replace names it",
	plan.CauseAdjusted:    "an option of one of plumb's checks asks for its replacement",
	plan.CauseCheck:       "a check block reads it again in every apply",
	plan.CauseSensitivity: "only what is marked sensitive changes",
}

// Because words a cause as a clause about its object. It still needs Clean.
func Because(c plan.Cause) string {
	line := where(c.At)
	switch c.Kind {
	case plan.CauseUpstream:
		return changeOf(c, "changes") + ", as " + line + " computes it from " + sources(c)
	case plan.CauseConfigured:
		return changeOf(c, "changes") + ", as set on " + line + prefixed(" from ", sources(c))
	case plan.CauseUntraced:
		return changeOf(c, "changes") + ", as set on " + line + " from too many values to follow for each instance; compare " + sources(c)
	case plan.CauseUnset:
		return changeOf(c, "changes") + ", as " + line + " gives it no value" + prefixed(" from ", sources(c))
	case plan.CauseProvider:
		return "the provider plans that " + changeOf(c, "changes")
	case plan.CauseDrift:
		return changeOf(c, "was changed outside of plumb") + prefixed(", and is put back as on ", line)
	case plan.CauseReread:
		return "read again, its " + changeOf(c, "has changed")
	case plan.CauseIncluded:
		return "it has no object yet, and " + repetition(c, "includes")
	case plan.CauseExcluded:
		return repetition(c, "leaves out")
	case plan.CauseDeclared:
		return "it is not in the state" + prefixed(", and is declared on ", line)
	case plan.CauseTriggered:
		if len(c.From) == 0 {
			return "replace_triggered_by on " + line + " watches " + sources(c) + ", which an earlier round changed"
		}
		return "replace_triggered_by on " + line + " watches " + sources(c)
	case plan.CauseDependency:
		return "the block on " + line + " depends on pending changes" + prefixed(" to ", sources(c))
	case plan.CauseMoved:
		if line == "" {
			return "it moves from " + sources(c) + ", since count was added or removed"
		}
		return "the moved block on " + line + " brings it from " + sources(c)
	case plan.CauseImported:
		if line == "" {
			return "one of plumb's checks found that it exists already, so it is imported"
		}
		return "the import block on " + line + " names it"
	}
	return plainCauses[c.Kind]
}

// rootCause words the root of a replacement, and is empty for any other change.
func rootCause(c *plan.Change) string {
	if c.Root == nil {
		return ""
	}
	return rootText(c.Root, c.Addr.Instance)
}

// rootText words the root of a change to one object.
func rootText(root *plan.Root, of addr.Instance) string {
	if root.Addr == of {
		return Because(root.Cause)
	}
	return root.Addr.String() + ": " + Because(root.Cause)
}

func where(at plan.Place) string {
	if at.File == "" {
		return ""
	}
	return at.File + " line " + strconv.Itoa(at.Line)
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func changeOf(c plan.Cause, verb string) string {
	return c.Path + " " + verb + prefixed(" from ", briefly(c.Before)) + prefixed(" to ", briefly(c.After))
}

func briefly(v cty.Value) string {
	switch {
	case v == cty.NilVal:
		return ""
	case v.IsMarked():
		return "(sensitive value)"
	case !v.IsKnown():
		return "(known after apply)"
	}
	return diff.Literal(v)
}

func repetition(c plan.Cause, verb string) string {
	what := "it"
	if c.Call.Depth() > 0 {
		what = c.Call.String()
	}
	if c.Path == "" {
		return "the block on " + where(c.At) + " has no count or for_each, so it " + verb + " " + what
	}
	if what == "it" && verb == "leaves out" {
		verb, what = "leaves it", "out"
	}
	return c.Path + " on " + where(c.At) + prefixed(", which reads ", suffixed(sources(c), ",")) + " " + verb + " " + what
}

func suffixed(text, suffix string) string {
	if text == "" {
		return ""
	}
	return text + suffix
}

// sources names what a cause's line reads.
func sources(c plan.Cause) string {
	return some(append(texts(c.From), c.Inputs...), c.MoreFrom+c.MoreInputs)
}

func texts[T fmt.Stringer](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.String()
	}
	return all
}

// some joins names as prose does, with a count of those that are left out.
func some(names []string, more int) string {
	if more > 0 {
		names = append(names, strconv.Itoa(more)+" more")
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// causeNotes are the lines under a replacement's heading that say what lies
// behind it, and what it leaves without an object.
func causeNotes(c *plan.Change) []string {
	var notes []string
	if root := rootCause(c); root != "" {
		notes = append(notes, "root cause: "+root)
	}
	if len(c.StillUsedBy) > 0 {
		notes = append(notes, "the old object may still be used by "+some(texts(c.StillUsedBy), c.StillUsedByMore)+", which must wait for a later round")
	}
	return notes
}
