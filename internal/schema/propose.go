package schema

import "github.com/zclconf/go-cty/cty"

// Propose is the proposed new state that a provider plans from: the
// configuration, with prior values for the computed attributes that it leaves
// null. With a null prior those stay null.
func (b *Block) Propose(prior, config cty.Value) cty.Value {
	proposed, _ := b.propose(prior, config)
	return proposed
}

func (b *Block) propose(prior, config cty.Value) (cty.Value, bool) {
	if !b.hasComputed() || !present(prior) {
		return config, false
	}
	return b.editFields(config, func(name string, config cty.Value) (cty.Value, bool) {
		if a := b.Attributes[name]; a != nil && a.Computed && config.IsNull() {
			prior := field(prior, name)
			if prior.IsNull() || a.Optional && a.Nested != nil && a.Nested.wasConfigured(prior) {
				return config, false
			}
			return prior, true
		}
		if n := b.nested(name); n != nil {
			return n.propose(field(prior, name), config)
		}
		return config, false
	})
}

func (n *Nested) propose(prior, config cty.Value) (cty.Value, bool) {
	switch {
	case !n.Block.hasComputed() || !present(prior) || !present(config):
		return config, false
	case n.single():
		return n.Block.propose(prior, config)
	case n.Nesting == Set:
		return n.proposeSet(prior, config)
	}
	return n.editObjects(config, func(key, config cty.Value) (cty.Value, bool) {
		prior, _ := child(prior, key)
		return n.Block.propose(prior, config)
	})
}

// proposeSet pairs each configured element with the first unused prior one
// that could have come from it.
func (n *Nested) proposeSet(prior, config cty.Value) (cty.Value, bool) {
	priors := newIndex(prior)
	used := make([]bool, len(priors.elements))
	return n.editObjects(config, func(_, config cty.Value) (cty.Value, bool) {
		if !config.IsWhollyKnown() {
			return config, false
		}
		for _, i := range priors.candidates(n.Block.DeferredRead(config)) {
			if !used[i] && n.Block.cameFrom(priors.elements[i], config) {
				used[i] = true
				return n.Block.propose(priors.elements[i], config)
			}
		}
		return config, false
	})
}

// cameFrom reports whether prior differs from config only at computed
// attributes that config leaves null.
func (b *Block) cameFrom(prior, config cty.Value) bool {
	if !present(prior) || !present(config) {
		return prior.IsNull() && config.IsNull()
	}
	for name := range b.names() {
		prior, config := field(prior, name), field(config, name)
		if a := b.Attributes[name]; a != nil && a.Computed && config.IsNull() {
			continue
		}
		if n := b.nested(name); !same(prior, config) && (n == nil || !n.cameFrom(prior, config)) {
			return false
		}
	}
	return true
}

func (n *Nested) cameFrom(prior, config cty.Value) bool {
	if n.single() {
		return n.Block.cameFrom(prior, config)
	}
	if n.Nesting == Set || !present(prior) || !present(config) || prior.LengthInt() != config.LengthInt() {
		return false
	}
	for key, config := range config.Elements() {
		if prior, ok := child(prior, key); !ok || !n.Block.cameFrom(prior, config) {
			return false
		}
	}
	return true
}

// wasConfigured reports whether v holds something that only a user can have
// set, so that its absence from the configuration is a removal.
func (n *Nested) wasConfigured(v cty.Value) bool {
	objects := []cty.Value{v}
	if !n.single() && present(v) {
		objects = v.AsValueSlice()
	}
	configured := func(a *Attribute, v cty.Value) bool { return !a.Computed && !v.IsNull() }
	for _, object := range objects {
		if n.Block.findAttributes(object, nil, func(*Block) bool { return true }, configured) != nil {
			return true
		}
	}
	return false
}

// DeferredRead is the value of a data source that cannot be read yet: its
// configuration, with the computed attributes that it leaves null unknown.
// As in Terraform, those inside sets stay null, so a set keeps a known length.
func (b *Block) DeferredRead(config cty.Value) cty.Value {
	enter := func(n *Nested) bool { return n.Nesting != Set && n.Block.hasComputed() }
	v, _ := b.editAttributes(config, enter, func(a *Attribute, v cty.Value) (cty.Value, bool) {
		if !a.Computed || !v.IsNull() {
			return v, false
		}
		return cty.UnknownVal(a.ImpliedType()), true
	})
	return v
}
