package owners

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/scope"
	"plumb/internal/review"
)

// key identifies the parent that has a name, as seen from one value of o.
func (l *list) key(w review.World, o *review.Object, v cty.Value, name string) string {
	if l.reach == everywhere {
		return name
	}
	// A replacement may move an object to another region.
	side, change := *o, *o.Change
	change.After, side.Change = v, &change
	s := scope.Of(w, &side)
	if l.reach == inAccount {
		s = s.Global()
	}
	return s.Key(name)
}

// unnamed is the key of a parent whose name only the apply will tell.
func unnamed(at fmt.Stringer) string { return "\x00" + at.String() }

// parentIndexes files each list's parents under all the keys that they have or will have.
var parentIndexes = indexes(func(l *list) *review.Index {
	return &review.Index{Types: l.parents, Keys: func(w review.World, o *review.Object) []string {
		if l.parents == nil && !taggable(o) {
			return nil
		}
		keys := []string{unnamed(o.Addr.Instance)}
		for _, v := range []cty.Value{o.Before, o.After} {
			for _, field := range l.names {
				if name := review.String(v, field); name != "" {
					keys = append(keys, l.key(w, o, v, name))
				}
			}
		}
		return slices.Compact(keys)
	}}
})

// taggable leaves out other services' objects, such as a log group named after an instance.
func taggable(o *review.Object) bool {
	arn := review.String(o.Before, "arn")
	return o.Schema.Attributes["tags_all"] != nil && (arn == "" || strings.Contains(arn, ":ec2:") || strings.Contains(arn, ":ecs:"))
}

func indexes(of func(*list) *review.Index) map[*list]*review.Index {
	all := map[*list]*review.Index{}
	for _, l := range table {
		all[l] = of(l)
	}
	return all
}

// elements lists what in.read takes of the argument in v.
func (in inline) elements(v cty.Value) []cty.Value {
	all, _ := review.Get(v, in.argument).Unmark()
	if all.IsNull() || !all.IsKnown() || !all.Type().IsMapType() {
		return review.Elements(all)
	}
	var keys []cty.Value
	for key := range all.Elements() {
		keys = append(keys, key)
	}
	return keys
}

func (in inline) entries(v cty.Value, parent string) []entry {
	var entries []entry
	for _, element := range in.elements(v) {
		entries = append(entries, in.read(element, parent)...)
	}
	return entries
}

// declared lists the entries that a parent's configuration asks for. Its planned
// value cannot tell, since an argument that is left out takes on all that exists.
func (in inline) declared(w review.World, o *review.Object, name string) []entry {
	if o.Source == nil || o.Unplanned || o.After.IsNull() {
		return nil
	}
	entries := in.entries(o.Source.Config(), name)
	if in.defaults != "" {
		for _, block := range review.Elements(w.ProviderConfig(o.Provider), in.defaults) {
			entries = append(entries, in.entries(block, name)...)
		}
	}
	return entries
}

func (in inline) path() cty.Path { return cty.GetAttrPath(in.argument) }

// only cuts the argument in v down to the entries that keep accepts. Blocks stay
// as AWS reported them where they can, so that the provider sees no difference.
func (in inline) only(v cty.Value, parent string, keep func(entry) bool) (kept cty.Value, found bool) {
	var elements []cty.Value
	for _, element := range in.elements(v) {
		element, _ = element.UnmarkDeep()
		entries := in.read(element, parent)
		if others := slices.DeleteFunc(slices.Clone(entries), keep); len(others) < len(entries) {
			elements = append(elements, review.Omit(element, omitted(others)))
		}
	}
	if len(elements) == 0 {
		return cty.NilVal, false
	}
	all, _ := review.Get(v, in.argument).UnmarkDeep()
	if !all.Type().IsMapType() {
		return cty.SetVal(elements), true
	}
	values := map[string]cty.Value{}
	for _, key := range elements {
		values[key.AsString()] = all.Index(key)
	}
	return cty.MapVal(values), true
}

// omitted is entries in the form that review.Omit takes.
func omitted(entries []entry) map[string][]cty.Value {
	fields := map[string][]cty.Value{}
	for _, e := range entries {
		fields[e.field] = append(fields[e.field], e.value)
	}
	return fields
}
