package edits

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/schema"
	"plumb/internal/value"
)

// deleted notes each argument that was set at the last apply, is not now, and
// keeps its value. The next apply forgets that it was set.
func deleted(habits Habits, o *review.Object) (findings []plan.Finding) {
	if o.Stored == nil {
		return nil
	}
	for _, name := range o.Stored.Retained {
		configured := argumentIn(o.Schema, o.Source.Config(), name)
		if !configured.found || !configured.omitted() || o.Source.Ignores(configured.path) {
			continue
		}
		before, _ := mark.Strip(argumentIn(o.Schema, o.Before, name).value)
		after, _ := mark.Strip(argumentIn(o.Schema, o.After, name).value)
		if zero(after) || !value.Equal(before, after) {
			continue
		}
		findings = append(findings, plan.Finding{
			Severity: plan.Note, Summary: "A deleted argument keeps its value", At: o.Source.Locate(configured.path),
			Detail: fmt.Sprintf("%s is no longer set, which the provider takes to mean that it is to be left as it is. %s\n\nThis note is not repeated after the next apply.",
				name, cmp.Or(habits.Removal(o.Addr.Resource.Type, name), configured.removal())),
		})
	}
	return findings
}

// argument is what a name of schema.Block.Retained leads to.
type argument struct {
	// found is false if a block on the way is gone, or the schema has changed.
	found   bool
	name    string
	path    cty.Path
	value   cty.Value
	isBlock bool
}

func argumentIn(b *schema.Block, v cty.Value, dotted string) (a argument) {
	for {
		var nested bool
		a.name, dotted, nested = strings.Cut(dotted, ".")
		n := b.Blocks[a.name]
		if v, _ = v.Unmark(); v.IsNull() || !v.IsKnown() || n == nil && (nested || b.Attributes[a.name] == nil) {
			return argument{value: absent}
		}
		a.path = a.path.GetAttr(a.name)
		if v, _ = v.GetAttr(a.name).Unmark(); !nested {
			a.found, a.value, a.isBlock = true, v, n != nil
			return a
		}
		if b, v = n.Block, n.Only(v); n.Nesting == schema.List {
			a.path = a.path.IndexInt(0)
		}
	}
}

// omitted is false for = [], which is the way to remove entries.
func (a argument) omitted() bool { return a.value.IsNull() || a.isBlock && schema.Unset(a.value) }

func (a argument) removal() string {
	switch ty := a.value.Type(); {
	case a.isBlock:
		return "To change that, write the block again with the settings that you want."
	case ty.IsListType() || ty.IsSetType():
		return fmt.Sprintf("To remove its entries, write %s = [].", a.name)
	case ty.IsMapType():
		return fmt.Sprintf("To remove its entries, write %s = {}.", a.name)
	}
	return fmt.Sprintf("To be rid of that value, set %s to the one that you want.", a.name)
}
