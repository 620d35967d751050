package route53

import (
	"math"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/aws/res"
)

const multivalue = "multivalue_answer_routing_policy"

func policyFields() res.Fields {
	return res.Fields{
		"cidr_routing_policy": res.Block(res.Fields{
			"collection_id": res.String().Required(),
			"location_name": res.String().Required(),
		}).As("CidrRoutingConfig"),
		"failover_routing_policy": res.Block(res.Fields{
			"type": res.Choice[types.ResourceRecordSetFailover]().Required().As("Failover"),
		}).Inline(),
		"geolocation_routing_policy": res.Block(res.Fields{
			"continent":   res.String().As("ContinentCode"),
			"country":     res.String().As("CountryCode"),
			"subdivision": res.String().As("SubdivisionCode"),
		}).As("GeoLocation"),
		"geoproximity_routing_policy": res.Block(res.Fields{
			"aws_region":       res.String(),
			"bias":             res.Int().Between(-99, 99),
			"local_zone_group": res.String(),
			"coordinates":      res.BlockSet(res.Fields{"latitude": res.String().Required(), "longitude": res.String().Required()}),
		}).As("GeoProximityLocation"),
		"latency_routing_policy":  res.Block(res.Fields{"region": res.String().Required()}).Inline(),
		"weighted_routing_policy": res.Block(res.Fields{"weight": res.Int().Required().Between(0, 255)}).Inline(),
		multivalue:                res.Bool().As("MultiValueAnswer"),
	}
}

func policyNames() []string {
	return []string{
		"cidr_routing_policy", "failover_routing_policy", "geolocation_routing_policy", "geoproximity_routing_policy",
		"latency_routing_policy", multivalue, "weighted_routing_policy",
	}
}

// policyOf is the field of a set's routing policy, or "" for simple routing.
func policyOf(s *recordSet) string {
	has := []bool{
		s.CidrRoutingConfig != nil, s.Failover != "", s.GeoLocation != nil, s.GeoProximityLocation != nil,
		s.Region != "", s.MultiValueAnswer != nil && *s.MultiValueAnswer, s.Weight != nil,
	}
	if i := slices.Index(has, true); i >= 0 {
		return policyNames()[i]
	}
	return ""
}

func recordFields() res.Fields {
	return policyFields().With(res.Fields{
		"zone_id": res.String().Required().Replaces().Manual().Means(res.LastPart).Length(1, 64),
		"name":    domain().Replaces().Manual().Noted("The zone's name is added unless it ends with it. Case, escapes and a final dot make no difference."),
		"fqdn":    res.String().Output(),
		"type":    res.Choice[types.RRType]().Required().Replaces(),
		"ttl":     res.Int().Between(0, math.MaxInt32).Conflicts("alias"),
		"records": res.StringSet().Manual().Conflicts("alias").
			Noted(`TXT and SPF values are put in quotes for you. Split one of more than 255 characters with \"\".`),
		"alias": res.Block(res.Fields{
			"name":                   domain().As("DNSName").Length(1, 1024),
			"zone_id":                res.String().Required().As("HostedZoneId").Length(1, 32),
			"evaluate_target_health": res.Bool().Required(),
		}).As("AliasTarget"),
		"set_identifier":  res.String().Length(1, 128),
		"health_check_id": res.String(),
		"allow_overwrite": res.Bool().OrComputed().Local().Noted("Lets a create replace the values of a record that exists already."),
	})
}

func validateRecord(config res.Values) error {
	chosen := slices.DeleteFunc(policyNames(), func(name string) bool { return !config.Has(name) })
	lacks := func(name string) bool { return config.Known(name) && !config.Has(name) }
	switch {
	case len(chosen) > 1:
		return res.Invalid(chosen[1], "A record has one routing policy. Remove %s or %s.", chosen[0], chosen[1])
	case len(chosen) == 1 && lacks("set_identifier"):
		return res.Invalid(chosen[0], "A record with a routing policy needs a set_identifier, to tell it from the others of its name and type.")
	case lacks("alias") && lacks("records"):
		return res.Invalid("records", "A record needs either records or an alias block.")
	case config.Has("records") && config.Get("ttl").IsNull():
		return res.Invalid("ttl", "records needs a ttl, in seconds.")
	case config.Known("geoproximity_routing_policy") && len(config.Block("geoproximity_routing_policy").Blocks("coordinates")) > 1:
		return res.Invalid("geoproximity_routing_policy", "A record is at one place. Keep one coordinates block.")
	}
	return nil
}

func isText(kind types.RRType) bool { return kind == types.RRTypeTxt || kind == types.RRTypeSpf }

// setOf is the record set that the fields describe.
func setOf(v res.Values) *recordSet {
	s := &recordSet{Name: new(canonical(v.Str("fqdn")))}
	if v.Fill(s); !v.Bool(multivalue) {
		s.MultiValueAnswer = nil
	}
	if s.AliasTarget == nil {
		s.TTL = new(int64(v.Int("ttl"))) // also if it is 0
	}
	for _, value := range v.Strings("records") {
		if isText(s.Type) {
			value = `"` + value + `"`
		}
		s.ResourceRecords = append(s.ResourceRecords, types.ResourceRecord{Value: &value})
	}
	return s
}

// takeSet undoes setOf.
func takeSet(v res.Values, s *recordSet) {
	v.Take(s)
	for _, name := range policyNames() {
		if name != policyOf(s) {
			v.Set(name, nil)
		}
	}
	if s.AliasTarget != nil {
		alias := v.Block("alias")
		alias.Set("name", readable(*s.AliasTarget.DNSName))
		v.Set("alias", alias)
	}
	values := []string{}
	for _, r := range s.ResourceRecords {
		value := *r.Value
		if isText(s.Type) && len(value) > 1 && strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`) {
			value = value[1 : len(value)-1]
		}
		values = append(values, value)
	}
	v.Set("records", values)
}

// describes reports whether a set of the object's key has the object's values.
func describes(o *res.Object, s *recordSet) bool {
	read := o.With(o.Copy())
	takeSet(read.Values, s)
	read.Old = o.Values
	if s.Weight != nil { // a change of one weighted record's TTL reaches all of its name and type
		read.Set("ttl", o.Get("ttl"))
	}
	return !read.Changed(append(policyNames(), "ttl", "records", "alias", "health_check_id")...)
}
