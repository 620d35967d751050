package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

var queryShape = closed("", "list TYPE NAME", "provider NAME", "variable NAME", "locals")

// Search has the arguments that only a list block takes.
type Search struct {
	IncludeResource hcl.Expression
	Limit           hcl.Expression
}

func isQueryFile(name string) bool {
	return strings.HasSuffix(name, ".tfquery.hcl") || strings.HasSuffix(name, ".tfquery.json")
}

func (d *decoder) listArguments(r *Resource, c content) {
	r.Search = &Search{IncludeResource: c.expr("include_resource"), Limit: c.expr("limit")}
	if c.expr("provider") == nil {
		d.fail(r.Range, "List without a provider", "A list block says where to search. Add: provider = %s", r.Provider.Local)
	}
}

// Lists returns the list blocks of dir's query files, as far as they can be
// read. It serves init, which a fault in those files must not stop.
func Lists(dir string) []*Resource {
	sources, _ := readSources(dir, isQueryFile)
	var lists []*Resource
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		lists = append(lists, parseFile(sources[name], filepath.Join(dir, name)).resources...)
	}
	return lists
}
