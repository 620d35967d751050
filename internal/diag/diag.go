// Package diag builds diagnostics. A summary is constant; the detail names the
// cause and a way out.
package diag

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
)

// Error is one error at a place, which may be nil.
func Error(at *hcl.Range, summary, detail string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Subject: at, Summary: summary, Detail: fmt.Sprintf(detail, args...)}}
}

// Warning is one warning at a place, which may be nil.
func Warning(at *hcl.Range, summary, detail string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagWarning, Subject: at, Summary: summary, Detail: fmt.Sprintf(detail, args...)}}
}

// FromErr reports err under a summary, and nothing if err is nil.
func FromErr(summary string, err error) hcl.Diagnostics {
	if err == nil {
		return nil
	}
	return Error(nil, summary, "%s", err)
}

// Deprecation is the Extra of a warning that a module's author has asked for.
type Deprecation struct {
	// Remote is set unless the module is the root or is called by its path.
	Remote bool
}

// Deprecated is such a warning.
func Deprecated(at *hcl.Range, summary, message string, remote bool) hcl.Diagnostics {
	diags := Warning(at, summary, "%s", message)
	diags[0].Extra = Deprecation{remote}
	return diags
}

// subject is the Extra of a diagnostic about one object.
type subject struct {
	address string
	wrapped any
}

func (s subject) UnwrapDiagnosticExtra() any { return s.wrapped }

// About returns copies of diags that name the object they concern.
func About(address fmt.Stringer, diags hcl.Diagnostics) hcl.Diagnostics {
	if len(diags) == 0 {
		return nil
	}
	out := make(hcl.Diagnostics, len(diags))
	for i, d := range diags {
		named := *d
		if Address(d) == "" {
			named.Extra = subject{address.String(), d.Extra}
		}
		out[i] = &named
	}
	return out
}

// Address is the object that d concerns, or empty.
func Address(d *hcl.Diagnostic) string {
	s, _ := hcl.DiagnosticExtra[subject](d)
	return s.address
}

// Sort orders diags by severity, warnings first, and by place, and drops
// repeats, so that output does not depend on scheduling.
func Sort(diags hcl.Diagnostics) hcl.Diagnostics {
	slices.SortStableFunc(diags, compare)
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b *hcl.Diagnostic) int {
	p, q := cmp.Or(a.Subject, &hcl.Range{}), cmp.Or(b.Subject, &hcl.Range{})
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Start.Byte, q.Start.Byte),
		cmp.Compare(a.Summary, b.Summary), cmp.Compare(Address(a), Address(b)), cmp.Compare(a.Detail, b.Detail),
	)
}

// Suggest returns ` Did you mean "x"?` for the known name nearest to a
// mistyped one, and nothing if none is near.
func Suggest(given string, known iter.Seq[string]) string {
	best, least := "", min(3, len(given)/2+1)
	for name := range known {
		if max(len(name)-len(given), len(given)-len(name)) > least {
			continue
		}
		// With MaxCost, the library gives small distances for some unlike names.
		d := levenshtein.Distance(given, name, nil)
		if name != given && (d < least || d == least && (best == "" || name < best)) {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}

// Position is where an offset into src lies.
func Position(src []byte, offset int) hcl.Pos {
	before := src[:min(offset, len(src))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return hcl.Pos{Byte: len(before), Line: 1 + bytes.Count(before, []byte("\n")), Column: 1 + utf8.RuneCount(line)}
}
