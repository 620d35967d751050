package res

import "strings"

// Written is Has for a configuration, where an argument that is not known yet is written too.
func (v Values) Written(name string) bool { return v.Has(name) || !v.Known(name) }

// ExactlyOne is for Validate: one of the arguments must be written, and no more. One that is
// unknown may yet be null, but a block counts whatever is unknown inside it.
func (v Values) ExactlyOne(names ...string) error {
	sure, maybe := 0, false
	for _, name := range names {
		if maybe = maybe || v.Written(name); v.Has(name) {
			sure++
		}
	}
	if sure > 1 || !maybe {
		return Invalid(names[0], "Give exactly one of %s.", strings.Join(names, ", "))
	}
	return nil
}

// Versioned is for Validate: a write-only argument and its NAME_version go together.
func (v Values) Versioned(name string) error {
	if version := name + "_version"; v.Known(name, version) && v.Get(name).IsNull() != v.Get(version).IsNull() {
		return Invalid(name, "%s and %s go together: the value is never stored, so only a new version sends it again. Give both or neither.", name, version)
	}
	return nil
}
