package rules

import (
	"slices"
	"strings"

	"plumb/internal/aws/scope"
	"plumb/internal/review"
)

// awaited lists the objects that an unknown value comes from. It lists none
// unless all that is unknown in it are those attributes of objects of those
// types: anything else might be the value's true source, or choose it. So might
// another such object that is known, as in compact([kept.arn, new.arn])[0].
func awaited(w review.World, o *review.Object, at field, types []string, attributes ...string) []*review.Object {
	if o.Source == nil {
		return nil
	}
	var found, settled []*review.Object
	for _, origin := range o.Source.Origins(at.path) {
		if origin.Variable != "" {
			continue
		}
		from := w.Object(origin.Instance)
		switch {
		case from == nil:
			return nil
		case review.Known(from.After, origin.Attribute):
			if slices.Contains(types, from.Addr.Resource.Type) {
				settled = append(settled, from)
			}
		case !slices.Contains(types, from.Addr.Resource.Type) || !slices.Contains(attributes, origin.Attribute):
			return nil
		case len(found) == 0 || found[len(found)-1].Addr != from.Addr:
			found = append(found, from)
		}
	}
	for _, rival := range settled {
		if !slices.Contains(found, rival) {
			return nil
		}
	}
	return found
}

// reads reports whether a value is computed from any of those attributes of an object.
func (c *check) reads(at field, from *review.Object, attributes ...string) bool {
	return slices.ContainsFunc(c.object.Source.Origins(at.path), func(origin review.Origin) bool {
		return origin.Instance == from.Addr.Instance && slices.Contains(attributes, origin.Attribute)
	})
}

func byARN(types []string, side func(*review.Object) field) *review.Index {
	return &review.Index{Types: types, Keys: func(_ review.World, o *review.Object) []string {
		if arn := side(o).string("arn"); arn != "" {
			return []string{arn}
		}
		return nil
	}}
}

var tasksByARN = byARN(taskTypes, planned)

// tasksByName has each task definition under its family, and under family:revision.
var tasksByName = &review.Index{Types: taskTypes, Keys: func(w review.World, o *review.Object) []string {
	family := planned(o).string("family")
	if family == "" {
		return nil
	}
	place := scope.Of(w, o)
	keys := []string{place.Key(family)}
	if revision := planned(o).get("revision").text().s; revision != "" {
		keys = append(keys, place.Key(family+":"+revision))
	}
	return keys
}}

// lastPart is the name at the end of an ARN. A name stays as it is.
func lastPart(s string) string { return s[strings.LastIndex(s, "/")+1:] }

// linkedTask is the task definition that a service or task set will run, or nil
// if that is not certain.
func (c *check) linkedTask() *task {
	if o := c.taskObject(); o != nil {
		return c.task(o)
	}
	return nil
}

func (c *check) taskObject() *review.Object {
	link := c.get("task_definition")
	switch name := link.text().s; {
	case !link.known():
		found := awaited(c.view, c.object, link, taskTypes, "arn", "arn_without_revision", "id", "revision")
		// A revision alone could be put after any family.
		if len(found) == 1 && c.reads(link, found[0], "arn", "arn_without_revision", "id", "family") {
			return found[0]
		}
		return nil
	case !strings.Contains(lastPart(name), ":"):
		return c.latestRevision(link)
	case strings.HasPrefix(name, "arn:"):
		return c.view.Other(tasksByARN, name, c.object)
	default:
		return c.view.Other(tasksByName, scope.Of(c.view, c.object).Key(name), c.object)
	}
}

// latestRevision follows a family. Anyone may have registered its latest
// revision, unless this plan does so just before the service is given it.
func (c *check) latestRevision(link field) *review.Object {
	if !c.object.Action.Creates() && !changes(c.object, "task_definition") {
		return nil
	}
	key := scope.Of(c.view, c.object).Key(lastPart(link.text().s))
	o := c.view.Other(tasksByName, key, c.object)
	if o == nil || !o.Action.Creates() || c.view.Other(tasksByName, key, o) != nil || !c.reads(link, o, "arn_without_revision", "id", "family") {
		return nil
	}
	return o
}
