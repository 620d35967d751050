// Package route53 declares the types of Route 53.
package route53

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/aws/conn"
	"plumb/internal/aws/res"
)

// Types are the resource types and data sources.
func Types() []*res.Type { return []*res.Type{delegationSet(), zone(), zoneSource(), record()} }

const noZone = "NoSuchHostedZone"

// tidy is a domain name as hashicorp/aws plans it.
func tidy(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

var escapable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[0-3][0-7]{2}|[^a-z0-9._-]`) })

// canonical is the one spelling of a domain name, which is Route 53's without the final dot: *.A.com. is \052.a.com.
func canonical(name string) string {
	return escapable().ReplaceAllStringFunc(tidy(name), func(text string) (escaped string) {
		if n, err := strconv.ParseUint(text[1:], 8, 8); err == nil {
			if plain := strings.ToLower(string(rune(n))); plain != "." && !escapable().MatchString(plain) {
				return plain
			}
			return text
		}
		for _, b := range []byte(text) {
			escaped += fmt.Sprintf(`\%03o`, b)
		}
		return escaped
	})
}

// readable is a name from Route 53 as people write it, with * for its wildcard.
func readable(name string) string {
	if rest, ok := strings.CutPrefix(tidy(name), `\052.`); ok {
		return "*." + rest
	}
	return tidy(name)
}

// position is where a canonical name stands in a listing: www.example.com at com.example.www.
func position(name string) string {
	labels := strings.Split(name, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// domain is an argument that holds a domain name.
func domain() *res.Field { return res.String().Required().Means(canonical) }

// tidyUp gives a field that changes the spelling that hashicorp/aws plans, since other resources take it up.
func tidyUp(v, old res.Values, name string) {
	if v.Has(name) && v.Str(name) != old.Str(name) {
		v.Set(name, tidy(v.Str(name)))
	}
}

// statuses lets all who wait for one change share their polls.
var statuses = res.Batch[types.ChangeStatus]{Size: 2, Fetch: func(o *res.Object, id string, _ []string) (map[string]types.ChangeStatus, error) {
	out, err := conn.Route53(o.Region).GetChange(o.Ctx, &r53.GetChangeInput{Id: &id})
	if err != nil {
		return nil, err
	}
	return map[string]types.ChangeStatus{id: out.ChangeInfo.Status}, nil
}}

// awaitSync waits until all name servers have a change. There is none to wait for if its reply was lost.
func awaitSync(o *res.Object, change *types.ChangeInfo) error {
	if change == nil || change.Status == types.ChangeStatusInsync {
		return nil
	}
	id := res.LastPart(*change.Id)
	return o.Wait("the change "+id+" to reach all name servers", func() (bool, error) {
		var status types.ChangeStatus
		err := o.Retry(res.Propagation, res.Codes("NoSuchChange"), func() (err error) {
			status, err = statuses.Get(o, id, id)
			return err
		})
		return status == types.ChangeStatusInsync, err
	})
}
