package config

import (
	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
)

// The blocks that say what became of existing objects.
var (
	movedShape            = closed("from to")
	removedShape          = closed("from", "lifecycle", "connection", "provisioner TYPE")
	removedLifecycleShape = closed("destroy")
	importShape           = closed("to id identity for_each provider")
)

func (d *decoder) target(expr hcl.Expression) (addr.Target, bool) {
	traversal := d.traversal(expr)
	if traversal == nil {
		return addr.Target{}, false
	}
	target, err := addr.TargetOf(traversal)
	if err != nil {
		d.fail(expr.Range(), "Invalid address", "This must be the address of a module or resource: %s.", err)
	}
	return target, err == nil
}

func (d *decoder) moved(block *hcl.Block) *Moved {
	c := d.split(block.Body, movedShape)
	if !d.require(block, c, "from", "to") {
		return nil
	}
	from, fromOK := d.target(c.expr("from"))
	to, toOK := d.target(c.expr("to"))
	if !fromOK || !toOK {
		return nil
	}
	if from.IsModule() != to.IsModule() || from.Resource.Mode != to.Resource.Mode {
		d.fail(block.DefRange, "Invalid move", "%s cannot move to %s. Both must be modules, both managed resources, or both data resources.", from, to)
	}
	return &Moved{From: from, To: to, Range: block.DefRange}
}

func (d *decoder) removed(block *hcl.Block) *Removed {
	c := d.split(block.Body, removedShape)
	if !d.require(block, c, "from") {
		return nil
	}
	from, ok := d.target(c.expr("from"))
	if !ok {
		return nil
	}
	if from.Resource.Mode != addr.Managed {
		d.fail(c.expr("from").Range(), "Invalid address", "Only managed resources and modules are destroyed. To drop %s, just delete its block.", from)
	} else if from.Key != addr.NoKey || from.Module.String() != string(from.Module.Module()) {
		d.fail(c.expr("from").Range(), "Invalid address", "A removed block names a whole resource or module call. Leave out the keys in brackets.")
	}
	r := &Removed{From: from, Range: block.DefRange}
	var lifecycle content
	if inner := d.single(c, "lifecycle"); inner != nil {
		lifecycle = d.split(inner.Body, removedLifecycleShape)
	}
	d.flag(lifecycle, "destroy", &r.Destroy)
	if lifecycle.args["destroy"] == nil {
		d.fail(block.DefRange, "Removed block must say whether to destroy",
			"Without that, Terraform destroys the objects of %s and OpenTofu keeps them. To keep them and only forget them, add:\n\n  lifecycle { destroy = false }\n\nTo destroy them, add:\n\n  lifecycle { destroy = true }", from)
	}
	d.provisioning(c, &r.Connection, &r.Provisioners)
	for _, p := range r.Provisioners {
		if from.IsModule() || !p.OnDestroy {
			d.fail(p.Range, "Invalid provisioner in a removed block", "A provisioner here needs when = destroy, and the block must name a resource, not a module.")
		}
	}
	return r
}

func (d *decoder) importBlock(block *hcl.Block) *Import {
	c := d.split(block.Body, importShape)
	if !d.require(block, c, "to") {
		return nil
	}
	imp := &Import{To: d.native(c.expr("to")), ID: c.expr("id"), Identity: c.expr("identity"), ForEach: c.expr("for_each"), Range: block.DefRange}
	if (imp.ID == nil) == (imp.Identity == nil) {
		d.fail(block.DefRange, "Invalid import block", "Name the object to import with exactly one of id and identity.")
	}
	if imp.To == nil {
		return nil
	}
	steps, _ := keyed(imp.To)
	to, err := addr.TargetOf(steps)
	if err != nil || to.IsModule() || to.Resource.Mode != addr.Managed {
		d.fail(imp.To.Range(), "Invalid address", `An import goes to one instance of a managed resource, such as aws_vpc.main or module.net["a"].aws_subnet.all[each.key].`)
		return nil
	}
	imp.Module, imp.Resource = to.Module.Module(), to.Resource
	if expr := c.expr("provider"); expr != nil {
		if ref, ok := d.providerRef(expr); ok {
			imp.Provider = &ref
		}
	}
	return imp
}

// checkImports runs on the whole tree. Whether a target is declared is left to
// the plan, which may be asked to generate its configuration.
func (d *decoder) checkImports(root *Tree) {
	seen := map[addr.Target]*Import{}
	for _, imp := range root.Module.Imports {
		if steps, keys := keyed(imp.To); keys == nil {
			to, _ := addr.TargetOf(steps)
			if first := seen[to]; first != nil {
				d.fail(imp.Range, "Duplicate import", "The import block at %s already fills %s. Remove one of the two.", first.Range, to)
			}
			seen[to] = imp
		}
		if imp.Provider == nil {
			continue
		}
		r := root.Module.Resources[imp.Resource]
		if imp.Module != "" || r != nil && r.Provider.ProviderName != imp.Provider.ProviderName {
			d.fail(imp.Provider.Range, "Invalid provider in an import block", "A declared resource is imported with the provider that it uses itself. Remove this argument, and choose the provider in the resource or module block.")
		}
	}
}
