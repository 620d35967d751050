package route53

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

type recordSet = types.ResourceRecordSet

// key tells a record set from all others of its zone. Its name is canonical.
type key struct {
	name       string
	kind       types.RRType
	identifier string
}

func keyOf(s *recordSet) key { return key{canonical(*s.Name), s.Type, aws.ToString(s.SetIdentifier)} }

// among is the set that has this key, or nil.
func (k key) among(sets []recordSet) *recordSet {
	if i := slices.IndexFunc(sets, func(s recordSet) bool { return keyOf(&s) == k }); i >= 0 {
		return &sets[i]
	}
	return nil
}

// A page has room for setsPerName sets for each name that is still looked for, so that few names read little.
const setsPerName, fullPage = 10, 300

// fewMissed is how many expected names a page may lack before the zone is listed whole.
const fewMissed = 10

// stored finds the sets of a name that ought to exist, and planned those of one that ought to be free.
var stored, planned = res.Batch[[]recordSet]{Size: 1500, Fetch: fetchStored}, res.Batch[[]recordSet]{Size: 1500, Fetch: fetchPlanned}

func fetchStored(o *res.Object, zone string, names []string) (map[string][]recordSet, error) {
	return fetch(o, zone, names, true)
}

func fetchPlanned(o *res.Object, zone string, names []string) (map[string][]recordSet, error) {
	return fetch(o, zone, names, false)
}

func fetch(o *res.Object, zone string, names []string, expected bool) (map[string][]recordSet, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = expected
	}
	found, err := listNames(o, zone, wanted)
	if conn.Is(err, noZone) {
		return nil, nil
	}
	return found, err
}

// listNames reads the sets of some names. Each page starts at the first name that is still open, and so skips what
// lies between them. A name that a page passes over is free, by the documented order. One that is marked as expected
// gets a page of its own before it counts as gone, so that no record is dropped on the strength of that order.
func listNames(o *res.Object, zone string, expected map[string]bool) (map[string][]recordSet, error) {
	positions := make(map[string]string, len(expected))
	for name := range expected {
		positions[name] = position(name)
	}
	open := slices.SortedFunc(maps.Keys(expected), func(a, b string) int { return strings.Compare(positions[a], positions[b]) })
	found := map[string][]recordSet{}
	for swept := false; len(open) > 0; {
		first := open[0]
		sets, next, err := list(o, zone, &first, min(setsPerName*len(open), fullPage), func(next string) bool { return next == first })
		if err != nil {
			return nil, err
		}
		page, end, missed := byName(sets, next), position(next), 0
		open = slices.DeleteFunc(open, func(name string) bool {
			found[name] = page[name]
			passed := page[name] == nil && (next == "" || positions[name] < end)
			if passed && expected[name] {
				missed++
			}
			return name == first || page[name] != nil || passed && !expected[name]
		})
		if missed > fewMissed && !swept {
			// A listing of the whole zone is as sure, and worth trying for half the pages that those names would take.
			swept = true
			if sets, next, err = list(o, zone, nil, fullPage, func(string) bool { missed -= 2; return missed > 0 }); err != nil {
				return nil, err
			} else if next == "" {
				return byName(sets, ""), nil
			}
		}
	}
	return found, nil
}

// byName leaves out the name at which the next page starts, since that may have more sets.
func byName(sets []recordSet, next string) map[string][]recordSet {
	named := map[string][]recordSet{}
	for _, s := range sets {
		if name := canonical(*s.Name); name != next {
			named[name] = append(named[name], s)
		}
	}
	return named
}

// list reads pages from a name on, for as long as more says so of the next name. It returns that name, or "" at the zone's end.
func list(o *res.Object, zone string, from *string, size int, more func(next string) bool) (sets []recordSet, next string, _ error) {
	in := &r53.ListResourceRecordSetsInput{HostedZoneId: &zone, StartRecordName: from, MaxItems: new(int32(size))}
	for {
		out, err := conn.Route53(o.Region).ListResourceRecordSets(o.Ctx, in)
		if err != nil {
			return nil, "", err
		}
		if sets = append(sets, out.ResourceRecordSets...); !out.IsTruncated {
			return sets, "", nil
		}
		if out.NextRecordName == nil {
			return nil, "", errors.New("AWS cut a list of records short, and did not say where it goes on")
		}
		if next = canonical(*out.NextRecordName); !more(next) {
			return sets, next, nil
		}
		in.StartRecordName, in.StartRecordType, in.StartRecordIdentifier = out.NextRecordName, out.NextRecordType, out.NextRecordIdentifier
		in.MaxItems = aws.Int32(fullPage)
	}
}
