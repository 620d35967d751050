package state

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/diag"
)

// Problem is why a file cannot be read, worded as a diagnostic's summary.
type Problem string

// The problems.
const (
	Truncated Problem = "State file is cut short"
	Corrupt   Problem = "State file is damaged"
	Duplicate Problem = "State file has an address twice"
	NotState  Problem = "Not a state file"
	Encrypted Problem = "State file is encrypted"
	TooNew    Problem = "State file is too new"
	TooOld    Problem = "State file is too old"
)

const restore = "Correct the file, or restore it from its backup: the file ending in .backup beside it, " +
	"or an earlier version that the backend keeps."

// Error is a file that cannot be read. It holds no stored value.
type Error struct {
	Problem Problem
	Detail  string // the cause and a way out
	Pos     hcl.Pos
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s, at line %d. %s", e.Problem, e.Pos.Line, e.Detail)
}

// Diagnostics places the error in the named file. The file's text may hold
// secrets, so it must not be given to whatever prints source lines.
func (e *Error) Diagnostics(filename string) hcl.Diagnostics {
	return diag.Error(&hcl.Range{Filename: filename, Start: e.Pos, End: e.Pos}, string(e.Problem), "%s", e.Detail)
}
