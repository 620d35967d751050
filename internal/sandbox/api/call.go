package api

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.etcd.io/bbolt"
)

// Account is the sandbox's only account.
const Account = "123456789012"

// Call is one request being served.
type Call struct {
	Account   string
	Partition string // by the region: aws, aws-cn or aws-us-gov
	Region    string
	AccessKey string    // who signed; signatures are not checked
	Now       time.Time // UTC, in whole milliseconds

	request Request
	rows    *bbolt.Bucket
	lag     *lag
	wrote   bool
}

// ARN returns the ARN of a resource of this account and region. Those of iam and sts have no region.
func (c *Call) ARN(service, resource string) string {
	region := c.Region
	if service == "iam" || service == "sts" {
		region = ""
	}
	return strings.Join([]string{"arn", c.Partition, service, region, c.Account, resource}, ":")
}

// Given reports whether the request has a member, which a field that is no pointer cannot tell.
// A path joins names with dots and has no indexes; case does not matter.
func (c *Call) Given(path string) bool {
	return slices.ContainsFunc(c.request.Members, func(m string) bool { return strings.EqualFold(m, path) })
}

// Refuse fails if the request has one of the nested members that the handler does not implement.
func (c *Call) Refuse(paths ...string) error {
	if i := slices.IndexFunc(paths, c.Given); i >= 0 {
		return Unsupported("%s of %s", paths[i], c.request.Op.Name)
	}
	return nil
}

// Hex returns n random hexadecimal digits.
func (c *Call) Hex(n int) string {
	b := make([]byte, (n+1)/2)
	rand.Read(b)
	return hex.EncodeToString(b)[:n]
}

// ID returns a new id in EC2's style, such as vpc-0123456789abcdef0 for "vpc".
func (c *Call) ID(prefix string) string { return prefix + "-0" + c.Hex(16) }

// UUID returns a new UUID.
func (c *Call) UUID() string { return uuid.NewString() }

var counters = Table[int64]{Name: "api/counter", Instant: true}

// Next returns 1, 2, 3 and so on, for each counter of each region.
func (c *Call) Next(counter string) int64 {
	n := cmp.Or(counters.Get(c, counter), new(int64))
	*n++
	counters.Put(c, counter, n)
	return *n
}

type answered[Out any] struct {
	Digest string
	Output *Out
}

// Once honours an idempotency token. A request that repeats the token gets the first one's output, or
// mismatch if its input is another. Without a token it just calls create.
func Once[Out any](c *Call, token *string, mismatch error, create func() (*Out, error)) (*Out, error) {
	if token == nil || *token == "" {
		return create()
	}
	tokens := Table[answered[Out]]{Name: "api/token/" + c.request.Service.Name + "/" + c.request.Op.Name, Instant: true}
	key, digest := fmt.Sprintf("%x", sha256.Sum256([]byte(*token))), fmt.Sprintf("%x", sha256.Sum256(encode(c.request.Input)))
	if first := tokens.Get(c, key); first != nil {
		if first.Digest != digest {
			return nil, mismatch
		}
		return first.Output, nil
	}
	out, err := create()
	if err == nil {
		tokens.Put(c, key, &answered[Out]{digest, out})
	}
	return out, err
}
