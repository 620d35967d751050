// Package mark defines the marks that values carry through evaluation.
package mark

import "github.com/zclconf/go-cty/cty"

// Mark is a property that spreads from a value to all that is derived from it.
type Mark string

const (
	// Sensitive values are stored, but never shown.
	Sensitive Mark = "sensitive"
	// Ephemeral values are neither stored nor shown.
	Ephemeral Mark = "ephemeral"
)

// In reports whether m is on v or on anything inside it.
func (m Mark) In(v cty.Value) bool { return v.HasMarkDeep(m) }

// Paths picks the paths that carry m.
func (m Mark) Paths(marks []cty.PathValueMarks) []cty.Path {
	var paths []cty.Path
	for _, pm := range marks {
		if _, ok := pm.Marks[m]; ok {
			paths = append(paths, pm.Path)
		}
	}
	return paths
}

// At puts m on the parts of v that paths lead to.
func (m Mark) At(v cty.Value, paths []cty.Path) cty.Value {
	if len(paths) == 0 {
		return v
	}
	marks := make([]cty.PathValueMarks, len(paths))
	for i, path := range paths {
		marks[i] = cty.PathValueMarks{Path: path, Marks: cty.NewValueMarks(m)}
	}
	return v.MarkWithPaths(marks)
}

// Strip takes every mark off v. Most values have none, and are not rebuilt.
func Strip(v cty.Value) (cty.Value, []cty.PathValueMarks) {
	if !v.ContainsMarked() {
		return v, nil
	}
	return v.UnmarkDeepWithPaths()
}
