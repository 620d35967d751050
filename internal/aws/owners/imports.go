package owners

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/review"
)

// successor is a member that is to be created, all of whose entries exist.
type successor struct {
	*holder
	group *group
}

// importID is in the form that the type's documentation gives.
func (s *successor) importID() (string, error) {
	id, err := s.member.importID(s)
	if region := review.String(s.Source.Config(), "region"); region != "" {
		id += "@" + region
	}
	return id, err
}

func routeImportID(s *successor) (string, error) {
	return s.group.name + "_" + s.after[0].value.AsString(), nil
}

func aclRuleImportID(s *successor) (string, error) {
	return fmt.Sprintf("%s:%d:%s:%t", s.group.name, number(s.After, "rule_number", 0), review.String(s.After, "protocol"), review.True(s.After, "egress")), nil
}

func ruleImportID(s *successor) (string, error) {
	parts := []string{
		s.group.name, review.String(s.After, "type"), protocol(s.After, "protocol"),
		fmt.Sprint(number(s.After, "from_port", 0)), fmt.Sprint(number(s.After, "to_port", 0)),
	}
	for _, e := range s.after {
		if e.field == "self" {
			parts = append(parts, "self")
		} else {
			parts = append(parts, e.value.AsString())
		}
	}
	return strings.Join(parts, "_"), nil
}

// vpcRuleImportID is AWS's id of the rule, which an inline block does not record.
func vpcRuleImportID(s *successor) (string, error) {
	g, wanted := s.group, s.after[0].identity
	for _, h := range g.held[wanted] {
		if id := review.String(h.Before, "security_group_rule_id"); id != "" && len(h.before) == 1 {
			return id, nil
		}
	}
	if g.ruleIDs == nil {
		var err error
		if g.ruleIDs, err = s.readRuleIDs(); err != nil {
			return "", err
		}
	}
	if id := g.ruleIDs[wanted]; id != "" {
		return id, nil
	}
	return "", errors.New("AWS does not list it among the group's rules")
}

func (s *successor) readRuleIDs() (map[identity]string, error) {
	read := func(typeName, argument string, v cty.Value) (cty.Value, error) {
		arguments := map[string]cty.Value{argument: v}
		if region := review.String(s.After, "region"); region != "" {
			arguments["region"] = cty.StringVal(region)
		}
		return s.group.view.ReadData(s.Provider, typeName, arguments)
	}
	all, err := read("aws_vpc_security_group_rules", "filter", cty.SetVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{
		"name": cty.StringVal("group-id"), "values": cty.SetVal([]cty.Value{cty.StringVal(s.group.name)}),
	})}))
	if err != nil {
		return nil, err
	}
	ids := map[identity]string{}
	for _, id := range texts(all, "ids") {
		rule, err := read("aws_vpc_security_group_rule", "security_group_rule_id", cty.StringVal(id))
		if err != nil {
			return nil, err
		}
		for _, e := range vpcPermission(direction(review.True(rule, "is_egress")))(rule, s.group.name) {
			ids[e.identity] = id
		}
	}
	return ids, nil
}
