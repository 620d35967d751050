package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// Binding is the configuration that a provider reference leads to.
type Binding struct {
	Config addr.ProviderConfig // without a key
	Block  *Provider           // nil if the configuration is implied, and so empty
	// Key picks an instance of a Block with for_each, and is otherwise nil.
	Key hcl.Expression
	// KeyCall is the module whose call has Key in its providers argument. It is
	// nil if Key is the reference's own.
	KeyCall *Tree
}

// passed finds what t's call passes for a slot of t's module.
func (t *Tree) passed(slot providerSlot) *ProviderRef {
	if t.Call != nil {
		for i, p := range t.Call.Providers {
			if t.Module.slot(p.InChild) == slot {
				return &t.Call.Providers[i].InParent
			}
		}
	}
	return nil
}

// ResolveProvider follows a reference in t's module, through providers
// arguments and inheritance, to the configuration that serves it.
func (t *Tree) ResolveProvider(ref ProviderRef) (Binding, hcl.Diagnostics) {
	b, slot := Binding{Key: ref.Key}, t.Module.slot(ref.ProviderName)
	for ; ; t = t.Parent {
		if from := t.passed(slot); from != nil {
			if b.Key != nil {
				return b, needlessKey(b.Key, ref)
			}
			ref, slot = *from, t.Parent.Module.slot(from.ProviderName)
			if b.Key = ref.Key; b.Key != nil {
				b.KeyCall = t
			}
			continue
		}
		// Only default configurations are inherited.
		if b.Block = t.Module.configs[slot]; b.Block != nil || t.Parent == nil || slot.alias != "" {
			b.Config = addr.ProviderConfig{Module: t.Path, Provider: slot.provider, Alias: slot.alias}
			return b, t.checkBinding(b, ref)
		}
	}
}

func (t *Tree) checkBinding(b Binding, ref ProviderRef) hcl.Diagnostics {
	switch repeated := b.Block != nil && b.Block.ForEach != nil; {
	case b.Block == nil && ref.Alias != "":
		advice := "Add a provider block with that alias."
		if t.Parent != nil {
			advice = "Aliased configurations are not inherited: pass it in the providers argument of " + string(t.Path) + "."
		}
		var known []string
		for name := range t.Module.Providers {
			known = append(known, name.String())
		}
		return diag.Error(new(ref.Range), "Unknown provider configuration", "There is no provider configuration %s here. %s%s",
			ref.ProviderName, advice, diag.Suggest(ref.String(), slices.Values(known)))
	case repeated && b.Key == nil:
		return diag.Error(new(ref.Range), "Provider instance not chosen", "%s has for_each. Choose one instance, as in %[1]s[each.key].", ref.ProviderName)
	case !repeated && b.Key != nil:
		return needlessKey(b.Key, ref)
	}
	return nil
}

func needlessKey(key hcl.Expression, ref ProviderRef) hcl.Diagnostics {
	return diag.Error(key.Range().Ptr(), "Provider has no instances", "%s is a single configuration here, without for_each. Remove the key.", ref.ProviderName)
}

// awaits reports whether b is in the root's configuration_aliases and has no block.
// A test file may give it one; otherwise the resources that use it are refused.
func (t *Tree) awaits(b Binding) bool {
	for t.Parent != nil {
		t = t.Parent
	}
	for _, r := range t.Module.Requirements {
		if b.Block == nil && b.Config.Module == "" && r.Provider == b.Config.Provider && slices.Contains(r.Aliases, b.Config.Alias) {
			return true
		}
	}
	return false
}

// checkPassing matches the providers argument of t's call with t's module.
func (d *decoder) checkPassing(t *Tree) {
	for _, p := range t.Call.Providers {
		if b, diags := t.Parent.ResolveProvider(p.InParent); !t.awaits(b) {
			d.add(diags)
		}
		slot, given := t.Module.slot(p.InChild), t.Parent.ProviderOf(p.InParent.Local)
		if own := t.Module.configs[slot]; own != nil && !own.isProxy() {
			d.fail(p.InParent.Range, "Provider cannot be passed", "The called module configures %s itself, at %s. Remove that block or this entry.", p.InChild, own.Range)
		}
		if given != slot.provider {
			d.fail(p.InParent.Range, "Provider type mismatch", "%s is %s here, but %s is %s in the called module. Give both the same source in their modules' required_providers.",
				p.InParent.Local, given.Short(), p.InChild.Local, slot.provider.Short())
		}
	}
	for local, r := range t.Module.Requirements {
		for _, alias := range r.Aliases {
			if slot := (providerSlot{r.Provider, alias}); t.passed(slot) == nil && t.Module.configs[slot] == nil {
				d.fail(t.Call.Range, "Missing provider configuration", "The called module lists %s in its configuration_aliases. Pass it one, as in: providers = { %[1]s = %s }",
					ProviderName{local, alias}, local)
			}
		}
	}
}

// checkOwnProviders refuses a configuration inside a module that may have no
// instance, or several, or that must wait for something.
func (d *decoder) checkOwnProviders(t *Tree) {
	for _, p := range t.Module.Providers {
		for up := t; up.Call != nil; up = up.Parent {
			if (up.Call.Repeat != Repeat{} || up.Call.DependsOn != nil) && !p.isProxy() {
				d.fail(up.Call.Range, "Module configures its own provider",
					"This call cannot have count, for_each, enabled or depends_on, because of the provider block at %s. Move that block to the root module, and pass it down with providers.", p.Range)
			}
		}
	}
}
