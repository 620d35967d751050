// Package dot writes the engine's graphs in Graphviz's language, in the two
// layouts that Terraform has. An arrow points at what must come first.
package dot

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"plumb/internal/addr"
	"plumb/internal/engine"
	"plumb/internal/graph"
	"plumb/internal/render"
)

func quote(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(render.Clean(text), `\`, `\\`), `"`, `\"`) + `"`
}

// drawing is the nodes that are shown, in order, and the edges among them.
type drawing struct {
	nodes []graph.Node
	edges *graph.Graph
	names []string // quoted, by node
}

// reduce leaves out the parts that are not shown, and the edges that others imply.
func reduce(o *engine.Outline, order []graph.Node, shown func(engine.Role) bool) drawing {
	d, keep := drawing{names: make([]string, len(o.Parts))}, make([]bool, len(o.Parts))
	for n, part := range o.Parts {
		if keep[n] = shown(part.Role); keep[n] {
			d.nodes = append(d.nodes, graph.Node(n))
		}
	}
	d.edges = o.Graph.Reduce(order, keep)
	return d
}

// eachEdge goes in the order of the nodes.
func (d drawing) eachEdge(do func(from, to graph.Node)) {
	needs := graph.New(d.edges.Len())
	for _, before := range d.nodes {
		for _, after := range d.edges.Next(before) {
			needs.Edge(after, before)
		}
	}
	for _, from := range d.nodes {
		for _, to := range slices.Compact(needs.Next(from)) {
			do(from, to)
		}
	}
}

// Resources draws the resource blocks alone, in a box for each module. The outline has no cycle.
func Resources(w io.Writer, o *engine.Outline) error {
	order, _ := o.Graph.Sort()
	d := reduce(o, order, func(r engine.Role) bool { return r == engine.RoleResource })
	slices.SortFunc(d.nodes, func(a, b graph.Node) int {
		p, q := &o.Parts[a], &o.Parts[b]
		return cmp.Or(cmp.Compare(p.Module, q.Module), p.Resource.Compare(q.Resource))
	})
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "digraph G {\n  rankdir = \"RL\";\n  node [shape = rect, fontname = \"sans-serif\"];\n")
	if len(d.nodes) == 0 {
		fmt.Fprint(out, "  /* No resources. \"plumb graph -type=plan\" draws the other blocks too. */\n")
	}
	var module addr.Module
	indent, closing := "  ", ""
	for _, n := range d.nodes {
		part := o.Parts[n]
		if part.Module != module {
			module = part.Module
			fmt.Fprintf(out, "%s  subgraph %s {\n    label = %s\n    fontname = \"sans-serif\"\n", closing, quote("cluster_"+string(module)), quote(string(module)))
			indent, closing = "    ", "  }\n"
		}
		d.names[n] = quote(part.Address)
		fmt.Fprintf(out, "%s%s [label=%s];\n", indent, d.names[n], quote(part.Resource.String()))
	}
	fmt.Fprint(out, closing)
	d.eachEdge(func(from, to graph.Node) { fmt.Fprintf(out, "  %s -> %s;\n", d.names[from], d.names[to]) })
	fmt.Fprint(out, "}\n")
	return out.Flush()
}

// Detailed draws every block or change. A graph with a cycle has no reduction,
// so it is drawn whole, with the edges of its cycles in red.
func Detailed(w io.Writer, o *engine.Outline) error {
	order, loop := o.Graph.Sort()
	d := reduce(o, order, func(r engine.Role) bool { return r != engine.RoleLink || loop != nil })
	if loop != nil {
		d.edges = o.Graph
	}
	d.name(o.Parts)
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "digraph {\n\tcompound = \"true\"\n\tnewrank = \"true\"\n\tsubgraph \"root\" {\n")
	for _, n := range d.nodes {
		part := o.Parts[n]
		shape := [...]string{engine.RoleLink: "ellipse", engine.RoleBarrier: "point", engine.RoleResource: "box",
			engine.RoleProvider: "diamond", engine.RoleVariable: "note", engine.RoleOther: "ellipse"}[part.Role]
		fmt.Fprintf(out, "\t\t%s [label = %s, shape = %q]\n", d.names[n], quote(title(part, "expand")), shape)
	}
	components := d.edges.Components()
	d.eachEdge(func(from, to graph.Node) {
		style := ""
		if components[from] == components[to] {
			style = ` [color = "red", penwidth = "2.0"]`
		}
		fmt.Fprintf(out, "\t\t%s -> %s%s\n", d.names[from], d.names[to], style)
	})
	fmt.Fprint(out, "\t}\n}\n")
	return out.Flush()
}

// title is a part's address, and its stage unless that goes without saying.
func title(part engine.Part, silent string) string {
	if part.Stage == "" || part.Stage == silent {
		return part.Address
	}
	return part.Address + " (" + part.Stage + ")"
}

// name sorts the nodes by their names, which it makes unique: an action may run many times.
func (d drawing) name(parts []engine.Part) {
	uses := make(map[string]int, len(d.nodes))
	for _, n := range d.nodes {
		name := cmp.Or(title(parts[n], ""), "barrier")
		if uses[name]++; uses[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, uses[name])
		}
		d.names[n] = quote("[root] " + name)
	}
	slices.SortFunc(d.nodes, func(a, b graph.Node) int { return strings.Compare(d.names[a], d.names[b]) })
}
