package install

import (
	"slices"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

const otherMajor = "Built-in provider is of another version"

// CheckMajor refuses a constraint that rules out the major version for which a
// built-in provider stands.
func (n *Need) CheckMajor(p addr.Provider, major uint64) hcl.Diagnostics {
	if n.constraint.allowsMajor(major) {
		return nil
	}
	return diag.Error(n.at, otherMajor, "The built-in %s stands for version %d.x, and the configuration asks for %q. "+
		"Such a version may not open the state that it writes. Allow %d.x, or use the plugin.", p.Short(), major, n.constraint, major)
}

// CheckMajor does the same for the lock file, whose version the rest of a team runs.
func (d *Dir) CheckMajor(p addr.Provider, major uint64) hcl.Diagnostics {
	lock, diags := d.lock()
	if pin := lock.pin(p); pin != nil && pin.version.Major != major {
		return diag.Error(nil, otherMajor, "The built-in %s stands for version %d.x, and %s selects %s, which may not open the state that it writes. "+
			"Ask for version \"~> %d.0\" and run \"plumb init -upgrade\", or use the plugin.", p.Short(), major, lockFileName, pin.version, major)
	}
	return diags
}

// allowsMajor tries the least version of each range that the terms can leave.
func (c constraint) allowsMajor(major uint64) bool {
	candidates := []versions.Version{{Major: major}}
	for _, term := range c {
		if v := boundary(term); v.Major == major {
			candidates = append(candidates, v, versions.Version{Major: major, Minor: v.Minor, Patch: v.Patch + 1})
		}
	}
	return len(c) == 0 || slices.ContainsFunc(candidates, c.allows)
}
