package genconfig

import (
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
)

// Import returns a formatted import block for the object with an identity.
func Import(to addr.Resource, providerRef string, identity cty.Value) string {
	var g generator
	g.line("import {")
	g.line("to = ", to.String())
	g.line("provider = ", providerRef)
	g.line("identity = ", constant(identity))
	g.line("}")
	return g.formatted()
}

// Stub returns a resource block for an object of which only the identity is known.
func Stub(r addr.Resource, providerRef string) string {
	var g generator
	g.header(r, providerRef)
	g.line("# The provider did not list this object's arguments. Write them here.")
	g.line("}")
	return g.formatted()
}

func (g *generator) header(r addr.Resource, providerRef string) {
	g.line("resource ", addr.Quote(r.Type), " ", addr.Quote(r.Name), " {")
	if providerRef != "" {
		g.line("provider = ", providerRef)
	}
}

func (g *generator) formatted() string { return string(hclwrite.Format([]byte(g.text.String()))) }
