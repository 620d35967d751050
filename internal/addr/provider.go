package addr

import (
	"fmt"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// The peers' default registries. Both name the same providers.
const (
	TerraformHost = "registry.terraform.io"
	OpenTofuHost  = "registry.opentofu.org"
)

// Provider identifies a provider. Host is never OpenTofuHost: files that must
// keep that spelling remember it themselves.
type Provider struct {
	Host      string
	Namespace string
	Type      string
}

// Builtin serves terraform_data and terraform_remote_state.
var Builtin = Provider{Host: "terraform.io", Namespace: "builtin", Type: "terraform"}

// ImpliedProvider is what a local name means when required_providers lacks it.
func ImpliedProvider(name string) Provider {
	if name == Builtin.Type {
		return Builtin
	}
	return Provider{Host: TerraformHost, Namespace: "hashicorp", Type: name}
}

// ParseProvider reads a source address: [[HOST/]NAMESPACE/]TYPE.
func ParseProvider(source string) (Provider, error) {
	p, err := tfaddr.ParseProviderSource(strings.ToValidUTF8(source, "?")) // it lets stray bytes through
	if err != nil {
		return Provider{}, fmt.Errorf("%q is not a provider source address: %w", source, err)
	}
	if !p.HasKnownNamespace() {
		return ImpliedProvider(p.Type), nil
	}
	host := p.Hostname.String()
	if host == OpenTofuHost {
		host = TerraformHost
	}
	return Provider{Host: host, Namespace: p.Namespace, Type: p.Type}, nil
}

func (p Provider) String() string { return p.Host + "/" + p.Namespace + "/" + p.Type }

// Short leaves out the default host.
func (p Provider) Short() string {
	if p.Host == TerraformHost {
		return p.Namespace + "/" + p.Type
	}
	return p.String()
}

// ProviderConfig addresses one configuration of a provider. Key is set for the
// instances of a provider block with for_each.
type ProviderConfig struct {
	Module   Module
	Provider Provider
	Alias    string
	Key      Key
}

func (c ProviderConfig) String() string {
	s := join(string(c.Module), `provider["`+c.Provider.String()+`"]`)
	if c.Alias != "" {
		s += "." + c.Alias
	}
	return s + c.Key.String()
}

// Block is c without its key: the provider block that declares it.
func (c ProviderConfig) Block() ProviderConfig {
	c.Key = NoKey
	return c
}
