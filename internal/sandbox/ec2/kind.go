package ec2

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"plumb/internal/sandbox/api"
)

// kind is one kind of object. T is the SDK's description of it, stored without its tags and whatever else view adds.
type kind[T any] struct {
	api.Table[T]
	prefix    string // of its ids
	resource  types.ResourceType
	notFound  string // the error code for an unknown id
	malformed string // and, where AWS has one, for an id of the wrong form

	filters filterSet // the first is the id
	indexed string    // the filters whose terms, NAME=VALUE, are in the table's index
	view    func(c *api.Call, row *T, tags []types.Tag)
}

func term(filter, value string) string { return filter + "=" + value }

// newID returns an id that sorts after the earlier ones, so that objects are listed in the order of their making.
func (k *kind[T]) newID(c *api.Call) string {
	return fmt.Sprintf("%s-0%06x%s", k.prefix, c.Next("ec2/id"), c.Hex(10))
}

// check fails if there is no such object.
func (k *kind[T]) check(c *api.Call, id string) error {
	if k.Has(c, id) {
		return nil
	}
	if k.malformed != "" && !wellFormed(k.prefix, id) {
		return api.Errorf(k.malformed, "Invalid id: %q (expecting \"%s-...\")", id, k.prefix)
	}
	return api.Errorf(k.notFound, "The %s ID '%s' does not exist", k.resource, id)
}

// wellFormed reports whether an id is the prefix, a hyphen and 8 or 17 hexadecimal digits.
func wellFormed(prefix, id string) bool {
	digits, ok := strings.CutPrefix(id, prefix+"-")
	return ok && (len(digits) == 8 || len(digits) == 17) && strings.Trim(digits, "0123456789abcdef") == ""
}

// need returns the stored object, or AWS's error for its absence.
func (k *kind[T]) need(c *api.Call, id string) (*T, error) {
	if row := k.Get(c, id); row != nil {
		return row, nil
	}
	return nil, k.check(c, id)
}

// show returns an object that exists as AWS describes it.
func (k *kind[T]) show(c *api.Call, id string) *T {
	row := k.Get(c, id)
	k.view(c, row, api.TagList[types.Tag](tagsOf(c, id)))
	return row
}

// tag gives a new object the tags of the request that made it.
func (k *kind[T]) tag(c *api.Call, id string, specs []types.TagSpecification) error {
	for _, spec := range specs {
		if spec.ResourceType != k.resource {
			return c.Invalid("'%s' is not a valid taggable resource type for this operation.", spec.ResourceType)
		}
		if len(spec.Tags) == 0 {
			return c.Invalid("A tag specification must have at least one tag.")
		}
		if err := addTags(c, id, spec.Tags); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes objects with their tags.
func (k *kind[T]) remove(c *api.Call, ids ...string) {
	for _, id := range ids {
		k.Delete(c, id)
		tagTable.Delete(c, id)
	}
}

// describe answers a Describe call. An unknown id fails the call; a filter that matches nothing does not.
func (k *kind[T]) describe(c *api.Call, ids []string, filters []types.Filter, token *string, size *int32) ([]T, *string, error) {
	if len(ids) > 0 && size != nil {
		return nil, nil, api.Errorf(invalidCombination, "A list of ids cannot be used with the parameter maxResults.")
	}
	if err := k.filters.check(c, filters, true); err != nil {
		return nil, nil, err
	}
	for _, id := range ids {
		if err := k.check(c, id); err != nil {
			return nil, nil, err
		}
	}
	if len(ids) == 0 {
		ids = k.candidates(c, filters)
	}
	shown := map[string]*T{}
	var found []string
	for _, id := range api.Unique(ids) {
		if row := k.show(c, id); k.filters.match(row, tagsOf(c, id), filters) {
			shown[id], found = row, append(found, id)
		}
	}
	some, next, err := api.PageKeys(c, found, paging(token, size))
	return api.Map(some, func(id string) T { return *shown[id] }), next, err
}

func paging(token *string, size *int32) api.Paging {
	return api.Paging{Token: token, Size: size, Min: 5, Max: 1000}
}

// candidates returns the ids that may match, without reading the whole table where a filter allows.
func (k *kind[T]) candidates(c *api.Call, filters []types.Filter) []string {
	for _, f := range filters {
		switch {
		case strings.ContainsAny(strings.Join(f.Values, ""), `*?\`):
		case *f.Name == k.filters.first():
			return slices.DeleteFunc(slices.Clone(f.Values), func(id string) bool { return !k.Has(c, id) })
		case slices.Contains(strings.Fields(k.indexed), *f.Name):
			return slices.Concat(api.Map(f.Values, func(v string) []string { return k.FindKeys(c, term(*f.Name, v)) })...)
		}
	}
	return k.Keys(c, "")
}
