package sandbox

import (
	"time"

	"golang.org/x/time/rate"

	"plumb/internal/sandbox/api"
)

const elbName = "elasticloadbalancing"

// bucket is a token bucket of AWS's. The figures are those of the request throttling pages in the guides
// of ECS, Elastic Load Balancing and Route 53. The other services here have none that we could verify.
type bucket struct {
	name      string
	burst     int
	perSecond rate.Limit
}

func buckets(r api.Request) []bucket {
	switch r.Service.Name {
	case "ecs":
		return ecsBuckets(r.Op.Name)
	case elbName:
		return []bucket{{"all", 40, 10}, elbBucket(r.Op)}
	case "route53":
		return append(route53Buckets(r.Op.Name), bucket{"all", 50, 10})
	}
	return nil
}

func ecsBuckets(op string) []bucket {
	switch op {
	case "RegisterTaskDefinition", "DeregisterTaskDefinition":
		return []bucket{{"task definition writes", 20, 1}}
	case "DeleteTaskDefinitions":
		return []bucket{{op, 5, 1}}
	case "DescribeTaskDefinition", "ListTaskDefinitions", "ListTaskDefinitionFamilies":
		return []bucket{{"task definition reads", 50, 20}}
	case "DescribeServices", "ListServices":
		return []bucket{{"service reads", 100, 20}}
	case "CreateService", "UpdateService", "DeleteService":
		return []bucket{{"service writes", 50, 5}}
	case "CreateCluster", "DeleteCluster", "UpdateCluster", "UpdateClusterSettings", "PutClusterCapacityProviders":
		return []bucket{{"cluster writes", 20, 1}}
	case "CreateCapacityProvider", "UpdateCapacityProvider", "DeleteCapacityProvider":
		return []bucket{{"capacity provider writes", 10, 1}}
	case "DescribeClusters", "ListClusters":
		return []bucket{{"cluster reads", 50, 20}}
	case "DescribeServiceDeployments", "DescribeServiceRevisions", "ListServiceDeployments":
		return []bucket{{"deployment reads", 50, 20}}
	case "DescribeCapacityProviders", "ListTagsForResource", "ListAccountSettings":
		return []bucket{{op, 50, 20}}
	case "TagResource", "UntagResource":
		return []bucket{{"tag writes", 20, 10}}
	}
	return nil
}

func elbBucket(op api.Operation) bucket {
	switch {
	case op.Reads():
		return bucket{"reads", 40, 10}
	case op.Name == "RegisterTargets" || op.Name == "DeregisterTargets":
		return bucket{"registration", 20, 4}
	case op.Name == "CreateLoadBalancer" || op.Name == "SetSubnets":
		return bucket{"resource-intensive", 10, 0.2}
	}
	return bucket{"writes", 20, 3}
}

const recordChanges = "record changes"

func route53Buckets(op string) []bucket {
	switch op {
	case "ChangeResourceRecordSets":
		return []bucket{{recordChanges, 1500, 100}}
	case "CreateHostedZone":
		return []bucket{{op, 40, 2}}
	}
	return nil
}

// cost is the tokens that a request takes: one, or in Route 53 one for each change of a record and two for an UPSERT.
func (b bucket) cost(r api.Request) int {
	if b.name != recordChanges {
		return 1
	}
	batch, _ := r.Input["ChangeBatch"].(map[string]any)
	changes, _ := batch["Changes"].([]any)
	n := len(changes)
	for _, change := range changes {
		if members, _ := change.(map[string]any); members["Action"] == "UPSERT" {
			n++
		}
	}
	return n
}

type throttle map[bucketKey]*limiter

type limiter struct {
	*rate.Limiter
	taken int
}

type bucketKey struct {
	service      *api.Service
	region, name string
}

// take takes tokens from each of a request's buckets, or from none if one has too few.
func (t throttle) take(r api.Request, now time.Time) bool {
	if r.Service.Name == "route53" {
		r.Region = "" // its buckets are the account's
	}
	costs := map[*limiter]int{}
	for _, b := range buckets(r) {
		key := bucketKey{r.Service, r.Region, b.name}
		if t[key] == nil {
			t[key] = &limiter{Limiter: rate.NewLimiter(b.perSecond, b.burst)}
		}
		if t[key].TokensAt(now) < float64(b.cost(r)) {
			return false
		}
		costs[t[key]] = b.cost(r)
	}
	for l, cost := range costs {
		l.AllowN(now, cost)
		l.taken += cost
	}
	return true
}

// Floor is the least time in which throttling admits the requests that it has admitted since Open:
// that which the busiest bucket needs to gain the tokens taken beyond its burst.
func (s *Sandbox) Floor() (floor time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.throttle {
		floor = max(floor, time.Duration(float64(l.taken-l.Burst())/float64(l.Limit())*float64(time.Second)))
	}
	return floor
}
