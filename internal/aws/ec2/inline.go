package ec2

import (
	"slices"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func blockRules(block res.Values, group string) []rule {
	return rulesOf(block, group, block.Strings("security_groups")...)
}

func inlineRules(v res.Values, d direction, group string) []rule {
	return slices.Concat(res.Map(v.Blocks(string(d)), func(block res.Values) []rule { return blockRules(block, group) })...)
}

func checkInline(config res.Values, d direction) error {
	described := map[ruleKey]string{}
	for _, block := range config.Blocks(string(d)) {
		if protocolName(block.Str("protocol")) == anyProtocol && (block.Has("from_port") || block.Has("to_port")) {
			return res.Invalid(string(d), "A rule for all protocols covers every port. Set from_port and to_port to 0, or name a protocol.")
		}
		if !block.Known("protocol", "from_port", "to_port", "description") {
			continue
		}
		for _, r := range blockRules(block, "self") {
			if other, twice := described[r.ruleKey]; twice && other != r.description {
				return res.Invalid(string(d), "Two rules allow the same traffic for one peer with different descriptions, and EC2 keeps only one. Remove the peer from one of them.")
			}
			described[r.ruleKey] = r.description
		}
	}
	return nil
}

// setInline gives the group the rules of its blocks. It works from a fresh read, so it can be repeated
// after a call whose reply was lost, or which rested on a stale one.
func setInline(o *res.Object) error {
	stale := func(err error) bool {
		return conn.Is(err, "InvalidPermission.Duplicate") || o.New() && (res.IsGone(err) || res.Says(err, noGroup, o.ID()))
	}
	return o.Retry(res.Propagation, stale, func() error {
		g, err := groups.Get(o, "", o.ID())
		// Egress is first, so that a create that fails on its rules does not leave EC2's rule for all egress.
		for _, d := range []direction{egress, ingress} {
			if err == nil && (o.New() || o.Changed(string(d))) {
				err = converge(o, d, liveRules(g, d))
			}
		}
		return err
	})
}

// converge leaves alone what is in neither the old blocks nor the new: the plan did not show it.
func converge(o *res.Object, d direction, live []rule) error {
	wanted := inlineRules(o.Values, d, o.ID())
	before, after, present := byKey(inlineRules(o.Old, d, o.ID())), byKey(wanted), byKey(live)
	if all := newRule(traffic{protocol: anyProtocol}, ipv4Range, "0.0.0.0/0", ""); o.New() && d == egress && !holds(present, all) && !holds(after, all) {
		live = append(live, all) // EC2's own rule, in case the read is too early to show it
	}
	unwanted := slices.DeleteFunc(live, func(r rule) bool {
		_, was := before[r.ruleKey]
		_, stays := after[r.ruleKey]
		return holds(after, r) || !was && !stays && !o.New()
	})
	missing := slices.DeleteFunc(wanted, func(r rule) bool {
		held := holds(present, r)
		present[r.ruleKey] = r // two blocks may share a rule
		return held
	})
	// Revoking first makes room under the quota, and lets a description change.
	if err := d.revoke(o, o.ID(), unwanted); err != nil || len(missing) == 0 {
		return err
	}
	return res.Err(d.authorize(o.Ctx, o, o.ID(), missing, nil))
}

// takeInline shows rules as blocks. EC2 forgets how they were grouped, so a known block stays while all of
// its rules do, and the other rules form a block for each kind of traffic and description.
func takeInline(o *res.Object, d direction, live []rule) {
	present, shown := byKey(live), map[ruleKey]bool{}
	blocks := []any{}
	for _, block := range o.Blocks(string(d)) {
		own := blockRules(block, o.ID())
		if slices.ContainsFunc(own, func(r rule) bool { return !holds(present, r) }) {
			continue
		}
		blocks = append(blocks, block)
		for _, r := range own {
			shown[r.ruleKey] = true
		}
	}
	type blockKey struct {
		traffic
		description string
	}
	rest := map[blockKey][]rule{}
	for _, r := range live {
		if key := (blockKey{r.traffic, r.description}); !shown[r.ruleKey] {
			rest[key] = append(rest[key], r)
		}
	}
	for _, group := range rest {
		blocks = append(blocks, blockOf(group, o.ID()))
	}
	o.Set(string(d), blocks)
}

// blockOf returns the block for rules that differ only in their peers.
func blockOf(all []rule, group string) map[string]any {
	first, lists := all[0], peerLists()
	block := map[string]any{"protocol": first.protocol, "from_port": first.from, "to_port": first.to, "description": first.description}
	for _, r := range all {
		name := "security_groups"
		if r.kind != peerGroup {
			name = lists[r.kind]
		} else if r.peer == group {
			block["self"] = true
			continue
		}
		peers, _ := block[name].([]string)
		block[name] = append(peers, r.written())
	}
	return block
}
