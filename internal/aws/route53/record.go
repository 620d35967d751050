package route53

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

func record() *res.Type {
	return &res.Type{
		Name: "aws_route53_record", Version: 2, Global: true, ImportID: "Z0123456789ABCDEFGHIJ_www.example.com_A",
		Summary: "A DNS record. Concurrent changes to one zone share a batch, whose size follows `-parallelism`, and one that is refused fails alone. " +
			"A delete leaves a record whose values are not those in the state, and the zone's own NS and SOA. " +
			"The import id of a record with a routing policy ends with `_` and its `set_identifier`.",
		Fields:   recordFields(),
		Timeouts: res.Timeouts{Create: usualTimeout, Update: usualTimeout, Delete: usualTimeout},
		Identity: &res.Identity{Fields: []string{"zone_id", "name", "type"}, Optional: []string{"set_identifier"}, Join: "_"},
		Validate: validateRecord, Plan: planRecord,
		Create: createRecord, Read: readRecord, Update: updateRecord, Delete: deleteRecord, Import: importRecord,
		Unique:      &res.Unique{Attribute: "name", With: []string{"zone_id", "type", "set_identifier"}, Find: findRecord},
		Permissions: []string{"route53:GetHostedZone", "route53:ListResourceRecordSets", "route53:ChangeResourceRecordSets", "route53:GetChange"},
		Unsent: map[string]string{
			"*.ChangeBatch.Comment":                                           res.NoArgument,
			"*.ChangeBatch.Changes.ResourceRecordSet.AZAffinity":              res.NoArgument,
			"*.ChangeBatch.Changes.ResourceRecordSet.TrafficPolicyInstanceId": "Route 53 sets it",
		},
	}
}

// zoneFacts is what the records of one zone learn for each other.
type zoneFacts struct {
	name atomic.Pointer[string]
	ids  sync.Map // key -> the id under which a refresh found it, which has the name as its resource spells it
}

func zoneOf(v res.Values) string { return res.LastPart(v.Str("zone_id")) }

func factsOf(o *res.Object) *zoneFacts { return res.Shared[zoneFacts](o, zoneOf(o.Values)) }

var zoneNames = res.Batch[*string]{Size: 2, Fetch: func(o *res.Object, id string, _ []string) (map[string]*string, error) {
	out, err := conn.Route53(o.Region).GetHostedZone(o.Ctx, &r53.GetHostedZoneInput{Id: &id})
	if err != nil {
		return nil, err
	}
	return map[string]*string{id: new(tidy(*out.HostedZone.Name))}, nil
}}

// qualify sets fqdn, unless the object has it.
func qualify(o *res.Object) (err error) {
	if o.Has("fqdn") {
		return nil
	}
	zone := factsOf(o).name.Load()
	if zone == nil {
		if zone, err = zoneNames.Get(o, zoneOf(o.Values), zoneOf(o.Values)); err != nil {
			return err
		}
		factsOf(o).name.Store(zone)
	}
	name := tidy(o.Str("name"))
	if !strings.HasSuffix("."+canonical(name), "."+canonical(*zone)) {
		name = strings.TrimPrefix(name+"."+*zone, ".")
	}
	o.Set("fqdn", readable(canonical(name)))
	return nil
}

func recordKey(v res.Values) key {
	return key{canonical(v.Str("fqdn")), types.RRType(v.Str("type")), v.Str("set_identifier")}
}

func recordID(o *res.Object) string {
	parts := []string{zoneOf(o.Values), tidy(o.Str("name")), o.Str("type")}
	if o.Has("set_identifier") {
		parts = append(parts, o.Str("set_identifier"))
	}
	return strings.Join(parts, "_")
}

// importRecord takes ZONE_NAME_TYPE_IDENTIFIER apart at the first type, since names and identifiers may hold underscores too.
func importRecord(o *res.Object, id string) error {
	parts, kinds := strings.Split(id, "_"), res.Enum[types.RRType]()
	i := 1 + slices.IndexFunc(parts[1:], func(part string) bool { return slices.Contains(kinds, part) })
	if i == 0 || parts[0] == "" {
		return res.ErrImportID
	}
	o.Set("zone_id", parts[0])
	o.Set("name", tidy(strings.Join(parts[1:i], "_")))
	o.Set("type", parts[i])
	o.Set("set_identifier", strings.Join(parts[i+1:], "_"))
	return nil
}

func planRecord(p *res.Planning) error {
	tidyUp(p.Values, p.Old, "name")
	if p.Has("alias") {
		alias := p.Block("alias")
		tidyUp(alias, p.Old.Block("alias"), "name")
		p.Set("alias", alias)
	}
	if !p.New() && p.Changed("set_identifier") {
		p.Unknown("id")
	}
	return nil
}

func findRecord(o *res.Object) (id, importID string, err error) {
	if o.Bool("allow_overwrite") {
		return "", "", res.ErrGone
	}
	if _, err := lookUp(o, &planned); err != nil {
		return "", "", err
	}
	if known, ok := factsOf(o).ids.Load(recordKey(o.Values)); ok {
		return known.(string), recordID(o), nil
	}
	return recordID(o), recordID(o), nil
}

func lookUp(o *res.Object, names *res.Batch[[]recordSet]) (*recordSet, error) {
	if err := qualify(o); err != nil {
		return nil, res.GoneIf(err, noZone)
	}
	k := recordKey(o.Values)
	sets, err := names.Get(o, zoneOf(o.Values), k.name)
	if s := k.among(sets); s != nil || err != nil {
		return s, err
	}
	return nil, res.ErrGone
}

func readRecord(o *res.Object) error {
	s, err := lookUp(o, &stored)
	if err != nil {
		return err
	}
	factsOf(o).ids.Store(recordKey(o.Values), o.ID())
	// The values that a deposed record has now may be its successor's, which its delete must not match.
	if !o.Deposed() {
		takeSet(o.Values, s)
	}
	return nil
}

// handOver is how long a create waits for a delete of the same apply to free its record.
const handOver = 2 * time.Second

// put makes the record what is planned, in place of old if that is not nil, and sets its id.
func put(o *res.Object, old *key) (change *types.ChangeInfo, err error) {
	err = o.Retry(handOver, func(err error) bool { return errors.Is(err, errTaken) }, func() error {
		e := &edit{old: old, next: setOf(o.Values), overwrite: o.Bool("allow_overwrite"), describes: func(s *recordSet) bool { return describes(o, s) }}
		submit(o, zoneOf(o.Values), e)
		change = e.change
		return e.err
	})
	if err == nil && !o.Has("id") {
		o.SetID(recordID(o))
	}
	return change, err
}

func createRecord(o *res.Object) error {
	if err := qualify(o); err != nil {
		return err
	}
	change, err := put(o, nil)
	if err != nil {
		return err
	}
	return awaitSync(o, change)
}

func updateRecord(o *res.Object) error {
	if err := qualify(o); err != nil {
		return err
	}
	o.Old.Set("fqdn", o.Str("fqdn"))
	change, err := put(o, new(recordKey(o.Old)))
	if err != nil {
		return err
	}
	// If the wait fails, Old is what is read and stored. It must then lead to the record as it is now.
	o.Old.Set("set_identifier", o.Get("set_identifier"))
	return awaitSync(o, change)
}

func deleteRecord(o *res.Object) error {
	if err := qualify(o); err != nil {
		return res.GoneIf(err, noZone)
	}
	e := &edit{old: new(recordKey(o.Values)), describes: func(s *recordSet) bool { return describes(o, s) }}
	if submit(o, zoneOf(o.Values), e); e.err != nil {
		return res.GoneIf(e.err, noZone)
	}
	return awaitSync(o, e.change)
}
