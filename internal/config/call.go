package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"plumb/internal/diag"
)

var (
	callShape          = open("source version count for_each depends_on providers", "lifecycle", "_")
	callLifecycleShape = closed("enabled")
)

func (d *decoder) call(call *Call, block *hcl.Block) {
	c := d.split(block.Body, callShape)
	d.require(block, c, "source")
	c.set("source", &call.Source)
	c.set("version", &call.Version)
	d.dependsOn(c, &call.DependsOn)
	if lifecycle := d.single(c, "lifecycle"); lifecycle != nil {
		d.split(lifecycle.Body, callLifecycleShape).set("enabled", &call.Enabled)
	}
	d.repeat(&call.Repeat, c)
	if expr := c.expr("providers"); expr != nil {
		if passed := d.passedProviders(expr); passed != nil {
			call.Providers = passed
		}
	}
	if native, ok := c.rest.(*hclsyntax.Body); ok && len(native.Blocks) > 0 {
		first := native.Blocks[0]
		d.fail(first.TypeRange, "Block where an argument belongs", "A module's variables are set by arguments. Write this with an equals sign: %s = { ... }", first.Type)
		return
	}
	args, diags := d.escaped(c).JustAttributes()
	d.add(diags)
	maps.Copy(call.Arguments, args)
}

func (d *decoder) passedProviders(expr hcl.Expression) []PassedProvider {
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		d.fail(expr.Range(), "Literal map required", "Write the providers out in braces, as in: providers = { aws = aws.west }")
	}
	var passed []PassedProvider
	for _, pair := range pairs {
		key := pair.Key
		if wrapped, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
			key = wrapped.Wrapped
		}
		inChild, childOK := d.providerName(key)
		inParent, parentOK := d.providerRef(pair.Value)
		switch {
		case !childOK || !parentOK:
		case slices.ContainsFunc(passed, func(p PassedProvider) bool { return p.InChild == inChild }):
			d.fail(key.Range(), "Provider passed twice", "This call already passes a configuration as %s. Remove one of the two.", inChild)
		default:
			passed = append(passed, PassedProvider{InChild: inChild, InParent: inParent})
		}
	}
	return passed
}

// checkArguments matches a call's arguments with the called module's variables.
func (d *decoder) checkArguments(call *Call, called *Module) {
	for name, arg := range call.Arguments {
		if called.Variables[name] == nil {
			d.fail(arg.NameRange, "Unsupported argument", "The module called as %q has no variable named %q.%s",
				call.Name, name, diag.Suggest(name, maps.Keys(called.Variables)))
		}
	}
	for name, v := range called.Variables {
		if v.Required() && call.Arguments[name] == nil {
			d.fail(call.Range, "Missing required argument", "The module called as %q has no default for its variable %q. Set it in this block.", call.Name, name)
		}
	}
}
