package refactor

import (
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/diag"
)

// Removals finds the removed block that speaks for a stored object.
type Removals struct{ byAddress map[removable]removal }

// removable is a module call, or a resource in it.
type removable struct {
	module   addr.Module
	resource addr.Resource
}

type removal struct {
	block *config.Removed
	in    *config.Tree
}

// or picks between two blocks about one object: forgetting wins, and then r.
func (r removal) or(other removal) removal {
	if r.block == nil || r.block.Destroy && other.block != nil && !other.block.Destroy {
		return other
	}
	return r
}

// IndexRemoved collects the removed blocks of a tree.
func IndexRemoved(tree *config.Tree) *Removals {
	byAddress := map[removable]removal{}
	for t := range tree.All() {
		for _, block := range t.Module.Removed {
			at := removable{t.Path, block.From.Resource}
			for _, name := range block.From.Module.Module().Names() {
				at.module = at.module.Child(name)
			}
			byAddress[at] = byAddress[at].or(removal{block, t})
		}
	}
	return &Removals{byAddress}
}

// For returns the block that covers an instance and the module that it is
// written in, or nil. Of several, one that forgets wins, and then the narrowest.
func (r *Removals) For(instance addr.Instance) (*config.Removed, *config.Tree) {
	if len(r.byAddress) == 0 || instance.Resource.Mode != addr.Managed {
		return nil, nil
	}
	found := r.byAddress[removable{instance.Module.Module(), instance.Resource}]
	for m := instance.Module; m != addr.Root; m = m.Parent() {
		found = found.or(r.byAddress[removable{module: m.Module()}])
	}
	return found.block, found.in
}

func checkRemoved(t *config.Tree) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, block := range t.Module.Removed {
		if at := declaration(t, block.From); at != nil {
			diags = append(diags, diag.Error(&block.Range, "Removed object is still declared",
				"This block says that %s is gone, but it is declared at %s. Delete one of the two blocks.", block.From, at)...)
		}
	}
	return diags
}
