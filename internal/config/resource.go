package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
)

const metaArguments = "count for_each provider depends_on"

var (
	resourceShapes = [...]*shape{
		addr.Managed:   open(metaArguments, "lifecycle", "connection", "provisioner TYPE", "locals", "_"),
		addr.Data:      open(metaArguments, "lifecycle", "locals", "_"),
		addr.Ephemeral: open(metaArguments, "lifecycle", "locals", "_"),
		addr.Action:    closed("count for_each provider", "config"),
		addr.List:      closed("count for_each provider include_resource limit", "config"),
	}
	managedLifecycleShape = closed("enabled create_before_destroy prevent_destroy destroy ignore_changes replace_triggered_by",
		"precondition", "postcondition", "action_trigger")
	readLifecycleShape = closed("enabled", "precondition", "postcondition")
	triggerShape       = closed("events condition actions")
	checkShape         = closed("", "data TYPE NAME", "assert")

	wildcard = cty.StringVal("*")
	modes    = map[string]addr.Mode{"resource": addr.Managed, "data": addr.Data, "ephemeral": addr.Ephemeral, "action": addr.Action, "list": addr.List}
)

func resourceAddr(block *hcl.Block) addr.Resource {
	return addr.Resource{Mode: modes[block.Type], Type: block.Labels[0], Name: block.Labels[1]}
}

// impliedRef is the provider that a type names before its first underscore.
func impliedRef(resourceType string, at hcl.Range) ProviderRef {
	local, _, _ := strings.Cut(resourceType, "_")
	return ProviderRef{ProviderName: ProviderName{Local: local}, Range: at}
}

func newResource(block *hcl.Block) *Resource {
	return &Resource{Addr: resourceAddr(block), Provider: impliedRef(block.Labels[0], block.DefRange), Range: block.DefRange}
}

func (d *decoder) resource(r *Resource, block *hcl.Block) {
	c := d.split(block.Body, resourceShapes[r.Addr.Mode])
	if expr := c.expr("provider"); expr != nil {
		r.Provider, _ = d.providerRef(expr)
	} else if local := r.Provider.Local; !isPlainLocalName(local) {
		r.Provider.Local = strings.ToLower(local)
		d.checkLocalName(r.Provider.Local, block.LabelRanges[0])
	}
	body := d.escaped(c)
	if r.Addr.Mode == addr.List {
		d.listArguments(r, c)
	}
	if r.Addr.Mode == addr.Action || r.Addr.Mode == addr.List {
		body = hcl.EmptyBody()
		if config := d.single(c, "config"); config != nil {
			body = config.Body
		}
	}
	r.Body = Overridden(r.Body, body)
	d.reserved(c, "locals")
	d.dependsOn(c, &r.DependsOn)
	if lifecycle := d.single(c, "lifecycle"); lifecycle != nil {
		d.lifecycle(r, lifecycle)
	}
	d.repeat(&r.Repeat, c)
	d.provisioning(c, &r.Connection, &r.Provisioners)
	if r.Check != nil && (r.Repeat != Repeat{} || d.single(c, "lifecycle") != nil) {
		d.fail(block.DefRange, "Invalid data block in a check", "A data block inside a check takes no count, for_each or lifecycle. Remove them, or move the block out of the check.")
	}
}

// repeat reads count and for_each, once enabled has been read.
func (d *decoder) repeat(r *Repeat, c content) {
	c.set("count", &r.Count)
	c.set("for_each", &r.ForEach)
	const summary = "Conflicting ways to repeat a block"
	switch {
	case r.Enabled != nil && (r.Count != nil || r.ForEach != nil):
		d.fail(r.Enabled.Range(), summary, "A block with count or for_each cannot have enabled too. Keep one of them.")
	case r.Count == nil || r.ForEach == nil:
	case c.args["count"] != nil && c.args["for_each"] != nil:
		d.fail(r.ForEach.Range(), summary, "A block takes count or for_each, not both. Keep one of them.")
	default:
		// The peers accept this, and use count whichever file it is in.
		d.warn(r.ForEach.Range(), summary, "With its overrides this block has both count and for_each, and only count is used. Remove one of them.")
		r.ForEach = nil
	}
}

func (d *decoder) lifecycle(r *Resource, block *hcl.Block) {
	s := readLifecycleShape
	if r.Addr.Mode == addr.Managed {
		s = managedLifecycleShape
	}
	c := d.split(block.Body, s)
	c.set("enabled", &r.Enabled)
	c.set("prevent_destroy", &r.PreventDestroy)
	d.flag(c, "create_before_destroy", &r.CreateBeforeDestroy)
	destroy := !r.Keep
	d.flag(c, "destroy", &destroy)
	r.Keep = !destroy
	d.ignoreChanges(r, c.expr("ignore_changes"))
	if expr := c.expr("replace_triggered_by"); !d.override {
		r.ReplaceTriggeredBy = d.list(expr, d.replaceTrigger)
	} else if expr != nil {
		// Both peers drop it silently. Applying it would replace what they keep.
		d.warn(expr.Range(), "Override has no effect", "replace_triggered_by cannot be overridden. Write it in the resource's own block.")
	}
	r.Preconditions = append(r.Preconditions, d.conditions(c, "precondition")...)
	r.Postconditions = append(r.Postconditions, d.conditions(c, "postcondition")...)
	var triggers []*ActionTrigger
	for _, inner := range c.blocks {
		if inner.Type == "action_trigger" {
			triggers = append(triggers, d.actionTrigger(inner))
		}
	}
	if triggers != nil {
		r.Triggers = triggers
	}
}

// ignoreChanges lets no override clear the list or undo "all", as in Terraform.
func (d *decoder) ignoreChanges(r *Resource, expr hcl.Expression) {
	if expr == nil {
		return
	}
	if hcl.ExprAsKeyword(expr) == "all" {
		r.IgnoreAll = true
		return
	}
	var paths []hcl.Traversal
	for _, item := range d.list(expr, d.ignoredPath) {
		if d.traversal(item) != nil {
			path, _ := hcl.RelTraversalForExpr(item)
			paths = append(paths, path)
		}
	}
	if paths != nil {
		r.IgnoreChanges = paths
	}
}

func (d *decoder) ignoredPath(expr hcl.Expression) hcl.Expression {
	if v, _ := expr.Value(nil); v.RawEquals(wildcard) {
		d.fail(expr.Range(), "Wildcard in ignore_changes", `The form ["*"] went with Terraform 0.11. Write: ignore_changes = all`)
		return nil
	}
	return d.unquoted(expr)
}

// notResources are the names that start a reference to anything but a managed resource.
var notResources = []string{"var", "local", "module", "data", "ephemeral", "action", "list", "path", "terraform", "tofu", "count", "each", "self"}

func (d *decoder) replaceTrigger(expr hcl.Expression) hcl.Expression {
	if expr = d.native(expr); expr == nil {
		return nil
	}
	steps, keys := keyed(expr)
	if len(steps) < 2 || addr.StepName(steps[1]) == "" || slices.Contains(notResources, steps.RootName()) {
		d.fail(expr.Range(), "Invalid replace_triggered_by entry", "Each entry names a managed resource of this module, one of its instances, or an attribute of one. To replace on any other value, put it in the input of a terraform_data and name that.")
		return nil
	}
	d.checkKeys(keys, "replace_triggered_by")
	return expr
}

func (d *decoder) actionTrigger(block *hcl.Block) *ActionTrigger {
	c, before := d.split(block.Body, triggerShape), len(d.diags)
	t := &ActionTrigger{Condition: c.expr("condition"), Actions: d.list(c.expr("actions"), d.actionRef), Range: block.DefRange}
	for _, expr := range d.list(c.expr("events"), d.native) {
		switch event := d.keyword(expr, "before_create", "after_create", "before_update", "after_update"); {
		case slices.Contains(t.Events, event):
			d.fail(expr.Range(), "Duplicate event", "This trigger already lists %s. Remove one.", event)
		case event != "":
			t.Events = append(t.Events, event)
		}
	}
	if (t.Events == nil || t.Actions == nil) && len(d.diags) == before {
		d.fail(block.DefRange, "Incomplete action_trigger", "A trigger needs at least one entry in events and one in actions.")
	}
	return t
}

func (d *decoder) actionRef(expr hcl.Expression) hcl.Expression {
	if expr = d.native(expr); expr == nil {
		return nil
	}
	steps, _ := keyed(expr)
	if to, err := addr.TargetOf(steps); err != nil || to.Module != addr.Root || to.Resource.Mode != addr.Action {
		d.fail(expr.Range(), "Invalid action reference", "Name an action of this module as action.TYPE.NAME, with a key if it has count or for_each.")
		return nil
	}
	return expr
}

func (d *decoder) check(block *hcl.Block) *Check {
	c, before := d.split(block.Body, checkShape), len(d.diags)
	check := &Check{Name: block.Labels[0], Asserts: d.conditions(c, "assert"), Range: block.DefRange}
	if check.Asserts == nil && len(d.diags) == before {
		d.fail(block.DefRange, "Check without assertions", "Add at least one assert block to this check.")
	}
	if data := d.single(c, "data"); data != nil {
		d.checkLabels(data)
		check.Data = newResource(data)
		check.Data.Check = check
		d.resource(check.Data, data)
	}
	return check
}
