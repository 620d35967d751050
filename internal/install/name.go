package install

import (
	"plumb/internal/addr"
)

// name is a provider as lock files and directories spell it. A provider on the
// default registry has two names.
type name struct {
	provider addr.Provider
	host     string
}

func (n name) String() string { return n.host + "/" + n.provider.Namespace + "/" + n.provider.Type }

// spellings lists p's names, the one with the preferred host first.
func spellings(p addr.Provider, preferred string) []name {
	switch {
	case p.Host != addr.TerraformHost:
		return []name{{p, p.Host}}
	case preferred == addr.OpenTofuHost:
		return []name{{p, addr.OpenTofuHost}, {p, addr.TerraformHost}}
	default:
		return []name{{p, addr.TerraformHost}, {p, addr.OpenTofuHost}}
	}
}
