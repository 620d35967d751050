package schema

import "github.com/zclconf/go-cty/cty"

// Ignore applies ignore_changes: it copies the prior value at each path into
// the configuration. A path that either side lacks is skipped, except that a
// final map key is restored or deleted to match the prior map.
func (b *Block) Ignore(prior, config cty.Value, paths []cty.Path) cty.Value {
	if !present(prior) {
		return config
	}
	for _, path := range paths {
		config, _ = restore(prior, config, path)
	}
	return config
}

func restore(prior, config cty.Value, path cty.Path) (cty.Value, bool) {
	if len(path) == 0 {
		return prior, !prior.RawEquals(config)
	}
	if _, dotted := path[0].(cty.GetAttrStep); dotted && config.Type().IsMapType() {
		return config, false // in Terraform, tags["a"] is ignored but tags.a is not
	}
	key := stepKey(path[0])
	if len(path) == 1 && config.Type().IsMapType() && key.Type() == cty.String {
		return restoreKey(prior, config, key)
	}
	old, inPrior := child(prior, key)
	configured, inConfig := child(config, key)
	if !inPrior || !inConfig {
		return config, false
	}
	restored, changed := restore(old, configured, path[1:])
	if !changed {
		return config, false
	}
	return editElements(config, func(k, v cty.Value) (cty.Value, bool) {
		if k.RawEquals(key) {
			return restored, true
		}
		return v, false
	})
}

func restoreKey(prior, config, key cty.Value) (cty.Value, bool) {
	old, inPrior := child(prior, key)
	configured, inConfig := child(config, key)
	if !config.IsKnown() || inPrior == inConfig && old.RawEquals(configured) {
		return config, false
	}
	entries := map[string]cty.Value{}
	if !config.IsNull() && config.LengthInt() > 0 {
		entries = config.AsValueMap()
	}
	if inPrior {
		entries[key.AsString()] = old
	} else {
		delete(entries, key.AsString())
	}
	return keyed(config.Type(), entries), true
}

// IgnoreAll is the configuration that ignore_changes = all stands for: the
// prior object without the attributes that no configuration may set.
func (b *Block) IgnoreAll(prior cty.Value) cty.Value {
	enter := func(n *Nested) bool { return n.Block.hasComputed() }
	v, _ := b.editAttributes(prior, enter, func(a *Attribute, v cty.Value) (cty.Value, bool) {
		return cty.NullVal(v.Type()), a.Computed && !a.Optional && !v.IsNull()
	})
	return v
}
