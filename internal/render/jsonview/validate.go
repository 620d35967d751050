package jsonview

import (
	"encoding/json"
	"io"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/render/report"
)

// Validate writes diagnostics as validate -json does. Source is quoted only from files.
func Validate(out io.Writer, diags hcl.Diagnostics, files map[string]*hcl.File) error {
	errors := len(diags.Errs())
	result := struct {
		FormatVersion string              `json:"format_version"`
		Valid         bool                `json:"valid"`
		Errors        int                 `json:"error_count"`
		Warnings      int                 `json:"warning_count"`
		Diagnostics   []report.Diagnostic `json:"diagnostics"`
	}{"1.0", errors == 0, errors, len(diags) - errors, make([]report.Diagnostic, len(diags))}
	sources := report.NewSources(files)
	for i, d := range diags {
		result.Diagnostics[i] = sources.Describe(d)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
