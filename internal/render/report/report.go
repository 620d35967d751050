// Package report turns a diagnostic into what may be shown of it, in any
// format: its source and the values involved, without secrets.
package report

import (
	"bytes"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hcled"

	"plumb/internal/diag"
)

// Diagnostic has the form of a diagnostic in the peers' JSON output.
type Diagnostic struct {
	Severity string   `json:"severity"`
	Summary  string   `json:"summary"`
	Detail   string   `json:"detail"`
	Address  string   `json:"address,omitempty"`
	Range    *Range   `json:"range,omitempty"`
	Snippet  *Snippet `json:"snippet,omitempty"`
}

// Range is a part of a file.
type Range struct {
	Filename string `json:"filename"`
	Start    Pos    `json:"start"`
	End      Pos    `json:"end"`
}

// Pos is a place in a file.
type Pos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// Snippet is the source around a fault. The highlight is in bytes of Code.
type Snippet struct {
	Context        *string `json:"context"`
	Code           string  `json:"code"`
	StartLine      int     `json:"start_line"`
	HighlightStart int     `json:"highlight_start_offset"`
	HighlightEnd   int     `json:"highlight_end_offset"`
	Values         []Value `json:"values"`
}

// Sources describes diagnostics about a set of files.
type Sources struct {
	files   map[string]*hcl.File
	secrets *secrets // found when the first snippet is needed
}

// NewSources quotes from these files and no others.
func NewSources(files map[string]*hcl.File) *Sources { return &Sources{files: files} }

// Describe gives what may be shown of d.
func (s *Sources) Describe(d *hcl.Diagnostic) Diagnostic {
	out := Diagnostic{Severity: "error", Summary: d.Summary, Detail: detail(d), Address: diag.Address(d)}
	if d.Severity == hcl.DiagWarning {
		out.Severity = "warning"
	}
	if at := d.Subject; at != nil && at.Filename != "" {
		out.Range = &Range{at.Filename, Pos(at.Start), Pos(at.End)}
		out.Snippet = s.snippet(d)
	}
	return out
}

// A snippet reaches at most so many bytes to either side of the fault's start.
const reach = 1000

func (s *Sources) snippet(d *hcl.Diagnostic) *Snippet {
	at, file := *d.Subject, s.files[d.Subject.Filename]
	if file == nil || len(file.Bytes) == 0 || at.Start.Byte < 0 || at.Start.Byte > len(file.Bytes) {
		return nil
	}
	src, shown := file.Bytes, at
	if d.Context != nil && d.Context.Filename == at.Filename {
		shown = hcl.RangeOver(at, *d.Context)
	}
	from, to := wholeLines(src, shown.Start.Byte, shown.End.Byte, at.Start.Byte)
	if s.secrets == nil {
		s.secrets = findSecrets(s.files)
	}
	if s.secrets.within(at.Filename, from, to) {
		return nil
	}
	snippet := &Snippet{
		Code:           string(src[from:to]),
		StartLine:      at.Start.Line - bytes.Count(src[from:at.Start.Byte], []byte("\n")),
		HighlightStart: at.Start.Byte - from,
		HighlightEnd:   min(max(at.End.Byte, at.Start.Byte), to) - from,
		Values:         values(d),
	}
	if context := hcled.ContextString(file, at.Start.Byte); context != "" {
		snippet.Context = &context
	}
	return snippet
}

// wholeLines widens from and to up to line ends, but keeps them near fault.
func wholeLines(src []byte, from, to, fault int) (int, int) {
	low, high := max(fault-reach, 0), min(fault+reach, len(src))
	from, to = min(max(from, low), fault), max(min(to, high), fault)
	if to > fault && src[to-1] == '\n' {
		to--
	}
	from = low + bytes.LastIndexByte(src[low:from], '\n') + 1
	if end := bytes.IndexByte(src[to:high], '\n'); end >= 0 {
		to += end
	} else {
		to = high
	}
	for from < fault && !utf8.RuneStart(src[from]) {
		from++
	}
	for to > fault && to < len(src) && !utf8.RuneStart(src[to]) {
		to--
	}
	return from, to
}
