package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

var provisionerShape = open("when on_failure", "connection", "lifecycle", "_")

// provisioning reads the connection and provisioner blocks of a resource or a
// removed block. An override's provisioners replace all of its base's.
func (d *decoder) provisioning(c content, connection *hcl.Body, provisioners *[]*Provisioner) {
	if block := d.single(c, "connection"); block != nil {
		*connection = block.Body
	}
	var found []*Provisioner
	for _, block := range c.blocks {
		if block.Type == "provisioner" {
			found = append(found, d.provisioner(block))
		}
	}
	if found != nil {
		*provisioners = found
	}
	if slices.ContainsFunc(*provisioners, func(p *Provisioner) bool { return p.OnDestroy }) {
		d.checkSelfContained(*connection)
	}
}

func (d *decoder) provisioner(block *hcl.Block) *Provisioner {
	c := d.split(block.Body, provisionerShape)
	d.reserved(c, "lifecycle")
	p := &Provisioner{
		Type:              block.Labels[0],
		Body:              d.escaped(c),
		OnDestroy:         d.keyword(c.expr("when"), "create", "destroy") == "destroy",
		ContinueOnFailure: d.keyword(c.expr("on_failure"), "continue", "fail") == "continue",
		Range:             block.DefRange,
	}
	if connection := d.single(c, "connection"); connection != nil {
		p.Connection = connection.Body
	}
	if p.OnDestroy {
		d.checkSelfContained(p.Body)
		d.checkSelfContained(p.Connection)
	}
	return p
}

// checkSelfContained refuses references to what may be gone by the time an
// object is destroyed.
func (d *decoder) checkSelfContained(body hcl.Body) {
	if body == nil {
		return
	}
	args, _ := body.JustAttributes() // nested blocks are for the provisioner's schema to refuse
	for _, arg := range args {
		for _, t := range arg.Expr.Variables() {
			if !isInstanceKey(t) && !slices.Contains([]string{"self", "path", "terraform", "tofu"}, t.RootName()) {
				d.fail(t.SourceRange(), "Invalid reference in a destroy-time provisioner",
					"A destroy-time provisioner and its connection may refer only to self, count.index, each.key, path and terraform, since anything else may be gone by then. Store the value in the resource and read it through self.")
			}
		}
	}
}
