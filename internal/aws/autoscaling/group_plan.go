package autoscaling

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/aws/res"
	"plumb/internal/diag"
)

// launchSources are what instances can be made from.
func launchSources() []string {
	return []string{"launch_template", "launch_configuration", "mixed_instances_policy"}
}

func validateGroup(config res.Values, fields res.Fields) error {
	for _, name := range config.Block("instance_refresh").Strings("triggers") {
		if f := fields[name]; f == nil || !f.IsOptional && !f.IsRequired {
			return res.Invalid("instance_refresh", "triggers must name arguments of the group, and %q is none.%s", name, diag.Suggest(name, maps.Keys(fields)))
		}
	}
	return config.ExactlyOne(launchSources()...)
}

const importedKey = "imported"

// planGroup marks what AWS derives from an argument that changes.
func planGroup(p *res.Planning) error {
	if p.New() {
		return nil
	}
	p.KeepSame("capacity_reservation_specification", "mixed_instances_policy")
	planRemovals(p, "initial_lifecycle_hook", "name", "default_result")
	if _, imported := p.Recall(importedKey); imported && !p.Old.Has("initial_lifecycle_hook") {
		p.InPlace("initial_lifecycle_hook") // no import can know them, and that is no reason to replace servers
	}
	follows := func(name string, causes ...string) {
		if p.Config.Get(name).IsNull() && p.Changed(causes...) {
			p.Unknown(name)
		}
	}
	follows("availability_zones", "vpc_zone_identifier")
	if p.Config.Written("availability_zones") {
		follows("vpc_zone_identifier", "availability_zones")
	}
	if p.Config.Written("traffic_source") {
		follows("load_balancers", "traffic_source")
		follows("target_group_arns", "traffic_source")
	} else if p.Changed("load_balancers", "target_group_arns") {
		p.Unknown("traffic_source")
	}
	if desired := p.Int("desired_capacity"); !p.Known("min_size", "max_size") || desired < p.Int("min_size") || desired > p.Int("max_size") {
		follows("desired_capacity", "min_size", "max_size")
	}
	if p.Has("warm_pool") || p.Old.Has("warm_pool") {
		follows("warm_pool_size", "warm_pool", "max_size", "desired_capacity")
	}
	all := side{p.Values, p.Config, p.Old}
	all.each("launch_template", func(s side) { s.planReference("") })
	all.each("mixed_instances_policy", planMixed)
	return nil
}

// side has one block as it is planned, written and stored.
type side struct{ next, config, old res.Values }

// each amends the blocks of a list.
func (s side) each(name string, amend func(side)) {
	blocks := s.next.Blocks(name)
	if len(blocks) == 0 || slices.ContainsFunc(s.next.Get(name).AsValueSlice(), func(v cty.Value) bool { return !v.IsKnown() }) {
		return
	}
	for i, block := range blocks {
		amend(side{block, s.config.BlockAt(name, i), s.old.BlockAt(name, i)})
	}
	s.next.Set(name, blocks)
}

// follows makes a string or number unknown if it is not written, and the string cause has changed.
func (s side) follows(name, cause string) {
	if !s.config.Written(name) && s.config.Written(cause) && s.next.Str(cause) != s.old.Str(cause) {
		s.next.Unknown(name)
	}
}

// planReference drops the old template's name when the id changes, and the reverse.
func (s side) planReference(prefix string) {
	s.follows(prefix+"name", prefix+"id")
	s.follows(prefix+"id", prefix+"name")
}

func planMixed(policy side) {
	reference := func(s side) {
		s.each("launch_template_specification", func(s side) { s.planReference(specPrefix) })
	}
	policy.each("instances_distribution", func(s side) { s.follows("spot_instance_pools", "spot_allocation_strategy") })
	policy.each("launch_template", func(s side) {
		reference(s)
		s.each("override", reference)
	})
}
