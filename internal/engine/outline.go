package engine

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/graph"
	"plumb/internal/plan"
)

// Outline is a graph of the engine's, with names for drawing it.
type Outline struct {
	Graph *graph.Graph
	Parts []Part // by node
}

// Part describes a node.
type Part struct {
	Role Role
	// Address has no instance key unless the part is a change. Stage tells the parts of one address apart.
	Address, Stage string
	// Module and Resource are set for a resource block.
	Module   addr.Module
	Resource addr.Resource
}

// Role is what a part stands for.
type Role uint8

// The roles. A link only passes a dependency on, and a barrier waits for many changes.
const (
	RoleLink Role = iota
	RoleBarrier
	RoleResource
	RoleProvider
	RoleVariable
	RoleOther
)

// Outline gives the block graph. If its only fault is a cycle, it comes with that error.
func (e *Engine) Outline(ctx context.Context) (*Outline, hcl.Diagnostics) {
	p, diags := link(ctx, e.opts.Config, e.providers)
	if p == nil {
		return nil, diag.Sort(diags)
	}
	o := &Outline{Graph: p.graph, Parts: make([]Part, len(p.nodes))}
	implied := map[addr.ProviderConfig]graph.Node{}
	for _, n := range p.nodes {
		o.Parts[n.id] = n.part()
		if at := n.binding.Config; n.kind == kindResource && n.providerNode == nil {
			if _, ok := implied[at]; !ok {
				implied[at], o.Parts = o.Graph.Add(), append(o.Parts, Part{Role: RoleProvider, Address: at.String()})
			}
			o.Graph.Edge(implied[at], n.id)
		}
	}
	return o, diag.Sort(diags)
}

// part uses the stages that Terraform's graphs have, which other programs look for.
func (n *node) part() Part {
	p := Part{Role: RoleOther, Address: n.String(), Stage: "expand"}
	switch n.kind {
	case kindResource:
		if !n.isMode(addr.Action) {
			p.Role, p.Module, p.Resource = RoleResource, n.site.tree.Path, n.resource.Addr
		}
	case kindProvider:
		p = Part{Role: RoleProvider, Address: n.providerAddr().String()}
	case kindVariable:
		if n.site.parent == nil {
			p.Role, p.Stage = RoleVariable, ""
		}
	case kindValidation:
		p.Stage = "validation"
	case kindReturn:
		p.Address, p.Stage = n.site.nodes[n.owner.index].String(), "close"
	case kindArgument, kindTrigger, kindImport:
		p.Role, p.Stage = RoleLink, ""
	}
	return p
}

// OutlineApply gives the order in which Apply would carry out a plan.
func (e *Engine) OutlineApply(ctx context.Context, planned *plan.Plan) (*Outline, hcl.Diagnostics) {
	if diags := e.compile(ctx); diags.HasErrors() {
		return nil, diags
	}
	s, diags := e.program.schedule(planned)
	if s == nil {
		return nil, diags
	}
	o := &Outline{Graph: s.graph, Parts: make([]Part, s.graph.Len())}
	order, _ := s.graph.Sort()
	awaited, leadsOn := make([]int, len(order)), make([]bool, len(order))
	for _, id := range slices.Backward(order) {
		st := s.step(id)
		if st != nil {
			o.Parts[id] = st.part()
		}
		for _, next := range s.graph.Next(id) {
			if leadsOn[id] = leadsOn[id] || leadsOn[next] || s.step(next) != nil; st != nil {
				awaited[next]++
			}
		}
	}
	// Without barriers, two blocks would need an edge for each pair of instances.
	for id, steps := range awaited {
		if steps > 1 && leadsOn[id] && o.Parts[id].Role == RoleLink {
			o.Parts[id].Role = RoleBarrier
		}
	}
	return o, diags
}

func (st *step) part() Part {
	at := st.addr
	if st.change != nil {
		at = st.change.Addr // without the key that a replacement makes up
	}
	return Part{Role: RoleResource, Address: at.String(), Stage: [...]string{"", "destroy", "forget", "invoke"}[st.verb]}
}
