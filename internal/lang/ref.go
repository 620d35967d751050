// Package lang compiles expressions and blocks once, and evaluates them for
// any number of instances.
package lang

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
)

// Kind is the kind of block that a reference names.
type Kind uint8

// The kinds. A reference to anything else, such as each.key, names no block.
const (
	Variable Kind = iota
	Local
	Resource
	Module
)

// Name identifies a block within its module.
type Name struct {
	Kind     Kind
	Label    string        // of all but a resource
	Resource addr.Resource // of a resource
}

func (n Name) String() string {
	if n.Kind == Resource {
		return n.Resource.String()
	}
	return [...]string{Variable: "var.", Local: "local.", Module: "module."}[n.Kind] + n.Label
}

// Ref is one mention of a block.
type Ref struct {
	Name
	// Rest is what follows the block's name: a key, attributes, an output.
	Rest  hcl.Traversal
	Range hcl.Range
	// Guarded is set where a failure may go unnoticed, as inside try.
	Guarded bool
	Use     Use

	// prefixed is set for the long form resource.TYPE.NAME.
	prefixed bool
}

// Use is what a reference is for.
type Use uint8

// The uses.
const (
	// Read takes the block's value.
	Read Use = 1 << iota
	// DependsOn only waits, as depends_on does.
	DependsOn
	// Address names the block's instances, as replace_triggered_by does.
	Address
)

// Split separates a literal instance key from the steps after it.
func (r *Ref) Split() (key addr.Key, rest hcl.Traversal) {
	if len(r.Rest) > 0 {
		if index, ok := r.Rest[0].(hcl.TraverseIndex); ok {
			key, _ = addr.KeyOf(index.Key) // evaluation reports a bad key
			return key, r.Rest[1:]
		}
	}
	return addr.NoKey, r.Rest
}

// Output is the output that a module reference names; empty for the whole module.
func (r *Ref) Output() string {
	if _, rest := r.Split(); len(rest) > 0 {
		return addr.StepName(rest[0])
	}
	return ""
}

// Scope says which names that belong to one instance an expression may use.
type Scope struct {
	Count, Each, Self bool
}

var attributesOf = map[string][]string{
	"count":     {"index"},
	"each":      {"key", "value"},
	"path":      {"module", "root", "cwd"},
	"terraform": {"workspace", "applying"},
	"tofu":      {"workspace", "applying"},
}

// builtin checks a reference that names no block, and reports whether t is one.
func (s Scope) builtin(t hcl.Traversal) (bool, hcl.Diagnostics) {
	root, at := t.RootName(), t.SourceRange().Ptr
	names, fixed := attributesOf[root]
	switch {
	case root == "self" && !s.Self:
		return true, diag.Error(at(), "No self here", "self is the resource's own object, and exists only in its provisioner, connection and postcondition blocks.")
	case root == "count" && !s.Count:
		return true, diag.Error(at(), "No count here", "count.index exists only inside a block that sets count, and not in the count argument itself.")
	case root == "each" && !s.Each:
		return true, diag.Error(at(), "No each here", "each.key and each.value exist only inside a block that sets for_each, and not in the for_each argument itself. Inside a dynamic block, use the block's name in place of each.")
	case fixed && !slices.Contains(names, stepName(t, 1)):
		return true, diag.Error(at(), "Invalid reference", "%s must be followed by one of: %s.%s",
			root, strings.Join(names, ", "), diag.Suggest(stepName(t, 1), slices.Values(names)))
	}
	return fixed || root == "self", nil
}

var (
	kindOfRoot = map[string]Kind{"var": Variable, "local": Local, "module": Module}
	modeOfRoot = map[string]addr.Mode{"resource": addr.Managed, "data": addr.Data, "ephemeral": addr.Ephemeral, "action": addr.Action, "list": addr.List}
)

// ParseRef reads a traversal as a reference to a block.
func ParseRef(t hcl.Traversal) (Ref, hcl.Diagnostics) {
	ref, root := Ref{Range: t.SourceRange()}, t.RootName()
	steps, form := 2, root+".NAME"
	if kind, ok := kindOfRoot[root]; ok {
		ref.Name = Name{Kind: kind, Label: stepName(t, 1)}
	} else {
		mode, prefixed := modeOfRoot[root]
		if prefixed {
			steps, form = 3, root+".TYPE.NAME"
		}
		ref.Name = Name{Kind: Resource, Resource: addr.Resource{Mode: mode, Type: stepName(t, steps-2), Name: stepName(t, steps-1)}}
		ref.prefixed = prefixed && mode == addr.Managed
	}
	if stepName(t, steps-2) == "" || stepName(t, steps-1) == "" {
		return ref, diag.Error(ref.Range.Ptr(), "Invalid reference",
			"A reference that starts with %s has the form %s. If this is meant as text, put it in quotes.", root, form)
	}
	ref.Rest = t[steps:]
	return ref, nil
}

func stepName(t hcl.Traversal, i int) string {
	if i >= len(t) {
		return ""
	}
	return addr.StepName(t[i])
}

// path is where the reference's block lies among an evaluation's variables.
func (r *Ref) path() [3]string {
	switch res := r.Resource; {
	case r.Kind != Resource:
		return [3]string{[...]string{Variable: "var", Local: "local", Module: "module"}[r.Kind], r.Label}
	case res.Mode == addr.Managed && !r.prefixed:
		return [3]string{res.Type, res.Name}
	default:
		return [3]string{res.Mode.Keyword(), res.Type, res.Name}
	}
}
